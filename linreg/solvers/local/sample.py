"""The training rows as LWLR sees them: which columns measure distance, and which get a slope.

Every LWLR solver fills an array of shape (fields, bandwidths, queries). A caller asks for the
first one, two or three of these fields:

- VALUE, the prediction Σ lᵢyᵢ, where l is the query's row of the smoother matrix;
- LEVERAGE, Σ lᵢ²/Wᵢ with the nearest row's weight W set to 1. It is large where the prediction
  leans on rows that carry no weight. At a training row it is the leverage;
- VARIANCE, Σ lᵢ², the variance of the prediction in units of the noise variance.
"""

from dataclasses import dataclass

import numpy as np

from linreg.solvers.linear.system import System
from linreg.solvers.linear.updating_qr import independent_columns
from linreg.solvers.r_factor import choose_origin, r_factor_of, take_rows
from linreg.support.arrays import Floats, Ints
from linreg.support.results import lazy

VALUE, LEVERAGE, VARIANCE = range(3)
KERNELS = ("gaussian", "exponential")
_KEPT_CELLS = 2**19


def decay_rates(ks: Floats) -> Floats:
    """1/2k², the factor on the separation in a weight's exponent, kept clear of overflow."""
    return 0.5 / np.clip(ks, 1e-100, 1e100) ** 2


@dataclass(frozen=True)
class Spread:
    """What one pass over the rows tells of their columns. The pass is made when first needed."""

    x: Floats
    y: Floats

    @lazy
    def _found(self) -> tuple[Floats, Floats]:
        origin = choose_origin(self.x, self.y)
        root = r_factor_of(self.x, self.y, origin)
        shift = root[:, 0] @ root[:, 1:-1] / len(self.y)
        return origin[:-1] + shift, root[:, 1:-1] - np.outer(root[:, 0], shift)

    @property
    def mean(self) -> Floats:
        return self._found[0]

    def sd(self, columns: Ints) -> Floats:
        return np.linalg.norm(self._found[1][:, columns], axis=0) / np.sqrt(len(self.y))

    def triangle(self, columns: Ints, *, centred: bool) -> Floats:
        """R of these columns' QR decomposition."""
        mean, root = self._found
        rows = root if centred else np.vstack([mean * np.sqrt(len(self.y)), root])
        return np.asarray(np.linalg.qr(rows[:, columns], mode="r"))


@dataclass(frozen=True)
class Sample:
    x: Floats
    y: Floats
    gaussian: bool
    intercept: bool
    measured: Ints  # columns that count in the distance
    units: Floats  # the unit of distance in each of them
    standardized: bool
    modelled: Ints  # columns that get a slope
    bounds: Floats  # the least and the greatest value of every column
    spread: Spread

    @property
    def one_feature(self) -> bool:
        return len(self.measured) == 1

    @property
    def parameters(self) -> int:
        return len(self.modelled) + self.intercept

    @property
    def mean(self) -> Floats:
        return self.spread.mean

    def triangle(self, columns: Ints) -> Floats:
        """R of these columns' QR decomposition, centred if there is an intercept."""
        return self.spread.triangle(columns, centred=self.intercept)

    @lazy
    def spans(self) -> Floats:
        """How large an entry can be in each of the local model's columns."""
        low, high = self.bounds[:, self.modelled]
        return np.append(1.0, high - low) if self.intercept else np.maximum(-low, high)

    def positions(self, rows: Floats) -> Floats:
        """Rows in units of distance."""
        at = rows[:, self.measured]
        at -= self.mean[self.measured]
        at /= self.units
        return at

    def distance_terms(self, rows: Ints | slice, count: int) -> Floats:
        """The first `count` of: positions, ones, squared lengths and squared positions, as rows."""
        if self.x.size > _KEPT_CELLS:
            return self._terms(rows, count)
        return self._distance_terms[:count, rows]

    @lazy
    def _distance_terms(self) -> Floats:
        return self._terms(slice(None), 2 * len(self.measured) + 2)

    def _terms(self, rows: Ints | slice, count: int) -> Floats:
        at, width = self.positions(take_rows(self.x, rows)).T, len(self.measured)
        terms = np.empty((count, at.shape[1]))
        terms[:width], terms[width] = at, 1
        np.einsum("ji,ji->i", at, at, out=terms[width + 1])
        np.square(at[: count - width - 2], out=terms[width + 2 :])
        return terms


def prepare(x: Floats, y: Floats, kernel: str, standardize: bool | None, intercept: bool) -> Sample:
    """Learn from the training rows alone what counts as a feature, and on what scale."""
    bounds = np.array([x.min(axis=0), x.max(axis=0)])
    varies = bounds[0] < bounds[1]
    # A constant column that is not zero is an intercept under another name.
    intercept = intercept or bool(x[0, ~varies].any())
    measured = modelled = np.flatnonzero(varies)
    spread = Spread(x, y)
    if len(measured) > 1:
        independent = independent_columns(System.of(x, y, intercept=intercept))
        modelled = independent if len(independent) else measured[:1]
    if len(modelled) == 1:
        measured = modelled
    standardized = len(measured) > 1 if standardize is None else bool(standardize)
    units = spread.sd(measured) if standardized else np.ones(len(measured))
    gaussian = kernel == "gaussian"
    return Sample(
        x, y, gaussian, intercept, measured, units, standardized, modelled, bounds, spread
    )
