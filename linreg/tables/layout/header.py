"""The top of a table: titles, the row of names, a row of groups above it, units below it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from linreg.support.arrays import Ints
from linreg.tables.formats.grid import Grid
from linreg.tables.values.cells import CURRENCY, UNIT, VALUES, Look, look, spread

_JUDGED_COLUMNS = 100
_TOP_ROWS = 200
_ABSENT = (Look.BLANK, Look.MISSING)
_REMARK = re.compile(r"^#\s|:$|^(?:source|note)s?:", re.IGNORECASE)
_NOTES_KEY = re.compile(r"\b(?:notes?|comments?)\W*$", re.IGNORECASE)
_WITH_UNIT = re.compile(rf"[\d.,]+ ?{UNIT}")
_UNIT = re.compile(
    rf"[(\[<{{].*[)\]>}}]|(?:in )?(?:{UNIT}|{CURRENCY}|[KVAN]|t|in|d|deg ?[CF]?|units?|pcs"
    r"|percent|text|string|number|numeric|integer|float|(?i:yyyy.mm.dd))"
    r"|[^\W\d]{1,4}/[^\W\d]{1,4}\d?"
)
_MORE_OFTEN_NAMES = ("hour", "day", "week", "month", "year")


def are_units(words: list[str]) -> bool:
    telling = [word for word in words if word not in _MORE_OFTEN_NAMES or len(words) == 1]
    units = sum(bool(_UNIT.fullmatch(word)) for word in telling)
    return 2 * units >= max(len(words), 1)


@dataclass(frozen=True)
class Row:
    position: int
    length: int
    cells: list[str]
    looks: list[Look]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def judge(grid: Grid, positions: Ints | list[int]) -> list[Row]:
    rows = grid.rows(positions, _JUDGED_COLUMNS)
    return [
        Row(int(position), int(grid.lengths[position]), cells, [look(cell) for cell in cells])
        for position, cells in zip(positions, rows, strict=True)
    ]


class Shape:
    """What a row of data looks like in this table, learnt from its top and a spread of the rest."""

    def __init__(self, grid: Grid, rows: Ints) -> None:
        self.top = judge(grid, rows[:_TOP_ROWS])
        rest = rows[_TOP_ROWS:]
        sample = self.top + judge(grid, rest[spread(len(rest), _TOP_ROWS)])
        valued = [
            row
            for row in sample
            if any(kind in VALUES for kind in row.looks) and not row.cells[0].startswith("#")
        ] or sample
        self.width = int(np.ceil(np.median([row.filled for row in valued])))
        body = [row for row in valued if 2 * row.filled > self.width] or valued
        self.lengths = {row.length for row in body}
        # The columns of numbers or dates, with which of the two they hold.
        self.typed: dict[int, Look] = {}
        for j, looks in enumerate(zip(*(row.looks for row in body), strict=True)):
            counts = Counter(looks)
            kind = max(VALUES, key=lambda kind: counts[kind])
            if counts[kind] >= max(counts[Look.TEXT], 1):
                self.typed[j] = kind

    def values(self, row: Row) -> int:
        return sum(row.looks[j] is kind for j, kind in self.typed.items())

    def words(self, row: Row) -> list[str]:
        """The text where values belong."""
        return [row.cells[j] for j in self.typed if row.looks[j] is Look.TEXT]

    def fits(self, row: Row) -> bool:
        first = row.cells[0]
        if first.endswith(":") and self.values(row) == len(self.typed) > 1:
            return True
        remark = _REMARK.search(first) or (0 in self.typed and ": " in first)
        return self.values(row) >= max(len(self.words(row)), 1) and not remark

    def is_wide(self, row: Row) -> bool:
        """Whether a row spans the table, as a title does not."""
        if row.filled == 1:
            return self.width == 1 or (self.width == 2 and not row.cells[0])
        return 2 * row.filled >= self.width

    def could_name(self, row: Row) -> bool:
        # Above a column of dates, a number can be a name too.
        unlike = (row.looks[j] not in (kind, *_ABSENT) for j, kind in self.typed.items())
        named = self.words(row) or not self.typed or (any(unlike) and not self.values(row))
        # A comment holds the names only if it has one for each column.
        spans = not row.cells[0].startswith("#") or row.length in self.lengths
        return bool(named) and spans and self.is_wide(row)

    def recurs(self, row: Row) -> bool:
        """Whether a row's text comes again in the data below it, as a name would not."""
        texts = [j for j, kind in enumerate(row.looks) if kind is Look.TEXT]
        later = (other for other in self.top if other.position > row.position and self.fits(other))
        return any(other.cells[j] == row.cells[j] for other in later for j in texts)

    def is_units(self, row: Row) -> bool:
        dashes = set(row.cells) <= {"", "-", "–", "—"} and 2 * row.filled >= len(self.typed)
        return dashes or (not self.values(row) and are_units(self.words(row)))

    def describes(self, row: Row) -> bool:
        """Whether a row under the names says more about the columns, as a survey's questions do."""
        words = set(self.words(row))
        unkeyed = 0 in self.typed and not row.cells[0]
        return not self.values(row) and len(words) > (not unkeyed)

    def details(self) -> int:
        """How many top rows are keys and values, such as Unit,%, above numbers or periods."""
        numbered = [bool(re.search(r"\d", row.cells[0])) for row in self.top]
        count = numbered.index(True) if any(numbered) else 0
        block = self.top[:count]
        if len({row.cells[0] for row in block}) < 3 or np.mean(numbered[count:]) < 0.8:
            return 0
        # Blank, Control and a failed Vehicle above the doses are data.
        failed = Look.MISSING in block[-1].looks and any(map(self.fits, block))
        closed = not self.values(block[-1]) and not failed
        if 0 in self.typed:
            return count if closed or self.top[count].position > block[-1].position + 1 else 0
        return count if closed and sum(bool(self.words(row)) for row in block) > 1 else 0


