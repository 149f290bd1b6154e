"""LWLR's quick route: weights times moment columns, then small normal equations.

Normal equations cancel when few rows carry weight, so each answer comes with a bound on its error,
and those that fail it are left as NaN for a careful solver.
"""

import numpy as np

from linreg.arrays import Floats, Ints
from linreg.blocks import CACHE_CELLS, row_blocks
from linreg.solvers.local_distances import Distances
from linreg.solvers.local_sample import RELIANCE, VALUE, VARIANCE, Sample

_CELLS = 2**22
_QUERIES = 128
_SIDE = 320
_RIDGE = 1e-14  # of the total weight: above the rounding error of the sums
_VALUE_ERROR = 1e-9  # of y's standard deviation; the bound is pessimistic
_SPREAD_ERROR = 1e-7  # of the reliance and the variance
_LIGHTEST = -150.0  # lighter weights vanish under the ridge, and would be slow denormals


class Moments:
    """Products of the training columns, in a basis that is orthonormal over all rows."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._whiten = np.linalg.inv(sample.triangle) * np.sqrt(len(sample.y))
        self._y_centre = sample.y.mean() if sample.intercept else 0.0
        self._y_scale = np.sqrt(np.mean((sample.y - self._y_centre) ** 2))
        self._steepest = self._y_scale * _lumpiness(sample)
        # The upper triangle of [columns, y]ᵀ[columns, y], without y², and where each entry is.
        size = sample.parameters
        first, second = np.triu_indices(size, m=size + 1)
        self._count = len(first)
        self._slots = np.empty((size + 1, size + 1), dtype=np.intp)
        self._slots[first, second] = self._slots[second, first] = np.arange(self._count)
        n = len(sample.y)
        self._kept = self._products(slice(0, n)) if n * self._count <= _CELLS else None

    def estimate(
        self, queries: Floats, rates: Floats, fields: int, left_out: Ints | None, at_rows: bool
    ) -> Floats:
        """(fields, rates, queries). `at_rows` promises that each query is a training row."""
        out = np.empty((fields, len(rates), len(queries)))
        pairs = _CELLS // self._slots.size
        size = int(
            np.clip(pairs // len(rates), 16, max(_QUERIES, CACHE_CELLS // len(self.sample.y)))
        )
        for block in row_blocks(len(queries), 1, size):
            skipped = None if left_out is None else left_out[block]
            distances = Distances(self.sample, queries[block], skipped, rates.max())
            targets = self._columns(queries[block])
            for some in row_blocks(len(rates), size, pairs):
                sums, nearest = self._sums(distances, rates[some], fields > VARIANCE, at_rows)
                found = self._solve(sums, targets, fields)
                # So far out, rounding in the distances shows in the weights.
                found[:, np.outer(rates[some], nearest) > 1e3] = np.nan
                out[:, some, block] = found
        return out

    def at_every_row(self, rate: float, fields: int) -> Floats:
        """(fields, 1, rows). Two rows give each other one weight, so each tile serves twice."""
        x, rates = self.sample.x, np.array([rate])
        # This holds the sums of all the rows at once, which are as large as the products.
        if self._kept is None or self._kept.size > _CELLS // 2:
            return self.estimate(x, rates, fields, None, at_rows=True)
        out = np.empty((fields, 1, len(x)))
        sums = np.zeros((1 + (fields > VARIANCE), 1, len(x), self._count))
        for block in row_blocks(len(x), 1, _SIDE):
            distances = Distances(self.sample, x[block], None, rate)
            for start in range(block.start, len(x), _SIDE):
                rows = slice(start, start + _SIDE)
                weights = distances.tile(rows)
                weights *= -rate
                _exponentiate(weights, weights.min())
                for power, total in enumerate(sums[:, 0]):
                    if power:
                        np.square(weights, out=weights)
                    total[block] += weights @ self._kept[rows]
                    if start > block.start:
                        total[rows] += weights.T @ self._kept[block]
            out[..., block] = self._solve(sums[:, :, block], self._columns(x[block]), fields)
        return out

    def line_leverage(self, rows: Ints) -> Floats:
        """The leverage of these rows in unweighted least squares."""
        columns = self._columns(self.sample.x[rows])
        return np.vecdot(columns, columns) / len(self.sample.y)

    def _columns(self, x: Floats) -> Floats:
        sample = self.sample
        if not sample.intercept:
            return x[:, sample.modelled] @ self._whiten
        centred = x[:, sample.modelled] - sample.mean[sample.modelled]
        return np.column_stack([np.ones(len(x)), centred @ self._whiten])

    def _products(self, rows: slice) -> Floats:
        y = self.sample.y[rows] - self._y_centre
        columns = np.column_stack([self._columns(self.sample.x[rows]), y]).T.copy()
        products = np.empty((self._count, len(y)))
        for j in range(len(columns) - 1):
            slots = slice(self._slots[j, j], self._slots[j, -1] + 1)
            np.multiply(columns[j:], columns[j], out=products[slots])
        return products.T

    def _sums(
        self, distances: Distances, rates: Floats, squared: bool, at_rows: bool
    ) -> tuple[Floats, Floats]:
        """Sums of W × product, and of W² × product if asked: (1 or 2, rates, queries, products)."""
        nearest = np.zeros(len(distances.positions)) if at_rows else distances.nearest()
        sums = np.zeros((1 + squared, len(rates), len(nearest), self._count))
        # With few queries, several rates share one matrix product, which keeps it efficient.
        group = min(max(_QUERIES // len(nearest), 1), len(rates))
        size = min(CACHE_CELLS // (group * len(nearest)), _CELLS // self._count)
        for rows in row_blocks(len(self.sample.y), 1, size):
            products = self._products(rows) if self._kept is None else self._kept[rows]
            excess = distances.tile(rows)
            if not at_rows:
                excess -= nearest[:, None]
            farthest = excess.max()
            for first in range(0, len(rates), group):
                some = slice(first, first + group)
                weights = (excess * -rates[some, None, None]).reshape(-1, len(products))
                _exponentiate(weights, -rates[some].max() * farthest)
                for power, total in enumerate(sums[:, some]):
                    if power:
                        np.square(weights, out=weights)
                    total += (weights @ products).reshape(total.shape)
        return sums, nearest

    def _solve(self, sums: Floats, targets: Floats, fields: int) -> Floats:
        gram = sums[0][..., self._slots[:-1, :-1]]
        diagonal = np.einsum("...ii->...i", gram)
        ridge = _RIDGE * diagonal.max(axis=-1) + 1e-50
        diagonal += ridge[..., None]
        sides = np.empty((*diagonal.shape, 2))
        sides[..., 0], sides[..., 1] = targets, sums[0][..., self._slots[:-1, -1]]
        solved = np.linalg.solve(gram, sides)
        dual, coef = solved[..., 0], solved[..., 1]
        value = np.vecdot(targets + ridge[..., None] * dual, coef)  # undoes the ridge's pull
        dual_norm = np.vecdot(dual, dual)
        # The ridge hides slopes in directions without weight: allow for steep ones.
        error = ridge * np.sqrt(dual_norm) * (np.sqrt(np.vecdot(coef, coef)) + self._steepest)
        trusted = error <= _VALUE_ERROR * (self._y_scale + np.abs(value))
        found = np.empty((fields, *value.shape))
        found[VALUE] = value + self._y_centre
        if fields > RELIANCE:
            found[RELIANCE] = np.vecdot(targets, dual) + ridge * dual_norm
        if fields > VARIANCE:
            found[VARIANCE] = np.vecdot(dual, np.matvec(sums[1][..., self._slots[:-1, :-1]], dual))
        trusted &= (ridge * dual_norm <= _SPREAD_ERROR * found[RELIANCE:]).all(axis=0)
        found[:, ~trusted] = np.nan
        return found


def _exponentiate(logs: Floats, least: float) -> None:
    if least < _LIGHTEST:
        logs.clip(_LIGHTEST, 0.0, out=logs)
    np.exp(logs, out=logs)


def _lumpiness(sample: Sample) -> float:
    """About 1, unless outliers or clusters make a column's spread dwarf its usual gaps."""
    some = np.sort(sample.x[:: 1 + len(sample.y) // 64, sample.modelled], axis=0)
    gaps = np.sort(np.diff(some, axis=0), axis=0)
    if not gaps.size:
        return 1.0
    middle = len(gaps) - 1 - np.count_nonzero(gaps, axis=0) // 2
    usual = gaps[middle, np.arange(gaps.shape[1])]
    spread = np.linalg.norm(sample.triangle, axis=0) / np.sqrt(len(sample.y))
    return float(np.max(spread[usual > 0] / usual[usual > 0] / len(some), initial=1.0))
