"""One method fitted at many values of its parameter."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.methods.fit import Fit, Trained, named_weights
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.blocks import row_blocks
from linreg.support.scores import ROUNDING, centered, measures, weighted
from linreg.support.weights import total_weight, weights_of

PREDICTED_CELLS = 2**22


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Trained):
    """Fits at each of `values`. A subclass gives `at`, `predict_terms`, `df` and `_title`."""

    values: Floats

    @abstractmethod
    def at(self, value: float) -> Fit:
        """The exact fit at any valid value, whether or not it is one of `values`."""

    @property
    @abstractmethod
    def df(self) -> Floats:
        """Effective degrees of freedom at each value, the intercept included."""

    def evaluate(self, X: Any) -> tuple[Floats, Bools | None]:
        """Predictions and, if the method can tell, whether the training rows support each."""
        return self.predict(X), None

    def fits_and_leverages(self, positions: Ints) -> tuple[Floats, Floats]:
        """(values, rows) of each at these training rows. By default `df` is shared evenly."""
        fitted = self.predict_terms(self.matrix[positions])
        return fitted, np.broadcast_to(self.df[:, None] / len(self.y), fitted.shape)

    def scores(
        self, X: Any, y: Any, *, weights: Any = None, own_units: bool = False
    ) -> pd.DataFrame:
        """n, rss, mse, rmse, r2 and correlation on the given rows, a row for each value.

        `own_units` takes y and the predictions back through a formula's left side.
        """
        matrix = self.design.matrix(X)
        actual, w = (
            self.design.target(y, len(matrix)),
            weights_of(named_weights(weights, X), len(matrix), y, X),
        )
        if w is not None and not w.all():
            matrix, actual, w = matrix[w > 0], actual[w > 0], w[w > 0]
        if own_units and (left := self.design.response):
            sums = self._sums_by_block(matrix, left.restore(actual), w, left.restore_finite)
        else:
            sums = self._sums(matrix, actual, w)
        n = len(actual)
        return pd.DataFrame(measures(n, total_weight(w, n), *sums), index=self._index())

    def _sums(
        self, matrix: Floats, y: Floats, weights: Floats | None
    ) -> tuple[Floats, float, Floats, Floats]:
        """The sums that `measures` takes."""
        return self._sums_by_block(matrix, y, weights, lambda predicted: predicted)

    def _sums_by_block(
        self, matrix: Floats, y: Floats, weights: Floats | None, restore: Callable[[Floats], Floats]
    ) -> tuple[Floats, float, Floats, Floats]:
        actual, weight = weighted(centered(y, weights), weights), total_weight(weights, len(y))
        rss, total, squares, cross = np.zeros((4, len(self.values)))
        for block in row_blocks(len(y), len(self.values), PREDICTED_CELLS):
            predicted = restore(self.predict_terms(matrix[block]))
            if block.start == 0:
                origin = predicted[:, :1].copy()
            w = None if weights is None else weights[block]
            work = weighted(predicted - y[block], w)
            rss += np.vecdot(work, work)
            np.subtract(predicted, origin, out=work)
            total += work.sum(axis=1) if w is None else work @ w
            work = weighted(work, w)
            squares += np.vecdot(work, work)
            cross += work @ actual[block]
        squares -= total**2 / weight
        squares[squares <= weight * (ROUNDING * origin[:, 0]) ** 2] = 0
        return rss, float(actual @ actual), squares, cross

    def _index(self) -> pd.Index:
        return pd.Index(self.values, name="value")

    def _heading(self) -> str:
        return (
            f"{self._title()}: {len(self.values)} value(s) from {self.values.min():.4g} to "
            f"{self.values.max():.4g}, {len(self.y):,} rows, {len(self.design.terms):,} term(s)"
        )

    def _summary(self) -> pd.DataFrame:
        return pd.DataFrame({"df": self.df}, index=self._index())
