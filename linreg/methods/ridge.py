"""Ridge regression: minimise RSS + λ Σ w²."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.methods.linear import PenalizedFit, PenalizedPath, check_lam, check_lams, preprocess
from linreg.solvers.linear.leave_one_out import LeftOut
from linreg.solvers.linear.refits import Refits
from linreg.solvers.linear.spectrum import Spectrum
from linreg.solvers.linear.system import Lines, System
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks
from linreg.support.folds import Errors, Folds
from linreg.support.results import lazy


@dataclass(frozen=True, eq=False, repr=False)
class RidgePath(PenalizedPath):
    """Ridge at many values of λ, from one decomposition."""

    _spectrum: Spectrum

    def at(self, value: float) -> PenalizedFit:
        """The exact fit at any λ."""
        lams = np.array([check_lam(value)])
        line, df = self._spectrum.lines(lams), float(self._df(lams)[0])
        data = self.design, self.matrix, self.y, self._system
        return PenalizedFit(*data, line, float(lams[0]), "Ridge", df)

    @lazy
    def df(self) -> Floats:
        """The trace of the smoother matrix at each λ, the intercept included."""
        return self._df(self.values)

    @lazy
    def loo_mse(self) -> Floats:
        """Leave-one-out mean squared error at each λ, in closed form.

        The intercept and slopes are refitted without each row, but the standard deviations that
        scale the penalty stay those of all the rows, as in scikit-learn's RidgeCV behind a scaler.
        `cross_validate("ridge", X, y, folds="loo")` learns those anew too.
        """
        total, terms = np.zeros(len(self.values)), self.matrix.shape[1]
        for block in row_blocks(len(self.y), terms + 4, max(2**15, 512 * terms)):
            total += LeftOut(self._spectrum, self.matrix, self.y, block).sum_of_squares(self.values)
        return total / len(self.y)

    @lazy
    def _lines(self) -> Lines:
        return self._spectrum.lines(self.values)

    def _df(self, lams: Floats) -> Floats:
        return self._spectrum.shares(lams)[0].sum(axis=1) + self._system.intercept

    def _penalty(self, weights: Floats) -> Floats:
        return np.vecdot(weights, weights)

    def _title(self) -> str:
        return "Ridge path"


def ridge(
    X: Any, y: Any, lam: float, *, standardize: bool = True, intercept: bool = True
) -> PenalizedFit:
    """Minimise RSS + λ Σ w². Coefficients come back in the original units."""
    lam = check_lam(lam)
    return ridge_path(X, y, [lam], standardize=standardize, intercept=intercept).at(lam)


def ridge_path(
    X: Any, y: Any, lams: Any = None, *, standardize: bool = True, intercept: bool = True
) -> RidgePath:
    """Ridge at each of `lams`, by default 100 values that span the λ that matter for the data."""
    lams = check_lams(lams)
    design, matrix, y, system = preprocess(X, y, intercept=intercept, standardize=standardize)
    spectrum = Spectrum(system)
    lams = spectrum.default_lams() if lams is None else lams
    return RidgePath(design, matrix, y, lams, system, spectrum)


def default_lams(X: Any, y: Any, *, standardize: bool = True, intercept: bool = True) -> Floats:
    """The values that `ridge_path` uses by default."""
    return ridge_path(X, y, standardize=standardize, intercept=intercept).lams


def held_out(
    matrix: Floats,
    y: Floats,
    values: Any,
    folds: Folds,
    *,
    standardize: bool = True,
    intercept: bool = True,
) -> tuple[Floats, Errors]:
    """Cross-validation's values of λ, and its errors."""
    given, options = check_lams(values), {"standardize": standardize, "intercept": intercept}
    if not folds.leave_one_out:
        refits = Refits(matrix, y, folds, weights=None, **options)
        lams = Spectrum(refits.whole()).default_lams() if given is None else given
        return lams, refits.errors(lambda system: Spectrum(system).lines(lams))

    spectrum = Spectrum(System.of(matrix, y, weights=None, **options))
    lams = spectrum.default_lams() if given is None else given
    return lams, _left_out_errors(spectrum, matrix, y, lams, folds)


def _left_out_errors(
    spectrum: Spectrum, matrix: Floats, y: Floats, lams: Floats, folds: Folds
) -> Errors:
    """The closed form for the rows where it is accurate, and a refit for each of the others."""
    system, hard = spectrum.system, folds.rows
    # On wide data one refit is cheaper than the series at every λ.
    if not system.standardize or len(system.norms) < 2 * system.n:
        leftovers, terms = [], matrix.shape[1]
        for block in row_blocks(len(folds.rows), terms + len(lams), max(2**18, 512 * terms)):
            rows = folds.rows[block]
            served, errors = LeftOut(spectrum, matrix, y, rows).fold_errors(lams)
            leftovers.append(np.delete(rows, served))
            yield rows[served], np.square(errors, out=errors)
        hard = np.concatenate(leftovers)
    if len(hard):
        options = {"standardize": system.standardize, "intercept": system.intercept}
        refits = Refits(matrix, y, folds.only(hard), weights=None, **options)
        yield from refits.errors(lambda system: Spectrum(system).lines(lams))
