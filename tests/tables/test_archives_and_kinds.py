"""Tables inside compressed files, and files that are no tables."""

import bz2
import gzip
import io
import lzma
import pickle
import random
import sqlite3
import tarfile
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from linreg import LinregError, read_table
from linreg.tables.formats.dispatch import reading_choices
from tests.tables.files import zipped
from tests.tables.test_binary_formats import saved, xlsx

CSV = b"x,y\n1,2\n3,4.5\n"
CELLS = {"x": [1, 3], "y": [2, 4.5]}
SVG = b'<svg xmlns="http://www.w3.org/2000/svg">\n<path d="M 1 2 3 4"/>\n</svg>'


def picture(kind):
    return saved(lambda file: Image.new("RGB", (16, 16)).save(file, kind))


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table t (x)")
    return connection.serialize()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: zipped({"t": data}),
        lambda data: zipped({"a/t.csv.gz": gzip.compress(data), "a/": b"", "a/.DS_Store": b"\0"}),
        lambda data: zipped({"inner.zip": zipped({"t.csv": data})}, zipfile.ZIP_STORED),
    ],
)
@pytest.mark.parametrize("data", [CSV, xlsx(S=[["x", "y"], [1, 2], [3, 4.5]])], ids=["csv", "xlsx"])
def test_a_packed_table_reads_as_it_does_unpacked(pack, data):
    table = read_table(pack(data))
    assert table.frame.to_dict("list") == CELLS
    assert read_table(pack(data), sheet=table.options.sheet).frame.equals(table.frame)


def test_members_are_offered_as_sheets():
    data = zipped(
        {
            "README.txt": b"About these data. " * 99,
            "plot": picture("BMP"),
            "small.csv": b"z\n7\n",
            "d/large.csv": CSV,
            "__MACOSX/d/._large.csv": b"\0" * 999,
        }
    )
    table = read_table(data)
    assert table.sheets == ("README.txt", "plot", "small.csv", "d/large.csv")
    assert table.options.sheet == "d/large.csv"
    assert "Read “d/large.csv”, and not “README.txt”, “plot” and “small.csv”." in table.notes
    assert read_table(data, sheet="small.csv").frame.to_dict("list") == {"z": [7]}
    for sheet, cause in [("plot", "a picture"), ("nope", "no file “nope”")]:
        with pytest.raises(LinregError, match=cause):
            read_table(data, sheet=sheet)
        assert reading_choices(data, sheet) == ((), table.sheets)
    assert "separator" in reading_choices(data, None)[0]
    assert read_table(zipped({"plot": picture("BMP"), "t": CSV})).options.sheet == "t"


def test_the_sheets_of_a_workbook_in_an_archive():
    data = zipped({"t.csv": CSV, "b.xlsx": xlsx(A=[["a"], [1]], B=[["b"], [2]], Blank=[])})
    table = read_table(data, sheet="b.xlsx/B")
    assert table.frame.to_dict("list") == {"b": [2]}
    assert table.sheets == ("t.csv", "b.xlsx/A", "b.xlsx/B", "b.xlsx/Blank")
    assert read_table(data, sheet="b.xlsx").options.sheet == "b.xlsx/A"
    assert reading_choices(data, "b.xlsx/Blank") == (("header", "keep_rows"), table.sheets)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lambda data: zipped({"t": data})])
def test_unpacking_stops_at_the_limit(pack, monkeypatch):
    monkeypatch.setenv("LINREG_MAX_MB", "1")
    data = gzip.compress(pack(b"0" * 2**25))
    tracemalloc.start()
    with pytest.raises(LinregError, match=r"unpacked file.* 1 MB"):
        read_table(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**24


def test_archives_that_are_refused():
    locked = bytearray(zipped({"t": CSV}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    for data, cause in [
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(CSV)))), "more than 3 times"),
        (zipped({}), "empty"),
        (zipped(dict.fromkeys(map(str, range(10_001)), b""), zipfile.ZIP_STORED), "10,000"),
        (zipped({"t": CSV}, zipfile.ZIP_BZIP2), "kind of compression"),
        (locked, "password"),
    ]:
        with pytest.raises(LinregError, match=cause):
            read_table(data)


@pytest.mark.parametrize(
    "data",
    [gzip.compress(CSV, mtime=0), bz2.compress(CSV), lzma.compress(CSV), zipped({"t": CSV})],
    ids=["gzip", "bzip2", "xz", "zip"],
)
def test_a_damaged_archive_never_gives_other_numbers(data):
    with pytest.raises(LinregError, match="cut off"):
        read_table(data[:-9])
    chance = random.Random(0)
    for _ in range(60):
        damaged = bytearray(data)
        damaged[chance.randrange(10, len(data))] = chance.randrange(256)
        with suppress(LinregError):
            assert read_table(damaged).frame.to_dict("list") == CELLS


def tar(file):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("t.csv"), io.BytesIO())


FOREIGN = [
    *((picture(kind), "a picture") for kind in ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP")),
    (SVG, "a picture"),
    (b'<?xml version="1.0"?>\n<!-- Drawn by a program -->\n' + SVG, "a picture"),
    (gzip.compress(SVG), "a picture"),
    (picture("PDF"), "a PDF document"),
    (zipped({"[Content_Types].xml": b"", "word/document.xml": b""}), "a Word document"),
    (b"\xd0\xcf\x11\xe0" + "WordDocument\0".encode("utf-16-le"), "a Word document"),
    (b"<!DOCTYPE html>" + SVG, "an HTML page"),
    ("<html><table>".encode("utf-16"), "an HTML page"),
    (b"<rows>\n<row>1 2</row>\n</rows>", "an XML or HTML document"),
    (b"{\\rtf1 1 2}", "a rich-text document"),
    (bytes(12) + b"\xc2\xea\x81\x60" + bytes(99), "a SAS data set"),
    (database(), "an SQLite database"),
    (saved(tar), "a tar archive"),
    (pickle.dumps([1.5, 2.5]), "a Python pickle"),
    (saved(lambda file: np.save(file, [1.5])), "a NumPy array"),
    (saved(lambda file: savemat(file, {"x": [1.5]})), "a MATLAB file"),
]


@pytest.mark.parametrize(("data", "name"), FOREIGN, ids=[name for _, name in FOREIGN])
def test_other_files_are_refused_by_name(data, name):
    with pytest.raises(LinregError, match=f"This is {name},"):
        read_table(data)


@pytest.mark.parametrize(
    "name", ["BMI", "ID3", "MZ", "BZh9", "PK", "RIFF", "CDF", "X", "A", "<DATE>", "<svg>", "% fat"]
)
def test_a_name_that_begins_like_another_format_is_only_a_name(name):
    assert list(read_table(f"{name},y\n2,3\n4,5\n".encode()).frame) == [name, "y"]
    assert list(read_table(f"{name}\n2\n3\n".encode(), separator=",").frame) == [name]
