"""Rows of totals and averages, told by their numbers. Total is also the name of a company."""

import re

import numpy as np

from linreg.errors import LinregError
from linreg.support.arrays import Bools, Floats, Ints
from linreg.tables.formats.grid import Grid
from linreg.tables.layout.header import judge
from linreg.tables.layout.regions import Layout
from linreg.tables.notes import Notes
from linreg.tables.reading import Reading
from linreg.tables.values.cells import Look, matches
from linreg.tables.values.numerals import read_numbers

# A label lowers the proof that is needed. Totals in other languages are found without one.
_SUM = (
    r"(?i)^(?:(?:sub-?)?tota(?:ls?|le|ux)\b|(?:sum|summ[ae]|suma|somme|overall|all(?: \w+s)?)\W*$"
    r"|(?:ins)?gesamt|итого|всего|[合总小共]\s*[计計]|全\s*国)|\b(?:sub)?totals?\W*$"
)
_MEAN = r"(?i)(?:^|\b)(?:mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|平均值?)\W*$"
_STATISTIC = (
    r"(?i)^(?:median|min(?:imum)?|max(?:imum)?|count|n|variance|s[de]|sem|cv|std|slope|intercept"
    r"|r[2²]?|correlation|st(?:andard|d)?\.? ?(?:dev(?:iation)?|err(?:or)?))\W*$"
)
_LABEL_COLUMNS, _NUMBER_COLUMNS, _LAST_ROWS, _LONGEST_RUN, _LONG_TABLE = 3, 20, 8, 1000, 2000
_PROVEN, _DOUBTFUL = 1e-3, 1e-2  # chances of a coincidence
_STEPS = 10.0 ** np.arange(9, -10, -1)


def without_totals(
    grid: Grid, layout: Layout, decimal: str, reading: Reading, notes: Notes
) -> Ints:
    """The rows of the layout, less those that sum up others."""
    rows = layout.rows
    if reading.keep_rows or not (reading.last_row or _may_sum_up(grid, layout, decimal)):
        return rows
    drop, doubtful, closing = _summaries(grid, layout, decimal)
    if reading.last_row:
        drop[closing] = drop[-1] = reading.last_row == "total"
    elif doubtful and not drop[-1]:
        notes.ask(
            f"Is the last row, {judge(grid, rows[-1:])[0]}, data or a total?",
            {"Data": {"last_row": "data"}, "A total": {"last_row": "total"}},
        )
    if drop.all():
        raise LinregError("The file has totals but no rows of data.")
    notes.left_out(rows[drop] + 1, "a total or other summary of the rows")
    return rows[~drop]


def _may_sum_up(grid: Grid, layout: Layout, decimal: str) -> bool:
    """A long table is searched only if its end has such a word, or a number that dwarfs others."""
    for j in layout.columns[:_NUMBER_COLUMNS] if len(layout.rows) > _LONG_TABLE else ():
        end = grid.cells(j, layout.rows[-_LONGEST_RUN:])
        if layout.shape.typed.get(j) is Look.NUMBER:
            sizes = np.nan_to_num(np.abs(read_numbers(end, decimal).values))
            if sizes[-_LAST_ROWS:].max() / 10 > sizes[:-_LAST_ROWS].max():
                return True
        if j in layout.columns[:_LABEL_COLUMNS] and matches(end, f"{_SUM}|{_MEAN}").any():
            return True
    return len(layout.rows) <= _LONG_TABLE


@np.errstate(all="ignore")
def _summaries(grid: Grid, layout: Layout, decimal: str) -> tuple[Bools, bool, Bools]:
    """The proven summaries, whether the last row may be one, and the labelled rows at the end."""
    rows, typed, last = layout.rows, layout.shape.typed, len(layout.rows) - 1
    sums, means, statistics, misplaced = _labelled(grid, layout)
    # Max is also a name and a dose, so it counts only among the summaries that end the table.
    closing = np.logical_and.accumulate((sums | means | statistics)[::-1])[::-1]
    drop = misplaced & (~statistics | (closing & (closing.sum() > 1)))
    numeric = [j for j in layout.columns if typed.get(j) is Look.NUMBER][:_NUMBER_COLUMNS]
    columns = [read_numbers(grid.cells(j, rows), decimal).values for j in numeric]
    values = np.column_stack(columns or [np.full(len(rows), np.nan)])
    sums |= _subtotals(values)
    plain = ~(sums | closing)
    drop |= _add_up(values, plain, sums)
    # Whatever its label, the first row may sum up the rest, and one of the last those above it.
    ends = sorted({0, *range(max(last - _LAST_ROWS, 0), last + 1)})
    for i, row in zip(ends, judge(grid, rows[ends]), strict=True):
        others = plain & ~drop & (np.arange(len(rows)) < i if i else np.arange(len(rows)) > 0)
        labelled = layout.shape.values(row) < len(layout.columns)
        chance = _chance(values[i], values[others], labelled, bool(means[i]))
        # A row without a key like the others, such as a blank one, needs less proof.
        key = row.looks[min(layout.columns[0], len(row.looks) - 1)]
        chance /= 100 if key is not typed.get(layout.columns[0], Look.TEXT) else 1
        # One that is numbered like its neighbour, as site 7 after site 6, needs more.
        pair = grid.cells(layout.columns[0], rows[max(i - 1, 0) :][:2]).fill_null("").to_pylist()
        numbered = key is Look.TEXT and len({re.sub(r"\d+", "0", k) for k in pair}) < len({*pair})
        chance *= 100 if numbered else 1
        drop[i] |= chance < _PROVEN
    drop |= closing & statistics & drop[-_LAST_ROWS:].any()
    named = sums[-1] or means[-1] or misplaced[-1] or closing.sum() > 1
    under_total = drop[-3:].any() and not drop[:-4].any() and not drop[0]
    return drop, bool(last and (named or under_total or chance < _DOUBTFUL)), closing


