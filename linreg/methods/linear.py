"""What least squares, ridge and LASSO share: fits and paths that are linear in the terms."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.design.rows import Rows
from linreg.methods.fit import LinearFit, Recipe
from linreg.methods.method import Option, Parameter
from linreg.methods.sweep import Sweep
from linreg.solvers.linear.refits import Refits
from linreg.solvers.linear.spectrum import Spectrum
from linreg.solvers.linear.system import Lines, System
from linreg.solvers.r_factor import choose_origin, r_factor_of
from linreg.support.arrays import Floats
from linreg.support.folds import Folds
from linreg.support.results import lazy
from linreg.support.settings import Flag

RSS = r"\sum_i \left(y_i - b - x_i^\top w\right)^2"
STANDARDIZE = Option(
    "standardize", Flag("standardize", "Standardise the features before the penalty", True)
)


def penalty(method: str) -> Parameter:
    """The λ of the method with this label."""
    ends = "weak: least squares", "strong: predicts the mean"
    return Parameter("lam", "λ", "penalty", f"{method} penalty λ", ends, (0.0, 1e200))


def system_of(rows: Rows, *, intercept: bool = True, standardize: bool = True) -> System:
    options = {
        "intercept": bool(intercept) and rows.design.intercept,
        "standardize": bool(standardize),
    }
    return System.of(rows.matrix, rows.y, weights=rows.weights, **options)


def refits_of(rows: Rows, folds: Folds, *, intercept: bool = True, **options: bool) -> Refits:
    intercept = intercept and rows.design.intercept
    return Refits(rows.matrix, rows.y, folds, intercept=intercept, weights=rows.weights, **options)


def ridge_smoothers(rows: Rows, queries: Floats, lams: Floats) -> Floats:
    """(lams, queries, n): the matrices from y to the predictions. λ = 0 is least squares."""
    return Spectrum(system_of(rows)).smoother(rows.matrix, queries, lams)


def weakest_direction(rows: Rows) -> float:
    """The least singular value of the standardised terms, on which a penalty acts first."""
    scaled = (rows.matrix - rows.matrix.mean(axis=0)) / rows.matrix.std(axis=0)
    return float(np.linalg.svd(scaled, compute_uv=False)[: len(scaled) - 1].min())


@dataclass(frozen=True, eq=False, repr=False)
class PenalizedFit(LinearFit):
    """A ridge or LASSO fit."""

    lam: float
    _name: str  # of the method
    _label: str
    _df: float

    @property
    def df(self) -> float:
        """Effective degrees of freedom, the intercept included."""
        return self._df

    @property
    def recipe(self) -> Recipe:
        options = {"intercept": self._system.intercept, "standardize": self._system.standardize}
        return Recipe(self._name, self.lam, options)

    def _title(self) -> str:
        return f"{self._label}, λ = {self.lam:.6g}"


@dataclass(frozen=True, eq=False, repr=False)
class LinearSweep(Sweep):
    """A sweep of linear fits. A subclass gives `_lines`."""

    _system: System

    @property
    @abstractmethod
    def _lines(self) -> Lines:
        """The fit at each value."""

    @property
    def coefs(self) -> pd.DataFrame:
        """Coefficients in original units, value × term."""
        return self._frame(self._lines.coefs.copy())

    @property
    def standardized_coefs(self) -> pd.DataFrame:
        """Coefficients × the standard deviation of their term, value × term."""
        return self._frame(self._lines.coefs * self._system.sd)

    @lazy
    def intercepts(self) -> Floats:
        """The intercept at each value."""
        return self._lines.intercepts

    @property
    def uncentred_r2(self) -> float | None:
        """The training R², where the method's own convention compares the fit with 0."""
        return None

    def _frame(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, self._index(), self.design.term_index(), copy=False)

    def predict_terms(self, matrix: Floats) -> Floats:
        return self._lines.predict(matrix)

    def _sums(
        self, matrix: Floats, y: Floats, weights: Floats | None
    ) -> tuple[Floats, float, Floats, Floats]:
        if len(self.values) < matrix.shape[1] // 2:
            return super()._sums(matrix, y, weights)
        # The rows' R factor gives every sum without a single prediction.
        origin = choose_origin(matrix, y)
        r_factor = r_factor_of(matrix, y, origin, weights=weights)
        rss = self._lines.rss(r_factor, origin)
        rows = System(r_factor, origin, len(y), intercept=True)
        fits = (self._lines.coefs * rows.norms) @ rows.columns.T
        return rss, rows.target_norm**2, np.vecdot(fits, fits), fits @ rows.target


@dataclass(frozen=True, eq=False, repr=False)
class PenalizedPath(LinearSweep):
    """Ridge or LASSO at many values of λ. A subclass gives `_penalty` too."""

    @abstractmethod
    def _penalty(self, coefs: Floats) -> Floats:
        """What λ multiplies, for each row of coefficients on the penalised scale."""

    @property
    def lams(self) -> Floats:
        """The values of λ, in the order given; ascending by default."""
        return self.values

    @lazy
    def l1_norm(self) -> Floats:
        """t = Σ|w| on the penalised scale, at each λ."""
        return np.abs(self._penalized()).sum(axis=1)

    @lazy
    def objective(self) -> Floats:
        """RSS plus the penalty, at each λ."""
        system = self._system
        errors = (self._lines.coefs * system.norms) @ system.columns.T - system.target
        return np.vecdot(errors, errors) + self.values * self._penalty(self._penalized())

    def _penalized(self) -> Floats:
        return self._lines.coefs * (self._system.norms * self._system.penalties)

    def _index(self) -> pd.Index:
        return pd.Index(self.values, name="lam")

    def _summary(self) -> pd.DataFrame:
        return super()._summary().assign(l1_norm=self.l1_norm, objective=self.objective)
