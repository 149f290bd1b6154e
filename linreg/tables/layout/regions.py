"""Which cells of a grid are the names and the data, and which are only around them."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from linreg.errors import LinregError
from linreg.support.arrays import Bools, Ints
from linreg.support.wording import counted, listing, numbered
from linreg.tables.formats.grid import Grid
from linreg.tables.layout.blocks import Block, choose_blocks
from linreg.tables.layout.header import Shape, is_group_row, judge
from linreg.tables.layout.names import join_rows
from linreg.tables.notes import Notes
from linreg.tables.reading import WHITESPACE, Reading
from linreg.tables.values.cells import MISSING, SCALE, UNIT, Look, among, look, mask, matches

_STROKES = "-=_+:|*~─━┼ "
_FOOT_ROWS, _REMARK_ROWS = 50, 500


@dataclass(frozen=True)
class Layout:
    header: int
    names: list[str]  # one for each of `columns`, blank where the file gives none
    columns: list[int]
    rows: Ints
    shape: Shape
    remarks: list[str]  # the lines of text around the table


def find_layout(grid: Grid, reading: Reading, separator: str | None, notes: Notes) -> Layout:
    aligned = separator == WHITESPACE  # there, a missing cell leaves no trace
    written = _without_rules(grid, np.flatnonzero(grid.filled), notes)
    if not len(written):
        raise LinregError("The file is empty: its cells hold nothing.")
    if reading.header and reading.header - 1 not in written:
        where = "is empty" if reading.header <= len(grid.filled) else "is past the end of the file"
        raise LinregError(f"Row {reading.header} cannot be the header: it {where}.")
    blocks = choose_blocks(grid, written, reading, aligned, notes)
    header, below = blocks[0].header, blocks[0].below
    if not len(below):
        raise LinregError(f"The file has no rows of data under the names in row {header}.")
    shape, above = Shape(grid, below), written[written < header - 1]
    names, below = _names(grid, shape, header, above, below, aligned, notes)
    blocks[0] = Block(header, below)
    rows = np.concatenate([_data(grid, shape, b, reading.keep_rows, notes) for b in blocks])
    if not len(rows):
        raise LinregError("The file has text but no rows of data.")
    if empty := np.count_nonzero(grid.filled[rows[0] : rows[-1]] == 0):
        notes.add(f"Skipped {counted(int(empty), 'empty row')}.")
    used = [j for j in range(len(names)) if grid.cells(j, rows).null_count < len(rows)]
    width = int(grid.lengths[header - 1] if header else np.ceil(np.median(grid.lengths[rows])))
    if header and used[-1] == width and _has_row_names(grid, rows, width, separator):
        names, width = ["", *names[:-1]], width + 1
        notes.add("The header is one name short, so the first column was taken for row names.")
    used = _check_lengths(grid, shape, header, width, rows, used, aligned, notes)
    if reading.keep_rows:  # a few new rows may all lack a value
        used = sorted({*used, *(j for j, name in enumerate(names) if name)})
    unused = sorted(set(range(len(names))) - set(used))
    if named := [names[j] for j in unused if names[j]]:
        notes.add(f"Left out {listing(named)}: no values.")
    if blank := sum(not names[j] for j in unused if j < grid.lengths[rows].max() and not aligned):
        notes.add(f"Skipped {counted(blank, 'empty column')}.")
    around = written[(written < rows[0]) | (written > rows[-1])][:_REMARK_ROWS]
    remarks = [" ".join(row) for row in grid.rows(around, 100)]
    return Layout(header, [names[j] for j in used], used, rows, shape, remarks)


def _without(grid: Grid, rows: Ints, found: Bools, reason: str, notes: Notes) -> Ints:
    for row in judge(grid, rows[found][:1]):
        notes.left_out(rows[found] + 1, f"{reason}, {row}")
    return rows[~found]


def _without_rules(grid: Grid, rows: Ints, notes: Notes) -> Ints:
    """Drop lines of dashes, and the fence around a table copied from Markdown."""
    drawn = np.zeros(len(rows), bool)
    for j in range(min(len(grid.columns), 2)):
        drawn |= matches(grid.cells(j, rows), rf"^(?:[{_STROKES}]{{3,}}|```\w*)$")
    for j in range(len(grid.columns) * drawn.any()):
        drawn[drawn] = ~matches(grid.cells(j, rows[drawn]), f"^[{_STROKES}]*[^{_STROKES}`]")
    return _without(grid, rows, drawn, "a drawn line", notes)


def _names(
    grid: Grid, shape: Shape, header: int, above: Ints, below: Ints, aligned: bool, notes: Notes
) -> tuple[list[str], Ints]:
    """The names, and the rows that remain once the header's rows are taken off."""
    if not header:
        notes.add("No row of names was read, so the columns are numbered.")
        return [""] * len(grid.columns), below
    [names], [*upper, own] = grid.rows([header - 1]), judge(grid, [*above[-1:], header - 1])
    names[0] = re.sub(r"^#\s+(?!of\b)", "", names[0])  # NumPy's comment; but # of rooms is a name
    keyed = shape.width == 2 and len(above) > 1  # a pair among others is a key and its value
    if upper and not aligned and not keyed and is_group_row(shape, own, upper[0]):
        names, above = join_rows(grid.rows(above[-1:])[0], names), above[:-1]
        notes.add(f"The names were joined from rows {header - 1} and {header}.")
        # Under two rows of names, pandas gives the name of the index a row to itself.
        alone = [row for row in shape.top if row.filled == 1 and row.looks[0] is Look.TEXT]
        if alone == shape.top[:1] and len(below) > 1 and (0 in shape.typed or not names[0]):
            names[0], below = alone[0].cells[0], below[1:]
    elif shape.values(own):
        notes.add(f"Row {header} was read as the names, although it holds numbers.")
    _without(grid, above, above >= 0, "text above the table", notes)
    return names, below


