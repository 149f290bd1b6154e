"""The top of a table: titles, the row of names, a row of groups above it, units below it."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

import numpy as np

from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.wording import quoted
from linreg.tables.formats.grid import Grid
from linreg.tables.notes import Notes
from linreg.tables.values.cells import UNIT, VALUES, Look, look, spread
from linreg.tables.values.units import MORE_OFTEN_NAMES, are_units

_JUDGED_COLUMNS = 100
_TOP_ROWS = 200
_ABSENT = (Look.BLANK, Look.MISSING)
_REMARK = re.compile(r"^#\s|:$|^(?:source|note)s?:", re.IGNORECASE)
# The `form` of a sentence: a capital and then a small word, or a closing stop.
_SENTENCE = re.compile(r"#\s(Aa( Aa)* a( a| Aa)*$|.*a[.:]$)")
_NOTES_KEY = re.compile(r"\b(?:notes?|comments?)\W*$", re.IGNORECASE)
_WITH_UNIT = re.compile(rf"[\d.,]+ ?{UNIT}")


@dataclass(frozen=True)
class Row:
    position: int  # in the file, from 0
    length: int  # the cells written, empty ones included
    cells: list[str]
    looks: list[Look]
    filled: int

    @property
    def valued(self) -> bool:
        return Look.NUMBER in self.looks or Look.DATE in self.looks

    @property
    def distinct(self) -> int:
        return len({*self.cells} - {""})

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
        """Whether a row passes for data: it has all its values, or no more words than values."""
        remark = _REMARK.search(row.cells[0]) or (0 in self.typed and ": " in row.cells[0])
        whole = self.values(row) == len(self.typed) > 1 and not row.cells[0].startswith("#")
        return whole or (self.values(row) >= max(len(self.words(row)), 1) and not remark)

    def could_name(self, row: Row) -> bool:
        """Whether a row spans the table, as a title does not, and is unlike the values."""
        title = row.filled == 1 and self.width > 1 and row.cells[0]
        comment = row.cells[0][:1] == "#" and all(row.length != r.length for r in self.body)
        if title or comment or 2 * row.filled < self.width:
            return False
        # A name may also be a number above dates, or be absent above row numbers.
        unlike = any(row.looks[j] not in (kind, *_ABSENT) for j, kind in self.typed.items())
        corner = list(self.typed) == [0] and not row.cells[0]
        named = self.words(row) or corner or (unlike and not self.values(row))
        return bool(named) or not self.typed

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
        one_word = len({*words}) == 1  # names would all differ
        own = form(row.cells[labels[0]]) if labels else ""
        if labels and any(form(other.cells[labels[0]]) == own for other in later):
            # Its label is written like those below and, unlike a name, not like its neighbours.
            return one_word or own not in map(form, words)
        return one_word and self.width > 1 and bool(row.cells[0]) and (len(words) > 1 or not labels)

    def details(self) -> int:
        """How many top rows are a preamble of keys and values, such as Unit,% or Samples,30.

        Where the data's rows start with digits, as in 2024 or S1, the preamble's rows are those
        that do not. It ends with the last that is only words, or that has a gap below it.
        """
        numbered = [bool(re.search(r"\d", row.cells[0])) for row in self.top]
        series, count = np.mean(numbered[numbered.index(any(numbered)) :]) >= 0.8, 0
        for i, (row, after) in enumerate(pairwise(self.top)):
            detail, full = series and not numbered[i], row.filled >= self.width
            if self.values(row) and full and not detail:
                break
            wordy = not self.values(row) and Look.MISSING not in row.looks
            # Among labels, a row such as Italy,no data is a record and no key with its value.
            key = detail and (0 in self.typed or not self.words(row))
            key = key or ((full or detail) and not self.is_record(row))
            gap = detail and after.position > row.position + 1 and 0 in self.typed
            if (wordy and key) or gap:
                count = i + 1
        return count


def guess_header(shape: Shape, aligned: bool) -> int:
    """The row of the file, from 1, that holds the names; 0 if none does."""
    top, details = shape.top, shape.details()
    if not shape.typed:
        return next(filter(shape.could_name, top), top[0]).position + 1
    # A single series may have its details under its name. They end in notes, or start with no key.
    under_name = _NOTES_KEY.search(top[details - 1].cells[0]) or not top[0].cells[0]
    if details > 3 and shape.width == 2 and under_name and shape.could_name(top[0]):
        return top[0].position + 1
    start = next((i for i in range(details, len(top)) if shape.fits(top[i])), len(top))
    above, data = [row for row in top[:start] if shape.could_name(row)], top[start:]
    if above and _is_prose(top[top.index(above[-1]) : start]):
        above = []
    unnamed = len(data) > 1 and all(row.distinct < data[0].filled for row in above)
    if unnamed and (_are_numeric_names(shape, data[0], data[1:]) or _stands_out(data[0], data[1:])):
        return data[0].position + 1
    heads = (row for i, row in enumerate(above) if _heads(shape, row, above[i + 1 :], aligned))
    return next((row.position + 1 for row in heads), 0)


def ask_about_header(shape: Shape, header: int, aligned: bool, notes: Notes) -> None:
    """Ask where a row of data may have been taken for the names, or the names for a comment."""
    if (rival := _rival_header(shape, header, aligned)) is None:
        return
    labels = {row.position + 1: f"Row {row.position + 1}: {row}" for row in shape.top}
    labels[0] = "None: number the columns"
    label, options = labels[rival], {"header": rival}
    if 0 < rival < header:
        label, options = f"{label}, with all below as data", options | {"keep_rows": True}
    notes.ask("Which row holds the names?", {labels[header]: {"header": header}, label: options})


def _rival_header(shape: Shape, header: int, aligned: bool) -> int | None:
    """Another header that the file allows, if there is one."""
    above = [row for row in shape.top if row.position < header]
    below = shape.top[len(above) :]
    if not header:
        comments = [row for row in below if row.cells[0][:2] == "# " and shape.could_name(row)]
        return comments[-1].position + 1 if comments else None
    if shape.fits(above[-1]) and not _are_numeric_names(shape, above[-1], below):
        # A label written unlike those below it settles the matter, as sample above S1.
        alike = form(above[-1].cells[0]) in {form(row.cells[0]) for row in below}
        return 0 if alike or 0 in shape.typed else None
    # The rows that adjoin the names from above may be the true names and the first data.
    first, *rest = [row for i, row in enumerate(above) if row.position - i == header - len(above)]
    complete = first.distinct >= shape.width > 1 and len(shape.words(first)) == len(shape.typed) > 0
    data = len(rest) == 1 or any(map(shape.values, rest[:-1]))
    possible = complete and data and not aligned and not _REMARK.search(first.cells[0])
    return first.position + 1 if possible else None


def _is_prose(rows: list[Row]) -> bool:
    """Whether the first row is a comment that is a sentence, or that further text follows."""
    first, *later = (" ".join(row.cells).strip() for row in rows)
    # Between separators, # may be a word of the first name: # Rooms,Sale price.
    if first.startswith("# ") and any(cell[:1].isupper() for cell in rows[0].cells[1:]):
        return False
    prose = _SENTENCE.match(form(first)) or re.search(r"\w", "".join(later))
    return bool(re.match(r"#\s(?!of\b)\S", rows[0].cells[0]) and prose)


def _heads(shape: Shape, upper: Row, lower: list[Row], aligned: bool) -> bool:
    """Whether a row of text holds the names, with only units or data in the rows of text below."""
    if not lower:
        return True
    if upper.filled < lower[0].filled or _REMARK.search(upper.cells[0]) or shape.is_units(upper):
        return False
    complete = upper.distinct >= shape.width - (not upper.cells[0])
    if all(map(shape.is_units, lower)):
        return complete or upper.filled > 2
    # Split at spaces, any title passes for a row of names.
    adjoining = lower[-1].position - upper.position <= len(lower) + 1 and not aligned
    if not (complete and adjoining and all(row.length == upper.length for row in lower)):
        return False
    # Loggers and survey tools put two rows about the columns under the names.
    sparse = shape.is_units(lower[-1]) or lower[-1].distinct < len(shape.typed)
    described = len(lower) == 2 and upper.filled > 3 and sparse
    return described or all(shape.is_record(row) or shape.is_units(row) for row in lower)


def _are_numeric_names(shape: Shape, row: Row, below: list[Row]) -> bool:
    """Whether a row that passes for data shows itself to be names, such as years or doses."""
    if len(shape.typed) > 1 and all(_WITH_UNIT.fullmatch(row.cells[j]) for j in shape.typed):
        return all(set(shape.typed) & set(_plain_numbers(other)) for other in below[:5])
    if 0 in shape.typed and row.cells[0][:1].isalpha() and row.looks[0] is Look.TEXT:
        return row.filled > 1 and all(other.cells[0] != row.cells[0] for other in below)
    names, columns = _series_and_columns(row, below)
    steps = np.abs(np.diff(names))
    if len(steps) and not row.cells[0] and all(other.cells[0] for other in below):
        return 0 not in shape.typed or _counts(names)  # an empty corner above the rows' labels
    if not len(steps) or not _are_years(names).all():
        return False
    return bool(steps.max() <= 10 and _are_years(np.concatenate(columns)).mean() < 0.5)


def _stands_out(row: Row, below: list[Row]) -> bool:
    """Whether a row is a series unlike the numbers under it. It may still be data, so ask."""
    names, columns = _series_and_columns(row, below)
    if not len(names) or len(below) < 2:
        return False
    pairs = list(zip(names, columns, strict=True))
    apart = all(min(c) >= 0 and not min(c) / 2 <= name <= 2 * max(c) for name, c in pairs)
    whole = all(not name % 1 and any(value % 1 for value in c) for name, c in pairs)
    if row.looks[0] is Look.TEXT:  # years, as in land,2020, or a word too, as in name,age,1,2,3
        worded = any(
            a is Look.TEXT and b in VALUES for a, b in zip(row.looks, below[0].looks, strict=True)
        )
        if (apart and _are_years(names).all()) or (worded and len(names) > 1):
            return True
    if whole:  # above fractions, a shorter series will do
        return len(names) > 2 and (apart or _counts(names))
    return len(names) > 3 and apart


def _series_and_columns(row: Row, below: list[Row]) -> tuple[Floats, list[list[float]]]:
    """A row's numbers, if they only rise or only fall, and the numbers under each."""
    numbers, others = _plain_numbers(row), [*map(_plain_numbers, below)]
    columns = {j: under for j in numbers if (under := [o[j] for o in others if j in o])}
    series = np.array([numbers[j] for j in columns])
    ordered = (np.diff(series) > 0).all() or (np.diff(series) < 0).all()
    return (series, [*columns.values()]) if ordered else (series[:0], [])


def _counts(values: Floats) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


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
    repeated = header.distinct < header.filled
    unnamed = any(high and not low for high, low in zip(upper.cells, header.cells, strict=True))
    return repeated or unnamed or len(set(shape.words(upper))) == len(shape.typed) > 1
