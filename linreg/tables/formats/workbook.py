"""Excel and OpenDocument workbooks: the cells of one sheet."""

import json
from pathlib import Path
from typing import Any

from linreg.errors import LinregError
from linreg.support.limits import limits
from linreg.support.wording import listing, numbered, quoted
from linreg.tables.formats.archives import Unpacked, open_zip
from linreg.tables.formats.grid import Grid, split_cells
from linreg.tables.formats.isolation import run_isolated
from linreg.tables.formats.source import check_bytes, check_shape
from linreg.tables.notes import Notes

_SCRIPT = Path(__file__).with_name("sheet_process.py")
_DAMAGED = "The file is not a readable workbook: it is cut off, damaged or of another kind."
_MEND = "Open the workbook in Excel or LibreOffice, recalculate it and save it."


def read_sheet(file: Unpacked, notes: Notes) -> Grid:
    """The cells of a sheet. `file` learns its name, and the names of all sheets."""
    data, sheet = file.data, file.sheet
    if data.startswith(b"PK"):
        check_bytes(
            sum(part.file_size for part in open_zip(data).infolist()), "The unpacked workbook"
        )
    first_line, _, text = _convert(data, sheet).partition(b"\n")
    found = json.loads(first_line)
    if "locked" in found:
        raise LinregError("The workbook is protected by a password. Save a copy without one.")
    sheets = found["sheets"]
    file.choose(found.get("sheet"), sheets)
    if "sheet" not in found:
        raise LinregError(f"There is no sheet {quoted(sheet)}; the workbook has {listing(sheets)}.")
    name, (height, width) = found["sheet"], found["shape"]
    check_shape(height - 1, width)
    _report_unsaved(found["unsaved"], height, name, notes)
    check_bytes(len(text), "The text of the sheet")
    if not text.strip():
        raise LinregError(f"The sheet {quoted(name)} is empty.")
    return split_cells(text, ",", width)


def _report_unsaved(unsaved: list[list[Any]], height: int, sheet: str, notes: Notes) -> None:
    """Refuse a sheet that lacks half a column or more. A few cells, such as totals, get a note."""
    if not unsaved:
        return
    columns = numbered("column", [letter for letter, _ in unsaved])
    fault = f"In the sheet {quoted(sheet)}, formulas in {columns} have no saved values"
    if 2 * max(count for _, count in unsaved) >= height - 1:
        raise LinregError(f"{fault}, as happens when a program writes the file. {_MEND}")
    notes.add(f"{fault}, and were read as missing. {_MEND}")


def _convert(data: bytes, sheet: str | None) -> bytes:
    most = limits()
    request = {"sheet": sheet, "cells": most.cells, "bytes": most.bytes}
    too_large = (
        f"A sheet is damaged, or spans more than the limit of {most.cells:,} cells. "
        "Look for a cell far away from the table: Ctrl+End goes there."
    )
    return run_isolated(["-P", str(_SCRIPT), json.dumps(request)], data, _DAMAGED, too_large)
