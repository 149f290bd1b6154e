"""Which cells of a grid are the names and the data, and which are only around them."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.errors import LinregError
from linreg.support.arrays import Ints
from linreg.support.wording import counted, listing, numbered, quoted
from linreg.tables.formats.grid import Grid
from linreg.tables.layout.header import Row, Shape, guess_header, is_group_row, judge
from linreg.tables.layout.names import join_rows, uncommented
from linreg.tables.notes import Notes
from linreg.tables.reading import WHITESPACE, Reading
from linreg.tables.values.cells import MISSING, UNIT, Look, among, look, mask, matches

_STROKES = "-=_+:|*~─━┼ "
_RULE = rf"^(?:[{_STROKES}]{{3,}}|```\w*)$"
_SCALE = rf"{UNIT}|\w|bn|thousand|[mb]illion"  # words that belong to the number before them
_FOOT_ROWS = _LONG_COMMENT = 50
_CHECKED_ROWS = 2000


@dataclass(frozen=True)
class Layout:
    header: int
    names: list[str]  # one for each of `columns`, blank where the file gives none
    columns: list[int]
    rows: Ints
    shape: Shape
    remarks: list[str]  # the lines of text around the table


def find_layout(grid: Grid, reading: Reading, separator: str | None, notes: Notes) -> Layout:
    header, keep_rows = reading.header, reading.keep_rows
    aligned = separator == WHITESPACE  # there, a missing cell leaves no trace
    rows = _without_rules(grid, np.flatnonzero(grid.filled), notes)
    if not len(rows):
        raise LinregError("The file is empty: its cells hold nothing.")
    if header is None:
        # However long an opening comment is, only its last lines can hold the names.
        comments = int(matches(grid.cells(0, rows), r"^#($|\D)").argmin())
        opening = comments - 3 if comments > _LONG_COMMENT else 0
        header = guess_header(Shape(grid, rows[opening:]), aligned)
    elif header and header - 1 not in rows:
        where = "is empty" if header <= len(grid.filled) else "is past the end of the file"
        raise LinregError(f"Row {header} cannot be the header: it {where}.")
    above, below = rows[rows < header - 1], rows[rows >= header]
    if not len(below):
        raise LinregError(f"The file has no rows of data under the names in row {header}.")
    shape = Shape(grid, below)
    if header:
        names, rows = _names(grid, shape, header, above, below, aligned, notes)
        rows = _without_preface(grid, shape, header, rows, keep_rows, notes)
    else:
        names = [""] * len(grid.columns)
        titles = _leading_titles(shape)
        notes.left_out(below[:titles] + 1, f"text above the table, {_text(shape.top[0])}")
        notes.add("No row of names was read, so the columns are numbered.")
        rows = below[titles:]
    rows = _without_comments(grid, shape, rows, keep_rows, notes)
    rows = _first_table(grid, shape, rows, notes)
    rows = _without_footer(grid, shape, rows, notes)
    if not len(rows):
        raise LinregError("The file has text but no rows of data.")
    if empty := np.count_nonzero(grid.filled[rows[0] : rows[-1]] == 0):
        notes.add(f"Skipped {counted(int(empty), 'empty row')}.")
    used = [j for j in range(len(names)) if grid.cells(j, rows).null_count < len(rows)]
    if header and _lacks_first_name(grid, header, rows, used, separator):
        names = ["", *names[:-1]]
        notes.add("The header is one name short, so the first column was taken for row names.")
    else:
        if aligned and header:
            used = _without_remarks(grid, shape, int(grid.lengths[header - 1]), rows, used, notes)
        _check_long_rows(grid, header, rows, used)
    longest = grid.lengths[rows].max()
    if aligned and header and grid.lengths[header - 1] > longest:
        raise LinregError(
            f"Row {header} has more names than the rows have cells. "
            "Put quotes around names that contain spaces, or choose another header row."
        )
    _check_short_rows(grid, rows, used, aligned, notes)
    unused = sorted(set(range(len(names))) - set(used))
    if named := [names[j] for j in unused if names[j]]:
        notes.add(f"Left out {listing(named)}: no values.")
    if blank := sum(not names[j] for j in unused if j < longest and not aligned):
        notes.add(f"Skipped {counted(blank, 'empty column')}.")
    around = np.append(above[-500:], below[(below < rows[0]) | (below > rows[-1])][:500])
    remarks = [" ".join(row) for row in grid.rows(around, 100)]
    return Layout(header, [names[j] for j in used], used, rows, shape, remarks)


def _text(row: Row) -> str:
    return quoted(" ".join(row.cells))


def _without_rules(grid: Grid, rows: Ints, notes: Notes) -> Ints:
    """Drop lines of dashes, and the fence around a table copied from Markdown."""
    drawn = np.zeros(len(rows), bool)
    for j in range(min(len(grid.columns), 2)):
        drawn |= matches(grid.cells(j, rows), _RULE)
    for j in range(len(grid.columns)):
        if drawn.any():
            drawn[drawn] = ~matches(grid.cells(j, rows[drawn]), f"^[{_STROKES}]*[^{_STROKES}`]")
    notes.left_out(rows[drawn] + 1, "a drawn line")
    return rows[~drawn]


def _names(
    grid: Grid, shape: Shape, header: int, above: Ints, below: Ints, aligned: bool, notes: Notes
) -> tuple[list[str], Ints]:
    """The names, and the rows that remain once the header's rows are taken off."""
    [written] = grid.rows([header - 1])
    names = [uncommented(written[0]), *written[1:]]
    [own] = judge(grid, [header - 1])
    if len(above) and not aligned and is_group_row(shape, own, judge(grid, above[-2:])):
        names, above = join_rows(grid.rows(above[-1:])[0], names), above[:-1]
        notes.add(f"The names were joined from rows {header - 1} and {header}.")
        # Under two rows of names, pandas gives the name of the index a row to itself.
        alone = [row for row in shape.top if row.filled == 1 and row.looks[0] is Look.TEXT]
        if alone == shape.top[:1] and len(below) > 1 and (0 in shape.typed or not names[0]):
            names[0], below = alone[0].cells[0], below[1:]
    elif shape.values(own):
        notes.add(f"Row {header} was read as the names, although it holds numbers.")
    if len(above):
        notes.left_out(above + 1, f"text above the table, {_text(judge(grid, above[:1])[0])}")
    return names, below


