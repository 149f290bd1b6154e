"""Training rows as the methods take them."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from linreg.design import inputs
from linreg.design.matrix import Design
from linreg.support.arrays import Floats
from linreg.support.results import read_only


@dataclass(frozen=True, eq=False)
class Rows:
    """Checked copies of the terms, the target and the row weights, with the design behind them."""

    design: Design
    matrix: Floats
    y: Floats
    weights: Floats | None
    labels: pd.Index | None  # of X's rows, if it had any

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
        return replace(self, design=design, matrix=design.matrix_by_position(inputs.as_table(X)[0]))


def encode(
    X: Any, y: Any, intercept: bool = True, *, powers: bool = True, weights: Any = None
) -> Rows:
    """Learn the design from these rows, and code them by it."""
    table, _ = inputs.as_table(X)
    inputs.check_same_order(X, y)
    target = inputs.target(y, len(table))
    labelled = isinstance(X, pd.DataFrame | pd.Series)
    design = Design.learn(X if isinstance(table, pd.DataFrame) else table, intercept, powers)
    return Rows(
        design,
        design.matrix_by_position(table),
        target,
        None if weights is None else inputs.row_weights(weights, len(table)),
        X.index if labelled else None,
    )