def guess_header(shape: Shape, aligned: bool) -> int:
    """The row of the file, from 1, that holds the names; 0 if none does."""
    top = shape.top
    if not shape.typed:
        return next((row for row in top if shape.is_wide(row)), top[0]).position + 1
    # Details that end in notes, and not in names, stand under the row that titles the columns.
    count = shape.details()
    if count > 3 and _NOTES_KEY.search(top[count - 1].cells[0]) and top[0].filled >= shape.width:
        return top[0].position + 1
    start = _first_data(shape)
    above = [row for row in top[:start] if shape.could_name(row)]
    if start < len(top) - 1 and _names_with_numbers(shape, top[start], top[start + 1 :], above):
        return top[start].position + 1
    if not aligned and _is_stack(shape, above[-3:]):
        return above[-3].position + 1
    if _ends_details(shape, above[-3:]):
        return above[-1].position + 1
    while len(above) > 1 and _is_under_names(shape, above[-1], above[-2], aligned):
        above.pop()
    return above[-1].position + 1 if above else 0


def _first_data(shape: Shape) -> int:
    top = shape.top
    fitting = [i for i, row in enumerate(top) if shape.fits(row)]
    if not fitting:
        return len(top)
    # Details such as "Samples,30" pass for data, until a longer row of names follows them.
    for i, row in enumerate(top[: fitting[-1]]):
        names = shape.could_name(row) and not shape.fits(row) and Look.MISSING not in row.looks
        if i > fitting[0] and names:
            details = [top[k] for k in fitting if k < i]
            longer = all(detail.filled < row.filled for detail in details)
            keyed = 0 in shape.typed and all(d.looks[0] is Look.TEXT for d in details)
            named = any(other.filled >= row.filled for other in top[: fitting[0]])
            if keyed or (longer and not named):
                return next(k for k in fitting if k > i)
            break
    return fitting[0]


def _is_stack(shape: Shape, rows: list[Row]) -> bool:
    """Whether three rows are names with two rows about them, as loggers and survey tools write."""
    return (
        len(rows) == 3
        and rows[2].position == rows[0].position + 2
        and len(set(rows[0].cells) - {""}) == len(rows[0].cells[: rows[2].length]) > 3
        and len({row.length for row in rows}) == 1
        and not _REMARK.search(rows[0].cells[0])
        and all(map(shape.describes, rows))
        and (shape.is_units(rows[2]) or len(set(rows[2].cells) - {""}) < len(shape.typed))
    )


