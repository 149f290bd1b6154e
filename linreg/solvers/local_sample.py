"""The training rows as LWLR sees them: which columns measure distance, and which get a slope.

Every LWLR solver fills an array of shape (fields, bandwidths, queries). A caller asks for the
first one, two or three of these fields:

- VALUE, the prediction Σ lᵢyᵢ, where l is the query's row of the smoother matrix;
- RELIANCE, Σ lᵢ²/Wᵢ with the nearest row's weight W set to 1. It is large where the prediction
  leans on rows that carry no weight. At a training row it is the leverage;
- VARIANCE, Σ lᵢ², the variance of the prediction in units of the noise variance.
"""

from dataclasses import dataclass

import numpy as np

from linreg.arrays import Floats, Ints
from linreg.blocks import row_blocks
from linreg.results import lazy

VALUE, RELIANCE, VARIANCE = range(3)
KERNELS = ("gaussian", "exponential")
_REDUNDANT = 1e-11
_QR_ROWS = 4096
_KEPT_CELLS = 2**19


def decay_rates(ks: Floats) -> Floats:
    """1/2k², the factor on the separation in a weight's exponent, kept clear of overflow."""
    return 0.5 / np.clip(ks, 1e-100, 1e100) ** 2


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

    @property
    def one_feature(self) -> bool:
        return len(self.measured) == 1

    @property
    def parameters(self) -> int:
        return len(self.modelled) + self.intercept

    @lazy
    def mean(self) -> Floats:
        return self.x.mean(axis=0)

    @lazy
    def triangle(self) -> Floats:
        """R of the modelled columns' QR decomposition, centred if there is an intercept."""
        return _triangle(self.x, self.modelled, centred=self.intercept)

    @lazy
    def spans(self) -> Floats:
        """How large an entry can be in each of the local model's columns."""
        low, high = self.bounds[:, self.modelled]
        return np.append(1.0, high - low) if self.intercept else np.maximum(-low, high)

    def positions(self, rows: Floats) -> Floats:
        """Rows in units of distance."""
        return (rows[:, self.measured] - self.mean[self.measured]) / self.units

    def distance_terms(self, rows: slice) -> Floats:
        """(2 × measured + 2, rows): positions, ones, squared lengths and squared positions."""
        return self._distance_terms[:, rows] if self.x.size <= _KEPT_CELLS else self._terms(rows)

    @lazy
    def _distance_terms(self) -> Floats:
        return self._terms(slice(None))

    def _terms(self, rows: slice) -> Floats:
        at = self.positions(self.x[rows]).T
        squares = at * at
        return np.vstack([at, np.ones(at.shape[1]), squares.sum(axis=0), squares])


def prepare(x: Floats, y: Floats, kernel: str, standardize: bool | None, intercept: bool) -> Sample:
    """Learn from the training rows alone what counts as a feature, and on what scale."""
    bounds = np.array([x.min(axis=0), x.max(axis=0)])
    varies = bounds[0] < bounds[1]
    # A constant column that is not zero is an intercept under another name.
    intercept = intercept or bool(x[0, ~varies].any())
    measured = modelled = np.flatnonzero(varies)
    if len(measured) > 1:
        offsets = np.abs(x[0, measured]) * np.sqrt(len(x))
        modelled = measured[_independent(_triangle(x, measured, centred=intercept), offsets)]
    if len(modelled) == 1:
        measured = modelled
    standardized = len(measured) > 1 if standardize is None else bool(standardize)
    units = np.array([x[:, column].std() if standardized else 1.0 for column in measured])
    gaussian = kernel == "gaussian"
    return Sample(x, y, gaussian, intercept, measured, units, standardized, modelled, bounds)


def _triangle(x: Floats, columns: Ints, *, centred: bool) -> Floats:
    triangle = np.empty((0, len(columns) + centred))
    for rows in row_blocks(len(x), 1, _QR_ROWS):
        block = x[rows, columns]
        if centred:
            block = np.column_stack([np.ones(len(block)), block - x[0, columns]])
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"))
    return triangle[1:, 1:] if centred else triangle


def _independent(triangle: Floats, offsets: Floats) -> list[int]:
    """The columns that are more than rounding error away from the span of the earlier ones."""
    basis = np.empty((len(triangle), 0))
    kept: list[int] = []
    for index, column in enumerate(triangle.T):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)
        length = np.linalg.norm(rest)
        if length > _REDUNDANT * np.linalg.norm(column) + 4e-16 * offsets[index] or not kept:
            basis = np.column_stack([basis, rest / length])
            kept.append(index)
    return kept
