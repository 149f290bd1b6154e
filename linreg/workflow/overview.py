"""A first look at a table: how each column is spread, and how columns move together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks
from linreg.support.progress import steps
from linreg.support.scores import ratio

_MOST_BINS, _MOST_LABELS = 40, 12


@dataclass(frozen=True)
class Histogram:
    """Rows between `edges`, for numbers; or else rows with each of `labels`."""

    counts: Ints
    edges: Floats
    labels: tuple[str, ...] | None = None


def histogram(column: pd.Series) -> Histogram:
    """Missing cells are not counted. Dates are counted by year, month or day."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan)
        values = values[np.isfinite(values)]
        edges = _edges(values)
        return Histogram(np.histogram(values, edges)[0], edges)
    if column.dtype.kind == "M":
        dates = column.dropna().dt.tz_localize(None).to_numpy()
        for unit in "YMD":
            periods, numbers = np.unique(dates.astype(f"M8[{unit}]"), return_counts=True)
            if len(periods) > 3:
                break
        return _labelled(pd.Series(numbers, periods.astype(str)), 3 * _MOST_BINS)
    counts = column.value_counts()
    return _labelled(counts[counts > 0], _MOST_LABELS)


def _labelled(counts: pd.Series, most: int) -> Histogram:
    labels, heights = [str(label) for label in counts.index[:most]], counts.iloc[:most].tolist()
    if len(counts) > most:
        labels[-1] = f"{len(counts) - most + 1:,} others"
        heights[-1] = counts.iloc[most - 1 :].sum()
    edges = np.linspace(-0.5, len(labels) - 0.5, len(labels) + 1)
    return Histogram(np.array(heights, int), edges, tuple(labels))


def _edges(values: Floats) -> Floats:
    if not len(values):
        return np.arange(2.0)
    # Halves keep the differences of huge numbers finite.
    halves = np.unique(values) / 2
    bins, width = int(np.clip(2 * len(values) ** (1 / 3), 8, _MOST_BINS)), halves[-1] - halves[0]
    step = np.diff(halves).min() if width else abs(halves[0]) / 100 or 0.5
    if width < 1000 * step and 1e-14 * np.abs(halves).max() < step < 1e300:
        # Bins that held unequal shares of the steps of rounded data would look like a comb.
        size = step * np.ceil((np.round(width / step) + 1) / bins)
        return 2 * (halves[0] - step / 2 + size * np.arange((width + step / 2) // size + 2))
    inner = 2 * np.linspace(halves[0], halves[-1], bins + 1)[1:-1]
    edges = np.unique([values.min(), *inner, values.max()])
    return edges if len(edges) > 1 else np.sort([edges[0], np.nextafter(edges[0], 0)])


def missing_counts(frame: pd.DataFrame) -> pd.Series:
    """How many cells are missing in each column that has any, the emptiest first."""
    counts = frame.isna().sum()
    return counts[counts > 0].sort_values(ascending=False, kind="stable")


def correlations(frame: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r of each pair of number columns, on the rows where both have a value."""
    numbers = frame.select_dtypes("number")
    return pd.DataFrame(_correlate(numbers, numbers), numbers.columns, numbers.columns)


def most_correlated(frame: pd.DataFrame, target: str, names: Sequence[str], most: int) -> list[str]:
    """The `most` of the named number columns that go closest with the target, in their order."""
    if len(names) <= most:
        return list(names)
    strength = np.nan_to_num(np.abs(_correlate(frame[[target]], frame[list(names)])[0]))
    return [names[j] for j in np.sort(np.argsort(-strength, kind="stable")[:most])]


def _correlate(left: pd.DataFrame, right: pd.DataFrame) -> Floats:
    """As `DataFrame.corr`, but by matrix products, which a million rows need."""
    x, y = _scaled(left), _scaled(right)
    n, sx, sy, sxx, syy, sxy = np.zeros((6, x.shape[1], y.shape[1]))
    for block in row_blocks(len(x), y.shape[1], 2**20):
        has_a, has_b = (np.isfinite(side[block]).astype(float) for side in (x, y))
        a, b = np.nan_to_num(x[block]), np.nan_to_num(y[block])
        n += has_a.T @ has_b
        sx += a.T @ has_b
        sy += has_a.T @ b
        sxx += (a * a).T @ has_b
        syy += has_a.T @ (b * b)
        sxy += a.T @ b

    def spread(squares: Floats, sums: Floats) -> Floats:
        variance = n * squares - sums**2
        return np.sqrt(np.where(variance > 1e-12 * n * squares, variance, 0))

    return np.clip(ratio(n * sxy - sx * sy, spread(sxx, sx) * spread(syy, sy)), -1, 1)


def _scaled(frame: pd.DataFrame) -> Floats:
    """Each column less its median and within ±1, so that sums of squares keep their digits."""
    matrix = np.array(frame.to_numpy(float, na_value=np.nan), order="F")
    for j in steps(range(matrix.shape[1])):
        column = matrix[:, j]
        column[np.isinf(column)] = np.nan
        if (known := column[~np.isnan(column)] / 2).size:
            middle = np.median(known)
            column[:] = (column / 2 - middle) / (np.abs(known - middle).max() or 1.0)
    return matrix
