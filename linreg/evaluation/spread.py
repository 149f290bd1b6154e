"""How the size of the errors changes from row to row, learnt only where the change is clear."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from linreg.support.arrays import Floats, Ints

_SIGNIFICANCE = 0.01  # for all the directions together
_MOST_TRENDS = 4
_MOST_BINS, _ROWS_A_BIN = 10, 40
_PRIOR_ROWS = 5  # of the usual size, added to each bin: a quiet stretch of few rows may be luck


@dataclass(frozen=True, eq=False)
class Trend:
    """A factor along one direction: straight between its knots. Beyond them it may only rise."""

    direction: int
    knots: Floats
    factors: Floats

    def at(self, directions: Floats) -> Floats:
        x, knots = directions[:, self.direction], self.knots
        slopes = np.diff(self.factors) / np.diff(knots)
        below = max(-slopes[0], 0) * np.maximum(knots[0] - x, 0)
        above = max(slopes[-1], 0) * np.maximum(x - knots[-1], 0)
        return np.asarray(np.interp(x, knots, self.factors) + below + above)


def learn_trends(directions: Floats, errors: Floats) -> list[Trend]:
    """Trends whose product follows |error|. `directions` has a column for each candidate.

    Each is along the direction whose bins differ most by the Kruskal–Wallis test, in what the
    earlier trends leave. Ranks keep a few wild errors from choosing it.
    """
    sizes, trends = np.abs(errors), list[Trend]()
    if (count := min(len(sizes) // _ROWS_A_BIN, _MOST_BINS)) < 2:
        return trends
    binnings = [bins_of(column, count) for column in directions.T]
    for _ in range(_MOST_TRENDS):
        ordered = np.sort(sizes)
        ranks = ordered.searchsorted(sizes) + ordered.searchsorted(sizes, "right")
        if not ranks.std():
            break
        scores = (ranks - ranks.mean()) / ranks.std()
        tests = [_kruskal_wallis(bins, scores) for bins in binnings]
        best = min(range(len(tests)), key=tests.__getitem__)
        if tests[best][0] * len(tests) > _SIGNIFICANCE:
            break
        bins, counts = binnings[best], np.bincount(binnings[best])
        knots = np.bincount(bins, directions[:, best]) / counts
        # One wild error would otherwise widen the interval of its whole bin.
        squares = np.minimum(sizes / (np.quantile(sizes, 0.99) or sizes.max()), 1) ** 2
        factors = (np.bincount(bins, squares) / squares.mean() + _PRIOR_ROWS) / (
            counts + _PRIOR_ROWS
        )
        trends.append(Trend(best, knots, np.sqrt(factors)))
        sizes = sizes / trends[-1].at(directions)
    return trends


def spread_at(trends: list[Trend], directions: Floats) -> Floats:
    spread = np.ones(len(directions))
    for trend in trends:
        spread *= trend.at(directions)
    return spread


def bins_of(column: Floats, count: int) -> Ints:
    """Each row's bin, of up to `count` near-equal ones. Ties share a bin, and none is tiny."""
    ordered, least = np.sort(column), len(column) // count // 2
    cuts = ordered[np.arange(1, count) * len(column) // count]
    starts = [0]
    # A run of ties may end a bin as well as start one, as the zeros of a rare dummy do.
    for start in np.union1d(ordered.searchsorted(cuts), ordered.searchsorted(cuts, "right")):
        if starts[-1] + max(least, 2) <= start <= len(column) - max(least, 2):
            starts.append(start)
    return ordered[starts[1:]].searchsorted(column, "right")


def _kruskal_wallis(bins: Ints, scores: Floats) -> tuple[float, float]:
    """The p-value, then minus the statistic, which orders those that underflow to 0."""
    counts = np.bincount(bins)
    statistic = float(np.sum(np.bincount(bins, scores) ** 2 / counts))
    return float(chdtrc(max(len(counts) - 1, 1), statistic)), -statistic
