"""Rows of totals and averages. A label alone proves nothing: Total is also a company."""

import numpy as np

from linreg.arrays import Bools, Floats, Ints
from linreg.tables.cells import Look, matches
from linreg.tables.grid import Grid
from linreg.tables.layout import Layout
from linreg.tables.notes import Notes
from linreg.tables.numerals import read_numbers

_SUM = (
    r"(?i)^(?:(?:sub-?)?tota(?:ls?|le|al|ux)\b|(?:sum|summe|suma|somme|all|overall)\W*$"
    r"|(?:ins)?gesamt|итого|всего|[合总小共]\s*[计計]|全\s*国)|\b(?:sub)?totals?\W*$"
)
_MEAN = r"(?i)^(?:mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|平均值?)\W*$"
_STATISTIC = (
    r"(?i)^(?:median|min(?:imum)?|max(?:imum)?|count|n|variance|s[de]|std"
    r"|st(?:andard|d)?\.? ?dev(?:iation)?)\W*$"
)
_LABEL_COLUMNS, _NUMBER_COLUMNS, _LAST_ROWS = 3, 20, 10
_ROUNDING = 0.005


def without_totals(grid: Grid, layout: Layout, decimal: str, notes: Notes) -> Ints:
    """The rows of the layout, less those that sum up others."""
    rows, typed = layout.rows, layout.shape.typed
    sums, means, others, misplaced = labels = np.zeros((4, len(rows)), bool)
    for j in layout.columns[:_LABEL_COLUMNS]:
        cells = grid.cells(j, rows)
        found = np.zeros((3, len(rows)), bool)
        found[0] = matches(cells, _SUM)
        found[1:, -_LAST_ROWS:] = [matches(cells[-_LAST_ROWS:], p) for p in (_MEAN, _STATISTIC)]
        if j in typed:  # among numbers or dates, such a word is no label of a real row
            misplaced |= found[0] | found[1]
        elif found[1].any() and matches(cells, _MEAN).sum() > 1:
            found[1] = False  # a grade, as between Good and Poor
        labels[:3] |= found
    # Max is also a name, so it counts only in the block of summaries that ends the table.
    others &= np.logical_and.accumulate((sums | means | others)[::-1])[::-1]
    first = grid.cells(layout.columns[0], rows)
    unlabelled = len(rows) > 3 and first.null_count == 1 and not first[-1].is_valid
    numeric = [j for j in layout.columns if typed.get(j) is Look.NUMBER][:_NUMBER_COLUMNS]
    if not numeric or not (sums.any() or means.any() or unlabelled):
        return rows

    values = np.column_stack([read_numbers(grid.cells(j, rows), decimal).values for j in numeric])
    plain = ~(sums | means | others)
    plain[-1] &= not unlabelled
    with np.errstate(all="ignore"):
        total = np.nansum(values[plain], axis=0)
        drop = misplaced | _adds_up(values, plain, sums)
        if plain.sum() > 1:
            mean = total / np.isfinite(values[plain]).sum(axis=0)
            drop[means] |= _agree(values[means], mean, 4 * _ROUNDING, share=0.6)
        if sums[-1] and sums.sum() == 1:
            drop[-1] |= np.isnan(values[-1]).all() or _dwarfs(values[-1], values[plain], total)
        elif unlabelled:
            drop[-1] |= _agree(values[-1:], total, 1e-9, share=1)[0]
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


def _dwarfs(row: Floats, values: Floats, total: Floats) -> bool:
    """Whether a row is about all others together or more, as when only the top ten are listed."""
    large = (row >= 0.9 * total) & (total > 0) & ~(values < 0).any(axis=0)
    return len(values) >= 5 and 2 * large.sum() >= np.isfinite(row).sum()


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
