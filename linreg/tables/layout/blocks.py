"""Several tables in one file: which is read, and which are joined to it."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from linreg.support.arrays import Ints
from linreg.support.wording import counted, listing
from linreg.tables.formats.grid import Grid
from linreg.tables.layout.header import Shape, form, guess_header, judge
from linreg.tables.notes import Notes
from linreg.tables.reading import Reading
from linreg.tables.values.cells import VALUES, Look, matches

_MOST_BREAKS, _MOST_BLOCKS, _MOST_ANSWERS = 500, 100, 8
_WINDOW, _LONG_COMMENT = 20, 50  # in rows


class Block(NamedTuple):
    header: int  # from 1; 0 for none
    rows: Ints  # with its title and names

    @property
    def below(self) -> Ints:
        return self.rows[self.rows >= self.header]

    @property
    def titled(self) -> bool:
        return bool(self.rows[0] < self.header - 1)


def choose_blocks(
    grid: Grid, rows: Ints, reading: Reading, aligned: bool, notes: Notes
) -> list[Block]:
    """The blocks of the table under the header that was asked for, or else of the largest."""
    starts = _starts(grid, rows, aligned)
    parts = np.split(rows, list(starts))
    blocks = [*map(Block, [0, *starts.values()], parts)]
    if reading.header is None:
        blocks[0] = Block(_header(grid, parts[0], aligned), parts[0])
    else:
        i = int(np.searchsorted(rows[list(starts)], reading.header - 1, "right"))
        blocks = [Block(reading.header, parts[i]), *blocks[i + 1 :]]
    if len(blocks) == 1:
        return blocks
    sizes = {block.header: _size(grid, block) for block in blocks}
    groups: dict[tuple[str, ...], list[Block]] = {}
    for block in blocks:
        names = grid.rows([block.header - 1])[0] if block.header else ()
        groups.setdefault(tuple(names), []).append(block)
    tables = []  # each with all the blocks of its names
    for same in groups.values():
        joined = reading.blocks == "joined" or (not reading.blocks and _run_on(grid, same))
        tables += [(same, same)] if joined else [([block], same) for block in same]
    chosen, same = max(
        tables if reading.header is None else tables[:1],
        key=lambda table: sum(sizes[block.header] for block in table[0]),
    )
    read = [b.header for b in chosen]
    if len(read) > 1:
        notes.add(f"Joined {len(read)} blocks with the names again, in rows {listing(read, str)}.")
    # A single row or a preamble above the table is no alternative to it.
    others = [
        b for b in blocks if b.header not in read and (sizes[b.header] > 1 or b.header > read[0])
    ]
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
        whole = {f"The {len(same)} blocks joined": {"header": same[0].header, "blocks": "joined"}}
        answers = whole | answers if len(read) > 1 else answers | whole
    unsure = not reading.blocks and any(b.titled for b in same if b.header > chosen[0].header)
    if unsure or (others and reading.header is None):
        notes.ask("The file holds several tables. Which is to be read?", answers)
    return chosen


def _header(grid: Grid, rows: Ints, aligned: bool) -> int:
    # However long an opening comment is, only its last lines can hold the names.
    comments = int(matches(grid.cells(0, rows[:10_000]), r"^#($|\D)").argmin())
    opening = comments - 3 if comments > _LONG_COMMENT else 0
    return guess_header(Shape(grid, rows[opening:]), aligned)


def _starts(grid: Grid, rows: Ints, aligned: bool) -> dict[int, int]:
    """Where, after values and then a gap or a title, another table starts, and its header."""
    alone = grid.filled[rows] == 1
    titles = alone[1:] & ~alone[:-1]
    breaks = np.flatnonzero((np.diff(rows) > 1) | titles)[:_MOST_BREAKS]
    pairs = zip(breaks, judge(grid, rows[breaks]), judge(grid, rows[breaks + 1]), strict=True)
    changes = [
        int(i) + 1
        for i, before, row in pairs
        if titles[i]
        or not any(a is b in VALUES for a, b in zip(before.looks, row.looks, strict=True))
    ]
    starts, done = {}, 0
    for i in changes[:_MOST_BLOCKS]:
        if any(row.valued for row in judge(grid, rows[done:i][-_WINDOW:])):
            shape = Shape(grid, rows[i : i + _WINDOW])
            header = guess_header(shape, aligned) if shape.typed else 0
            *above, names = [row for row in shape.top if row.position < header] or shape.top[:1]
            new = header and (above or not shape.is_record(names)) and names is not shape.top[-1]
            if new and not any(shape.fits(row) and row.filled > 1 for row in above):
                starts[i], done = header, i + len(above) + 1
    return starts


def _size(grid: Grid, block: Block) -> int:
    """The number of rows; 0 for a preamble, a short block of keys and values or mostly of text."""
    top = judge(grid, block.below[:_WINDOW])
    pairs = all(row.filled == 2 and row.looks[0] is Look.TEXT for row in top) and not block.header
    wordy = 4 * sum(row.valued and row.cells[0][-1:] != ":" for row in top) < 3 * len(top)
    return 0 if len(top) < _WINDOW and (pairs or wordy) else len(block.below)


def _run_on(grid: Grid, same: list[Block]) -> bool:
    """Whether blocks with the same names are one table. A title that the first lacks says no."""
    return all(same[0].titled >= b.titled and not _differ(grid, a, b) for a, b in pairwise(same))


def _differ(grid: Grid, *pair: Block) -> bool:
    """Whether one block is an excerpt of the other, or their periods differ: 202301 and 2022."""
    few, many = sorted(({*map(tuple, grid.rows(b.below[:200], 9))} for b in pair), key=len)
    keys = [[cell for [cell] in grid.rows(block.below[:2], 1)] for block in pair]
    forms = [
        {form(re.sub(r"\d{4}(\d\d)?", lambda m: "#" * len(m[0]), key)) for key in own}
        for own in keys
    ]
    dated = any(own and all(re.search(r"(?<![\d.,])(19|20)\d\d", k) for k in own) for own in keys)
    return few < many or (dated and forms[0].isdisjoint(forms[1]))
