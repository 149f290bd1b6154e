"""The exponential kernel on one feature.

Moving away from a set of rows multiplies all their weights by one factor, so the sums over the rows
on each side of a query follow exactly from running sums in that direction.
"""

from math import factorial

import numpy as np

from linreg.arrays import Floats, Ints
from linreg.blocks import row_blocks
from linreg.solvers.local_line import Line, Neighbours, power_sums
from linreg.solvers.local_sample import VARIANCE

_RUN_LENGTH = 0.25  # in units of the kernel's length
_CELLS = 2**17
_BLOCK = 2**13
# The five sums are of W, Wy, Wd, Wdy and Wd², where d is the distance back from the latest row.
_POWER, _MASS = np.array([0, 0, 1, 1, 2]), np.array([0, 1, 0, 1, 0])


class _Side:
    """Running sums along ascending x, wanted only at some positions.

    Between those, each short run of rows is summed by a Taylor series in the rate, whose terms
    are the same for every bandwidth.
    """

    def __init__(self, x: Floats, masses: Floats, wanted: Ints, fastest: float) -> None:
        wanted = wanted.clip(min=0)
        cells = np.floor((x - x[0]) * min(fastest / _RUN_LENGTH, 1e300 / (1 + x[-1] - x[0])))
        ends_run = np.append((cells[1:] != cells[:-1]) | (cells[1:] > 1e15), True)
        ends_run[wanted] = True
        ends = np.flatnonzero(ends_run[: wanted.max() + 1])
        starts = np.append(0, ends[:-1] + 1)
        self.x, self.fastest = x[ends], fastest
        self.runs = np.searchsorted(ends, wanted)
        back = self.x.repeat(ends + 1 - starts) - x[: ends[-1] + 1]
        longest = back.max() * fastest
        self._terms = next(r for r in range(1, 30) if longest**r < 1e-17 * factorial(r))
        self._powers = power_sums(masses, back * fastest, starts, self._terms + 2 if longest else 1)

    def sums(self, rates: Floats) -> Floats:
        """(5, rates, runs): the sums over all rows up to the end of each run."""
        sums = np.zeros((5, len(rates), len(self.x)))
        if len(self._powers) == 1:
            sums[:2] = self._powers[0, :, None]
        else:
            factorials = [float(factorial(r)) for r in range(self._terms)]
            series = np.vander(-rates / self.fastest, self._terms, increasing=True) / factorials
            for one, power, mass in zip(sums, _POWER, _MASS, strict=True):
                powers = self._powers[power : power + self._terms, mass]
                np.matmul(series / self.fastest**power, powers, out=one)
        _accumulate(sums, self.x, rates[:, None])
        return sums


def _moved(sums: Floats, distance: Floats, factor: Floats) -> Floats:
    """The sums seen from `distance` further on, with their weights multiplied by `factor`."""
    moved = sums * factor
    moved[4] += distance * (2 * moved[2] + distance * moved[0])
    moved[2:4] += distance * moved[:2]
    return moved


def _decay(exponent: Floats) -> Floats:
    return np.exp(exponent.clip(-300.0, 0.0))


def _accumulate(sums: Floats, x: Floats, rates: Floats) -> None:
    """Turn each run's own sums into running sums, in place: pairs first, then pairs of pairs."""
    if len(x) > 1:
        _carry(sums[..., :-1:2], sums[..., 1::2], x[1::2] - x[:-1:2], rates)
        odd = sums[..., 1::2].copy()
        _accumulate(odd, x[1::2], rates)
        sums[..., 1::2] = odd
        _carry(odd, sums[..., 2::2], x[2::2] - x[1:-1:2], rates)


def _carry(source: Floats, target: Floats, gaps: Floats, rates: Floats) -> None:
    size = max(_BLOCK // len(rates), 1)
    for start in range(0, len(gaps), size):
        block = slice(start, min(start + size, len(gaps)))
        target[..., block] += _moved(source[..., block], gaps[block], _decay(-rates * gaps[block]))


def fill(out: Floats, line: Line, near: Neighbours, rates: Floats) -> None:
    """Fill (fields, rates, queries)."""
    x, with_variance = line.x, len(out) > VARIANCE
    fastest = rates.max() * (1 + with_variance)
    left = _Side(x, line.masses, near.left, fastest)
    right = _Side(-x[::-1], line.masses[:, ::-1], len(x) - 1 - near.right, fastest)
    anchor_x, anchor_masses, second = x[near.anchor], line.masses[:, near.anchor], near.second
    sides = (
        (left, anchor_x - left.x[left.runs], second - near.to_left),
        (right, -right.x[right.runs] - anchor_x, second - near.to_right),
    )
    for some in row_blocks(len(rates), max(len(left.x), len(right.x)), _CELLS):
        # Squared weights are the weights at twice the rate.
        both = np.append(rates[some], 2 * rates[some]) if with_variance else rates[some]
        running = left.sums(both), right.sums(both)
        count = some.stop - some.start
        for block in row_blocks(len(second), len(both), _BLOCK):
            behind, sums = (
                _moved(
                    table.take(side.runs[block], axis=2),
                    distance[block],
                    _decay(both[:, None] * lead[block]) * np.isfinite(lead[block]),
                )
                for table, (side, distance, lead) in zip(running, sides, strict=True)
            )
            behind[2:4] *= -1
            sums += behind
            log_ratio = rates[some, None] * (near.nearest[block] - second[block])
            line.solve(
                out[:, some, block],
                near.queries[block],
                anchor_x[block],
                anchor_masses[:, block],
                log_ratio,
                [*sums[:, :count], *sums[::2, count:]],
            )