def _ends_details(shape: Shape, rows: list[Row]) -> bool:
    """Whether the last of three rows, each a key and another word, is the names under details."""
    return (
        len({row.cells[-1] for row in rows if row.filled == 2 and not shape.values(row)}) == 3
        and rows[2].position == rows[0].position + 2
        and not are_units([cell for cell in rows[2].cells if cell])
        and not shape.recurs(rows[2])
    )


def _is_under_names(shape: Shape, lower: Row, upper: Row, aligned: bool) -> bool:
    """Whether the lower of two rows of text holds units, or is data with a word for a number."""
    if upper.filled < lower.filled or _REMARK.search(upper.cells[0]):
        return False
    named = [j for j in shape.typed if j or lower.cells[0] or upper.cells[0]]  # less row numbers
    complete = len({upper.cells[j] for j in named} - {""}) == len(named)
    if shape.is_units(lower):
        return not shape.is_units(upper) and (complete or upper.filled > 2)
    # Split at spaces, any title passes for a row of names.
    adjoins = lower.position == upper.position + 1 and lower.length == upper.length and not aligned
    words = set(shape.words(lower)) if shape.values(lower) else shape.words(lower)
    one_word = len(words) == 1 and shape.width > 1
    return complete and (shape.recurs(lower) or (one_word and adjoins))


def _names_with_numbers(shape: Shape, row: Row, below: list[Row], above: list[Row]) -> bool:
    """Whether a row that passes for data holds names such as years, doses or wavelengths."""
    named = any(len(set(other.cells) - {""}) >= row.filled for other in above)
    numbers = _plain_numbers(row)
    values = list(numbers.values())
    corner = not row.cells[0] and all(other.cells[0] for other in below)
    if corner and not above and row.cells[1:] == [str(j) for j in range(len(row.cells) - 1)]:
        return True  # what pandas writes for columns without names
    if named or row.filled < 2:
        return False
    ordered = values in (sorted(set(values)), sorted(set(values), reverse=True))
    whole = not any(v % 1 for v in values)
    if any(word[0].isalpha() for word in shape.words(row)):
        series = ordered and (whole or len(values) > 2)
        return (series or row.cells[0] in shape.words(row)) and not shape.recurs(row)
    others = [_plain_numbers(other) for other in below]
    if len(shape.typed) > 1 and all(_WITH_UNIT.fullmatch(row.cells[j]) for j in shape.typed):
        return all(set(shape.typed) & set(other) for other in others[:5])  # 10 min, 20 min
    under = [(numbers[j], [other[j] for other in others if j in other]) for j in numbers]
    columns = [column for _, column in under if column]
    if not ordered or not columns:
        return False
    apart = len(below) > 1 and all(
        not min(column) / 2 <= value <= 2 * max(column) and min(column) >= 0
        for value, column in under
        if column
    )
    if all(map(_is_year, values)):
        close = len(values) > 1 and all(abs(b - a) <= 10 for a, b in pairwise(values))
        rare = 2 * sum(_is_year(v) for column in columns for v in column) < sum(map(len, columns))
        return rare and (close or (apart and row.looks[0] is Look.TEXT))
    fractions = len(below) > 1 and all(any(v % 1 for v in column) for column in columns)
    if len(values) > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all():
        return fractions  # replicates 1, 2, 3
    if corner and all(other.looks[0] is Look.TEXT for other in below):
        return len(values) > 1
    return apart and len(values) > (2 if fractions and whole else 3)


def _plain_numbers(row: Row) -> dict[int, float]:
    cells = (cell.replace(",", ".") for cell in row.cells)
    return {j: float(c) for j, c in enumerate(cells) if re.fullmatch(r"-?\d+(\.\d*)?", c)}


def _is_year(value: float) -> bool:
    return 1800 <= value <= 2100 and value.is_integer()


def is_group_row(shape: Shape, header: Row, above: list[Row]) -> bool:
    """Whether the last row above the names is the upper half of a header."""
    upper = above[-1]
    adjoins = upper.position == header.position - 1 and upper.length <= header.length
    if not adjoins or not any(upper.cells[1:]) or _REMARK.search(upper.cells[0]):
        return False
    names = [cell for cell in header.cells if cell]
    repeated = len(set(names)) < len(names)
    unnamed = any(high and not low for high, low in zip(upper.cells, header.cells, strict=True))
    one_each = len(set(shape.words(upper))) == len(shape.typed) > 1
    return repeated or unnamed or (one_each and not _ends_details(shape, [*above, header]))
