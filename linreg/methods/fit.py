"""What every fitted model offers."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linreg.design import frames
from linreg.design.matrix import Design
from linreg.design.rows import Rows
from linreg.errors import LinregError
from linreg.solvers.linear.system import Lines, System
from linreg.support.arrays import Floats
from linreg.support.results import Result, lazy
from linreg.support.scores import Scores, score
from linreg.support.weights import average_noise_weight, checked, weights_of
from linreg.support.wording import listed, numbered

INTERCEPT = "(intercept)"


class Recipe(NamedTuple):
    """How to make the same fit to other rows."""

    method: str  # its name
    value: float
    options: dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Trained(Result):
    """A fit or a sweep, with its own copy of the encoded training rows."""

    rows: Rows

    @property
    def design(self) -> Design:
        return self.rows.design

    @property
    def matrix(self) -> Floats:
        return self.rows.matrix

    @property
    def y(self) -> Floats:
        return self.rows.y

    @property
    def weights(self) -> Floats | None:
        """The training rows' weights, if they have any."""
        return self.rows.weights

    @abstractmethod
    def predict_terms(self, matrix: Floats) -> Floats:
        """Predictions for encoded rows."""

    @abstractmethod
    def _title(self) -> str:
        """The method and its parameter, such as "Ridge, λ = 2"."""

    def predict(self, X: Any) -> Floats:
        """Predictions for new rows; from a sweep, (values, rows). Columns match by name."""
        return self.predict_terms(self.design.matrix(X))


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Trained):
    """A fitted model. A subclass gives `predict_terms`, `df` and `_title`."""

    @property
    @abstractmethod
    def df(self) -> float:
        """Effective degrees of freedom, the intercept included."""

    @property
    def recipe(self) -> Recipe | None:
        """With one, prediction intervals come from held-out errors; without, from residuals."""
        return None

    def score(self, X: Any, y: Any, *, weights: Any = None) -> Scores:
        """Errors, R² and correlation on the given rows."""
        matrix = self.design.matrix(X)
        actual, weights = (
            self.design.target(y, len(matrix)),
            weights_of(named_weights(weights, X), len(matrix), y, X),
        )
        return score(actual, self.predict_terms(matrix), weights=weights)

    def noise_variance(self, weights: Any, count: int) -> Any:
        """Of new rows, in units of σ². Without weights, it is the training rows' mean."""
        if weights is None:
            return 1 / average_noise_weight(self.weights)
        if not (weights := checked(weights, count)).all():
            raise LinregError("A prediction interval needs a weight above 0.")
        return 1 / weights

    @lazy
    def fitted(self) -> Floats:
        """Predictions for the training rows."""
        return self.predict_terms(self.matrix)

    @lazy
    def residuals(self) -> Floats:
        """y minus the fit, on the training rows."""
        return self.y - self.fitted

    @lazy
    def _scores(self) -> Scores:
        return score(self.y, self.fitted, weights=self.weights)

    @property
    def rss(self) -> float:
        """The sum of squared residuals, each times its row's weight."""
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
        """One row for each training row, under its label in X."""
        columns = {"actual": self.y, "fitted": self.fitted, "residual": self.residuals}
        if self.weights is not None:
            columns["weight"] = self.weights
        return pd.DataFrame(columns, self.rows.labels)

    def _heading(self) -> str:
        rows = "rows" if self.weights is None else "weighted rows"
        return f"{self._title()}: {len(self.y):,} {rows}, {len(self.design.terms):,} term(s)"

    def _summary(self) -> pd.DataFrame:
        return self.model_table().to_frame()


@dataclass(frozen=True, eq=False, repr=False)
class LinearFit(Fit):
    """A fit of the form intercept + Σ coef × term."""

    _system: System
    _line: Lines

    def predict_terms(self, matrix: Floats) -> Floats:
        return self._line.predict(matrix)[0]

    @property
    def coef(self) -> pd.Series:
        """Each term's coefficient in original units; 0 for a term that was left out."""
        return self._by_term(self._line.coefs[0], "estimate")

    @property
    def intercept(self) -> float:
        """The fit where every term is 0."""
        return float(self._line.intercepts[0])

    @property
    def standardized_coef(self) -> pd.Series:
        """Each coefficient × the standard deviation of its term (divisor n)."""
        return self._by_term(self._line.coefs[0] * self._system.sd, "standardized")

    @property
    def dropped(self) -> dict[str, str]:
        """The terms that were left out, each with the reason."""
        single = [name for name, levels in self.design.levels.items() if len(levels) == 1]
        constant = [self.design.terms[j] for j in np.flatnonzero(~self._system.live)]
        return dict.fromkeys(single + constant, "constant")

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what the reader of this fit should know."""
        by_reason: dict[str, list[str]] = {}
        for term, reason in self.dropped.items():
            by_reason.setdefault(reason, []).append(term)
        notes = [f"Left out as {why}: {listed(terms)}." for why, terms in by_reason.items()]
        if self.rows.data is not None and self.rows.counted is not None:
            why = "a missing value" + " or a weight of 0" * (self.rows.weights is not None)
            rows = numbered("row", np.flatnonzero(~self.rows.counted) + 1)
            notes.append(f"Left out for {why}: {rows}.")
        return tuple(notes)

    def term_table(self) -> pd.DataFrame:
        """One row for each term, after the intercept's row if there is an intercept."""
        return self._term_frame(
            estimate=(self.intercept, self._line.coefs[0]),
            standardized=(np.nan, self._line.coefs[0] * self._system.sd),
        )

    def _by_term(self, values: Floats, name: str) -> pd.Series:
        return pd.Series(values.copy(), self.design.term_index(), name=name, copy=False)

    def _term_frame(self, **columns: tuple[float, Floats]) -> pd.DataFrame:
        index = pd.Index([INTERCEPT, *self.design.terms], name="term")
        frame = pd.DataFrame({name: np.append(*parts) for name, parts in columns.items()}, index)
        return frame if self._system.intercept else frame.iloc[1:]

    def _heading(self) -> str:
        return "\n".join([f"{super()._heading()}, R² = {self.r2:.4f}", *self.notes])

    def _summary(self) -> pd.DataFrame:
        return self.term_table()


def named_weights(weights: Any, X: Any) -> Any:
    """The weights of new rows, which may be the name of one of their columns."""
    return frames.column_named(frames.as_frame(X), weights) if isinstance(weights, str) else weights


def interval_table(X: Any, fit: Floats, variance: Floats, noise: Any, width: float) -> pd.DataFrame:
    """The fit's `variance` and a new row's `noise` are in units of σ². `width` is σ times t."""
    columns = {"fit": fit}
    for name, spread in ("confidence", variance), ("prediction", noise + variance):
        columns[f"{name}_low"] = fit - width * np.sqrt(spread)
        columns[f"{name}_high"] = fit + width * np.sqrt(spread)
    return pd.DataFrame(columns, X.index if isinstance(X, pd.DataFrame) else None)
