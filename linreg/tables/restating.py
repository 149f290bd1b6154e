"""Features that only say the target again, such as its logarithm, its rank or its bands.

An honest feature can follow the target closely too: a dose in a calibration, or one growing series
beside another. So a perfect order counts only where such a design could not explain it.
"""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from linreg.support.arrays import Bools, Floats
from linreg.support.blocks import row_blocks
from linreg.support.sampling import sample_rows
from linreg.tables.summary import kind_of

_SCREENED_ROWS, _JUDGED_ROWS = 200, 2000
_FEWEST_ROWS, _MANY_ROWS, _MANY_VALUES = 5, 50, 30
_ROUNDED, _EXACT = 0.01, 1e-6  # a formula's misses, relative to the spread of the values
_WIDEST_CUT = 6  # the gap at a band's edge, in typical gaps between the target's values
_DENSE_CUT = 3  # the same for the mean gap around the only edge
_BLOCK_CELLS = 2**21
_PREDICTOR_NAMES = ("x", "t")
_RANK_NAME = re.compile(r"(?i)rank|(?:percent|quant|quart|quint|dec)ile")
_RATE_NAME = re.compile(r"(?i:(?<![a-z])per(?![a-z]))|Per[A-Z]|/")
_SCALES = (np.positive, np.log, np.log1p, np.sqrt, np.square, np.reciprocal)


def restating(frame: pd.DataFrame, target: str, features: Sequence[str]) -> list[str]:
    """Those of the features that restate the target, judged on a sample of the rows."""
    y = _floats(frame[target])
    rows = np.flatnonzero(np.isfinite(y))
    rows = rows[sample_rows(len(rows), _JUDGED_ROWS)]
    if len(rows) < _FEWEST_ROWS or not features:
        return []
    y, few = y[rows], sample_rows(len(rows), _SCREENED_ROWS)
    screen = _as_numbers(frame.iloc[rows[few]][list(features)], y[few])
    found = [
        name
        for name, x in zip(features, screen.T, strict=True)
        if _RATE_NAME.search(str(name)) and _akin(name, target) and _is_rate(x, y[few], screen)
    ]
    suspects = list(compress(features, _in_order(screen, y[few])))
    for block in row_blocks(len(suspects), len(rows), _BLOCK_CELLS):
        table = frame[suspects[block]].iloc[rows]
        columns = _as_numbers(table, y)
        for j in np.flatnonzero(_in_order(columns, y)):
            name = table.columns[j]
            if _restates(table[name], columns[:, j], y, _akin(name, target)):
                found.append(name)
    return [name for name in found if str(name).casefold() not in _PREDICTOR_NAMES]


def _restates(column: pd.Series, x: Floats, y: Floats, akin: bool) -> bool:
    """For an x that is in the order of y."""
    known, labelled = np.isfinite(x), kind_of(column) != "number"
    x, y = x[known], y[known]
    if len(x) < _FEWEST_ROWS or not (np.ptp(x) and np.ptp(y)):
        return False
    (levels, counts), values = np.unique(x, return_counts=True), np.unique(y)
    if akin and not labelled and len(levels) >= _FEWEST_ROWS and _by_formula(x, y, _ROUNDED):
        return True
    named = akin or bool(_RANK_NAME.search(str(column.name)))
    if len(x) < (_MANY_VALUES if named else _MANY_ROWS):
        return False
    if len(np.unique(x + 1j * y)) > len(values):
        # Rounding can give one y several x. So can two columns that are mostly zeros.
        ranks = pd.DataFrame({"x": x, "y": y}).corr("spearman").iloc[0, 1]
        if min(len(levels), len(values)) < _MANY_VALUES or abs(ranks) < 1 - _ROUNDED:
            return False
    if len(levels) >= _MANY_VALUES and 2 * len(levels) > len(values):
        if _evenly_spaced(levels) and not (named or _jagged(values)):
            return False
        # Series that only grow are all in each other's order.
        steps = np.diff(y)
        series = (steps >= 0).all() or (steps <= 0).all()
        return not series or _by_formula(x, y, _EXACT) or bool(_RANK_NAME.search(str(column.name)))
    if len(x) - counts.max() < _FEWEST_ROWS:
        return False
    if len(levels) == len(values):  # the same few values, under other names
        return True
    return named or _are_bands(x, y)


