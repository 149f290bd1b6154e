"""Excel workbooks: the cells of one sheet."""

import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from linreg.errors import LinregError
from linreg.support.limits import limits
from linreg.support.wording import listing, quoted
from linreg.tables.formats.grid import Grid, split_cells
from linreg.tables.formats.source import check_bytes, check_shape
from linreg.tables.notes import Notes

_SCRIPT = Path(__file__).with_name("sheet_process.py")
_SECONDS = 120
_BYTES_PER_CELL = 32
_DAMAGED = "The file is not a readable Excel workbook: it is cut off, damaged or of another kind."


def read_sheet(data: bytes, sheet: str | None, notes: Notes) -> tuple[Grid, str, tuple[str, ...]]:
    """The cells of a sheet, its name, and the names of all sheets."""
    if data.startswith(b"PK"):
        check_bytes(_unpacked_size(data), "The unpacked workbook")
    first_line, _, text = _convert(data, sheet).partition(b"\n")
    found = json.loads(first_line)
    if "locked" in found:
        raise LinregError("The workbook is protected by a password. Save a copy without one.")
    sheets = found["sheets"]
    if "sheet" not in found:
        raise LinregError(f"There is no sheet {quoted(sheet)}; the workbook has {listing(sheets)}.")
    name, (height, width) = found["sheet"], found["shape"]
    check_shape(height - 1, width)
    check_bytes(len(text), "The text of the sheet")
    if not text.strip():
        raise LinregError(f"The sheet {quoted(name)} is empty.")
    if others := [other for other in sheets if other != name]:
        notes.add(f"Read the sheet {quoted(name)}, and not {listing(others)}.")
    return split_cells(text, ",", width), name, tuple(sheets)


def _unpacked_size(data: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise LinregError(_DAMAGED) from error
    if not any(part.filename.lower().endswith(".xml") for part in parts):
        raise LinregError("The file is a zip archive, which has to be unpacked first.")
    return sum(part.file_size for part in parts)


def _convert(data: bytes, sheet: str | None) -> bytes:
    most = limits()
    memory = _BYTES_PER_CELL * most.cells + 2 * most.bytes + 2**28
    request = {"sheet": sheet, "cells": most.cells, "bytes": most.bytes, "memory": memory}
    command = [sys.executable, "-P", "-B", str(_SCRIPT), json.dumps(request)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise LinregError(
            f"The workbook took over {_SECONDS} s to read. Save it as CSV."
        ) from error
    if re.search(rb"Cell limit exceeded|memory allocation|MemoryError", done.stderr):
        raise LinregError(
            f"A sheet is damaged, or spans more than the limit of {most.cells:,} cells. "
            "Look for a cell far away from the table: Ctrl+End goes there."
        )
    if done.returncode:
        raise LinregError(_DAMAGED) from RuntimeError(done.stderr.decode(errors="replace"))
    return done.stdout
