"""Training rows as the methods take them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import frames, inputs
from linreg.design.matrix import Design
from linreg.errors import LinregError
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.results import read_only
from linreg.support.weights import checked, weights_of


@dataclass(frozen=True, eq=False)
class Rows:
    """Checked copies of the terms, the target and the row weights, with the design behind them."""

    design: Design
    matrix: Floats
    y: Floats
    weights: Floats | None
    labels: pd.Index | None  # of X's rows, if it had any
    counted: Bools | None = None  # which of the rows given these are, if some were left out
    data: pd.DataFrame | None = None  # the table that came with a formula

    def __post_init__(self) -> None:
        for array in (self.matrix, self.y, self.weights):
            read_only(array)

    def take(self, positions: Any) -> "Rows":
        """Some of the rows, under the same design."""
        parts = self.matrix, self.y, self.weights, self.labels
        return Rows(self.design, *(None if part is None else part[positions] for part in parts))  # type: ignore[arg-type]

    def errors(self, positions: Any, predicted: Floats) -> Floats:
        """y minus the predictions for these rows, each times the root of its row's weight."""
        errors = self.y[positions] - predicted
        return errors if self.weights is None else errors * self.weights[positions] ** 0.5

    def under(self, design: Design, X: Any) -> "Rows":
        """The same rows X, coded another way."""
        return replace(self, design=design, matrix=design.matrix_by_position(self.table(X)))

    @property
    def positions(self) -> Ints:
        """Of these rows among those given."""
        return np.arange(len(self.y)) if self.counted is None else np.flatnonzero(self.counted)

    def table(self, X: Any) -> np.ndarray | pd.DataFrame:
        """These rows of X, the features that they were made from. X may be their formula."""
        features = X if self.data is None else self.data[list(self.design.features)]
        table = inputs.as_table(features)[0]
        return table if self.counted is None else table[self.counted]

    def beside(self, labels: Any, name: str) -> pd.Series:
        """For these rows, the entries of a list that has one for each row given.

        Beside a formula, the name of a column will do.
        """
        if isinstance(labels, str) and self.data is not None:
            labels = frames.column_named(self.data, labels)
        count = len(self.y if self.counted is None else self.counted)
        if not pd.api.types.is_list_like(labels, allow_sets=False) or np.ndim(labels) != 1:
            raise LinregError(f"{name} must hold one plain label for each row.")
        if len(labels) != count:
            raise LinregError(f"{name} has {len(labels):,} labels for {count:,} rows.")
        column = pd.Series(labels)
        column = column if self.counted is None else column[self.counted]
        if isinstance(labels, pd.Series) and self.labels is not None:
            inputs.check_same_order(pd.Series(0, self.labels), column, name)
        if (missing := column.isna().to_numpy()).any():
            row = inputs.row_number(pd.Series(labels), self.positions[missing][0])
            raise LinregError(f"{name} has no label for row {row}.")
        return column


def encode(
    X: Any, y: Any, intercept: bool = True, *, powers: bool = True, weights: Any = None
) -> Rows:
    """Learn the design from these rows, and code them by it. A row of weight 0 is left out.

    X may be a formula, and y its table.
    """
    if isinstance(X, str):
        return _encode_formula(X, frames.as_frame(y), intercept, powers, weights)
    table, _ = inputs.as_table(X)
    inputs.check_same_order(X, y)
    target = inputs.target(frames.on_asked_scale(X, y), len(table))
    labelled = isinstance(X, pd.DataFrame | pd.Series)
    inputs.check_same_order(X, weights, "weights")
    weights = weights_of(weights, len(table), y, X)
    if weights is not None and not weights.all():
        counted = weights > 0
        some = (X if labelled else table)[counted]
        try:
            rows = encode(some, target[counted], intercept, powers=powers, weights=weights[counted])
        except LinregError:
            encode(X, target, intercept, powers=powers, weights=1)  # to name the row as X counts it
            raise
        labels = rows.labels if labelled else pd.Index(np.flatnonzero(counted))
        return replace(rows, labels=labels, counted=counted)
    design = Design.learn(X if isinstance(table, pd.DataFrame) else table, intercept, powers)
    return Rows(
        design,
        design.matrix_by_position(table),
        target,
        weights,
        X.index if labelled else None,
    )


def _encode_formula(
    formula: str, data: pd.DataFrame, intercept: bool, powers: bool, weights: Any
) -> Rows:
    """Rows that lack a value in a column in use are left out. `weights` may name a column."""
    named = isinstance(weights, str)
    X, y, kept = frames.model_frame(formula, data, [weights] if named else [])
    if named:
        weights = data[weights].fillna(0)
    if pd.api.types.is_list_like(weights):
        inputs.check_same_order(data, weights, "weights")
        weights = checked(weights, len(data))[kept]
    rows = encode(X, y, intercept, powers=powers, weights=weights)
    counted = np.zeros(len(data), bool)
    counted[kept[rows.positions]] = True
    labels = data.index[counted]
    return replace(rows, labels=labels, counted=None if counted.all() else counted, data=data)
