"""The way into every format: from a file's bytes to its cells."""

from dataclasses import replace

from linreg.errors import LinregError
from linreg.tables.formats.delimited import read_text
from linreg.tables.formats.grid import Grid
from linreg.tables.formats.parquet import read_parquet
from linreg.tables.formats.source import format_of
from linreg.tables.formats.typed import TypedColumns
from linreg.tables.formats.workbook import read_sheet
from linreg.tables.notes import Notes
from linreg.tables.table import Options


def read_cells(
    data: bytes, asked: Options, notes: Notes
) -> tuple[Grid | TypedColumns, Options, tuple[str, ...]]:
    """The cells, the options with encoding, separator and sheet as used, and the sheets' names."""
    kind = format_of(data)
    used = replace(asked, encoding=None, separator=None, sheet=None)
    if kind == "parquet":
        typed = TypedColumns(*read_parquet(data, notes))
        if not typed.columns or not len(typed.columns[0]):
            raise LinregError("The Parquet file is empty: it has no rows of values.")
        return typed, replace(used, header=None), ()
    if kind == "workbook":
        grid, sheet, sheets = read_sheet(data, asked.sheet, notes)
        return grid, replace(used, sheet=sheet), sheets
    grid, encoding, separator = read_text(data, asked.encoding, asked.separator, notes)
    return grid, replace(used, encoding=encoding, separator=separator), ()
