"""LWLR on one feature in near-linear time, for either kernel and queries in any order."""

import numpy as np

from linreg.solvers.local import interpolation, running_sums
from linreg.solvers.local.sample import LEVERAGE, VALUE, Sample
from linreg.solvers.local.sorted_rows import SortedRows
from linreg.solvers.local.windows import Windows
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

# Past this leverage, a residual over 1 − leverage keeps too few digits; the row is solved anew.
_HIGH_LEVERAGE = 0.99
# A heavy row that shares its x needs a whole refit, which is slow, so its limit is higher.
_HIGH_TIED_LEVERAGE = 0.9999


class OneFeature:
    def __init__(self, sample: Sample) -> None:
        self.sample, self._rows = sample, SortedRows(sample)
        self._column, self._power = sample.measured[0], 2 if sample.gaussian else 1
        self._unit = sample.units[0] ** self._power  # of separation

    def estimate(self, queries: Floats, rates: Floats, fields: int) -> Floats:
        """(fields, rates, queries)."""
        x, windows, rates = queries[:, self._column], Windows(self._rows), rates / self._unit
        out, order = np.empty((fields, len(rates), len(x))), x.argsort()
        for block in row_blocks(len(x), 1, self._rows.batch):
            places = order[block]
            ascending = x[places]
            is_new = np.append(True, ascending[1:] != ascending[:-1])
            near, repeats = self._rows.around(ascending[is_new]), is_new.cumsum() - 1
            if self.sample.gaussian:
                found = interpolation.solve(windows, near, rates, fields)
            else:
                found = running_sums.solve(self._rows, near, rates, fields)
            for row in np.ndindex(fields, len(rates)):
                out[row][places] = found[row].take(repeats)
        return out

    def two_nearest(self, queries: Floats) -> Floats:
        """(2, queries): separations from the nearest row and from the next."""
        out, order = np.empty((2, len(queries))), queries[:, self._column].argsort()
        for block in row_blocks(len(order), 1):
            near = self._rows.around(queries[order[block], self._column])
            second = np.where(self._rows.tied[near.anchor], near.nearest, near.second)
            out[:, order[block]] = near.nearest, second
        return out**self._power / self._unit

    def leave_one_out(self, rows: Ints, rates: Floats, found: Floats) -> Floats:
        """(rates, rows), from the value and the leverage there. NaN where a refit is needed."""
        y, out = self.sample.y[rows], np.empty((len(rates), len(rows)))
        for loo, fitted, leverage in zip(out, found[VALUE], found[LEVERAGE], strict=True):
            slack = np.where(leverage > _HIGH_TIED_LEVERAGE, np.nan, 1 - leverage)
            np.subtract(y, (y - fitted) / slack, out=loo)
        if len(self._rows.x) == 2:  # leaving out a lone row leaves no slope
            return out
        hard = np.flatnonzero((found[LEVERAGE] > _HIGH_LEVERAGE).any(axis=0))
        x = self.sample.x[rows[hard], self._column]
        alone = ~self._rows.tied[self._rows.x.searchsorted(x)]
        hard, x, rates = hard[alone], x[alone], rates / self._unit
        for block in row_blocks(len(x), 1, self._rows.batch):
            near, places = self._rows.around(x[block], skip_own=True), hard[block]
            if self.sample.gaussian:
                rate, row = np.nonzero(found[LEVERAGE][:, places] > _HIGH_LEVERAGE)
                exact = Windows(self._rows).solve(near[row], rates[rate], 1, skip_own=True)
                out[rate, places[row]] = exact[VALUE]
            else:
                out[:, places] = running_sums.solve(self._rows, near, rates, 1)[VALUE]
        return out
