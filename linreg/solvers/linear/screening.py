"""The columns that may enter the LASSO path next. On wide data most provably cannot.

Column j stays out while |columnⱼ·z| < penaltyⱼ, where z = residual/μ. Columns have unit norm, so
one with a margin of `radius` to spare can be ignored until z has moved that far.
"""

import numpy as np

from linreg.solvers.linear.system import System
from linreg.support.arrays import Floats, Ints

# Screening pays where it keeps a small share of a large matrix.
_KEPT_PER_ROW = 3
_LEAST_CELLS = 200_000
# Where a screen did not outlast one knot, this many steps are taken with every column.
_UNSCREENED_STEPS = 6


class Candidates:
    """`indices`, `columns`, `penalties` and `products` (with the residual) of the columns in play.

    `floors` is the product that a column must pass to count: infinite for an active one.
    """

    def __init__(self, system: System, tiny: float) -> None:
        self._system, self._tiny = system, tiny
        self._kept = _KEPT_PER_ROW * len(system.columns)
        self._screens = system.columns.size > _LEAST_CELLS and len(system.norms) > 3 * self._kept
        self._residual = system.target.copy()
        self._center, self._radius = self._residual, np.inf
        self._steps, self._safe, self._spent = 0, 0.0, False
        self._select(slice(None), system.target @ system.columns)

    def _select(self, chosen: Ints | slice, products: Floats) -> None:
        self.indices = np.arange(len(products))[chosen]
        self.columns, self.penalties = (
            self._system.columns[:, chosen],
            self._system.penalties[chosen],
        )
        self.products, self.floors = products[chosen], np.full(len(self.indices), self._tiny)

    def release(self, column: int) -> None:
        """Let a column that has left enter again."""
        self.floors[self.indices.searchsorted(column)] = self._tiny

    def safe_fall(self, mu: float, move: Floats, active: Ints) -> float:
        """How far μ may fall with no other column due, if the fit grows by `move` for each unit."""
        if not self._screens:
            return mu
        screened = self._radius < np.inf
        if self._spent if screened else self._steps >= _UNSCREENED_STEPS:
            self._screen(mu, active, everything=screened and self._steps < 2)
        if self._radius == np.inf:
            return mu
        # z moves along `toward` in proportion to the growth of 1/μ.
        moved, toward = self._residual / mu - self._center, self._residual / mu - move
        a, b, room = toward @ toward, moved @ toward, self._radius**2 - moved @ moved
        reach = (
            np.sqrt(b * b + a * max(float(room), 0.0)) - b
        )  # 1/μ may grow by the factor 1 + reach/a
        self._safe = float(mu * reach / (a + reach)) if reach > 0 else 0.0
        return self._safe

    def _screen(self, mu: float, active: Ints, everything: bool) -> None:
        products = self._residual @ self._system.columns
        self._center, self._radius, self._steps = self._residual / mu, np.inf, 0
        chosen: Ints | slice = slice(None)
        if not everything:
            margins = self._system.penalties - np.abs(products) / mu
            margins[active] = -np.inf
            self._radius = max(float(np.partition(margins, self._kept)[self._kept]), 0)
            chosen = np.flatnonzero(margins <= self._radius)
        self._select(chosen, products)
        self.floors[self.indices.searchsorted(active)] = np.inf

    def advance(self, fall: float, move: Floats, rates: Floats) -> None:
        """Follow a step along the path."""
        self.products -= fall * rates
        if self._screens:
            self._residual -= fall * move
            self._steps += 1
            self._spent = fall >= self._safe
