"""The project file, without a page."""

import io
import json
import tracemalloc
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linreg.errors import LinregError
from linreg.tables import read_table
from linreg.workflow.project import File, Project, as_it_was_read, is_project, pack, unpack

TABLE = File.of("plots.csv", b"rain,crop\n1,2\n2,5\n3,5\n4,9\n")
PROJECT = Project("Ridge", {"dataset": ["upload"], "ridge_value": ["2"]}, table=TABLE)
links = st.dictionaries(st.text().map("_".__add__), st.lists(st.text(), min_size=1), max_size=4)
files = st.builds(File.of, st.text(), st.binary())


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def altered(data=TABLE.data, **changes):
    manifest = json.dumps(PROJECT.manifest() | changes)
    return zipped({"linreg-project.json": manifest, f"files/{TABLE.digest}": data})


@given(st.builds(Project, st.text(), links, links, files, second_file=files, typed=links))
def test_a_project_comes_back_as_it_was(project):
    assert unpack(pack(project)) == project


def test_any_zip_tool_finds_the_original_bytes():
    archive = zipfile.ZipFile(io.BytesIO(pack(PROJECT)))
    manifest = json.loads(archive.read("linreg-project.json"))
    assert archive.read(f"files/{manifest['table']['sha256']}") == TABLE.data


def test_a_renamed_project_is_known_and_a_zipped_table_is_not_one():
    assert is_project("plots.zip", pack(PROJECT))
    assert not is_project("plots.zip", zipped({"plots.csv": TABLE.data}))


def test_no_cut_or_changed_byte_gives_another_project():
    whole = pack(PROJECT)
    for place in range(len(whole)):
        with pytest.raises(LinregError):
            unpack(whole[:place])
        for flip in (1, 255):
            try:
                found = unpack(whole[:place] + bytes([whole[place] ^ flip]) + whole[place + 1 :])
            except LinregError:
                continue
            assert found == PROJECT


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (altered(version=2, settings="of another shape"), "newer linreg, in format 2"),
        (altered(version="1"), "damaged"),
        (altered(settings={"target": "crop"}), "damaged"),
        (altered(settings={"target": []}), "damaged"),
        (altered(settings={"header": ["top"]}), "damaged"),
        (altered(second_reading={"colour": 1}), "damaged"),
        (altered(table={"name": "plots.csv"}), "damaged"),
        (altered(data=b"other,bytes"), "damaged"),
        (altered(table=None), "holds no data"),
        (zipped({"linreg-project.json": "[" * 100_000}), "damaged"),
        (zipped({"plots.csv": TABLE.data}), "not a linreg project"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_project_is_refused_with_the_cause(data, cause):
    with pytest.raises(LinregError, match=cause):
        unpack(data)


def test_a_key_that_is_added_later_is_passed_over():
    assert unpack(altered(pinned=[{"method": ["ols"]}])) == PROJECT


def test_the_limit_holds_for_the_unpacked_size_even_if_that_is_misstated(monkeypatch):
    monkeypatch.setenv("LINREG_MAX_MB", "1")
    large = altered(data=bytes(size := 30 * 2**20))
    misstated = large.replace(size.to_bytes(4, "little"), (100).to_bytes(4, "little"))
    tracemalloc.start()
    for data, cause in ((large, "limit of 1 MB"), (misstated, "damaged")):
        with pytest.raises(LinregError, match=cause):
            unpack(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 2**20


@pytest.mark.parametrize(("header", "added"), [(1, {}), (0, {"header": ["0"]})])
def test_a_saved_guess_is_set_only_where_todays_differs(header, added):
    project = replace(PROJECT, read_as={"separator": ",", "header": header, "sheet": None})
    opened = as_it_was_read(project, lambda options: read_table(TABLE.data, **options))
    assert opened.settings == PROJECT.settings | added