def _data(grid: Grid, shape: Shape, block: Block, keep_rows: bool, notes: Notes) -> Ints:
    """The rows under a block's names, less the text before, among and after its data."""
    rows, top = block.below, [row for row in shape.top if row.position in block.rows[:200]]
    count = 0 if keep_rows else shape.details()
    worded = 0 in shape.typed or len({w for row in top[:count] for w in shape.words(row)}) > 1
    if len(top) > count > 2 and worded:
        rows = _without(grid, rows, rows < top[count].position, "details above the data", notes)
    for row in judge(grid, rows[:-1][: 2 if block.header else _FOOT_ROWS]):
        stub = 2 * row.length < shape.width and shape.words(row)
        title = not block.header and (stub or not shape.fits(row)) and not shape.could_name(row)
        described = block.header and not keep_rows and not shape.is_record(row)
        if not (shape.is_units(row) or (title and Look.TEXT in row.looks) or described):
            break
        what = "units" if shape.is_units(row) else "text above the data"
        rows = _without(grid, rows, rows == row.position, what, notes)
    if block.header and shape.words(judge(grid, [block.header - 1])[0]):
        again = np.ones(len(rows), bool)  # files joined end to end repeat their header
        for j, name in enumerate(grid.rows([block.header - 1])[0]):
            if name and again.any():
                again[again] = mask(pc.equal(grid.cells(j, rows[again]), name))
        rows = _without(grid, rows, again, "the names again", notes)
    first, alone = grid.cells(0, rows), grid.filled[rows] == 1
    if (marked := matches(first, "^(#|//)")).any():
        # #N/A and the ##### of a narrow column stand for values; among labels, #1 is a label.
        marked &= ~among(first, MISSING) & ~matches(first, "^#+$") | (alone & (shape.width > 1))
        marked &= matches(first, "^(#|//)[ \xa0]") | alone | (0 in shape.typed and not keep_rows)
        rows = _without(grid, rows, marked & ~marked.all(), "a comment", notes)
    rows = _without(grid, rows, rows >= _footer(grid, shape, rows), "text under the table", notes)
    heading = (grid.filled[rows] == 1) & (0 in shape.typed and shape.width > 1 and not keep_rows)
    heading[heading] = matches(grid.cells(0, rows[heading]), r"^\pL{3}\D*\d*$")
    return _without(grid, rows, heading, "a heading", notes)


