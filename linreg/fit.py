"""What every fitted model offers."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import pandas as pd

from linreg import inputs
from linreg.arrays import Floats
from linreg.design import Design
from linreg.results import Result, lazy
from linreg.scores import Scores, score


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A fitted model. A subclass gives `_predict`, `df` and `_title`."""

    design: Design
    matrix: Floats
    y: Floats

    @abstractmethod
    def _predict(self, matrix: Floats) -> Floats:
        """Predictions for encoded rows."""

    @abstractmethod
    def _title(self) -> str:
        """The method and its parameter, such as "Ridge, λ = 2"."""

    @property
    @abstractmethod
    def df(self) -> float:
        """Effective degrees of freedom, the intercept included."""

    def predict(self, X: Any) -> Floats:
        """Predictions for new rows. A DataFrame's columns are matched by name."""
        return self._predict(self.design.matrix(X))

    def score(self, X: Any, y: Any) -> Scores:
        """Errors, R² and correlation on the given rows."""
        matrix = self.design.matrix(X)
        return score(inputs.target(y, len(matrix)), self._predict(matrix))

    @lazy
    def fitted(self) -> Floats:
        """Predictions for the training rows."""
        return self._predict(self.matrix)

    @lazy
    def residuals(self) -> Floats:
        """y minus the fit, on the training rows."""
        return self.y - self.fitted

    @lazy
    def _scores(self) -> Scores:
        return score(self.y, self.fitted)

    @property
    def rss(self) -> float:
        """The sum of squared residuals."""
        return self._scores.rss

    @property
    def r2(self) -> float:
        """1 − RSS/TSS on the training rows."""
        return self._scores.r2

    @property
    def correlation(self) -> float:
        """Pearson's r between y and the fit, on the training rows."""
        return self._scores.correlation

    def model_table(self) -> pd.Series:
        """The figures that describe the whole fit."""
        figures = {
            "n": len(self.y),
            "R²": self.r2,
            "correlation": self.correlation,
            "RMSE": self._scores.rmse,
            "df": self.df,
        }
        return pd.Series(figures, name="value", dtype=float)

    def row_table(self) -> pd.DataFrame:
        """One row for each training row."""
        return pd.DataFrame({"actual": self.y, "fitted": self.fitted, "residual": self.residuals})

    def _heading(self) -> str:
        return f"{self._title()}: {len(self.y):,} rows, {len(self.design.terms):,} term(s)"

    def _summary(self) -> pd.DataFrame:
        return self.model_table().to_frame()
