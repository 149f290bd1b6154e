"""Rows of totals and averages. A label alone proves nothing: Total is also a company."""

import numpy as np
import pyarrow as pa

from linreg.support.arrays import Bools, Floats, Ints
from linreg.tables.formats.grid import Grid
from linreg.tables.layout.regions import Layout
from linreg.tables.notes import Notes
from linreg.tables.reading import Reading
from linreg.tables.values.cells import Look, look, matches
from linreg.tables.values.numerals import read_numbers

_TOTAL = r"tota(?:ls?|le|al|ux)"
# Labels that can hardly mean anything else, unlike Total Recall or Total cholesterol.
_BARE = (
    rf"(?i)^(?:(?:(?:grand|overall|world|national) )?{_TOTAL}(?: (?:all|for|of|g[eé]n[eé]ral)\b.*)?"
    r"|sum|summe|suma|somme|(?-i:All)|overall|(?:ins)?gesamt|итого|всего|[合总共]\s*[计計]"
    r"|(?:weighted|overall|national) (?:average|mean))(?: ?[(\[].*)?[^\pL\d]*$"
)
_SUM = (
    rf"{_BARE}|^(?:(?:sub-?)?{_TOTAL}\b|all(?: \w+s)?\W*$|(?:ins)?gesamt|итого|всего"
    r"|[合总小共]\s*[计計]|全\s*国)|\b(?:sub)?totals?\W*$"
)
_MEAN = r"(?i)^(?:mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|平均值?)\W*$"
_STATISTIC = (
    r"(?i)^(?:median|min(?:imum)?|max(?:imum)?|count|n|variance|s[de]|sem|cv|std|slope|intercept"
    r"|r[2²]?|correlation|st(?:andard|d)?\.? ?(?:dev(?:iation)?|err(?:or)?))\W*$"
)
_LABEL_COLUMNS, _NUMBER_COLUMNS, _LAST_ROWS, _SHORT_TABLE = 3, 20, 10, 1000
_ROUNDING = 0.005


def without_totals(
    grid: Grid, layout: Layout, decimal: str, reading: Reading, notes: Notes
) -> Ints:
    """The rows of the layout, less those that sum up others."""
    rows, typed = layout.rows, layout.shape.typed
    if reading.keep_rows:
        return rows
    sums, means, others, drop = labels = np.zeros((4, len(rows)), bool)
    for j in layout.columns[:_LABEL_COLUMNS]:
        cells = grid.cells(j, rows)
        found = np.zeros((3, len(rows)), bool)
        found[0] = matches(cells, _SUM)
        found[1:, -_LAST_ROWS:] = [matches(cells[-_LAST_ROWS:], p) for p in (_MEAN, _STATISTIC)]
        if j in typed:  # among numbers or dates, such a word is no label of a real row
            drop |= found[0] | found[1]
        elif found[1].any() and matches(cells, _MEAN).sum() > 1:
            found[1] = False  # a grade, as between Good and Poor
        labels[:3] |= found
    # Max is also a name, so it counts only in the block of summaries that ends the table.
    closing = np.logical_and.accumulate((sums | means | others)[::-1])[::-1]
    others &= closing
    plain = ~(sums | means | others)
    first = grid.cells(layout.columns[0], rows)
    gaps = np.flatnonzero(np.diff(rows) > 1) + 1
    if len(gaps) == 1 and closing[gaps[0]] and not grid.filled[rows[gaps[0]] - 1]:
        # The only empty row sets the block apart. N, SE and Max alone may still be labels.
        drop[gaps[0] :] |= matches(first[gaps[0] :], r"\pL{4}").any()

    unlabelled = len(rows) > 3 and first.null_count == 1 and not first[-1].is_valid
    named = layout.columns[0] not in typed and 3 < len(rows) <= _SHORT_TABLE
    numeric = [j for j in layout.columns if typed.get(j) is Look.NUMBER][:_NUMBER_COLUMNS]
    if numeric and (sums.any() or means.any() or unlabelled or named):
        columns = [read_numbers(grid.cells(j, rows), decimal).values for j in numeric]
        values = np.column_stack(columns)
        with np.errstate(all="ignore"):
            for end in (-1, 0):
                if named and plain[end] and _is_whole(values[end], values[plain]):
                    drop[end], plain[end] = True, False
            plain[-1] &= not unlabelled
            total = np.nansum(values[plain], axis=0)
            drop |= _adds_up(values, plain, sums)
            if plain.sum() > 1:
                mean = total / np.isfinite(values[plain]).sum(axis=0)
                drop[means] |= _agree(values[means], mean, 4 * _ROUNDING, share=0.6)
            if unlabelled:
                drop[-1] |= _agree(values[-1:], total, 1e-9, share=1)[0]
            if sums.sum() == 1 and (sums & closing).any():
                i = int(sums.argmax())
                drop[i] |= _is_bare(grid, rows[i]) and _sums_up(values[i], values[plain])
    if drop[-_LAST_ROWS:].any():
        drop |= others
    notes.left_out(rows[drop] + 1, "a total or other summary of the rows")
    doubtful = np.flatnonzero((sums | means) & ~drop)
    if len(doubtful) == 1 and doubtful[0] in (0, len(rows) - 1):
        notes.add(
            f"Kept row {rows[doubtful[0]] + 1} of the file as data: "
            "it is labelled like a total, but its numbers do not sum up the other rows."
        )
    return rows[~drop]


