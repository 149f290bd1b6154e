"""The exponential kernel on one feature, by the recursions of Hofmeyr (2021).

Moving away from a set of rows multiplies all their kernel weights by one factor, so the sums over
the rows on each side of a query follow exactly from running sums in that direction. Kept for
speed: time is linear in the rows, not quadratic.
"""

from math import factorial

import numpy as np

from linreg.solvers.local.sample import VARIANCE
from linreg.solvers.local.sorted_rows import Neighbours, SortedRows, power_sums
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

_RUN_LENGTH = 0.25  # in units of the kernel's length
_FADED = 300.0  # in the same units: rows this far back carry no weight
# The five sums are Σ Kw(1, y, d, dy, d²), where d is the distance back from the latest row.
_POWERS_OF_D_AND_Y = (0, 0), (0, 1), (1, 0), (1, 1), (2, 0)


class _RunningSums:
    """Running sums along x, wanted only at some positions. Descending x is negated.

    Between those, each short run of rows is summed by a Taylor series in the rate, whose terms
    are the same for every bandwidth. Rows over `reach` before the first position may be skipped.
    """

    def __init__(
        self, x: Floats, totals: Floats, wanted: Ints, fastest: float, reach: float, batch: int
    ) -> None:
        wanted, sign = wanted.clip(min=0), np.sign(x[-1] - x[0])
        # Rows before the first position are summed a batch at a time, which bounds the memory.
        first = wanted.min() if len(wanted) > 1 else max(wanted[0] - batch, 0)
        reach -= abs(x[wanted.min()] - x[first])
        self._earlier = None
        if first and reach > 0:
            self._earlier = _RunningSums(x, totals, np.array([first]), fastest, reach, batch)
        x, totals, wanted = sign * x[first : wanted.max() + 1], totals[:, first:], wanted - first
        cells = np.floor((x - x[0]) * min(fastest / _RUN_LENGTH, 1e300 / (1 + x[-1] - x[0])))
        ends_run = np.append((cells[1:] != cells[:-1]) | (cells[1:] > 1e15), True)
        ends_run[0] = ends_run[wanted] = True
        ends = np.flatnonzero(ends_run)
        starts = np.append(0, ends[:-1] + 1)
        back = (x[ends].repeat(ends + 1 - starts) - x) * fastest
        longest = back.max()
        self._terms = next(r for r in range(1, 30) if longest**r < 1e-17 * factorial(r))
        self._powers = power_sums(totals, back, starts, self._terms + 2)
        self._x, self._fastest, self._places = x[ends], fastest, ends.searchsorted(wanted)
        self.runs = len(ends)

    def at_wanted(self, rates: Floats) -> Floats:
        """(5, rates, positions): the sums over the rows up to each position."""
        factorials = [float(factorial(r)) for r in range(self._terms)]
        series = np.vander(-rates / self._fastest, self._terms, increasing=True) / factorials
        sums = np.empty((5, len(rates), len(self._x)))
        for one, (d, y) in zip(sums, _POWERS_OF_D_AND_Y, strict=True):
            np.dot(series / self._fastest**d, self._powers[d : d + self._terms, y], out=one)
        if self._earlier:
            sums[..., :1] = self._earlier.at_wanted(rates)
        _accumulate(sums, self._x, rates[:, None])
        return sums.take(self._places, axis=2)


def _moved(sums: Floats, distance: Floats, log_factor: Floats) -> Floats:
    """The sums seen from `distance` further on, with their weights multiplied by a factor."""
    moved = sums * np.exp(log_factor.clip(-_FADED, 0.0))
    moved[4] += distance * (2 * moved[2] + distance * moved[0])
    moved[2:4] += distance * moved[:2]
    return moved


def _accumulate(sums: Floats, x: Floats, rates: Floats) -> None:
    """Turn each run's own sums into running sums, in place: Brent and Kung's prefix scan."""
    if len(x) > 1:
        gaps = np.diff(x)
        pairs = _moved(sums[..., :-1:2], gaps[::2], -rates * gaps[::2])
        pairs += sums[..., 1::2]
        _accumulate(pairs, x[1::2], rates)
        sums[..., 1::2] = pairs
        sums[..., 2::2] += _moved(pairs[..., : len(gaps) // 2], gaps[1::2], -rates * gaps[1::2])


def solve(rows: SortedRows, near: Neighbours, rates: Floats, fields: int) -> Floats:
    """(fields, rates, queries). Ascending queries are quickest."""
    x, totals, second, with_variance = rows.x, rows.totals, near.second, fields > VARIANCE
    limits = rates.max() * (1 + with_variance), _FADED / rates.min(), rows.batch
    left = _RunningSums(x, totals, near.left, *limits)
    right = _RunningSums(x[::-1], totals[:, ::-1], len(x) - 1 - near.right, *limits)
    from_left = x[near.anchor] - x.take(near.left, mode="clip")
    from_right = x.take(near.right, mode="clip") - x[near.anchor]
    out, at_anchor = np.empty((fields, len(rates), len(second))), totals[:, near.anchor]
    for some in row_blocks(len(rates), max(left.runs, right.runs) * (1 + with_variance)):
        # Squared kernel weights are those at twice the rate.
        both = np.append(rates[some], 2 * rates[some]) if with_variance else rates[some]
        behind = _moved(left.at_wanted(both), from_left, np.outer(both, second - near.to_left))
        sums = _moved(right.at_wanted(both), from_right, np.outer(both, second - near.to_right))
        behind[..., near.left < 0] = sums[..., near.right >= len(x)] = 0
        behind[2:4] *= -1
        sums += behind
        count, log_ratio = some.stop - some.start, np.outer(rates[some], near.nearest - second)
        rows.solve(out[:, some], near, at_anchor, log_ratio, [*sums[:, :count], *sums[::2, count:]])
    return out
