"""`read_table`: from a file's bytes to a table."""

from dataclasses import replace
from typing import Any

import pandas as pd

from linreg.errors import LinregError
from linreg.support.progress import steps
from linreg.support.wording import listing, quoted
from linreg.tables.formats.dispatch import read_cells
from linreg.tables.formats.source import Source, read_bytes
from linreg.tables.formats.typed import TypedColumns
from linreg.tables.layout.names import distinct_names
from linreg.tables.layout.regions import find_layout
from linreg.tables.layout.totals import without_totals
from linreg.tables.notes import Notes
from linreg.tables.reading import Reading
from linreg.tables.table import Options, Table
from linreg.tables.values.columns import ColumnReader
from linreg.tables.values.labels import in_order
from linreg.tables.values.marks import guess_decimal
from linreg.tables.values.missing import declared_codes


def read_table(source: Source, **options: Any) -> Table:
    """Read text, a workbook or a statistics package's data, from a path, bytes or binary file.

    `options` are the fields of `Reading`; each overrides a guess. A guess changes a value, or drops
    or joins rows, only on evidence in the file, and the result's `notes` say where. Without
    evidence the plainest reading is taken, and `questions` has the options that would settle it.
    """
    reading, notes = Reading(**options), Notes()
    used = Options(*(getattr(reading, name) for name in Options.__match_args__))
    cells, used, sheets = read_cells(read_bytes(source), used, notes, reading.numbers)
    declared: list[float] = []
    if isinstance(cells, TypedColumns):
        names, columns = distinct_names(cells.names, notes), cells.columns
        stored = {
            name: levels
            for name, levels in zip(names, cells.levels, strict=True)
            if levels is not None and name not in reading.numbers
        }
        coded = [name for name in cells.coded if name in names]
    else:
        layout = find_layout(cells, reading, used.separator, notes)
        names, stored, coded = distinct_names(layout.names, notes), {}, []
        voters = {
            name: cells.cells(j, layout.rows)
            for name, j in zip(names, layout.columns, strict=True)
            if name not in reading.categories + reading.verbatim
        }
        decimal = reading.decimal or guess_decimal(voters, used.separator, notes)
        if decimal == ",":
            notes.add("The decimal mark is a comma.")
        rows = without_totals(cells, layout, decimal, reading, notes)
        columns = [cells.cells(j, rows) for j in layout.columns]
        declared = declared_codes(layout.remarks)
        used = replace(used, decimal=decimal, header=layout.header)
        del cells, voters

    forced = {*reading.numbers, *reading.categories, *reading.verbatim}
    if unknown := sorted(forced - set(names)):
        raise LinregError(f"There is no column {listing(unknown)}; the table has {listing(names)}.")
    reader = ColumnReader(reading.merged({"categories": [*stored]}), used, declared, notes)
    # Popping frees the text of each column as soon as its values exist.
    values = {name: reader.read(columns.pop(0), name) for name in steps(names)}
    values |= {name: in_order(values[name], levels) for name, levels in stored.items()}
    frame = pd.DataFrame(values, copy=False)
    kinds = "fM" if reading.keep_rows else "f"  # rows to predict may hold nothing but dates
    numeric = any(column.dtype.kind in kinds and column.count() for _, column in frame.items())
    if coded and not (numeric or forced):
        answers = {"The labels": {"categories": coded[:1]}, "The codes": {"numbers": coded}}
        notes.ask("No column holds plain numbers. Read the value labels, or their codes?", answers)
    if not (numeric or forced or any("numbers" in doubt.options for doubt in notes.questions())):
        where = f"The sheet {quoted(used.sheet)}" if sheets else "The file"
        raise LinregError(
            f"{where} has no column of numbers, only text or dates in {listing(names)}. "
            "If it should have one, check the separator and the header row."
        )
    strays = reader.stray_cells()
    return Table(frame, notes.sentences(), used, sheets, strays, reader.units, notes.questions())
