"""Excel workbooks and Parquet files."""

import io
import random
import zipfile
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from linreg import LinregError, read_table

ROWS = [["site", "x", "y"], ["A", 1.234, "2,5"], ["B", 0.1 + 0.7, "3,5"]]


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def xls(**sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                sheet.write(i, j, cell)
    return saved(book.save)


def parquet(columns, **options):
    return saved(lambda file: pq.write_table(pa.table(columns), file, **options))


@pytest.mark.parametrize("save", [xlsx, xls])
def test_the_first_sheet_with_numbers_is_read_unless_another_is_named(save):
    data = save(About=[["Read me"]], Data=ROWS, Other=[["z"], [7]], Blank=[])
    table = read_table(data)
    assert table.sheets == ("About", "Data", "Other", "Blank")
    assert table.options.sheet == "Data"
    assert table.frame.to_dict("list") == {
        "site": ["A", "B"],
        "x": [1.234, 0.1 + 0.7],
        "y": [2.5, 3.5],
    }
    assert read_table(data, sheet="Other").frame.to_dict("list") == {"z": [7]}
    for sheet, cause in [("Blank", "empty"), ("About", "no rows"), ("Nope", "no sheet “Nope”")]:
        with pytest.raises(LinregError, match=cause):
            read_table(data, sheet=sheet)


def test_stored_numbers_do_not_depend_on_the_decimal_mark():
    assert read_table(xlsx(S=[["x"], [1.234], [5.678]]), decimal=",").frame["x"][0] == 1.234


def test_rows_are_numbered_as_in_the_sheet():
    day = datetime(2024, 3, 1, 12, 30)
    rows = [[], [], [None, "day", "ok", "y"], [None, day, True, 1], [None, day, False, "#DIV/0!"]]
    table = read_table(xlsx(S=rows))
    assert table.options.header == 3
    assert list(table.frame["day"]) == [day, day]
    assert list(table.frame["ok"]) == ["TRUE", "FALSE"]
    np.testing.assert_array_equal(table.frame["y"], [1, np.nan])


@pytest.mark.parametrize("cell", ["XFD1048576", "Z20000"])
def test_a_far_away_cell_is_refused(cell, monkeypatch):
    monkeypatch.setenv("LINREG_MAX_MB", "1")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[cell] = 1
    with pytest.raises(LinregError, match="250,000 cells"):
        read_table(saved(book.save))


def test_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setenv("LINREG_MAX_MB", "1")
    padded = io.BytesIO(xlsx(S=ROWS))
    with zipfile.ZipFile(padded, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2**21)
    long_text = "t" * 10_000
    for data in (
        padded.getvalue(),
        xls(S=[[long_text, 1]] * 200),
        parquet({"t": [long_text] * 200, "y": [1] * 200}),
        parquet({"y": np.zeros(200_000)}, use_dictionary=False),
    ):
        assert len(data) < 2**20
        with pytest.raises(LinregError, match=r"(unpacked|sheet).* 1 MB"):
            read_table(data)
    with pytest.raises(LinregError, match="250,000 cells"):
        read_table(parquet({"y": np.zeros(300_000)}))


def test_parquet_types():
    day = datetime(2024, 3, 1)
    table = read_table(
        parquet(
            {
                "n": [1, None, -200],
                "price": [Decimal("1.250"), Decimal("2.500"), None],
                "flag": [True, False, None],
                "code": pa.array(["1", "2", "1"]).dictionary_encode(),
                "key": [2**60, 2**60 + 1, 2**60 + 2],
                "day": [day.date()] * 3,
                "list": [[1], [2], [3]],
                "y": [0.1, np.inf, 0.3],
                "__index_level_0__": [4, 7, 9],
            }
        ),
        missing=[-200],
    )
    expected = {
        "n": [1, np.nan, np.nan],
        "price": [1.25, 2.5, np.nan],
        "flag": pd.Categorical(["true", "false", None]),
        "code": pd.Categorical(["1", "2", "1"]),
        "key": pd.Categorical([str(2**60 + i) for i in range(3)]),
        "day": [day] * 3,
        "y": [0.1, np.nan, 0.3],
    }
    pd.testing.assert_frame_equal(table.frame, pd.DataFrame(expected))
    assert "“list”" in table.notes[0]
    assert list(table.stray_cells["text"]) == ["inf"]


@pytest.mark.parametrize(
    ("data", "trials"),
    [(xlsx(S=ROWS), 10), (xls(S=ROWS), 25), (parquet({"g": ["a", "b"], "y": [1.5, 2]}), 300)],
    ids=["xlsx", "xls", "parquet"],
)
def test_damaged_files_give_a_table_or_a_refusal(data, trials):
    with pytest.raises(LinregError, match="cut off"):
        read_table(data[: len(data) // 2])
    chance = random.Random(0)
    places = [i for i, byte in enumerate(data) if byte not in (0, 255)]
    for _ in range(trials):
        damaged = bytearray(data)
        for place in chance.sample(places, 3):
            damaged[place] = chance.randrange(256)
        with suppress(LinregError):
            assert len(read_table(damaged).frame)


def test_a_cell_merged_down_a_column_holds_for_each_of_its_rows():
    frame = pd.DataFrame({"g": list("AABB"), "h": list("uvuv"), "y": [2.0, 3, 5, 4]})
    data = saved(lambda file: frame.set_index(["g", "h"]).to_excel(file, startrow=2, startcol=1))
    assert read_table(data).frame.to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize("years", [pd.RangeIndex(2000, 2015, 5), pd.Index([2001, 2005, 2003])])
def test_a_named_parquet_index_is_the_first_column(years):
    frame = pd.DataFrame({"y": [1.5, 2.5, 4]}, index=years.rename("year"))
    pd.testing.assert_frame_equal(
        read_table(saved(frame.to_parquet)).frame, frame.reset_index().astype(float)
    )
