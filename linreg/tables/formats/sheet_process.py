"""A script: a workbook on standard input becomes a line of JSON and one sheet as CSV on output.

It has a process to itself because calamine allocates the whole rectangle of a sheet at once, and
ends the process when an allocation fails, which a damaged byte can cause. It imports nothing from
the package, so that it starts quickly.
"""

import csv
import io
import json
import posixpath
import re
import sys
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from functools import reduce
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
# calamine leaves OpenDocument's durations as text if they are no time of day.
_ISO_DURATION = re.compile(r"(-?)PT(\d+)H(\d\d)M(\d\d(?:\.\d+)?)S")
_FORMULA_CELL = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,7})"([^<>]*)>\s*<f\b[^<]*(?:</f>\s*)?(?:<v>([^<]*))?'
)


def main(request: dict[str, Any]) -> None:
    data = sys.stdin.buffer.read()
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        print(json.dumps({"locked": True}))
        return
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if request["sheet"] is None:
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        sheet = _first_with_numbers(book, visible or names)
    elif request["sheet"] in names:
        sheet = book.get_sheet_by_name(request["sheet"])
    else:
        print(json.dumps({"sheets": names}))
        return
    unsaved = _unsaved_formulas(data, sheet.name)
    by_column = Counter(letters for letters, _ in unsaved)
    shape = [sheet.height, sheet.width]
    found = {"sheets": names, "sheet": sheet.name, "shape": shape, "unsaved": [*by_column.items()]}
    print(json.dumps(found))
    if 0 < sheet.height * sheet.width <= request["cells"] + sheet.width:
        _write(sheet, unsaved, request["bytes"])


def _first_with_numbers(book: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """Pass over cover sheets: the first with five rows of numbers, or else the one with most."""
    best, best_score = None, (-1, False)
    for name in names:
        sheet = book.get_sheet_by_name(name)
        top = sheet.start[0] if sheet.start else 0
        rows = islice(sheet.iter_rows(), top + 200) if sheet.start else ()
        score = sum(map(_has_number, rows)), sheet.height > 1
        if score > best_score:
            best, best_score = sheet, score
        if score[0] >= 5:
            break
    assert best is not None
    return best


def _unsaved_formulas(data: bytes, sheet: str) -> list[tuple[str, int]]:
    """The column letters and row number of each formula in an .xlsx sheet that has no result.

    calamine does not tell of formulas. Programs that write them leave the results out, as openpyxl
    does, or store 0 for all and ask to have them calculated on opening, as XlsxWriter does.
    """
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        entry = {e.get("name"): e for e in book.iterfind("*/{*}sheet")}[sheet]
        link = {key.rpartition("}")[2]: value for key, value in entry.items()}["id"]
        target = {e.get("Id"): e.attrib["Target"] for e in links}[link]
        xml = archive.read(posixpath.join("/xl", target)[1:])
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError):  # another kind of workbook
        return []
    formulas = _FORMULA_CELL.findall(xml) if b"</f>" in xml else []
    on_opening = any(e.get("fullCalcOnLoad") in ("1", "true") for e in book.iterfind("{*}calcPr"))
    zeros = on_opening and all(result in (b"", b"0") for *_, result in formulas)
    return [
        (letters.decode(), int(row))
        for letters, row, attributes, result in formulas
        if zeros or not (result or b't="str"' in attributes)  # a result may be the empty text
    ]


def _write(sheet: CalamineSheet, unsaved: list[tuple[str, int]], most: int) -> None:
    blanks = defaultdict(list)
    for letters, number in unsaved:
        column = reduce(lambda total, letter: 26 * total + ord(letter) - 64, letters, 0) - 1
        if sheet.start and 0 <= column - sheet.start[1] < sheet.width:
            blanks[number].append(column - sheet.start[1])
    writer = csv.writer(sys.stdout, lineterminator="\n")
    written = 0
    for number, row in enumerate(_rows(sheet), 1):
        for j in blanks.get(number, ()):
            row[j] = ""
        written += writer.writerow([] if row.count("") == len(row) else map(_text, row))
        if written > most:
            return


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """The rows, with a cell that is merged down a column repeated in each row of numbers."""
    starts = defaultdict(list)
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if left == right and sheet.start and 0 <= left - sheet.start[1] < sheet.width:
                starts[top].append((left - sheet.start[1], bottom))
    merged: list[tuple[int, int, Any]] = []
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for i, row in enumerate(rows):
        merged = [(j, bottom, cell) for j, bottom, cell in merged if i <= bottom]
        if merged and _has_number(row):
            for j, _, cell in merged:
                row[j] = cell
        merged += [(j, bottom, row[j]) for j, bottom in starts.get(i, ())]
        yield row


def _has_number(row: list[Any]) -> bool:
    return any(type(cell) in (int, float) for cell in row)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps 1.234 from ever being read as a thousand and more.
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, str) and cell.endswith("S") and (iso := _ISO_DURATION.fullmatch(cell)):
        return "{}{}:{}:{}".format(*iso.groups())
    if isinstance(cell, timedelta):
        return _clock(cell)
    return cell.value if isinstance(cell, CellError) else str(cell).replace("\r", " ")


def _clock(duration: timedelta) -> str:
    """A duration as a sheet shows it, with hours that go on past a day: 25:30:00."""
    hours, rest = divmod(abs(duration), timedelta(hours=1))
    return f"{'-' * (duration.days < 0)}{hours:02}{str(rest)[1:]}"


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
    main(json.loads(sys.argv[1]))
