"""The numbers behind the residual plots."""

import numpy as np
import pandas as pd

from linreg.design.formula import Factor
from linreg.methods.lwlr import lwlr_path
from linreg.methods.ols import LeastSquaresFit, ols
from linreg.support.arrays import Floats, Ints
from linreg.support.sampling import sample_rows
from linreg.workflow import budgets
from linreg.workflow.checks.subject import Subject

_BANDWIDTHS = np.array([1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4])  # as shares of the range drawn
_BINS, _FEWEST_VALUES = 256, 5


def smooth(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """An LWLR curve over the middle 98% of x; empty if x has too few values for one.

    BIC picks the bandwidth: cross-validation would often draw wiggles in pure noise.
    """
    rows = sample_rows(len(x), budgets.ROWS_SMOOTHED)
    rows = rows[np.isfinite(x[rows]) & np.isfinite(y[rows])]
    if not len(rows):
        return np.empty(0), np.empty(0)
    x, y = x[rows], y[rows]
    low, high = np.quantile(x, [0.01, 0.99], method="nearest")
    inside = (low <= x) & (x <= high)
    x, y = x[inside], y[inside]
    # Narrow bins, weighted by their counts, stand in for the rows.
    bins = pd.factorize(((x - low) / (high - low or 1) * _BINS).astype(int))[0]
    n, counts = len(x), np.bincount(bins)
    if len(counts) < _FEWEST_VALUES:
        return np.empty(0), np.empty(0)
    centres, means = (np.bincount(bins, values) / counts for values in (x, y))
    path = lwlr_path(centres, means, _BANDWIDTHS * (high - low), weights=counts)
    squares = np.sum((y - means[bins]) ** 2) + (means - path.predict(centres)) ** 2 @ counts
    # The divisor is generalised cross-validation's, and rules out joining up a few rows.
    bic = squares * n ** (path.df / n) / np.maximum(1 - path.df / n, 1e-6) ** 2
    fit, grid = path.at(path.values[bic.argmin()]), np.linspace(low, high, _BINS // 2)
    return grid, np.where(fit.supported(grid), fit.predict(grid), np.nan)


def unexplained(fit: LeastSquaresFit, term: str, rows: Ints) -> Floats:
    """At these rows, the part of a term that the other terms do not predict."""
    solution, column = fit.inference.solution, fit.design.terms.index(term)
    own = solution.inverse[np.flatnonzero(solution.kept == column)[0]]
    contrasts = fit.inference.contrasts(fit.matrix[rows])[:, : len(own)]
    return np.asarray(contrasts @ own / (own @ own) * solution.system.norms[column])


def curve_along(straight: Subject, bent: Subject, factor: Factor) -> tuple[Floats, Floats] | None:
    """The factor's effect in the `bent` fit, and the nearest to it that the `straight` one allows.

    Plain residuals can hide a bend, since correlated features take up most of it.
    """

    def columns(fit: LeastSquaresFit) -> list[int]:
        own = (t for t in fit.design.whole_terms.values() if len(t.factors) == 1)
        return [j for t in own if next(iter(t.factors)).source == factor.source for j in t.columns]

    if not (curved := columns(bent.fit)):
        return None
    effect = bent.fit.matrix[:, curved] @ bent.fit.coef.to_numpy()[curved]
    effect -= effect.mean()
    return effect, ols(straight.fit.matrix[:, columns(straight.fit)], effect).fitted


def added_variable(fit: LeastSquaresFit, term: str, rows: Ints) -> tuple[Floats, Floats]:
    """The term and the target, each less its fit on the others. The slope is the coefficient."""
    x = unexplained(fit, term, rows)
    return x, fit.residuals[rows] + fit.coef[term] * x
