"""The top of a table: titles, the row of names, a row of groups above it, units below it."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

import numpy as np

from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.wording import quoted
from linreg.tables.formats.grid import Grid
from linreg.tables.values.cells import UNIT, VALUES, Look, look, spread
from linreg.tables.values.units import MORE_OFTEN_NAMES, are_units

_JUDGED_COLUMNS = 100
_TOP_ROWS = 200
_ABSENT = (Look.BLANK, Look.MISSING)
_REMARK = re.compile(r"^#\s|:$|^(?:source|note)s?:", re.IGNORECASE)
# The form of a comment such as # Readings taken hourly.
_SENTENCE = re.compile(r"#\xa0(Aa( Aa)* a( a| Aa)*$|.*a[.:]$)")
_NOTES_KEY = re.compile(r"\b(?:notes?|comments?)\W*$", re.IGNORECASE)
_WITH_UNIT = re.compile(rf"[\d.,]+ ?{UNIT}")


@dataclass(frozen=True)
class Row:
    position: int
    length: int
    cells: list[str]
    looks: list[Look]
    filled: int

    @property
    def valued(self) -> bool:
        return Look.NUMBER in self.looks or Look.DATE in self.looks

    def __str__(self) -> str:
        return quoted(" ".join(self.cells))


def judge(grid: Grid, positions: Ints | list[int]) -> list[Row]:
    looked = cache(look)  # cells repeat; a lasting cache would hold on to users' text
    return [
        Row(int(i), int(grid.lengths[i]), cells, [*map(looked, cells)], sum(map(bool, cells)))
        for i, cells in zip(positions, grid.rows(positions, _JUDGED_COLUMNS), strict=True)
    ]


def form(cell: str) -> str:
    """What is left of a cell without its particulars: P12 and Q7 are both A9."""
    kinds = (
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in cell
    )
    return "".join(kind for kind, _ in groupby(kinds))


class Shape:
    """What a row of data looks like in this table, learnt from its top and a spread of the rest."""

    def __init__(self, grid: Grid, rows: Ints) -> None:
        self.top = judge(grid, rows[:_TOP_ROWS])
        rest = rows[_TOP_ROWS:]
        sample = self.top + judge(grid, rest[spread(len(rest), _TOP_ROWS)])
        valued = [r for r in sample if r.valued and r.cells[0][:1] != "#"] or sample
        self.width = int(np.ceil(np.median([row.filled for row in valued])))
        self.body = [row for row in valued if 2 * row.filled > self.width] or valued
        # The columns of numbers or dates, with which of the two they hold.
        self.typed: dict[int, Look] = {}
        for j, looks in enumerate(zip(*(row.looks for row in self.body), strict=True)):
            kind = max(VALUES, key=looks.count)
            if looks.count(kind) >= max(looks.count(Look.TEXT), 1):
                self.typed[j] = kind

    def values(self, row: Row) -> int:
        return sum(row.looks[j] is kind for j, kind in self.typed.items())

    def words(self, row: Row) -> list[str]:
        """The text where values belong."""
        return [row.cells[j] for j in self.typed if row.looks[j] is Look.TEXT]

    def fits(self, row: Row) -> bool:
        remark = _REMARK.search(row.cells[0]) or (0 in self.typed and ": " in row.cells[0])
        whole = self.values(row) == len(self.typed) > 1 and not row.cells[0].startswith("#")
        return whole or (self.values(row) >= max(len(self.words(row)), 1) and not remark)

    def could_name(self, row: Row) -> bool:
        """Whether a row spans the table, as a title does not, and is unlike the values."""
        wide = 2 * row.filled >= self.width and row.filled > (self.width > 1 and bool(row.cells[0]))
        # Above a column of dates, a number can be a name too.
        unlike = (row.looks[j] not in (kind, *_ABSENT) for j, kind in self.typed.items())
        named = self.words(row) or not self.typed or (any(unlike) and not self.values(row))
        named = named or (list(self.typed) == [0] and not row.cells[0])  # as over row numbers
        spans = row.cells[0][:1] != "#" or any(row.length == other.length for other in self.body)
        return bool(named) and spans and wide

    def is_units(self, row: Row) -> bool:
        dashes = set(row.cells) <= {"", "-", "–", "—"} and 2 * row.filled >= len(self.typed)
        # One word is little to go on: year is a unit beside a dash, and a name beside a name.
        named = row.looks.count(Look.TEXT) == 2 and row.cells[1] in MORE_OFTEN_NAMES
        return dashes or (not self.values(row) and not named and are_units(self.words(row)))

    def is_record(self, row: Row) -> bool:
        """Whether a row is data, even if it has words such as pending for its numbers."""
        words = self.words(row)
        later = [other for other in self.body if other.position > row.position]
        labels = [j for j, cell in enumerate(row.cells) if j not in self.typed and cell]
        recurs = any(other.cells[j] == row.cells[j] for j in labels for other in later)
        if self.values(row) or not words or recurs:
            return True
        # A record's label is written like those below it; names share a style and all differ.
        own = form(row.cells[labels[0]]) if labels else ""
        alike = own and any(form(other.cells[labels[0]]) == own for other in later)
        repeated = self.width > 1 and bool(row.cells[0]) and (len(words) > 1 or not labels)
        return bool(
            (alike and own not in map(form, words)) or (len({*words}) == 1 and (alike or repeated))
        )

    def details(self) -> int:
        """How many top rows are keys and values, such as Unit,% or Samples,30, or stand among them.

        They are narrower than the data or lack the digits of its keys, and end in a gap or words.
        """
        numbered = [bool(re.search(r"\d", row.cells[0])) for row in self.top]
        keyed, count = np.mean(numbered[numbered.index(any(numbered)) :]) >= 0.8, 0
        for i, (row, after) in enumerate(pairwise(self.top)):
            if self.values(row) and row.filled >= self.width and (numbered[i] or not keyed):
                break
            wordy = not self.values(row) and Look.MISSING not in row.looks
            apart = after.position > row.position + 1 and 0 in self.typed
            names = wordy and row.filled >= self.width and not self.is_record(row)
            if names or (keyed and not numbered[i] and (wordy or apart)):
                count = i + 1
        return count


def guess_header(shape: Shape, aligned: bool) -> int:
    """The row of the file, from 1, that holds the names; 0 if none does."""
    top, count = shape.top, shape.details()
    if not shape.typed:
        return next(filter(shape.could_name, top), top[0]).position + 1
    # Details that end in notes, or that have no key in their first row, come under the names.
    titled = _NOTES_KEY.search(top[count - 1].cells[0]) or not top[0].cells[0]
    if count > 3 and shape.width == 2 and titled and shape.could_name(top[0]):
        return top[0].position + 1
    start = next((i for i in range(count, len(top)) if shape.fits(top[i])), len(top))
    above = [row for row in top[:start] if shape.could_name(row)]
    # A comment holds the names only if it is no sentence, and no other comment has the last word.
    if above and (text := " ".join(above[-1].cells).strip()).startswith("#\xa0"):
        later = "".join("".join(row.cells) for row in top[top.index(above[-1]) + 1 : start])
        above = [] if re.search(r"\w", later) or _SENTENCE.match(form(text)) else above
    named = any(len({*row.cells} - {""}) >= top[start - len(top)].filled for row in above)
    if start < len(top) - 1 and not named and _numbers_name(shape, top[start], top[start + 1 :]):
        return top[start].position + 1
    for i, upper in enumerate(above):
        if _heads(shape, upper, above[i + 1 :], aligned):
            return upper.position + 1
    return 0


def _heads(shape: Shape, upper: Row, lower: list[Row], aligned: bool) -> bool:
    """Whether a row of text holds the names, with only units or data in the rows of text below."""
    if not lower:
        return True
    if upper.filled < lower[0].filled or _REMARK.search(upper.cells[0]) or shape.is_units(upper):
        return False
    complete = len({*upper.cells} - {""}) >= shape.width - (not upper.cells[0])
    if all(map(shape.is_units, lower)):
        return complete or upper.filled > 2
    # Split at spaces, any title passes for a row of names.
    adjoining = lower[-1].position - upper.position <= len(lower) + 1 and not aligned
    if not (complete and adjoining and all(row.length == upper.length for row in lower)):
        return False
    # Loggers and survey tools put two rows about the columns under the names.
    sparse = shape.is_units(lower[-1]) or len({*lower[-1].cells} - {""}) < len(shape.typed)
    stack = len(lower) == 2 and upper.filled > 3 and sparse
    return stack or all(shape.is_record(row) or shape.is_units(row) for row in lower)


def _numbers_name(shape: Shape, row: Row, below: list[Row]) -> bool:
    """Whether a row that passes for data holds names such as years, doses or wavelengths."""
    if len(shape.typed) > 1 and all(_WITH_UNIT.fullmatch(row.cells[j]) for j in shape.typed):
        return all(set(shape.typed) & set(_plain_numbers(other)) for other in below[:5])
    numbers, others = _plain_numbers(row), [*map(_plain_numbers, below)]
    values, steps = np.array([*numbers.values()]), np.diff([*numbers.values()])
    if any(word[0].isalpha() for word in shape.words(row)[:1]) and row.filled > 1:
        recurs = any(set(shape.words(row)) & set(other.cells) for other in below)
        series = (steps > 0).all() and (len(values) > 2 or not (values % 1).any())
        return (series or row.cells[0] in shape.words(row)) and not recurs
    under = [(v, c) for j, v in numbers.items() if (c := [o[j] for o in others if j in o])]
    if not under or row.filled < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    # A series of names shows by an empty corner, or by being unlike the numbers under it.
    counts = len(values) > 1 and values[0] in (0, 1) and (steps == 1).all()
    if not row.cells[0] and all(other.cells[0] for other in below) and len(values) > 1:
        return bool(counts or 0 not in shape.typed)
    apart = len(below) > 1 and all(
        not min(c) / 2 <= v <= 2 * max(c) and min(c) >= 0 for v, c in under
    )
    if _are_years(values).all():
        rare = _are_years(np.concatenate([column for _, column in under])).mean() < 0.5
        return rare and (abs(steps).max() <= 10 if len(steps) else apart and 0 not in shape.typed)
    whole = len(below) > 1 and all(not v % 1 and any(x % 1 for x in c) for v, c in under)
    return len(values) > 3 - whole and (apart or (counts and whole))


def _plain_numbers(row: Row) -> dict[int, float]:
    cells = (cell.replace(",", ".") for cell in row.cells)
    return {j: float(c) for j, c in enumerate(cells) if re.fullmatch(r"-?\d+(\.\d*)?", c)}


def _are_years(values: Floats) -> Bools:
    return (values >= 1800) & (values <= 2100) & (values % 1 == 0)


def is_group_row(shape: Shape, header: Row, upper: Row) -> bool:
    """Whether the row above the names is the upper half of a header."""
    adjoins = upper.position == header.position - 1 and upper.length <= header.length
    if not adjoins or not any(upper.cells[1:]) or _REMARK.search(upper.cells[0]):
        return False
    repeated = len({*header.cells} - {""}) < header.filled
    unnamed = any(high and not low for high, low in zip(upper.cells, header.cells, strict=True))
    return repeated or unnamed or len(set(shape.words(upper))) == len(shape.typed) > 1
