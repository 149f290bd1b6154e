"""The LASSO: minimise RSS + λ Σ |w|."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.design.rows import Rows, encode
from linreg.methods import linear
from linreg.methods.linear import PenalizedFit, PenalizedPath, refits_of, system_of
from linreg.methods.method import INTERCEPT, Method
from linreg.solvers.linear import homotopy
from linreg.solvers.linear.system import Lines
from linreg.support.arrays import Floats
from linreg.support.folds import Errors, Folds
from linreg.support.results import lazy

_PENALTY = linear.penalty("LASSO")


@dataclass(frozen=True, eq=False, repr=False)
class LassoPath(PenalizedPath):
    """The exact LASSO path. It is traced as far as `lams` go, and further only on demand."""

    _traced: homotopy.Knots

    def at(self, value: float) -> PenalizedFit:
        """The exact fit at any λ."""
        lam = _PENALTY.one(value)
        knots = self._traced if lam >= self._traced.lams[-1] else self._whole
        line = knots.lines(np.array([lam]))
        df = float(self._df(line)[0])
        return PenalizedFit(self.rows, self._system, line, lam, "lasso", "LASSO", df)

    @lazy
    def df(self) -> Floats:
        """The number of coefficients that are not zero at each λ, the intercept included."""
        return self._df(self._lines)

    @lazy
    def knots(self) -> Floats:
        """Every λ at which the path bends, descending from where the first term enters to 0."""
        return np.unique(self._whole.lams)[::-1]

    @property
    def events(self) -> pd.DataFrame:
        """lam, term and event ("enters" or "leaves") along the whole path, as λ falls."""
        rows = [
            (lam, self.design.terms[column], "enters" if enters else "leaves")
            for lam, column, enters in self._whole.events()
        ]
        table = pd.DataFrame(rows, columns=["lam", "term", "event"])
        return table.astype({"lam": float, "term": "str", "event": "str"})

    @lazy
    def _whole(self) -> homotopy.Knots:
        return self._traced if self._traced.lams[-1] == 0 else homotopy.trace(self._system)

    @lazy
    def _lines(self) -> Lines:
        return self._traced.lines(self.values)

    def _df(self, lines: Lines) -> Floats:
        return np.count_nonzero(lines.coefs, axis=1) + float(self._system.intercept)

    def _penalty(self, coefs: Floats) -> Floats:
        return np.abs(coefs).sum(axis=1)

    def _title(self) -> str:
        return "LASSO path"


def lasso(
    X: Any,
    y: Any,
    lam: float,
    *,
    weights: Any = None,
    standardize: bool = True,
    intercept: bool = True,
) -> PenalizedFit:
    """Minimise RSS + λ Σ |w|, exactly. Coefficients come back in the original units."""
    lam = _PENALTY.one(lam)
    path = lasso_path(X, y, [lam], weights=weights, standardize=standardize, intercept=intercept)
    return path.at(lam)


def lasso_path(
    X: Any,
    y: Any,
    lams: Any = None,
    *,
    weights: Any = None,
    standardize: bool = True,
    intercept: bool = True,
) -> LassoPath:
    """The LASSO at each of `lams`, by default 100 values up to where every slope is zero."""
    lams, rows = _PENALTY.several(lams), encode(X, y, intercept, weights=weights)
    return _solve(rows, lams, standardize=standardize, intercept=intercept)


def _solve(rows: Rows, lams: Floats | None, **options: bool) -> LassoPath:
    system = system_of(rows, **options)
    lams = homotopy.default_lams(system) if lams is None else lams
    return LassoPath(rows, lams, system, homotopy.trace(system, float(lams.min())))


def _held_out(
    rows: Rows, given: Floats | None, folds: Folds, **options: bool
) -> tuple[Floats, Errors]:
    refits = refits_of(rows, folds, **options)
    lams = homotopy.default_lams(refits.whole()) if given is None else given
    lowest = float(lams.min())
    return lams, refits.errors(lambda system: homotopy.trace(system, lowest).lines(lams))


METHOD = Method(
    name="lasso",
    label="LASSO",
    objective=linear.RSS + r" + \lambda \sum_j \lvert w_j \rvert",
    parameter=_PENALTY,
    options=(linear.STANDARDIZE, INTERCEPT),
    solve=_solve,
    linear=True,
    exported=True,
    default_range=lambda rows, **options: homotopy.default_lams(system_of(rows, **options)),
    held_out=_held_out,
    lab_range=lambda rows: np.geomspace(linear.weakest_direction(rows) / 100, 2 * len(rows.y), 49),
    equivalents=lambda lam, weight, sd: dict.fromkeys(
        ("scikit-learn alpha", "glmnet lambda"), lam / (2 * weight)
    ),
    piecewise=True,
)
