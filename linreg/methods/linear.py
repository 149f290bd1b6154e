"""What least squares, ridge and LASSO share: fits and paths that are linear in the terms."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.design.matrix import Design, encode
from linreg.methods.fit import LinearFit
from linreg.methods.sweep import Sweep
from linreg.solvers.linear.system import Lines, System
from linreg.solvers.r_factor import choose_origin, r_factor_of
from linreg.support.arguments import parameter_value, parameter_values
from linreg.support.arrays import Floats
from linreg.support.results import lazy


def preprocess(
    X: Any, y: Any, *, intercept: bool, standardize: bool = True
) -> tuple[Design, Floats, Floats, System]:
    """Encode and preprocess training rows."""
    design, matrix, y = encode(X, y, intercept)
    system = System.of(matrix, y, intercept=bool(intercept), standardize=bool(standardize))
    return design, matrix, y, system


def check_lam(lam: Any) -> float:
    """A valid penalty."""
    return parameter_value(lam, "lam (λ)", zero_allowed=True)


def check_lams(lams: Any) -> Floats | None:
    """Valid penalties, or None for the default ones."""
    return None if lams is None else parameter_values(lams, "lam (λ)", zero_allowed=True)


@dataclass(frozen=True, eq=False, repr=False)
class PenalizedFit(LinearFit):
    """A ridge or LASSO fit."""

    lam: float
    _method: str
    _df: float

    @property
    def df(self) -> float:
        """Effective degrees of freedom, the intercept included."""
        return self._df

    def _title(self) -> str:
        return f"{self._method}, λ = {self.lam:.6g}"


@dataclass(frozen=True, eq=False, repr=False)
class LinearSweep(Sweep):
    """A sweep of linear fits. A subclass gives `_lines`."""

    _system: System

    @property
    @abstractmethod
    def _lines(self) -> Lines:
        """The fit at each value."""

    def _predict(self, matrix: Floats) -> Floats:
        return self._lines.predict(matrix)

    def _sums(self, matrix: Floats, y: Floats) -> tuple[Floats, float, Floats, Floats]:
        if len(self.values) < matrix.shape[1] // 2:
            return super()._sums(matrix, y)
        # The rows' root gives every sum without a single prediction.
        origin = choose_origin(matrix, y)
        root = r_factor_of(matrix, y, origin)
        rss = self._lines.rss(root, origin)
        rows = System(root, origin, len(y), intercept=True)
        fits = (self._lines.coefs * rows.norms) @ rows.columns.T
        return rss, rows.target_norm**2, np.vecdot(fits, fits), fits @ rows.target


@dataclass(frozen=True, eq=False, repr=False)
class PenalizedPath(LinearSweep):
    """Ridge or LASSO at many values of λ. A subclass gives `_penalty` too."""

    @abstractmethod
    def _penalty(self, weights: Floats) -> Floats:
        """What λ multiplies, for each row of coefficients on the penalised scale."""

    @property
    def lams(self) -> Floats:
        """The values of λ, in the order given; ascending by default."""
        return self.values

    @property
    def coefs(self) -> pd.DataFrame:
        """Coefficients in original units, λ × term."""
        return self._frame(self._lines.coefs.copy())

    @property
    def standardized_coefs(self) -> pd.DataFrame:
        """Coefficients × the standard deviation of their term, λ × term."""
        return self._frame(self._lines.coefs * self._system.sd)

    @lazy
    def intercepts(self) -> Floats:
        """The intercept at each λ."""
        return self._lines.intercepts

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

    def _frame(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, self._index(), self.design.term_index(), copy=False)

    def _index(self) -> pd.Index:
        return pd.Index(self.values, name="lam")

    def _summary(self) -> pd.DataFrame:
        return super()._summary().assign(l1_norm=self.l1_norm, objective=self.objective)