def _is_bare(grid: Grid, row: int) -> bool:
    """Whether a row opens with Total and says no more, where a record would give a date."""
    [cells] = grid.rows([row])
    texts = [cell for cell in cells if look(cell) in (Look.TEXT, Look.DATE)]
    leading = not set(texts).isdisjoint([cell for cell in cells if cell][:2])
    return leading and bool(matches(pa.array(texts), _BARE).all())


def _sums_up(row: Floats, values: Floats) -> bool:
    """Whether each number could be a sum, of parts hidden or overlapping, or a weighted mean."""
    if len(values) < 3:
        return bool(np.isnan(row).all())
    parts = np.ma.masked_invalid(values)
    large = (abs(row) > abs(parts).max(axis=0)) & (abs(row) >= 0.4 * abs(parts.sum(axis=0)))
    central = abs(row - parts.mean(axis=0)) <= parts.std(axis=0) / 2
    return bool(((large | central).filled(True) | np.isnan(row)).all())


def _is_whole(row: Floats, values: Floats) -> bool:
    """Whether one of the rows, such as England, is the sum of the rest too exactly for chance."""
    exact = np.abs(np.nansum(values, axis=0) - 2 * row) <= 1e-4 * row
    telling = (row > 100) & (row % 10 != 0) & ((values > 0).sum(axis=0) > 3)
    # The last of a series that doubles is all but the sum of the rest.
    telling &= ~np.isclose(2 * values, row, rtol=1e-3).any(axis=0)
    return bool(exact.sum() > 1 and (exact & telling).any())


def _adds_up(values: Floats, plain: Bools, sums: Bools) -> Bools:
    """Which of `sums` are the sum of all plain rows, or of the run of them above or below."""
    marked = np.flatnonzero(~plain)
    run = np.cumsum(~plain)[plain]
    sizes = np.bincount(run, minlength=len(marked) + 1)
    runs = np.column_stack(
        [np.bincount(run, np.nan_to_num(column), len(sizes)) for column in values[plain].T]
    ).astype(float)
    own, result = values[marked], np.zeros(len(plain), bool)
    # One matching column is enough, since rates and years are not summed.
    whole = _agree(own, runs.sum(axis=0), _ROUNDING) & (sizes.sum() > 1)
    above, below = (_agree(own, run, _ROUNDING / 5, share=0.5) for run in (runs[:-1], runs[1:]))
    below &= sizes[1:] > 1
    proven = whole | (above & (sizes[:-1] > 1)) | (below & (below.sum() > 1))
    # Equalling one row proves nothing, except beside other totals.
    result[marked] = proven | (_agree(own, runs[:-1], 0, share=1) & proven.any())
    result &= sums
    # Among real rows of that name, a few add up by chance.
    result &= 2 * result.sum() >= sums.sum()
    result[-1] |= sums[-1] and whole[-1]
    return result


def _agree(found: Floats, expected: Floats, tolerance: float, share: float = 0) -> Bools:
    """For each row, whether a cell, and at least `share` of its cells, are as expected."""
    telling = np.isfinite(found) & (found != 0)
    close = telling & (np.abs(found - expected) <= tolerance * np.abs(expected))
    return close.sum(axis=1) >= np.maximum(share * telling.sum(axis=1), 1)
