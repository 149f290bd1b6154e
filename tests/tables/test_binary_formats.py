"""Workbooks and Parquet files."""

import io
import random
import re
import zipfile
from contextlib import suppress
from datetime import datetime, time, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from linreg import LinregError, read_table
from linreg.tables.formats.dispatch import read_cells
from linreg.tables.notes import Notes
from linreg.tables.table import Options
from tests.tables.files import zipped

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


def ods(**sheets):
    def cell(value):
        if isinstance(value, timedelta):
            minutes = int(value.total_seconds()) // 60
            kind = f'"time" office:time-value="PT{minutes // 60:02}H{minutes % 60:02}M00S"'
        else:
            kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        shown = f"<text:p>{value}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{shown}</table:table-cell>"

    def table(name, rows):
        lines = (f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}">{"".join(lines)}</table:table>'

    prefixes = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {prefixes}><office:body><office:spreadsheet>"
        f"{''.join(map(table, sheets, sheets.values()))}"
        "</office:spreadsheet></office:body></office:document-content>"
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": content,
    }
    return zipped(members, zipfile.ZIP_STORED)


def with_results(workbook, result):
    """The workbook with a result stored for each of its formulas."""
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    parts = {name: archive.read(name) for name in archive.namelist()}
    return zipped({name: re.sub(rb"<v ?/>|<v></v>", result, xml) for name, xml in parts.items()})


def parquet(columns, **options):
    return saved(lambda file: pq.write_table(pa.table(columns), file, **options))


@pytest.mark.parametrize("save", [xlsx, xls, ods])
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


def test_parquet_categories_of_integers_stay_categories():
    frame = pd.DataFrame({"cyl": pd.Categorical([4, 6, 10]), "y": [1.5, 2, 3]})
    cyl = read_table(saved(frame.to_parquet)).frame["cyl"]
    assert cyl.dtype == "category"
    assert list(cyl) == ["4", "6", "10"]


def test_int96_dates_may_lie_far_ahead():
    days = [datetime(9999, 12, 31), datetime(1500, 1, 1)]
    data = parquet({"end": days, "y": [1, 2]}, use_deprecated_int96_timestamps=True)
    assert list(read_table(data).frame["end"]) == days


@pytest.mark.parametrize("save", [xlsx, ods])
def test_durations_come_out_as_a_sheet_shows_them(save):
    short = time(0, 30) if save is xlsx else timedelta(minutes=30)
    rows = [["took"], [short], [timedelta(hours=25.5)], [timedelta(minutes=45)]]
    grid, *_ = read_cells(save(S=rows), Options(), Notes())
    assert grid.rows([1, 2, 3]) == [["00:30:00"], ["25:30:00"], ["00:45:00"]]


def test_hidden_rows_and_columns_are_read():
    book = openpyxl.load_workbook(io.BytesIO(xlsx(S=[["x", "y"], [1, 2], [3, 4]])))
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["B"].hidden = True
    assert read_table(saved(book.save)).frame.to_dict("list") == {"x": [1, 3], "y": [2, 4]}


@pytest.mark.parametrize("result", [b"<v/>", b"<v>0</v>"], ids=["none", "placeholder"])
def test_formulas_without_saved_values(result):
    rows = [["x", "y"], *([i, f"=2*A{i + 1}"] for i in range(1, 6))]
    with pytest.raises(LinregError, match=r"column B have no saved values.*recalculate"):
        read_table(with_results(xlsx(Cover=[["About"]], S=rows), result))
    rows = [[], [None, "x", "y"], *([None, i, i + 5] for i in range(5)), [None, 9, "=B8+5"]]
    table = read_table(with_results(xlsx(S=rows), result))
    np.testing.assert_array_equal(table.frame["y"], [5, 6, 7, 8, 9, np.nan])
    assert any("column C have no saved values" in note for note in table.notes)


def test_formulas_with_saved_values_are_read():
    book = openpyxl.load_workbook(io.BytesIO(xlsx(S=[["x", "y"], [1, "=0*A2"], [2, "=0*A3"]])))
    assert list(read_table(with_results(saved(book.save), b"<v>7</v>")).frame["y"]) == [7, 7]
    book.calculation.fullCalcOnLoad = False
    assert list(read_table(with_results(saved(book.save), b"<v>0</v>")).frame["y"]) == [0, 0]
