"""Stata, SPSS, R, JSON and ARFF files."""

import gzip
import io
import json
import random
import struct
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff

from linreg import LinregError, read_table
from linreg.tables.formats import frames
from linreg.tables.formats.dispatch import read_cells, reading_choices
from linreg.tables.formats.frames.process import convert
from linreg.tables.formats.isolation import run_isolated
from linreg.tables.notes import Notes
from linreg.tables.table import Options
from tests.tables.files import dta, rda, rds, sav

FRAME = pd.DataFrame({"g": pd.Categorical(["a", "b", "a"]), "y": [1.234, 0.1 + 0.7, np.nan]})
TEXT = FRAME.astype({"g": object})
RECORDS = [{"g": "a", "y": 1.234}, {"g": "b", "y": 0.1 + 0.7}, {"g": "a", "y": None}]
ARFF_HEAD = "% About\n\n@RELATION r\n@attribute g {a, b}\n@attribute y numeric\n@data\n"
FILES = {
    "stata": dta(FRAME, version=118),
    "spss": sav(TEXT),
    "r": rds(FRAME, compression=None),
    "json": json.dumps(RECORDS).encode(),
    "arff": f"{ARFF_HEAD}a,1.234\nb,{0.1 + 0.7}\na,?\n".encode(),
}
WRITTEN_BY_R = Path(__file__).with_name("frames.rda")


@pytest.fixture
def in_process(monkeypatch):
    """Spare the second that it takes to start a process."""

    def run(arguments, data, *refusals, overhead):
        convert(json.loads(arguments[-1]), data, output := io.BytesIO())
        return output.getvalue()

    monkeypatch.setattr(frames, "run_isolated", run)


def cells(data, **options):
    frame = read_table(data, **options).frame.astype(object)
    return frame.where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize("kind", FILES)
def test_each_format_is_read_exactly(kind):
    pd.testing.assert_frame_equal(read_table(FILES[kind]).frame, FRAME, check_exact=True)


@pytest.mark.parametrize(
    "data",
    [
        dta(FRAME, version=114),
        dta(FRAME, version=117, byteorder="big"),
        sav(TEXT, compress=True),
        sav(TEXT, row_compress=True),
        rds(FRAME, compression="bzip2"),
        rds(FRAME, compression="xz", format_version=2),
        rds(FRAME, file_format="ascii"),
        rda(frame=FRAME),
        "\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
        json.dumps(RECORDS, indent=2).encode("utf-16"),
        json.dumps({"page": 1, "result": {"rows": RECORDS}}).encode(),
        json.dumps({"g": ["a", "b", "a"], "y": [1.234, 0.1 + 0.7, None]}).encode(),
        json.dumps(TEXT.to_dict()).encode(),
        gzip.compress(FILES["stata"]),
        FILES["arff"].replace(b"\n", b"\r\n").replace(b",", b" , "),
    ],
    ids=range(15),
)
def test_other_ways_of_saving_give_the_same_table(data, in_process):
    table = read_table(data)
    pd.testing.assert_frame_equal(table.frame, FRAME, check_exact=True)
    assert read_table(data, sheet=table.options.sheet).frame.equals(table.frame)


def test_value_labels_and_declared_missing_values(in_process):
    codes = {"sex": [1, 2, 9, 1], "pay": [100, -8, 250.5, 3], "age": [20, 30, 99, 41]}
    labels = {
        "sex": {1: "male", 2: "female", 9: "refused"},
        "pay": {-8: "unsure"},
        "age": {99: "99 or more"},
        "job": {1: "other", 2: "other", 3: "cook"},
    }
    data = sav(
        pd.DataFrame(codes | {"job": [1, 2, 3, 4]}),
        variable_value_labels=labels,
        missing_ranges={"sex": [9], "pay": [{"lo": -9, "hi": -1}]},
    )
    assert cells(data) == {
        "sex": ["male", "female", None, "male"],
        "pay": [100, None, 250.5, 3],
        "age": [20, 30, 99, 41],
        "job": ["other (1)", "other (2)", "cook", "4"],
    }
    assert any("99 is “99 or more”" in note for note in read_table(data).notes)
    typed, *_ = read_cells(data, Options(), Notes(), numbers=["sex"])
    assert typed.columns[0].to_pylist() == [1, 2, None, 1]


