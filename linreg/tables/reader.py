"""`read_table`: from a file's bytes to a table."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral, Real

import pandas as pd
import pyarrow as pa

from linreg.errors import LinregError
from linreg.support.progress import steps
from linreg.support.wording import counted, listing, quoted
from linreg.tables.formats.delimited import WHITESPACE
from linreg.tables.formats.dispatch import read_cells
from linreg.tables.formats.source import Source, read_bytes
from linreg.tables.formats.typed import TypedColumns
from linreg.tables.layout.names import distinct_names
from linreg.tables.layout.regions import find_layout
from linreg.tables.layout.totals import without_totals
from linreg.tables.notes import Notes
from linreg.tables.table import Options, Table
from linreg.tables.values.columns import ColumnReader, Kind
from linreg.tables.values.numerals import MARKS, guess_decimal


def read_table(
    source: Source,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    missing: Iterable[str | float] | str | float = (),
    numbers: Iterable[str] = (),
    categories: Iterable[str] = (),
    keep_rows: bool = False,
) -> Table:
    """Read text, a workbook or a statistics package's data, from a path, bytes or binary file.

    An option left as None is guessed. `separator` is one character or "whitespace", `decimal` is
    "." or ",", and `header` is the row of the file that holds the names, from 1, or 0 for none.
    `missing` adds codes for missing values. `numbers` and `categories` name columns to be read
    as that kind. `keep_rows` keeps rows that look like totals or remarks among the data. The
    result's `notes` say what was guessed, skipped or changed.
    """
    options = Options(encoding, separator, decimal, header, sheet)
    _check(options)
    notes = Notes()
    grid, options, sheets = read_cells(read_bytes(source), options, notes)
    stored_categories: list[int] = []
    if isinstance(grid, TypedColumns):
        written, columns, stored_categories = grid.names, grid.columns, grid.categories
    else:
        separator = options.separator
        layout = find_layout(grid, header, separator, keep_rows, notes)
        decimal = decimal or guess_decimal(
            [grid.cells(j, layout.rows) for j in layout.columns], separator
        )
        if decimal == ",":
            notes.add("The decimal mark is a comma.")
        rows = layout.rows if keep_rows else without_totals(grid, layout, decimal, notes)
        if not len(rows):
            raise LinregError("The file has totals but no rows of data.")
        written, columns = layout.names, [grid.cells(j, rows) for j in layout.columns]
        options = replace(options, decimal=decimal, header=layout.header)
        del grid

    names = distinct_names(written, notes)
    kinds = _forced_kinds(names, _listed(numbers), _listed(categories))
    stored: dict[str, Kind] = {names[j]: "category" for j in stored_categories}
    doubt_marks = options.separator not in (None, ",", WHITESPACE) or decimal == ","
    reader = ColumnReader(decimal or ".", _listed(missing), notes, doubt_marks)
    frame = _frame(reader, names, columns, stored | kinds)
    if not kinds and not any(c.dtype.kind == "f" and c.count() for _, c in frame.items()):
        where = f"The sheet {quoted(options.sheet)}" if sheets else "The file"
        raise LinregError(
            f"{where} has no column of numbers, only text or dates in {listing(names)}. "
            "If it should have one, check the separator and the header row."
        )
    strays = _stray_cells(reader.strays, notes)
    return Table(frame, notes.sentences(), options, sheets, strays, reader.units)


def _check(options: Options) -> None:
    separator, header = options.separator, options.header
    if separator not in (None, WHITESPACE, "\t") and not (
        isinstance(separator, str)
        and len(separator) == 1
        and " " <= separator <= "~"
        and separator != '"'
    ):
        raise LinregError(
            f'separator must be "{WHITESPACE}" or one ASCII character other than a quote, '
            f"not {separator!r}."
        )
    if options.decimal not in (None, *MARKS):
        raise LinregError(f'decimal must be "." or ",", not {options.decimal!r}.')
    if header is not None and (
        isinstance(header, bool) or not isinstance(header, Integral) or header < 0
    ):
        raise LinregError(f"header must be a row number from 1, or 0 for none, not {header!r}.")
    for name, value in (("encoding", options.encoding), ("sheet", options.sheet)):
        if not isinstance(value, str | None):
            raise LinregError(f"{name} must be a name, not {value!r}.")


def _listed(items: Iterable[object] | float) -> list[str]:
    """One item or several, as text."""
    several = items if isinstance(items, Iterable) and not isinstance(items, str) else [items]
    return [_number_text(item) if isinstance(item, Real) else str(item).strip() for item in several]


def _number_text(number: Real) -> str:
    text = repr(float(number)).removesuffix(".0")
    # A fourth decimal keeps 9.999 from being read as thousands.
    return text + "0" if len(text.partition(".")[2]) == 3 and "e" not in text else text


def _forced_kinds(names: list[str], numbers: list[str], categories: list[str]) -> dict[str, Kind]:
    if unknown := sorted({*numbers, *categories} - set(names)):
        raise LinregError(f"There is no column {listing(unknown)}; the table has {listing(names)}.")
    if both := sorted({*numbers} & {*categories}):
        raise LinregError(f"{listing(both)} cannot be both numbers and categories.")
    kinds: dict[str, Kind] = dict.fromkeys(numbers, "number")
    return kinds | dict.fromkeys(categories, "category")


def _frame(
    reader: ColumnReader, names: list[str], columns: list[pa.Array], kinds: dict[str, Kind]
) -> pd.DataFrame:
    # Popping frees the text of each column as soon as its values exist.
    values = {name: reader.read(columns.pop(0), name, kinds.get(name)) for name in steps(names)}
    return pd.DataFrame(values, copy=False)


def _stray_cells(parts: list[pd.DataFrame], notes: Notes) -> pd.DataFrame:
    if not parts:
        types = {"row": "int64", "column": "str", "text": "str"}
        return pd.DataFrame(columns=list(types)).astype(types)
    strays = pd.concat(parts).sort_values("row", kind="stable", ignore_index=True)
    examples = listing(
        range(len(strays)),
        lambda i: f"{quoted(strays.text[i])} in row {strays.row[i]} of {quoted(strays.column[i])}",
    )
    notes.add(f"Read {counted(len(strays), 'stray cell')} as missing: {examples}.")
    return strays