def _are_bands(x: Floats, y: Floats) -> bool:
    """Bands cut through the values of y, where real groups leave gaps between them."""
    order = np.argsort(y)
    gaps, cut = np.diff(y[order]), np.diff(x[order]) != 0
    inside = ~cut & (gaps > 0)
    # Beside a single value, x may be its cause: a shop that is shut sells nothing.
    if len(np.unique(x[order][1:][inside])) < 2:
        return False
    if cut.sum() == 1:
        # Two real groups can part by chance, but they thin out where they meet.
        near = np.abs(np.arange(len(gaps)) - cut.argmax()) <= _FEWEST_ROWS
        dense = gaps[near].mean() <= _DENSE_CUT * np.median(gaps[inside])
        return bool(dense and len(y) >= 2 * _MANY_ROWS)
    return bool(np.quantile(gaps[cut], 0.25) <= _WIDEST_CUT * np.median(gaps[inside]))


def _in_order(columns: Floats, y: Floats) -> Bools:
    """For each column, whether it never falls as y rises, or never rises. NaN is passed over."""
    order = np.argsort(y)
    starts = np.unique(y[order], return_index=True)[1]
    low, high = (extreme.reduceat(columns[order], starts) for extreme in (np.fmin, np.fmax))
    falls = (np.fmax.accumulate(high)[:-1] > low[1:]).any(axis=0)
    rises = (np.fmin.accumulate(low)[:-1] < high[1:]).any(axis=0)
    return np.logical_not(falls & rises)


def _by_formula(x: Floats, y: Floats, tolerance: float) -> bool:
    """Whether one is a straight line in the other, or in its logarithm, root or the like."""
    with np.errstate(all="ignore"):
        correlations = [
            np.corrcoef(one, scale(other))[0, 1]
            for one, other in ((x, y), (y, x))
            for scale in _SCALES
        ]
    return any(1 - r**2 <= tolerance**2 for r in correlations)


def _is_rate(x: Floats, y: Floats, columns: Floats) -> bool:
    """Whether x is y divided by one of the columns, as a price per square foot is."""
    with np.errstate(all="ignore"):
        divisor = y / x
        known = np.isfinite(divisor)
        ratios = pd.DataFrame(columns[known] / divisor[known, None])
        return bool((ratios.std() < _ROUNDED * ratios.mean().abs()).any())


def _evenly_spaced(levels: Floats) -> bool:
    """Mostly by equal steps or equal factors, as times and doses are set."""
    steps = [np.diff(levels), *([np.diff(np.log(levels))] if levels[0] > 0 else [])]
    return any(np.isclose(step, np.median(step), 0.01, 0).mean() > 0.8 for step in steps)


def _jagged(values: Floats) -> bool:
    """Whether the gaps are as uneven as a random sample's: an even grid beside it is its rank."""
    changes = np.abs(np.diff(np.log(np.diff(values))))
    return bool(np.median(changes) > 0.8)  # 1.1 for a sample, and 0 along a smooth curve


def _akin(name: str, target: str) -> bool:
    """Whether one name holds the other: logwage and wage, or log_y and y."""
    short, long = sorted(
        (re.findall(r"[^\W_]+", str(n).casefold()) for n in (name, target)), key=_size
    )
    return "".join(short) in ("".join(long) if _size(short) > 2 else long)


def _size(words: list[str]) -> int:
    return sum(map(len, words))


def _as_numbers(table: pd.DataFrame, y: Floats) -> Floats:
    """The columns as floats. A label stands for the mean of y in its rows."""
    numeric = np.array([dtype.kind in "iuf" for dtype in table.dtypes])
    matrix = np.empty(table.shape)
    matrix[:, numeric] = _floats(table.loc[:, numeric])
    for j in np.flatnonzero(~numeric):
        codes = pd.factorize(table.iloc[:, j])[0] + 1
        means = np.bincount(codes, y) / np.maximum(np.bincount(codes), 1)
        matrix[:, j] = np.where(codes > 0, means[codes], np.nan)
    return matrix


def _floats(cells: pd.Series | pd.DataFrame) -> Floats:
    return cells.to_numpy(float, na_value=np.nan)