def test_stata_dates_and_lettered_missing_values(in_process):
    day, time = datetime(1900, 3, 1), datetime(2024, 3, 1, 12, 30, 5)
    frame = pd.DataFrame({"day": [day, None], "time": [time, None], "y": np.int16([1, 12345])})
    data = dta(frame, convert_dates={"day": "td", "time": "tc"})
    data = data.replace(struct.pack("<h", 12345), struct.pack("<h", 32742))  # .a
    assert cells(data) == {"day": [day, None], "time": [time, None], "y": [1, None]}


def test_spss_dates_and_durations(in_process):
    seconds = (datetime(2024, 3, 1) - datetime(1582, 10, 14)).total_seconds()
    frame = pd.DataFrame({"day": [seconds, np.nan], "took": [91_800, np.nan]})
    data = sav(frame, variable_format={"day": "EDATE10", "took": "TIME8"})
    assert cells(data) == {"day": [datetime(2024, 3, 1), None], "took": [91_800, None]}


def test_an_old_stata_file_takes_an_encoding(in_process):
    data = dta(pd.DataFrame({"g": ["####", "b"], "y": [1, 2]}), version=114)
    assert cells(data.replace(b"####", "北京".encode("gbk")), encoding="gb18030")["g"][0] == "北京"


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        (
            "plain",
            {
                "row": ["Ann", "Bob", "Cy"],
                "g": ["b", "a", None],
                "n": [1, None, 3],
                "town": ["Zürich", None, "Bern"],
                "ok": ["TRUE", None, "FALSE"],
                "day": [datetime(2024, 3, 1), None, datetime(9999, 12, 31)],
                "at": [datetime(2024, 3, 1, 11, 30), None, datetime(2024, 6, 30, 22)],
            },
        ),
        ("odd", {"a": [1, 2, 3], "a (2)": [2, 4, 7], "scaled": [-1, 0, 1]}),
        ("survey", {"sex": ["male", "female", None], "pay": [100, None, 250.5]}),
        ("grid", {"u": [1, 2, 3], "v": [4, 5, 6]}),
        ("parts$test", {"x": [3]}),
    ],
)
def test_a_workspace_written_by_r(sheet, expected, in_process):
    assert cells(WRITTEN_BY_R, sheet=sheet) == expected


def test_the_largest_frame_is_read_and_the_others_are_offered(in_process, monkeypatch):
    table = read_table(WRITTEN_BY_R)
    assert table.sheets == ("plain", "odd", "survey", "grid", "parts$train", "parts$test", "huge")
    assert table.options.sheet == "huge"
    with pytest.raises(LinregError, match="no table “fit”"):
        read_table(WRITTEN_BY_R, sheet="fit")
    monkeypatch.setenv("LINREG_MAX_MB", "1")
    with pytest.raises(LinregError, match="250,000 cells"):
        read_table(WRITTEN_BY_R)
    assert reading_choices(WRITTEN_BY_R.read_bytes(), None) == (("encoding",), table.sheets)


def test_json_records_may_nest_and_differ(in_process):
    records = [
        {"id": 2**60, "at": {"x": 1.5}, "tags": [1], "ok": True, "y": 1},
        {"id": 2**60 + 1, "at": {"x": 2.5}, "y": "2.5"},
    ]
    assert cells(json.dumps(records).encode()) == {
        "id": [str(2**60), str(2**60 + 1)],
        "at.x": [1.5, 2.5],
        "ok": ["true", None],
        "y": [1, 2.5],
    }
    assert list(cells(json.dumps(records).encode()))[-1] == "y"


