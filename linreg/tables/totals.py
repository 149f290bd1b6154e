"""Rows of totals and averages. A label alone proves nothing: Total is also a company."""

import numpy as np

from linreg.arrays import Floats, Ints
from linreg.tables.cells import Look, matches
from linreg.tables.grid import Grid
from linreg.tables.layout import Layout
from linreg.tables.notes import Notes, numbered
from linreg.tables.numerals import read_numbers

_SUM = (
    r"(?i)^(?:(?:sub-?)?tota(?:ls?|le|al|ux)\b|(?:sum|summe|suma|somme|all|overall)\W*$"
    r"|(?:ins)?gesamt|итого|всего|[合总小共]\s*[计計]|全\s*国)|\b(?:sub)?totals?\W*$"
)
_STATISTIC = (
    r"(?i)^(?:mean|average|avg|mittelwert|moyenne|promedio|平均值?|median|min(?:imum)?"
    r"|max(?:imum)?|count|sd|std|st(?:andard|d)?\.? ?dev(?:iation)?)\W*$"
)
_LABEL_COLUMNS, _NUMBER_COLUMNS, _LAST_ROWS = 3, 20, 10
_ROUNDING = 0.005


def without_totals(grid: Grid, layout: Layout, decimal: str, notes: Notes) -> Ints:
    """The rows of the layout, less those that sum up others."""
    rows, typed = layout.rows, layout.shape.typed
    sums, statistics, misplaced = np.zeros((3, len(rows)), bool)
    for j in layout.columns[:_LABEL_COLUMNS]:
        cells = grid.cells(j, rows)
        found = matches(cells, _SUM)
        sums |= found
        statistics[-_LAST_ROWS:] |= (named := matches(cells[-_LAST_ROWS:], _STATISTIC))
        if j in typed:
            misplaced |= found
            misplaced[-_LAST_ROWS:] |= named
    first = grid.cells(layout.columns[0], rows)
    unlabelled = len(rows) > 3 and first.null_count == 1 and not first[-1].is_valid
    numeric = [j for j in layout.columns if typed.get(j) is Look.NUMBER][:_NUMBER_COLUMNS]
    if not numeric or not (sums.any() or statistics.any() or unlabelled):
        return rows

    values = np.column_stack([read_numbers(grid.cells(j, rows), decimal).values for j in numeric])
    labelled = sums | statistics
    plain = ~labelled
    plain[-1] &= not unlabelled
    drop = misplaced | (sums & _adds_up(values, plain))
    if unlabelled and not labelled[-1]:
        drop[-1] = _agree(values[-1:], np.nansum(values[plain], axis=0), 1e-9, share=1)[0]
    if statistics.any() and plain.sum() > 1:
        for summary in _summaries(values[plain]):
            drop[statistics] |= _agree(values[statistics], summary, 4 * _ROUNDING, share=0.5)
    notes.left_out(rows[drop] + 1, "a total or other summary of the rows")
    if labelled[-1] and not drop[-1] and labelled.sum() - drop.sum() == 1:
        notes.add(
            f"Kept {numbered('row', rows[-1:] + 1)} of the file as data: "
            "it is labelled like a total, but its numbers do not sum up the other rows."
        )
    return rows[~drop]


def _adds_up(values: Floats, plain: np.ndarray) -> np.ndarray:
    """For each row that is not plain: is it the sum of all rows, or of the run above or below?"""
    marked = np.flatnonzero(~plain)
    run = np.cumsum(~plain)[plain]
    sizes = np.bincount(run, minlength=len(marked) + 1)
    runs = np.column_stack(
        [np.bincount(run, np.nan_to_num(column), len(sizes)) for column in values[plain].T]
    ).astype(float)
    own, result = values[marked], np.zeros(len(plain), bool)
    # One matching column is enough, since rates and years are not summed.
    result[marked] = (
        (_agree(own, runs.sum(axis=0), _ROUNDING) & (sizes.sum() > 1))
        | (_agree(own, runs[:-1], _ROUNDING / 5, share=0.5) & (sizes[:-1] > 0))
        | (_agree(own, runs[1:], _ROUNDING / 5, share=0.5) & (sizes[1:] > 1))
    )
    # Among many real rows of that name, a few add up by chance.
    return result if 2 * result.sum() >= len(marked) - _LAST_ROWS else np.zeros_like(result)


def _agree(found: Floats, expected: Floats, tolerance: float, share: float = 0) -> np.ndarray:
    """For each row, whether a cell, and at least `share` of its cells, are as expected."""
    telling = np.isfinite(found) & (found != 0)
    close = telling & (np.abs(found - expected) <= tolerance * np.abs(expected))
    return close.sum(axis=1) >= np.maximum(share * telling.sum(axis=1), 1)


def _summaries(values: Floats) -> list[Floats]:
    known = np.ma.masked_invalid(values)
    found = [
        known.mean(0),
        np.ma.median(known, 0),
        known.min(0),
        known.max(0),
        known.std(0, ddof=1),
    ]
    return [*(np.ma.filled(summary, np.nan) for summary in found), known.count(0).astype(float)]
