"""Rows that are held out together, as the solvers take them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from linreg.support.arrays import Bools, Floats, Ints

# Batches of (rows, errors of shape (values, rows)). An error is √weight × (y − prediction). Where
# `Folds.pooled` allows it, one row may stand for its fold, and carry the norm of the fold's errors.
Errors = Iterator[tuple[Ints, Floats]]


@dataclass(frozen=True)
class Folds:
    """`labels` numbers each row's fold from 0; `rows` are the rows to score, sorted by fold."""

    labels: Ints
    rows: Ints
    leave_one_out: bool = False
    holdout: bool = False
    forward: bool = False  # a fold is predicted from the folds before it, not from all the others
    by_row: bool = False  # each row's own error is wanted

    @property
    def pooled(self) -> bool:
        """Whether only each fold's total error is needed."""
        return not (self.leave_one_out or self.holdout or self.by_row)

    def training(self, fold: int) -> Bools:
        """The rows that this fold is predicted from."""
        return self.labels < fold if self.forward else self.labels != fold

    def lacking(self, rows: list[int]) -> set[int]:
        """The folds that are predicted without one or more of these rows."""
        own = set(self.labels[rows].tolist())
        return set(range(1, max(own, default=0) + 1)) if self.forward else own

    def row_by_row(self) -> "Folds":
        """The same folds, with no fold's errors pooled."""
        return replace(self, by_row=True)

    def only(self, rows: Ints) -> "Folds":
        """The same folds, scoring just these rows."""
        return replace(self, rows=by_fold(self.labels, rows))


def by_fold(labels: Ints, rows: Ints | None) -> Ints:
    """These rows, or all, sorted by fold and otherwise in the order given."""
    if rows is None:
        return labels.argsort(kind="stable")
    return rows[labels[rows].argsort(kind="stable")]


def fold_bounds(labels: Ints, rows: Ints) -> Ints:
    """Where each fold starts among rows sorted by fold, and where the last one ends."""
    keys = labels[rows]
    edges = np.ones(len(keys) + 1, dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=edges[1:-1])
    return np.flatnonzero(edges)
