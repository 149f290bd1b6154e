"""The fit that is checked, with the raw rows from which a cure can be tried."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from linreg.design.expressions import Columns
from linreg.design.formula import Factor, Formula
from linreg.design.frames import ask_for_terms
from linreg.design.response import Response
from linreg.design.terms import Dummies
from linreg.errors import LinregError
from linreg.methods.inference import ORTHOGONAL
from linreg.methods.ols import LeastSquaresFit, ols
from linreg.support.arrays import Floats, Ints
from linreg.support.results import LEAST_P, lazy
from linreg.support.scores import weighted
from linreg.workflow.problem import Problem

# Of each of the four checks that test something, so that about 6% of clean tables fail any.
SIGNIFICANCE = 0.015
_RARE = 30  # rows


def name_of(factor: Factor) -> str:
    """Of the variable inside any polynomial or spline. A date's trend goes by its column."""
    source = factor.source
    return source.features[0] if source.operator == "trend" else source.written(str)


class FTest(NamedTuple):
    f: float
    df: int
    df_resid: int

    @classmethod
    def of(cls, explained: float, df: int, left: float, df_resid: int) -> "FTest":
        """From the sums of squares that some terms explain and leave."""
        if min(df, df_resid) < 1 or not explained > 0:
            return cls(0.0, max(df, 1), max(df_resid, 1))
        return cls(float(explained / df / max(left, 1e-15 * explained) * df_resid), df, df_resid)

    @property
    def p(self) -> float:
        return max(float(special.fdtrc(self.df, self.df_resid, self.f)), LEAST_P)

    @property
    def gain(self) -> float:
        """The share by which the terms lower the residual SD."""
        return float(1 - ((self.df + self.df_resid) / (self.f * self.df + self.df_resid)) ** 0.5)


class ErrorChange(NamedTuple):
    """The slope whose standard error is the most understated."""

    term: str
    ratio: float  # of its error by a robust estimate to its error as shown

    @classmethod
    def under(cls, errors: str, fit: LeastSquaresFit, but: str = "") -> "ErrorChange":
        """Rare levels and the term `but`, which a few rows rule, come last."""
        ratios = fit.with_errors(errors).stderr / fit.stderr
        rows = np.min([np.count_nonzero(fit.matrix != dummy, axis=0) for dummy in (0, 1)], axis=0)
        typical = (rows >= _RARE) & (ratios.index != but)
        ratios = (ratios[typical] if ratios[typical].count() else ratios).dropna()
        return cls(str(ratios.idxmax()), float(ratios.max())) if len(ratios) else cls("", 1.0)


@dataclass(frozen=True, eq=False)
class Subject:
    problem: Problem
    fit: LeastSquaresFit
    X: pd.DataFrame  # the fit's own rows

    @classmethod
    def of(cls, problem: Problem, fit: LeastSquaresFit) -> "Subject":
        return cls(problem, fit, pd.DataFrame(fit.rows.table(problem.X_train)))

    def take(self, positions: Ints) -> "Subject":
        """The same terms, fitted to some of the rows."""
        if len(positions) == len(self.X):
            return self
        rows = self.fit.rows.take(positions)
        fit = ols(rows.matrix, rows.y, weights=rows.weights, intercept=rows.design.intercept)
        return Subject(self.problem, replace(fit, rows=rows), self.X.iloc[positions])

    def refit(
        self, formula: Formula | None = None, weights: Floats | None = None
    ) -> "Subject | None":
        """Under another formula or other weights; None if these rows cannot be fitted so."""
        formula, y = formula or self.formula, self.fit.y
        try:
            if formula.response and formula.response != self.formula.response:
                y = formula.response.transform(self.problem.unscaled(y))
            weights = self.fit.weights if weights is None else weights
            X = ask_for_terms(self.X, formula)
            fit = ols(X, y, weights=weights, intercept=self.fit.design.intercept)
        except LinregError:
            return None
        return replace(self, fit=fit)

    @lazy
    def formula(self) -> Formula:
        return replace(self.fit.design.formula, response=self.problem.formula.response)

    @lazy
    def logged(self) -> Formula | None:
        """With the log of the target, if every row has one and it is not yet transformed."""
        problem = self.problem
        lowest = problem.unscaled(np.append(problem.y_train, problem.y_test).min())
        # Undoing a standardisation leaves rounding error where the target was 0.
        if problem.response or not lowest > 1e-12 * abs(problem.target_scaling[0]):
            return None
        return replace(self.formula, response=Response(problem.original_target, "log"))

    def least(self, feature: str) -> float:
        """Among all the rows in use, test rows too; NaN unless the feature is a number."""
        columns = self.problem.X_train[feature], self.problem.X_test[feature]
        if columns[0].dtype.kind not in "iuf":
            return np.nan
        return float(min(column.min() for column in columns if len(column)))

    @lazy
    def residuals(self) -> Floats:
        """Each times the root of its weight."""
        return weighted(self.fit.residuals, self.fit.weights)

    def cells(self, factor: Factor) -> pd.Series:
        return factor.cells(self._columns)

    @lazy
    def _columns(self) -> Columns:
        return self.fit.design.columns(self.X[list(self.fit.design.features)])

    @lazy
    def numbers(self) -> list[Factor]:
        """The factors that are not categories."""
        return [factor for factor in self.formula.factors if not self.is_category(factor)]

    def is_category(self, factor: Factor) -> bool:
        return isinstance(self.fit.design.codings.get(factor), Dummies)

    @lazy
    def _q(self) -> Floats:
        return self.fit.inference.q()

    def test_adding(self, columns: Floats) -> FTest:
        """The F test of these further terms. Those that the fit already has do not count."""
        if self.fit.design.intercept:
            columns = columns - columns.mean(axis=0)
        if self.fit.weights is not None:
            columns = columns * self.fit.weights[:, None] ** 0.5
        norms = np.linalg.norm(columns, axis=0)
        columns = columns[:, norms > 0] / norms[norms > 0]
        new = columns - self._q @ (self._q.T @ columns)
        squares, directions = np.linalg.eigh(new.T @ new)
        kept = squares > ORTHOGONAL**2
        explained = float(np.sum((self.residuals @ new @ directions[:, kept]) ** 2 / squares[kept]))
        df = int(kept.sum())
        return FTest.of(explained, df, self.fit.rss - explained, self.fit.df_resid - df)