def _without_preface(
    grid: Grid, shape: Shape, header: int, below: Ints, keep_rows: bool, notes: Notes
) -> Ints:
    """Drop the details and units under the names, and the names where they come again."""
    [written], [own] = grid.rows([header - 1]), judge(grid, [header - 1])
    if count := 0 if keep_rows else shape.details():
        details = [row.position for row in shape.top[:count]]
        notes.left_out(np.add(details, 1), f"details above the data, {_text(shape.top[0])}")
        below = below[below > details[-1]]
    for row in shape.top[count:-1][:2]:
        if row.cells == own.cells or not (
            shape.is_units(row) or (shape.describes(row) and not keep_rows)
        ):
            break
        what = "units" if shape.is_units(row) else "text under the names"
        notes.left_out([row.position + 1], f"{what}, {_text(row)}")
        below = below[below != row.position]
    # Files joined end to end repeat their header.
    repeats = below
    for j in [j for j, name in enumerate(written) if name]:
        if len(repeats):
            repeats = repeats[mask(pc.equal(grid.cells(j, repeats), written[j]))]
    if len(repeats) and shape.words(own):
        notes.left_out(repeats + 1, "the names again")
        below = np.setdiff1d(below, repeats, assume_unique=True)
    return below


def _leading_titles(shape: Shape) -> int:
    for count, row in enumerate(shape.top):
        if shape.fits(row) or (shape.is_wide(row) and not row.cells[0].startswith("#")):
            return count
    return 0


def _without_comments(grid: Grid, shape: Shape, rows: Ints, keep_rows: bool, notes: Notes) -> Ints:
    first = grid.cells(0, rows)
    marked = matches(first, "^(#|//)")
    if not marked.any():
        return rows
    # #N/A and the ##### of a narrow column stand for values.
    marked &= ~among(first, MISSING) & (~matches(first, "^#+$") | (grid.filled[rows] == 1))
    if keep_rows or 0 not in shape.typed:
        # Among labels, #1 and #ff0000 are labels too.
        marked &= matches(first, "^(#|//)[ \xa0]") | (grid.filled[rows] == 1)
    if marked.all():
        return rows
    notes.left_out(rows[marked] + 1, "a comment")
    return rows[~marked]


