"""A natural cubic spline, with the knots and the basis of R's `ns`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.design import inputs
from linreg.support.arrays import Floats, Ints
from linreg.support.folds import Folds


@dataclass(frozen=True)
class Spline:
    """Cubic between the knots, and straight beyond the first and the last."""

    feature: str
    df: int
    knots: tuple[float, ...]  # evenly spaced quantiles; those that tie count once

    @classmethod
    def learn(cls, feature: str, df: int, column: pd.Series) -> "Spline":
        quantiles = np.quantile(inputs.finite_numbers(column, feature), np.linspace(0, 1, df + 1))
        return cls(feature, df, tuple(np.unique(quantiles).tolist()))

    @property
    def names(self) -> list[str]:
        return [f"ns({self.feature}, {self.df})[{j}]" for j in range(1, max(len(self.knots), 2))]

    def fill(self, terms: Floats, column: pd.Series) -> None:
        from scipy.interpolate import BSpline  # slow to import, and seldom needed

        x, low, width = inputs.finite_numbers(column, self.feature), self.knots[0], self.knots[-1]
        if not (width := width - low):
            return
        x, knots = (x - low) / width, np.pad((np.array(self.knots) - low) / width, 3, "edge")
        splines = np.eye(len(knots) - 4)[:, 1:]  # the first is left to the intercept
        curvature = BSpline(knots, splines, 3)([0, 1], nu=2)
        natural = BSpline(knots, splines @ np.linalg.qr(curvature.T, "complete")[0][:, 2:], 3)
        inside = np.clip(x, 0, 1)
        terms[:] = natural(inside)
        beyond = np.flatnonzero(x != inside)
        terms[beyond] += natural(inside[beyond], nu=1) * (x - inside)[beyond, None]

    def unusual_folds(self, column: pd.Series, folds: Folds) -> Iterator[Ints]:
        """Every fold. Leaving one row out, all that matters is which quantiles lie above it."""
        scored = folds.labels[folds.rows]
        if not folds.leave_one_out:
            yield from np.unique(scored)[:, None]
            return
        x = column.to_numpy(float)
        below = (np.linspace(0, 1, self.df + 1) * (len(x) - 2)).astype(int)
        ranks = np.clip(below[:, None] + [-1, 0, 1, 2], 0, len(x) - 1)
        stretch = np.unique(np.sort(x)[ranks]).searchsorted(x[folds.rows])
        yield from (scored[stretch == each] for each in np.unique(stretch))

    def for_fold(self, training: pd.Series) -> "Spline":
        return self.learn(self.feature, self.df, training)
