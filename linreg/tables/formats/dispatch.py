"""The way into every format: from a file's bytes to its cells."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from linreg.errors import LinregError
from linreg.support.wording import listing, quoted
from linreg.tables.formats.archives import Unpacked, unpack
from linreg.tables.formats.delimited import read_text
from linreg.tables.formats.frames import FRAME_FORMATS, read_frame
from linreg.tables.formats.grid import Grid
from linreg.tables.formats.parquet import read_parquet
from linreg.tables.formats.typed import TypedColumns
from linreg.tables.formats.workbook import read_sheet
from linreg.tables.notes import Notes
from linreg.tables.table import Options

_OPTIONS = {
    "text": ("encoding", "separator", "header", "keep_rows"),
    "workbook": ("header", "keep_rows"),
} | dict.fromkeys(FRAME_FORMATS, ("encoding",))


def read_cells(
    data: bytes, asked: Options, notes: Notes, numbers: Sequence[str] = ()
) -> tuple[Grid | TypedColumns, Options, tuple[str, ...]]:
    """The cells, the options with encoding, separator and sheet as used, and the sheets' names.

    The members of an archive and the frames of an R or JSON file count as sheets. The columns in
    `numbers` come as their codes, where they have value labels.
    """
    file = Unpacked(data, asked.sheet)
    unpack(file)
    cells, used = _read(file, asked, numbers, notes)
    if others := [other for other in file.members if other != file.member]:
        noun = "the sheet " * (file.kind == "workbook")
        notes.add(f"Read {noun}{quoted(file.member)}, and not {listing(others)}.")
    return cells, replace(used, sheet=file.member), tuple(file.members)


def reading_choices(
    data: bytes, sheet: str | None, sheets: tuple[str, ...] | None = None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The options that depend on the format and apply to this file, and the sheets' names.

    It answers for a refused file too. Giving the `sheets` of a table spares reading it again.
    """
    file = Unpacked(data, sheet)
    with suppress(LinregError):
        unpack(file)
        if sheets is None and file.kind != "text":
            _read(file, Options(), (), Notes())
    return _OPTIONS.get(file.kind or "", ()), tuple(file.members) if sheets is None else sheets


def _read(
    file: Unpacked, asked: Options, numbers: Sequence[str], notes: Notes
) -> tuple[Grid | TypedColumns, Options]:
    if file.kind == "text":
        grid, encoding, separator = read_text(file.data, asked.encoding, asked.separator, notes)
        return grid, replace(asked, encoding=encoding, separator=separator)
    if file.kind == "workbook":
        return read_sheet(file, notes), replace(asked, encoding=None, separator=None)
    used = replace(asked, separator=None, header=None)
    if file.kind == "parquet":
        return read_parquet(file.data, notes), replace(used, encoding=None)
    return read_frame(file, asked.encoding, numbers, notes), used
