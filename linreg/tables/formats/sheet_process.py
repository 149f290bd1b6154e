"""A script: a workbook on standard input becomes a line of JSON and one sheet as CSV on output.

It has a process to itself because calamine allocates the whole rectangle of a sheet at once, and
ends the process when an allocation fails, which a damaged byte can cause. It imports nothing from
the package, so that it starts quickly.
"""

import csv
import io
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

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


def main(request: dict[str, Any]) -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (request["memory"], request["memory"]))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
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
    print(json.dumps({"sheets": names, "sheet": sheet.name, "shape": [sheet.height, sheet.width]}))
    if 0 < sheet.height * sheet.width <= request["cells"] + sheet.width:
        _write(sheet, request["bytes"])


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


def _write(sheet: CalamineSheet, most: int) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    written = 0
    for row in _rows(sheet):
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
    return cell.value if isinstance(cell, CellError) else str(cell).replace("\r", " ")


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
    main(json.loads(sys.argv[1]))
