"""LWLR on one feature in near-linear time, for either kernel and queries in any order."""

from collections.abc import Iterator

import numpy as np

from linreg.solvers.local import interpolation, running_sums
from linreg.solvers.local.sample import LEVERAGE, VALUE, Sample, decay_rates
from linreg.solvers.local.sorted_rows import SortedRows, run_starts, sort
from linreg.solvers.local.windows import Windows
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

# Leave-one-out follows from the full fit, but its error grows as 1 / (1 − leverage).
_HIGH_LEVERAGE = 0.99


class OneFeature:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.line = sample, SortedRows.of(sample)
        self._column = sample.measured[0]
        self._power = 2 if sample.gaussian else 1

    def _rates(self, ks: Floats) -> Floats:
        return decay_rates(ks) / self.sample.units[0] ** self._power

    def estimate(self, queries: Floats, ks: Floats, fields: int) -> Floats:
        """(fields, ks, queries)."""
        windows, rates, batches = Windows(self.line), self._rates(ks), self._batches(queries)
        out = np.empty((fields, len(ks), len(queries)))
        for places, distinct, repeats in batches:
            found = np.empty((fields, len(ks), len(distinct)))
            if self.sample.gaussian:
                interpolation.fill(found, windows, distinct, rates)
            else:
                running_sums.fill(found, self.line, distinct, rates)
            for row in np.ndindex(fields, len(ks)):
                out[row][places] = found[row].take(repeats)
        return out

    def two_nearest(self, queries: Floats) -> Floats:
        """(2, queries): separations from the nearest row and from the next."""
        out = np.empty((2, len(queries)))
        for places, distinct, repeats in self._batches(queries):
            near = self.line.around(distinct)
            second = np.where(self.line.masses[0, near.anchor] > 1, near.nearest, near.second)
            out[:, places] = near.nearest[repeats], second[repeats]
        return (out / self.sample.units[0]) ** self._power

    def _batches(self, queries: Floats) -> Iterator[tuple[Ints, Floats, Ints]]:
        """Queries in ascending batches: their places, distinct values, and which value each has."""
        x = queries[:, self._column]
        order = sort(x)[1]
        blocks = (order[block] for block in row_blocks(len(x), 1, self.line.batch))
        return ((places, *_distinct(x[places])) for places in blocks)

    def leave_one_out(self, rows: Ints, ks: Floats, found: Floats) -> Floats:
        """(ks, rows), given the value and the leverage at those rows."""
        y = self.sample.y[rows]
        out = np.empty((len(ks), len(rows)))
        hard = found[LEVERAGE] > _HIGH_LEVERAGE
        for loo, fitted, leverage in zip(out, found[VALUE], found[LEVERAGE], strict=True):
            np.subtract(y, (y - fitted) / (1 - leverage.clip(0.0, _HIGH_LEVERAGE)), out=loo)
        # Tied rows share a leverage of at most 1, so each of these is alone at its x.
        alone = np.flatnonzero(hard.any(axis=0))
        if not len(alone):
            return out
        x = self.sample.x[rows[alone], self._column]
        near = self.line.around(x, skip_own=True)
        if len(self.line.x) == 2:  # the other rows share one x, and give no slope
            count, total = self.line.masses[:, near.anchor]
            has_level = self.line.intercept | (self.line.x[near.anchor] != 0)
            out[:, alone] = self.line.y_centre + total / count * has_level
        elif self.sample.gaussian:
            windows = Windows(self.line)
            for loo, rate, wanted in zip(out, self._rates(ks), hard[:, alone], strict=True):
                some = np.flatnonzero(wanted)
                rates = np.full(len(some), rate)
                loo[alone[some]] = windows.solve(near[some], rates, 1, skip_own=True)[VALUE]
        else:
            exact = np.empty((1, len(ks), len(alone)))
            running_sums.fill(exact, self.line, x, self._rates(ks), skip_own=True)
            out[:, alone] = exact[VALUE]
        return out


def _distinct(ascending: Floats) -> tuple[Floats, Ints]:
    starts = run_starts(ascending)
    return ascending[starts], np.arange(len(starts)).repeat(np.diff(starts, append=len(ascending)))
