"""Ridge regression: minimise RSS + λ Σ w²."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.design.rows import Rows, encode
from linreg.methods import linear
from linreg.methods.linear import PenalizedFit, PenalizedPath, refits_of, system_of
from linreg.methods.method import INTERCEPT, Method
from linreg.solvers.linear.leave_one_out import LeftOut
from linreg.solvers.linear.spectrum import Spectrum
from linreg.solvers.linear.system import Lines
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks
from linreg.support.folds import Errors, Folds
from linreg.support.results import lazy

_PENALTY = linear.penalty("Ridge")


@dataclass(frozen=True, eq=False, repr=False)
class RidgePath(PenalizedPath):
    """Ridge at many values of λ, from one decomposition."""

    _spectrum: Spectrum

    def at(self, value: float) -> PenalizedFit:
        """The exact fit at any λ."""
        lams = np.array([_PENALTY.one(value)])
        line, df = self._spectrum.lines(lams), float(self._df(lams)[0])
        return PenalizedFit(self.rows, self._system, line, float(lams[0]), "ridge", "Ridge", df)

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
            total += self._left_out(block).sum_of_squares(self.values)
        return total / self._system.total_weight

    @lazy
    def _lines(self) -> Lines:
        return self._spectrum.lines(self.values)

    def _left_out(self, held: Ints | slice) -> LeftOut:
        return LeftOut(self._spectrum, self.matrix, self.y, held, weights=self.rows.weights)

    def _df(self, lams: Floats) -> Floats:
        return self._spectrum.shares(lams)[0].sum(axis=1) + self._system.intercept

    def _penalty(self, coefs: Floats) -> Floats:
        return np.vecdot(coefs, coefs)

    def _title(self) -> str:
        return "Ridge path"


def ridge(
    X: Any,
    y: Any,
    lam: float,
    *,
    weights: Any = None,
    standardize: bool = True,
    intercept: bool = True,
) -> PenalizedFit:
    """Minimise RSS + λ Σ w². Coefficients come back in the original units."""
    lam = _PENALTY.one(lam)
    path = ridge_path(X, y, [lam], weights=weights, standardize=standardize, intercept=intercept)
    return path.at(lam)


def ridge_path(
    X: Any,
    y: Any,
    lams: Any = None,
    *,
    weights: Any = None,
    standardize: bool = True,
    intercept: bool = True,
) -> RidgePath:
    """Ridge at each of `lams`, by default 100 values that span the λ that matter for the data."""
    lams, rows = _PENALTY.several(lams), encode(X, y, intercept, weights=weights)
    return _solve(rows, lams, standardize=standardize, intercept=intercept)


def _solve(rows: Rows, lams: Floats | None, **options: bool) -> RidgePath:
    spectrum = Spectrum(system_of(rows, **options))
    lams = spectrum.default_lams() if lams is None else lams
    return RidgePath(rows, lams, spectrum.system, spectrum)


def _held_out(
    rows: Rows, given: Floats | None, folds: Folds, **options: bool
) -> tuple[Floats, Errors]:
    if folds.leave_one_out:
        path = _solve(rows, given, **options)
        return path.lams, _left_out_errors(path, folds, options)
    refits = refits_of(rows, folds, **options)
    lams = Spectrum(refits.whole()).default_lams() if given is None else given
    return lams, refits.errors(lambda system: Spectrum(system).lines(lams))


def _left_out_errors(path: RidgePath, folds: Folds, options: dict[str, bool]) -> Errors:
    """The closed form for the rows where it is accurate, and a refit for each of the others."""
    rows, lams, hard, terms = path.rows, path.lams, folds.rows, path.matrix.shape[1]
    # On wide data one refit is cheaper than the series at every λ.
    if not path._system.standardize or terms < 2 * len(rows.y):
        leftovers = []
        for block in row_blocks(len(folds.rows), terms + len(lams), max(2**18, 512 * terms)):
            held = folds.rows[block]
            served, errors = path._left_out(held).fold_errors(lams)
            leftovers.append(np.delete(held, served))
            yield held[served], errors
        hard = np.concatenate(leftovers)
    if len(hard):
        refits = refits_of(rows, folds.only(hard), **options)
        yield from refits.errors(lambda system: Spectrum(system).lines(lams))


METHOD = Method(
    name="ridge",
    label="Ridge",
    objective=linear.RSS + r" + \lambda \sum_j w_j^2",
    parameter=_PENALTY,
    options=(linear.STANDARDIZE, INTERCEPT),
    solve=_solve,
    linear=True,
    exported=True,
    held_out=_held_out,
    smoothers=linear.ridge_smoothers,
    lab_range=lambda rows: np.geomspace(
        linear.weakest_direction(rows) ** 2 / 100, 300 * len(rows.y), 49
    ),
    equivalents=lambda lam, weight, sd: {
        "scikit-learn alpha": lam,
        "glmnet lambda": lam * sd / weight,
    },
)