def _labelled(grid: Grid, layout: Layout) -> Bools:
    """The rows labelled as sums, means and other statistics, and those with it among numbers."""
    sums, means, statistics, misplaced = labels = np.zeros((4, len(layout.rows)), bool)
    for j in layout.columns[:_LABEL_COLUMNS]:
        cells = grid.cells(j, layout.rows)
        for marked, words in ((sums, _SUM), (means, _MEAN), (statistics, _STATISTIC)):
            found = matches(cells, words)
            misplaced |= found & (j in layout.shape.typed)
            # A word that recurs is a level, as Average between Good and Poor, or N beside Y.
            marked |= found & (marked is sums or len(cells.filter(found).unique()) == found.sum())
    return labels


def _chance(row: Floats, others: Floats, labelled: bool, called_mean: bool = False) -> float:
    """How likely a row of data is to match the sums or means of the others as closely as this.

    It is a product over the columns: the width that counts as a match, over the range in which
    an ordinary value might have fallen.
    """
    known = np.isfinite(row) & np.isfinite(others).any(axis=0)
    row, others = row[known], others[:, known]
    if len(others) < 2 or not len(row):
        return np.inf
    total, mean, count = np.nansum(others, 0), np.nanmean(others, 0), (np.abs(others) > 0).sum(0)
    low, high = np.nanmin(others, 0), np.nanmax(others, 0)
    step, own_step = _step(others[:_LONGEST_RUN]), np.minimum(_step(row[None]), 1)
    slack = np.where(step < 1, step * np.sqrt(count), own_step) / 2  # parts may have been rounded
    slack[row == 2 * high] = 0  # the last of a series that doubles is all but the sum of the rest
    is_sum = np.abs(row / total - 1) <= slack / np.abs(total) + 1e-12
    is_sum &= ~np.isclose(row, [low, high], 0.01, 0).any(axis=0)  # one part alone is no sum
    matched = is_sum | (np.abs(row - mean) <= 0.501 * own_step)
    within = (low <= row) & (row <= high)
    clear_sum = is_sum & ~within
    if not (clear_sum.any() or matched.all()):
        return np.inf
    as_sum = np.maximum(2 * slack, step) / np.abs(total) / count
    # A mean often has more decimals than the values, as a further value seldom has.
    width = np.where(own_step < np.minimum(step, 1), own_step / 10, np.maximum(own_step, step))
    as_mean = np.maximum(width, 1e-9 * np.abs(row)) / (2.5 * np.nanstd(others, 0))
    chances = np.fmin(np.where(clear_sum, as_sum, as_mean), 1)
    # A multiple of an earlier column, as calories are of grams, is no further evidence.
    shares = others[:_LONGEST_RUN, :, None] / total[:, None]
    proportional = np.isclose(shares, shares.swapaxes(1, 2), 1e-3).all(axis=0)
    chances[np.tril(proportional, -1).any(axis=1)] = 1
    # Beside a sum, a rate lies within its column; any other number counts against the row.
    chance = float(np.where(matched, chances, np.where(within, 1, 30)).prod())
    if called_mean:
        return chance * 1e-4
    chance *= 100 if not labelled else 1 if clear_sum.any() else 30
    # Two rows prove nothing, and numbers alone at the means may be the centre of a design.
    return chance if len(others) > 2 and (labelled or clear_sum.any()) else max(chance, _PROVEN)


def _step(values: Floats) -> Floats:
    """For each column, the largest power of ten of which its values are multiples."""
    multiples = np.nan_to_num(values)[..., None] / _STEPS
    fits = (np.abs(multiples - multiples.round()) <= 1e-13 * np.abs(multiples)).all(axis=0)
    return np.asarray(_STEPS[np.where(fits.any(axis=1), fits.argmax(axis=1), -1)])


def _subtotals(values: Floats) -> Bools:
    """The rows that each sum the run above them, if there are several and chance is ruled out."""
    found, start, chance = np.zeros(len(values), bool), 0, 1.0
    while len(run := values[start : start + _LONGEST_RUN]):
        # A row that sums those above it is half of the running total, itself included.
        hits = np.flatnonzero(np.isclose(np.nancumsum(run, axis=0), 2 * run, 1e-3).any(axis=1))
        chances = ((_chance(run[i], run[:i], True), i) for i in hits[hits > 2][:_LAST_ROWS])
        own, end = next((pair for pair in chances if pair[0] < _DOUBTFUL), (1, 0))
        if not end:
            break
        found[start + end], start, chance = True, start + end + 1, chance * own
    return found & (found.sum() > 1 and chance < _PROVEN**2)


def _add_up(values: Floats, plain: Bools, sums: Bools) -> Bools:
    """Which of `sums` are the sum of all plain rows, or of the run of them above or below."""
    marked = np.flatnonzero(~plain)
    # Marked row k stands between the runs of plain rows k and k + 1.
    run = np.cumsum(~plain)[plain]
    several = np.bincount(run, minlength=len(marked) + 1) > 1
    runs = np.zeros((len(several), values.shape[1]))
    np.add.at(runs, run, np.nan_to_num(values[plain]))
    own, result = values[marked], np.zeros(len(plain), bool)
    # One matching column is enough, since rates and years are not summed.
    whole = _agree(own, runs.sum(axis=0), 0.01) & (len(run) > 1)
    above = _agree(own, runs[:-1], 0.001, share=0.5) & several[:-1]
    below = _agree(own, runs[1:], 0.001, share=0.5) & several[1:]
    proven = whole | above | (below & (below.sum() > 1))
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
