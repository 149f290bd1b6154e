"""Which rows combine values as no training row does: those of greater leverage than any."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.design.dates import holds_dates
from linreg.design.matrix import Design
from linreg.support.arrays import Bools, Floats
from linreg.support.blocks import row_blocks

_BLOCK_CELLS = 2**20
# Of the largest variance. A row that breaks an exact relation among the terms is then very far.
_LEAST_VARIANCE = 1e-12
_ROUNDING = 1e-6
# The few farthest rows are isolated if they are this many times as far as all the others.
_GAP, _ROWS_PER_ISOLATED, _MOST_ISOLATED = 2, 100, 5


@dataclass(frozen=True, eq=False)
class _Ellipsoid:
    """Measures the squared Mahalanobis distance D² from the mean. Leverage is (1 + D²) / n."""

    mean: Floats
    sd: Floats
    axes: Floats  # (terms, axes), orthonormal
    variances: Floats  # along each axis
    elsewhere: float | None = None  # the variance across the axes, if they are fewer than the terms

    @classmethod
    def of(cls, matrix: Floats) -> "_Ellipsoid":
        n, terms = matrix.shape
        mean, products = matrix.mean(axis=0), np.zeros((terms, terms))
        width = _or_one(np.ptp(matrix, axis=0))  # keeps the squares from overflowing
        for block in row_blocks(n, terms, _BLOCK_CELLS):
            centred = (matrix[block] - mean) / width
            products += centred.T @ centred
        sd = np.sqrt(products.diagonal() / n)
        sd = _or_one(sd * (np.ptp(matrix, axis=0) > 0))
        variances, axes = np.linalg.eigh(products / n / np.outer(sd, sd))
        floor = _LEAST_VARIANCE * variances.max(initial=1)
        return cls(mean, sd * width, axes, np.maximum(variances, floor))

    @classmethod
    def shrunk(cls, matrix: Floats, share: float | None = None) -> "_Ellipsoid":
        """With the correlations shrunk by a share, or else by the oracle-approximating rule."""
        n, terms = matrix.shape
        mean, sd = matrix.mean(axis=0), _or_one(matrix.std(axis=0) * (np.ptp(matrix, axis=0) > 0))
        scaled = (matrix - mean) / sd
        variances, scores = np.linalg.eigh(scaled @ scaled.T / n)
        kept = variances > _LEAST_VARIANCE * variances.max(initial=1)
        variances = variances[kept]
        axes = scaled.T @ (scores[:, kept] / np.sqrt(n * variances))
        if share is None:
            squares, total = variances @ variances, variances.sum()
            excess = (n + 1) * (squares - total**2 / max(terms, 1))
            share = min((squares + total**2) / excess, 1.0) if excess > 0 else 1.0
        return cls(mean, sd, axes, (1 - share) * variances + share, share)

    def distances(self, matrix: Floats) -> Floats:
        found = np.empty(len(matrix))
        for block in row_blocks(len(matrix), len(self.mean), _BLOCK_CELLS):
            scaled = (matrix[block] - self.mean) / self.sd
            squares = (scaled @ self.axes) ** 2
            found[block] = squares @ (1 / self.variances)
            if self.elsewhere:
                found[block] += (np.vecdot(scaled, scaled) - squares.sum(axis=1)) / self.elsewhere
        return found


@dataclass(frozen=True, eq=False)
class Reach:
    """The smallest ellipsoid of equal leverage that holds every training row but the isolated ones.

    Each of those has a copy of that ellipsoid round it, so it widens the reach only near itself.
    """

    design: Design
    _ellipsoid: _Ellipsoid
    _farthest: float
    _isolated: Sequence[Floats] = ()

    @classmethod
    def of(cls, design: Design, X: pd.DataFrame) -> "Reach":
        matrix = design.matrix(X)
        if len(design.terms) < len(matrix) - 1:
            ellipsoid = _Ellipsoid.of(matrix)
            found = ellipsoid.distances(matrix)
            order = np.argsort(-found)[: min(len(found) // _ROWS_PER_ISOLATED, _MOST_ISOLATED) + 1]
            gaps = np.flatnonzero(found[order[:-1]] > _GAP**2 * found[order[1:]])
            count = gaps[-1] + 1 if len(gaps) else 0
            return cls(design, ellipsoid, found[order[count]], tuple(matrix[order[:count]]))
        # With so many terms any new row is farther than those that shaped the ellipsoid, so each
        # half of the rows is also measured from the other half.
        ellipsoid, even, odd = _Ellipsoid.shrunk(matrix), matrix[::2], matrix[1::2]
        distances = [ellipsoid.distances(matrix)]
        for one, other in ((even, odd), (odd, even)) if len(odd) > 1 else ():
            distances.append(_Ellipsoid.shrunk(one, ellipsoid.elsewhere).distances(other))
        return cls(design, ellipsoid, np.concatenate(distances).max())

    def excludes(self, X: Any) -> Bools:
        """For each raw row, whether predicting it is extrapolation."""
        with np.errstate(over="ignore", invalid="ignore"):
            matrix = self.design.matrix(X)
            distances = self._ellipsoid.distances(matrix)
            for row in self._isolated:
                moved = matrix - row + self._ellipsoid.mean
                distances = np.minimum(distances, self._ellipsoid.distances(moved))
        return ~(distances <= self._farthest + _ROUNDING * (1 + self._farthest))


def median_row(X: pd.DataFrame) -> pd.DataFrame:
    """The median of each number, the middle date, and the most common label of each category."""
    medians = X.select_dtypes("number").median()

    def middle(column: pd.Series) -> Any:
        if holds_dates(column):  # a real one, so that its month and weekday are among the rows'
            return column.quantile(0.5, interpolation="lower")
        return column.mode().iloc[0]

    return pd.DataFrame(
        [{name: medians[name] if name in medians else middle(X[name]) for name in X}]
    )


def nearest_row(X: pd.DataFrame, row: pd.DataFrame) -> pd.DataFrame:
    """The row of X most like this one. Another label counts as one standard deviation."""
    distance = np.zeros(len(X))
    for name, column in X.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            distance += (column != row[name].iloc[0]).to_numpy()
        elif spread := column.std():
            distance += (abs(column - row[name].iloc[0]) / spread).to_numpy(float)
    return median_row(X.iloc[[int(distance.argmin())]])


def _or_one(scales: Floats) -> Floats:
    return np.where(scales > 0, scales, 1.0)
