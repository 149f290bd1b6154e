"""Several tables in one file: which is read, and which are joined to it."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from linreg.support.arrays import Ints
from linreg.support.wording import counted, listing
from linreg.tables.formats.grid import Grid
from linreg.tables.layout.header import Shape, guess_header, judge
from linreg.tables.notes import Notes
from linreg.tables.reading import Reading
from linreg.tables.values.cells import VALUES, Look, matches

_MOST_BREAKS, _WINDOW, _MOST_ANSWERS, _LONG_COMMENT = 2000, 20, 8, 50


class Block(NamedTuple):
    header: int  # from 1; 0 for none
    rows: Ints  # with its title and names

    @property
    def below(self) -> Ints:
        return self.rows[self.rows >= self.header]


def choose_blocks(
    grid: Grid, rows: Ints, reading: Reading, aligned: bool, notes: Notes
) -> list[Block]:
    """The blocks of the table under the header that was asked for, or else of the largest."""
    starts = _starts(grid, rows, aligned)
    parts = np.split(rows, starts)
    blocks = [Block(_header(grid, part, aligned), part) for part in parts]
    if reading.header is not None:
        i = int(np.searchsorted(rows[starts], reading.header - 1, "right"))
        blocks = [Block(reading.header, parts[i]), *blocks[i + 1 :]]
    if len(blocks) == 1:
        return blocks
    sizes = {b.header: _size(grid, b) for b in blocks}
    names = {b.header: grid.rows([b.header - 1]) if b.header else None for b in blocks}
    alike = {a.header: [b for b in blocks if names[b.header] == names[a.header]] for a in blocks}
    titled = {b.header: b.rows[0] < b.header - 1 for b in blocks}

    def run(first: Block) -> list[Block]:
        same = [b for b in alike[first.header] if b.header >= first.header]
        # A title that only later blocks have, or keys of another kind, announce another table.
        goes_on = all(titled[first.header] >= titled[b.header] for b in same) and not any(
            _differ(grid, a, b) for a, b in pairwise(same)
        )
        return same if reading.blocks == "joined" or (goes_on and not reading.blocks) else [first]

    runs = [run(b) for b in blocks[: 1 if reading.header is not None else 5 * _MOST_ANSWERS]]
    chosen = max(runs, key=lambda found: sum(sizes[b.header] for b in found))
    same = alike[chosen[0].header]
    read = [b.header for b in chosen]
    if len(read) > 1:
        notes.add(f"Joined {len(read)} blocks with the names again, in rows {listing(read, str)}.")
    others = [b for b in blocks if b.header not in read and sizes[b.header] > 1]
    for other in others[:_MOST_ANSWERS]:
        notes.add(
            f"Another table starts in row {other.rows[0] + 1} and was left unread. "
            f"To read that one, set the header row to {other.header}."
        )
    answers: dict[str, dict[str, Any]] = {}
    for block in [*chosen, *others][:_MOST_ANSWERS]:
        title = judge(grid, block.rows[: len(block.rows) - len(block.below) or 1][-2:])[0]
        label = f"{title}, {counted(len(block.below), 'row')}"
        answers[f"Row {title.position + 1}: {label}"] = {"header": block.header, "blocks": "apart"}
    if len(same) > 1:
        joined = {f"The {len(same)} blocks joined": {"header": same[0].header, "blocks": "joined"}}
        answers = joined | answers if len(read) > 1 else answers | joined
    unsure = not reading.blocks and any(
        titled[b.header] for b in same if b.header > chosen[0].header
    )
    if unsure or (others and reading.header is None):
        notes.ask("The file holds several tables. Which is to be read?", answers)
    return chosen


def _header(grid: Grid, rows: Ints, aligned: bool) -> int:
    # However long an opening comment is, only its last lines can hold the names.
    comments = int(matches(grid.cells(0, rows[:10_000]), r"^#($|\D)").argmin())
    return guess_header(
        Shape(grid, rows[comments - 3 if comments > _LONG_COMMENT else 0 :]), aligned
    )


def _starts(grid: Grid, rows: Ints, aligned: bool) -> list[int]:
    """Where, after values and then a gap or a title, new names stand above further values."""
    alone = grid.filled[rows] == 1
    breaks = np.flatnonzero((np.diff(rows) > 1) | (alone[1:] & ~alone[:-1]))[:_MOST_BREAKS] + 1
    starts, done = [], 0
    pairs = zip(breaks, judge(grid, rows[breaks - 1]), judge(grid, rows[breaks]), strict=True)
    for i, before, row in pairs:
        carries_on = any(
            a is b and a in VALUES for a, b in zip(before.looks, row.looks, strict=True)
        )
        if carries_on or not any(r.valued for r in judge(grid, rows[done:i][-_WINDOW:])):
            continue
        shape = Shape(grid, rows[i : i + _WINDOW])
        header = guess_header(shape, aligned) if shape.typed else 0
        for names in [r for r in shape.top[:-1] if r.position == header - 1]:
            above = shape.top[: shape.top.index(names)]
            if not any(map(shape.fits, above)) and (above or not shape.is_record(names)):
                starts.append(int(i))
                done = int(np.searchsorted(rows, header))
    return starts


def _size(grid: Grid, block: Block) -> int:
    """The rows of values; none if they are few among the text, as in a preamble."""
    top = judge(grid, block.below[:_WINDOW])
    pairs = (row.filled == 2 and row.looks[0] is Look.TEXT and not block.header for row in top)
    valued = sum(row.filled > 1 and row.valued and row.cells[0][-1:] != ":" for row in top)
    return len(block.below) if 4 * valued >= 3 * len(top) and not all(pairs) else 0


def _differ(grid: Grid, *pair: Block) -> bool:
    """Whether one block is an excerpt of the other, or their periods differ: 202301 and 2022."""
    few, many = sorted(({*map(tuple, grid.rows(b.below[:200], 9))} for b in pair), key=len)
    keys = [[cell for [cell] in grid.rows(block.below[:2], 1)] for block in pair]
    forms = [{re.sub(r"\d", "9", re.sub(r"[^\W\d]+", "a", key)) for key in own} for own in keys]
    periods = all(len(own) == 1 and "9999" in min(own) for own in forms)
    return few < many or (periods and forms[0] != forms[1])
