"""Several tables in one file: which is read, and which are joined to it."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from linreg.support.arrays import Ints
from linreg.support.wording import counted, listing
from linreg.tables.formats.grid import Grid
from linreg.tables.layout.header import Shape, ask_about_header, form, guess_header, judge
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
        # However long an opening comment is, only its last lines can hold the names.
        comments = int(matches(grid.cells(0, parts[0][:10_000]), r"^#($|\D)").argmin())
        shape = Shape(grid, parts[0][comments - 3 if comments > _LONG_COMMENT else 0 :])
        blocks[0] = Block(guess_header(shape, aligned), parts[0])
        if len(blocks) == 1:
            ask_about_header(shape, blocks[0].header, aligned, notes)
    else:
        i = int(np.searchsorted(rows[list(starts)], reading.header - 1, "right"))
        blocks = [Block(reading.header, parts[i]), *blocks[i + 1 :]]
    return blocks if len(blocks) == 1 else _one_table(grid, blocks, reading, notes)


def _one_table(grid: Grid, blocks: list[Block], reading: Reading, notes: Notes) -> list[Block]:
    """Join the blocks that continue one another, choose a table, and offer the others."""
    sizes = {block.header: _size(grid, block) for block in blocks}
    by_names: dict[tuple[str, ...], list[Block]] = {}
    for block in blocks:
        names = grid.rows([block.header - 1])[0] if block.header else ()
        by_names.setdefault(tuple(names), []).append(block)
    tables = []  # pairs: a table's blocks, and all the blocks that have its names
    for alike in by_names.values():
        continued = (_continues(grid, alike[0], *pair) for pair in pairwise(alike))
        joined = reading.blocks == "joined" if reading.blocks else all(continued)
        tables += [(alike, alike)] if joined else [([block], alike) for block in alike]
    chosen, alike = max(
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
        heading = block.rows[block.rows < max(block.header, block.rows[0] + 1)]
        title = judge(grid, heading[-2:])[0]  # the line above the names, or else the names
        label = f"Row {title.position + 1}: {title}, {counted(len(block.below), 'row')}"
        answers[label] = {"header": block.header, "blocks": "apart"}
    if len(alike) > 1:
        whole = {f"The {len(alike)} blocks joined": {"header": alike[0].header, "blocks": "joined"}}
        answers = whole | answers if len(read) > 1 else answers | whole
    unsure = not reading.blocks and any(b.titled for b in alike if b.header > read[0])
    if unsure or (others and reading.header is None):
        notes.ask("The file holds several tables. Which is to be read?", answers)
    return chosen


def _starts(grid: Grid, rows: Ints, aligned: bool) -> dict[int, int]:
    """For each later table, its first place in `rows` and its header."""
    alone = grid.filled[rows] == 1
    titles = alone[1:] & ~alone[:-1]
    breaks = np.flatnonzero((np.diff(rows) > 1) | titles)[:_MOST_BREAKS]
    # A table may end at a title, or at a gap that no column of values runs across.
    pairs = zip(breaks, judge(grid, rows[breaks]), judge(grid, rows[breaks + 1]), strict=True)
    candidates = [
        int(i) + 1
        for i, before, after in pairs
        if titles[i]
        or not any(a is b and a in VALUES for a, b in zip(before.looks, after.looks, strict=True))
    ]
    starts, last_data = {}, 0  # where the data of the latest table begin
    for i in candidates[:_MOST_BLOCKS]:
        if not any(row.valued for row in judge(grid, rows[last_data:i][-_WINDOW:])):
            continue
        shape = Shape(grid, rows[i : i + _WINDOW])
        if not shape.typed or not (header := guess_header(shape, aligned)):
            continue
        # New names have data below them and at most titles above, and are no record themselves.
        *above, names = [row for row in shape.top if row.position < header]
        new = (above or not shape.is_record(names)) and names is not shape.top[-1]
        if new and not any(shape.fits(row) and row.filled > 1 for row in above):
            starts[i], last_data = header, i + len(above) + 1
    return starts


def _size(grid: Grid, block: Block) -> int:
    """The number of rows; 0 for a preamble, a short block of keys and values or mostly of text."""
    top = judge(grid, block.below[:_WINDOW])
    pairs = all(row.filled == 2 and row.looks[0] is Look.TEXT for row in top) and not block.header
    wordy = sum(row.valued and not row.cells[0].endswith(":") for row in top) < 0.75 * len(top)
    return 0 if len(top) < _WINDOW and (pairs or wordy) else len(block.below)


def _continues(grid: Grid, first: Block, before: Block, block: Block) -> bool:
    """Whether a block carries on the one before it, which has the same names."""
    if block.titled and not first.titled:
        return False
    few, many = sorted(
        ({*map(tuple, grid.rows(b.below[:200], 9))} for b in (before, block)), key=len
    )
    if few < many:  # one is an excerpt of the other
        return False
    # Periods of different kinds do not mix, as months (202301) and years (2022).
    keys = [[cell for [cell] in grid.rows(b.below[:2], 1)] for b in (before, block)]
    dated = any(own and all(re.search(r"(?<![\d.,])(19|20)\d\d", k) for k in own) for own in keys)
    return not dated or bool({*map(_period_form, keys[0])} & {*map(_period_form, keys[1])})


def _period_form(period: str) -> str:
    return form(re.sub(r"\d{4}(\d\d)?", lambda digits: "m" if digits[1] else "Y", period))