def _footer(grid: Grid, shape: Shape, rows: Ints) -> int:
    """Where sources and remarks start under the data."""
    tail = judge(grid, rows[-_FOOT_ROWS:])
    last = max((i for i, row in enumerate(tail) if shape.fits(row)), default=len(tail))
    for before, row in zip(tail[last:], tail[last + 1 :], strict=False):
        apart = row.position - before.position > 1 or row.length != tail[last].length
        prose = row.filled < shape.width and re.search(r":|(\s\S+){3}", row.cells[0])
        misplaced = row.filled == 1 and shape.width > 1 and 0 in shape.typed
        if Look.TEXT in row.looks and (apart or prose or misplaced or row.cells[0].endswith(":")):
            return row.position
    return len(grid.filled)


def _has_row_names(grid: Grid, rows: Ints, width: int, separator: str | None) -> bool:
    """R and pandas print no name above the row names."""
    first = grid.cells(0, rows)
    if (grid.lengths[rows] != width + 1).any() or len(first.unique().drop_null()) < len(rows):
        return False
    if grid.quoted or separator == ",":  # without quotes, the spare cell may be the end of 1,200
        return grid.quoted
    if matches(first, r"^\d{1,9}$").all():
        numbers = first.cast("int64").to_numpy()
        return bool(len(rows) > 1 and numbers[0] <= 1 and (np.diff(numbers) > 0).all())
    return look(first[0].as_py()) is not Look.NUMBER


def _check_lengths(
    grid: Grid,
    shape: Shape,
    header: int,
    width: int,
    rows: Ints,
    used: list[int],
    aligned: bool,
    notes: Notes,
) -> list[int]:
    """The columns within `width`. A cell to spare is refused: there is no telling what moved."""
    lengths = grid.lengths[rows]
    for j in [j for j in used if j >= width][:1]:
        long = rows[mask(grid.cells(j, rows).is_valid())]
        # In aligned text, a word such as Provisional may follow numbers that are all in place.
        remarks = aligned and header and len(long) < len(rows) and width - 1 in shape.typed
        for row in judge(grid, long[:_REMARK_ROWS]):
            word = row.cells[min(j, len(row.cells) - 1)]
            sized = look(word) is not Look.TEXT or re.fullmatch(
                rf"{UNIT}|{SCALE}|\w|thousand", word
            )
            if not remarks or sized or shape.words(row):
                raise LinregError(
                    f"Row {row.position + 1} has {row.length} cells where {width} are expected"
                    f"{f', as in row {header}' if header else ''}. Check the separator and the "
                    "header row, and put quotes around any cell that contains the separator."
                )
        words = grid.cells(j, long).unique().to_pylist()
        notes.add(f"Left out the remarks that end {numbered('row', long + 1)}: {listing(words)}.")
    used = [j for j in used if j < width]
    if aligned and header and width > lengths.max():
        raise LinregError(
            f"Row {header} has more names than the rows have cells. "
            "Put quotes around names that contain spaces, or choose another header row."
        )
    if len(short := rows[lengths <= max(used, default=0)]):
        if aligned:
            raise LinregError(
                f"Row {short[0] + 1} has {grid.lengths[short[0]]} of {used[-1] + 1} cells, and "
                "spaces do not show which are missing. Write NA for each, and quote labels that "
                "have spaces."
            )
        where = numbered("row", short + 1)
        notes.add(f"Too few cells in {where} of the file: the last columns were read as missing.")
    return used
