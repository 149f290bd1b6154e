"""Each fold's training system, from one pass over the data.

Roots are only ever merged, never subtracted, so a fold is as accurate as a fit to its own rows and
nothing of a held-out row, however extreme, stays behind in it.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from linreg.solvers.roots import augment, choose_origin, merge, root_of, take_rows
from linreg.solvers.system import Lines, System
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks
from linreg.support.folds import Errors, Folds, by_fold, fold_bounds
from linreg.support.progress import steps


class Refits:
    """The folds that have rows to score."""

    def __init__(
        self, matrix: Floats, y: Floats, folds: Folds, *, intercept: bool, standardize: bool = True
    ) -> None:
        self._matrix, self._y, self._folds = matrix, y, folds
        self._options = {"intercept": bool(intercept), "standardize": bool(standardize)}
        self._origin = origin = choose_origin(matrix, y)
        self._scored = fold_bounds(folds.labels, folds.rows)
        self._numbers = folds.labels[folds.rows[self._scored[:-1]]]
        self._sizes = np.bincount(folds.labels)[self._numbers]
        # With few rows to a column, merging roots costs more than starting from the rows.
        self._shared = len(y) > 4 * len(origin)
        if not self._shared:
            return
        held, others = folds.rows, folds.rows[:0]
        if len(held) < len(y):
            is_held = np.isin(folds.labels, self._numbers)
            held, others = by_fold(folds.labels, np.flatnonzero(is_held)), np.flatnonzero(~is_held)
        self._rest = root_of(matrix, y, origin, others)
        # A root of each fold, one above the other.
        self._bounds = np.append(0, np.minimum(self._sizes, len(origin) + 1).cumsum())
        self._stack = np.empty((self._bounds[-1], len(origin) + 1))
        if len(self._stack) == len(held):
            for block in row_blocks(*self._stack.shape):
                self._stack[block] = augment(take_rows(matrix, held[block]), y[held[block]], origin)
        else:
            spans = list(pairwise(np.append(0, self._sizes.cumsum())))
            for i, (start, end) in enumerate(steps(spans)):
                self._roots(i, i + 1)[:] = root_of(matrix, y, origin, held[start:end])

    def _roots(self, first: int, end: int) -> Floats:
        return self._stack[self._bounds[first] : self._bounds[end]]

    def whole(self) -> System:
        """The system of all the rows."""
        if not self._shared:
            return System.of(self._matrix, self._y, **self._options)
        return System(merge(self._rest, self._stack), self._origin, len(self._y), **self._options)

    def _training_roots(self, outside: Floats, first: int, end: int) -> Iterator[Floats]:
        """For each of these folds, `outside` merged with the others: two merges a fold."""
        if end - first == 1:
            yield outside
            return
        middle = (first + end) // 2
        yield from self._training_roots(merge(outside, self._roots(middle, end)), first, middle)
        yield from self._training_roots(merge(outside, self._roots(first, middle)), middle, end)

    def errors(self, solve: Callable[[System], Lines]) -> Errors:
        """Squared errors of the scored rows, from `solve` on each fold's training rows."""
        matrix, y, folds, origin = self._matrix, self._y, self._folds, self._origin
        if self._shared:
            roots = self._training_roots(self._rest.copy(), 0, len(self._numbers))
        else:
            trained = (np.flatnonzero(folds.labels != number) for number in self._numbers)
            roots = (root_of(matrix, y, origin, rows) for rows in trained)
        for i in steps(range(len(self._numbers))):
            size, rows = int(self._sizes[i]), folds.rows[self._scored[i] : self._scored[i + 1]]
            lines = solve(System(next(roots), origin, len(y) - size, **self._options))
            if self._shared and folds.pooled and len(rows) == size:
                yield rows[:1], lines.rss(self._roots(i, i + 1), origin)[:, None]
                continue
            for block in row_blocks(len(rows), len(lines.levels) + len(origin), 2**20):
                predicted = lines.predict(take_rows(matrix, rows[block]))
                yield rows[block], (predicted - y[rows[block]]) ** 2
