"""The exponential kernel on one feature.

Moving away from a set of rows multiplies all their weights by one factor, so the sums over the rows
on each side of a query follow exactly from running sums in that direction.
"""

from math import factorial

import numpy as np

from linreg.solvers.local.sample import VARIANCE
from linreg.solvers.local.sorted_rows import Neighbours, SortedRows, power_sums
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

_RUN_LENGTH = 0.25  # in units of the kernel's length
_FADED = 300.0  # in the same units: rows this far back carry no weight
_CELLS = 2**17
_BLOCK = 2**13
_STEPS = 16
# The five sums are of W, Wy, Wd, Wdy and Wd², where d is the distance back from the latest row.
_POWER, _MASS = np.array([0, 0, 1, 1, 2]), np.array([0, 1, 0, 1, 0])


class _Side:
    """Running sums along x, wanted only at some positions. Descending x is negated.

    Between those, each short run of rows is summed by a Taylor series in the rate, whose terms
    are the same for every bandwidth. Rows over `reach` before the first position may be skipped.
    """

    def __init__(
        self, x: Floats, masses: Floats, wanted: Ints, fastest: float, reach: float, batch: int
    ) -> None:
        wanted, sign = wanted.clip(min=0), np.sign(x[-1] - x[0])
        # Rows before the first position are summed apart, so that the rest may need no series.
        first = wanted.min() if len(wanted) > 1 else max(wanted[0] - batch, 0)
        reach -= abs(x[wanted.min()] - x[first])
        self._before = None
        if first and reach > 0:
            self._before = _Side(x, masses, np.array([first]), fastest, reach, batch)
        x, masses, wanted = sign * x[first : wanted.max() + 1], masses[:, first:], wanted - first
        cells = np.floor((x - x[0]) * min(fastest / _RUN_LENGTH, 1e300 / (1 + x[-1] - x[0])))
        ends_run = np.append((cells[1:] != cells[:-1]) | (cells[1:] > 1e15), True)
        ends_run[0] = ends_run[wanted] = True
        del cells
        ends = np.flatnonzero(ends_run)
        starts = np.append(0, ends[:-1] + 1)
        back = x[ends].repeat(ends + 1 - starts)
        back -= x
        back *= fastest
        longest = back.max()
        self._terms = next(r for r in range(1, 30) if longest**r < 1e-17 * factorial(r))
        count = self._terms + 2 if longest else 1
        powers = power_sums(masses, back, starts, count)

        steps = int(np.clip(np.sqrt(len(ends)) / 4, 2, _STEPS))
        lanes = -(-len(ends) // steps)
        # The last lane is filled up with repeats of the last run, which nothing reads.
        layout = np.arange(steps * lanes).reshape(lanes, steps).T.clip(max=len(ends) - 1)
        self.x, self._powers = x[ends[layout]], powers.take(layout.ravel(), axis=2)
        self._gaps = self.x - x[ends[(layout - 1).clip(min=0)]]
        self._fastest, self._sums = fastest, np.empty((5, 0, 0))
        lane, step = np.divmod(np.searchsorted(ends, wanted), steps)
        self.places = step * lanes + lane

    def sums(self, rates: Floats) -> Floats:
        """(5, rates, runs): the sums up to the end of each run. The next call reuses the array."""
        if self._sums.shape[1] != len(rates):
            self._sums = np.empty((5, len(rates), self.x.size))
        sums = self._sums
        if len(self._powers) == 1:
            sums[:2], sums[2:] = self._powers[0, :, None], 0
        else:
            factorials = [float(factorial(r)) for r in range(self._terms)]
            series = np.vander(-rates / self._fastest, self._terms, increasing=True) / factorials
            for one, power, mass in zip(sums, _POWER, _MASS, strict=True):
                powers = self._powers[power : power + self._terms, mass]
                np.matmul(series / self._fastest**power, powers, out=one)
        if self._before:
            sums[..., :1] = self._before.sums(rates).take(self._before.places, axis=2)
        _accumulate(
            sums.reshape(5, len(rates), *self.x.shape), self._gaps, self.x[-1], rates[:, None]
        )
        return sums


def _moved(sums: Floats, distance: Floats, factor: Floats) -> Floats:
    """The sums seen from `distance` further on, with their weights multiplied by `factor`."""
    moved = sums * factor
    before = moved[2].copy()
    moved[2:4] += distance * moved[:2]
    before += moved[2]
    before *= distance
    moved[4] += before
    return moved


def _decay(exponent: Floats) -> Floats:
    return np.exp(exponent.clip(-_FADED, 0.0))


def _accumulate(sums: Floats, gaps: Floats, ends: Floats, rates: Floats) -> None:
    """Turn the runs' own sums (5, rates, steps, lanes) into running sums, in place.

    A lane holds consecutive runs, so that one step advances all the lanes together. `gaps`
    are the distances from the run before, and `ends` the x at which each lane ends.
    """
    decays = [_decay(-rates * gap) for gap in gaps]
    totals = sums[:, :, 0]
    for step in range(1, len(gaps)):
        totals = _moved(totals, gaps[step], decays[step])
        totals += sums[:, :, step]
    reach = 1
    while reach < len(ends):
        apart = ends[reach:] - ends[:-reach]
        totals[..., reach:] += _moved(totals[..., :-reach], apart, _decay(-rates * apart))
        reach *= 2
    running = np.zeros_like(totals)
    running[..., 1:] = totals[..., :-1]
    for step in range(len(gaps)):
        sums[:, :, step] += _moved(running, gaps[step], decays[step])
        running = sums[:, :, step]


def fill(
    out: Floats, line: SortedRows, queries: Floats, rates: Floats, skip_own: bool = False
) -> None:
    """Fill (fields, rates, queries). Ascending queries are quickest."""
    for block in row_blocks(len(queries), 1, line.batch):
        _fill(out[..., block], line, line.around(queries[block], skip_own=skip_own), rates)


def _fill(out: Floats, line: SortedRows, near: Neighbours, rates: Floats) -> None:
    x, with_variance = line.x, len(out) > VARIANCE
    fastest, reach = rates.max() * (1 + with_variance), _FADED / rates.min()
    left = _Side(x, line.masses, near.left, fastest, reach, line.batch)
    right = _Side(
        x[::-1], line.masses[:, ::-1], len(x) - 1 - near.right, fastest, reach, line.batch
    )
    anchor_x, anchor_masses, second = x[near.anchor], line.masses[:, near.anchor], near.second
    sides = (
        (left, anchor_x - left.x.take(left.places), second - near.to_left),
        (right, -right.x.take(right.places) - anchor_x, second - near.to_right),
    )
    for some in row_blocks(
        len(rates), max(left.x.size, right.x.size) * (1 + with_variance), _CELLS
    ):
        # Squared weights are the weights at twice the rate.
        both = np.append(rates[some], 2 * rates[some]) if with_variance else rates[some]
        running = left.sums(both), right.sums(both)
        count = some.stop - some.start
        for block in row_blocks(len(second), len(both), _BLOCK):
            behind, sums = (
                _moved(
                    table.take(side.places[block], axis=2),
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