def test_arff_agrees_with_scipy(in_process):
    values = np.random.default_rng(0).lognormal(0, 9, 200).tolist()
    text = ARFF_HEAD + "".join(f"{'ab'[i % 2]},{y!r}\n" for i, y in enumerate(values))
    expected, _ = arff.loadarff(io.StringIO(text))
    assert cells(text.encode()) == {"g": [*expected["g"].astype(str)], "y": [*expected["y"]]}


def test_arff_strings_dates_quotes_and_comments(in_process):
    text = """@relation 'a b'
    @attribute 'home town' string
    @attribute class{1,2}
    @attribute day date "MM/dd/yyyy"
    @attribute\ty\tREAL
    @data
    Zürich,1,01/02/2024,1 % a remark
      % and another
    'St John\\'s, 5%',2,?,2"""
    assert cells(text.encode()) == {
        "home town": ["Zürich", "St John's, 5%"],
        "class": ["1", "2"],
        "day": [datetime(2024, 1, 2), None],
        "y": [1, 2],
    }


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (rds(np.arange(3.0)), "no data frame"),
        (dta(FRAME[["y"]][:0]), "empty"),
        (b'[{"x": 1},\n{"x": ', "line 2"),
        (b"[[1, 2], [3, 4]]", "no list of records"),
        (f"{ARFF_HEAD}{{1 2}}".encode(), "sparse"),
        (f"{ARFF_HEAD}a,1\nb".encode(), "2 values"),
        (f"{ARFF_HEAD}a,1\nb,2,3".encode(), "2 values"),
        (f"{ARFF_HEAD}a,one".encode(), "“y” is declared numeric"),
    ],
    ids=range(8),
)
def test_refusals_name_the_cause(data, cause, in_process):
    with pytest.raises(LinregError, match=cause):
        read_table(data)


def test_small_files_that_span_too_much_are_refused(in_process, monkeypatch):
    monkeypatch.setenv("LINREG_MAX_MB", "1")
    rows = b"<N>" + struct.pack("<Q", 3)
    for data, cause in [
        (FILES["stata"].replace(rows, b"<N>" + struct.pack("<Q", 10**9)), "250,000 cells"),
        (sav(pd.DataFrame({"y": np.zeros(300_000)}), compress=True), "250,000 cells"),
        (sav(pd.DataFrame({"t": ["t" * 250] * 5000, "y": 1}), compress=True), "unpacked.* 1 MB"),
        (rds(pd.DataFrame({"y": np.zeros(200_000)})), "unpacked.* 1 MB"),
        (json.dumps([{f"x{i}": 1} for i in range(600)]).encode(), "250,000 cells"),
    ]:
        assert len(data) < 50_000
        with pytest.raises(LinregError, match=cause):
            read_table(data)


@pytest.mark.parametrize("kind", ["stata", "spss", "r"])
def test_a_file_that_is_cut_off_or_damaged(kind):
    data = FILES[kind]
    with pytest.raises(LinregError, match="cut off"):
        read_table(data[: len(data) * 2 // 3])
    damaged, chance = bytearray(data), random.Random(0)
    for place in chance.sample(range(20, len(data)), 10):
        damaged[place] = chance.randrange(256)
    with suppress(LinregError):
        assert len(read_table(damaged).frame)


def test_a_parser_that_crashes_gives_a_refusal():
    with pytest.raises(LinregError, match="damaged"):
        run_isolated(["-c", "import os; os.abort()"], b"", "damaged", "too large")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the memory")
def test_a_parser_cannot_take_all_the_memory(monkeypatch):
    monkeypatch.setenv("LINREG_MAX_MB", "1")
    with pytest.raises(LinregError, match="too large"):
        run_isolated(["-c", "input(); bytes(2**30)"], b"\n", "damaged", "too large")