def _first_table(grid: Grid, shape: Shape, rows: Ints, notes: Notes) -> Ints:
    """Stop where, after an empty row, other names start another table."""
    gaps = np.flatnonzero(np.diff(rows) > 1)[:_CHECKED_ROWS] + 1
    if len(gaps) > max(len(rows) / 3, 1):  # the table is double-spaced
        return rows
    gaps = gaps[gaps < len(rows) - 1]
    for gap, row in zip(gaps, judge(grid, rows[gaps]), strict=True):
        if row.filled == 1 and not shape.fits(row) and gap < len(rows) - 2:
            [row] = judge(grid, [rows[gap + 1]])  # the names may come under a title
        if (
            len(shape.words(row)) > 1
            and not shape.values(row)
            and len(set(row.cells)) >= row.filled
        ):
            [after] = judge(grid, [rows[np.searchsorted(rows, row.position) + 1]])
            if Look.NUMBER in after.looks:
                notes.add(
                    f"Another table starts in row {rows[gap] + 1} and was left unread. "
                    f"To read that one, set the header row to {row.position + 1}."
                )
                return rows[:gap]
    return rows


def _without_footer(grid: Grid, shape: Shape, rows: Ints, notes: Notes) -> Ints:
    """Drop sources and remarks under the data."""
    tail = judge(grid, rows[-_FOOT_ROWS:])
    last = max((i for i, row in enumerate(tail) if shape.fits(row)), default=len(tail))
    for i in range(last + 1, len(tail)):
        row, data = tail[i], tail[last]
        apart = row.position - tail[i - 1].position > 1
        prose = ":" in row.cells[0] or len(row.cells[0].split()) > 3
        uneven = row.length != data.length
        misplaced = row.filled == 1 and shape.width > 1 and 0 in shape.typed
        if Look.TEXT in row.looks and (
            apart
            or uneven
            or misplaced
            or (prose and (row.filled < shape.width or row.cells[0].endswith(":")))
        ):
            footer = rows[len(rows) - len(tail) + i :]
            notes.left_out(footer + 1, f"text under the table, {_text(row)}")
            return rows[: -len(footer)]
    return rows


def _lacks_first_name(
    grid: Grid, header: int, rows: Ints, used: list[int], mark: str | None
) -> bool:
    """R and pandas print no name above the row names."""
    length = grid.lengths[header - 1]
    if used[-1] != length or (grid.lengths[rows] != length + 1).any():
        return False
    first = grid.cells(0, rows)
    if first.null_count or len(first.unique()) < len(rows):
        return False
    if grid.quoted or mark == ",":  # without quotes, the spare cell may be the end of 1,200
        return grid.quoted
    if matches(first, r"^\d{1,9}$").all():
        numbers = first.cast(pa.int64()).to_numpy()
        return bool(len(rows) > 1 and numbers[0] <= 1 and (np.diff(numbers) > 0).all())
    return look(first[0].as_py()) is not Look.NUMBER


def _without_remarks(
    grid: Grid, shape: Shape, width: int, rows: Ints, used: list[int], notes: Notes
) -> list[int]:
    """Drop words such as Provisional after some rows whose numbers are all in their places."""
    long = rows[grid.lengths[rows] > width]
    if not 0 < len(long) < len(rows) or width - 1 not in shape.typed:
        return used
    for j in [j for j in shape.typed if j < width]:
        if Look.TEXT in map(look, grid.cells(j, long).drop_null().unique().to_pylist()):
            return used
    words = grid.cells(width, long).drop_null().unique().to_pylist()
    if not words or any(look(w) is not Look.TEXT or re.fullmatch(_SCALE, w) for w in words):
        return used
    notes.add(f"Left out the remarks that end {numbered('row', long + 1)}: {listing(words)}.")
    return [j for j in used if j < width]


def _check_long_rows(grid: Grid, header: int, rows: Ints, used: list[int]) -> None:
    """Refuse a row with cells to spare: there is no telling which of its values moved."""
    expected = grid.lengths[header - 1] if header else int(np.ceil(np.median(grid.lengths[rows])))
    if beyond := [j for j in used if j >= expected]:
        row = rows[mask(grid.cells(beyond[0], rows).is_valid())][0]
        raise LinregError(
            f"Row {row + 1} has {grid.lengths[row]} cells where {expected} are expected"
            f"{f', as in row {header}' if header else ''}. Check the separator and the header row, "
            "and put quotes around any cell that contains the separator."
        )


def _check_short_rows(grid: Grid, rows: Ints, used: list[int], aligned: bool, notes: Notes) -> None:
    short = rows[grid.lengths[rows] <= used[-1]]
    if len(short) and aligned:
        raise LinregError(
            f"Row {short[0] + 1} has {grid.lengths[short[0]]} of {used[-1] + 1} cells, and spaces "
            "do not show which are missing. Write NA for each, and quote labels that have spaces."
        )
    if len(short):
        notes.add(
            f"Too few cells in {numbered('row', short + 1)} of the file: "
            "the last columns were read as missing."
        )
