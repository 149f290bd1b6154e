"""Each fold's training system, from one pass over the data.

R factors are only ever merged, never subtracted, so a fold is as accurate as a fit to its own rows
and nothing of a held-out row, however extreme, stays behind in it.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from linreg.solvers.linear.system import Lines, System
from linreg.solvers.r_factor import augment, choose_origin, merge, r_factor_of, take_rows
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks
from linreg.support.folds import Errors, Folds, by_fold, fold_bounds
from linreg.support.progress import steps


class Refits:
    """Refits for the folds that have rows to score. The other folds only ever train."""

    def __init__(
        self,
        matrix: Floats,
        y: Floats,
        folds: Folds,
        *,
        intercept: bool,
        standardize: bool = True,
        weights: Floats | None = None,
    ) -> None:
        self._matrix, self._y, self._folds, self._weights = matrix, y, folds, weights
        self._options = {"intercept": bool(intercept), "standardize": bool(standardize)}
        self._origin = origin = choose_origin(matrix, y)
        self._starts = fold_bounds(folds.labels, folds.rows)
        self._labels = folds.labels[folds.rows[self._starts[:-1]]]
        self._sizes = np.bincount(folds.labels)[self._labels]
        # With few rows to a column, merging R factors costs more than starting from the rows.
        self._merges = len(y) > 4 * len(origin)
        if not self._merges:
            return
        held, others = folds.rows, folds.rows[:0]
        if len(held) < len(y):
            is_held = np.isin(folds.labels, self._labels)
            held, others = by_fold(folds.labels, np.flatnonzero(is_held)), np.flatnonzero(~is_held)
        self._never_held = self._r_factor_of(others)
        # The R factor of each fold, one above the other.
        self._bounds = np.append(0, np.minimum(self._sizes, len(origin) + 1).cumsum())
        self._stack = np.empty((self._bounds[-1], len(origin) + 1))
        if len(self._stack) == len(held):  # every fold is small enough to be its own factor
            for block in row_blocks(*self._stack.shape):
                self._stack[block] = augment(matrix, y, origin, held[block], weights)
        else:
            spans = list(pairwise(np.append(0, self._sizes.cumsum())))
            for i, (start, end) in enumerate(steps(spans)):
                self._r_factors(i, i + 1)[:] = self._r_factor_of(held[start:end])

    def _r_factor_of(self, rows: Ints) -> Floats:
        return r_factor_of(self._matrix, self._y, self._origin, rows, weights=self._weights)

    def _r_factors(self, first: int, end: int) -> Floats:
        return self._stack[self._bounds[first] : self._bounds[end]]

    def whole(self) -> System:
        """The system of all the rows."""
        if not self._merges:
            return System.of(self._matrix, self._y, weights=self._weights, **self._options)
        return System(
            merge(self._never_held, self._stack), self._origin, len(self._y), **self._options
        )

    def _training_r_factors(self, outside: Floats, first: int, end: int) -> Iterator[Floats]:
        """For each of these folds, `outside` merged with the others: two merges a fold."""
        if end - first == 1:
            yield outside
            return
        middle = (first + end) // 2
        first_half, second_half = (first, middle), (middle, end)
        for held, trained in (first_half, second_half), (second_half, first_half):
            yield from self._training_r_factors(merge(outside, self._r_factors(*trained)), *held)

    def _earlier_r_factors(self) -> Iterator[Floats]:
        """For each fold, that of the folds before it."""
        labels, earlier = self._folds.labels, self._r_factor_of(self._folds.rows[:0])
        for start, end in pairwise([0, *self._labels]):
            added = np.flatnonzero((labels >= start) & (labels < end))
            earlier = merge(earlier, self._r_factor_of(added))
            yield earlier.copy()

    def errors(self, solve: Callable[[System], Lines]) -> Errors:
        """The errors of the scored rows, from `solve` on each fold's training rows."""
        matrix, y, folds, origin = self._matrix, self._y, self._folds, self._origin
        counts = len(y) - self._sizes
        if folds.forward:
            r_factors = self._earlier_r_factors()
            counts = np.bincount(folds.labels).cumsum()[self._labels - 1]
        elif self._merges:
            r_factors = self._training_r_factors(self._never_held.copy(), 0, len(self._labels))
        else:
            trained = (np.flatnonzero(folds.labels != label) for label in self._labels)
            r_factors = (self._r_factor_of(rows) for rows in trained)
        for i in steps(range(len(self._labels))):
            size, rows = int(self._sizes[i]), folds.rows[self._starts[i] : self._starts[i + 1]]
            lines = solve(System(next(r_factors), origin, int(counts[i]), **self._options))
            if self._merges and folds.pooled and len(rows) == size:
                yield rows[:1], np.sqrt(lines.rss(self._r_factors(i, i + 1), origin))[:, None]
                continue
            for block in row_blocks(len(rows), len(lines.levels) + len(origin), 2**20):
                some = rows[block]
                errors = y[some] - lines.predict(take_rows(matrix, some))
                yield some, errors if self._weights is None else errors * self._weights[some] ** 0.5
