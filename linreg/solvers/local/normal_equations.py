"""LWLR's quick route: weights times moment columns, then small normal equations.

Normal equations cancel when few rows carry weight, so each answer comes with a bound on its error,
and those that fail it are left as NaN for a careful solver.
"""

from typing import Any

import numpy as np

from linreg.solvers.local.distances import Distances
from linreg.solvers.local.products import KEPT_CELLS, Products
from linreg.solvers.local.sample import LEVERAGE, VALUE, VARIANCE, Sample
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import CACHE_CELLS, row_blocks
from linreg.support.progress import steps

_QUERIES = 128
_SIDE = 320
# OpenBLAS multiplies matrices in place up to this many operations, and copies them first beyond.
_SMALL_PRODUCT = 10**6
_RIDGE = 1e-14  # of the total weight: above the rounding error of the sums
_VALUE_ERROR = 1e-9  # of y's standard deviation; the bound is pessimistic
_SPREAD_ERROR = 1e-7  # of the leverage and the variance
_TO_BITS = -1 / np.log(2)  # from a decay rate to a power of 2, which is quicker than exp
_LIGHTEST = -216.0  # lighter weights vanish under the ridge, and would be slow denormals


class NormalEquations:
    """Weighted sums of the training rows' products, and the fits that they give."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self._products = sample, Products(sample)
        self._y_scale = np.sqrt(np.mean((sample.y - self._products.y_centre) ** 2))
        self._steepest = self._y_scale * _lumpiness(sample)
        self._sums_per_query = self._products.groups * self._products.count

    def estimate(
        self, queries: Floats, rates: Floats, fields: int, left_out: Ints | None, at_rows: bool
    ) -> Floats:
        """(fields, rates, queries). `at_rows` promises that each query is a training row."""
        out = np.empty((fields, len(rates), len(queries)))
        pairs = KEPT_CELLS // max((self.sample.parameters + 1) ** 2, self._sums_per_query)
        size = int(
            np.clip(pairs // len(rates), 16, max(_QUERIES, CACHE_CELLS // len(self.sample.y)))
        )
        for block in row_blocks(len(queries), 1, size):
            skipped = None if left_out is None else left_out[block]
            distances = Distances(self.sample, queries[block], skipped, rates.max())
            targets = self._products.columns(queries[block])
            for some in row_blocks(len(rates), size, pairs):
                sums, nearest = self._sums(distances, rates[some], fields > VARIANCE, at_rows)
                found = self._solve(sums, targets, fields)
                # So far out, rounding in the distances shows in the weights.
                found[:, np.outer(rates[some], nearest) > 1e3] = np.nan
                out[:, some, block] = found
        return out

    def at_every_row(self, rate: float, fields: int) -> Floats:
        """(fields, 1, rows). Two rows give each other one weight, so each tile serves twice."""
        x, products = self.sample.x, self._products
        # This holds the sums of all the rows at once.
        if len(x) * self._sums_per_query > KEPT_CELLS // 2:
            return self.estimate(x, np.array([rate]), fields, None, at_rows=True)
        out = np.empty((fields, 1, len(x)))
        sums = np.zeros((1 + (fields > VARIANCE), products.groups, 1, len(x), products.count))
        spans = list(products.spans(_SIDE))
        for first, (own_group, own) in enumerate(steps(spans)):
            queries = x[products.rows(own)]
            distances = Distances(self.sample, queries, None, rate)
            for group, span in spans[first:]:
                weights = distances.tile(products.rows(span))
                weights *= _TO_BITS * rate
                _exponentiate(weights, weights.min())
                for power, total in enumerate(sums[:, :, 0]):
                    if power:
                        np.square(weights, out=weights)
                    total[group, own] += weights @ products.of(span)
                    if span != own:
                        total[own_group, span] += weights.T @ products.of(own)
            found = self._solve(sums[..., own, :], products.columns(queries), fields)
            out[..., products.rows(own)] = found
        return out

    def line_leverage(self, rows: Ints) -> Floats:
        """The leverage of these rows in unweighted least squares."""
        columns = self._products.columns(self.sample.x[rows])
        return np.vecdot(columns, columns) / len(self.sample.y)

    def _sums(
        self, distances: Distances, rates: Floats, squared: bool, at_rows: bool
    ) -> tuple[Floats, Floats]:
        """Sums of W × product, and W² × product if asked: (1 or 2, groups, rates, queries, …)."""
        products, queries = self._products, len(distances.positions)
        nearest = np.zeros(queries) if at_rows else distances.nearest()
        sums = np.zeros((1 + squared, products.groups, len(rates), queries, products.count))
        # With few queries, several rates share one matrix product, which keeps it efficient.
        together = min(max(_QUERIES // queries, 1), len(rates))
        slopes = _TO_BITS * rates
        somes = [slice(first, first + together) for first in range(0, len(rates), together)]
        batches = [(some, float(slopes[some].min())) for some in somes]
        cells = min(CACHE_CELLS, _SMALL_PRODUCT // products.count)
        width = max(cells // (together * queries), 128)
        # In place, the product is quicker with its factors stored by row.
        order: Any = "C" if len(batches) > 1 and together * queries * width <= cells else None
        length = min(CACHE_CELLS // queries, KEPT_CELLS // 16 // products.count) // width * width
        for group, span in steps(list(products.spans(max(length, width)))):
            excess = distances.tile(products.rows(span))
            if not at_rows:
                excess -= nearest[:, None]
            farthest, of_span = excess.max(), products.of(span)
            for start in range(0, len(of_span), width):
                tile = np.ascontiguousarray(excess[:, start : start + width])
                factors = np.asarray(of_span[start : start + width], order=order)
                for some, steepest in batches:
                    weights = (tile * slopes[some, None, None]).reshape(-1, len(factors))
                    _exponentiate(weights, steepest * farthest)
                    for power, total in enumerate(sums[:, group, some]):
                        if power:
                            np.square(weights, out=weights)
                        total += (weights @ factors).reshape(total.shape)
        return sums, nearest

    def _solve(self, sums: Floats, targets: Floats, fields: int) -> Floats:
        equations = self._products.equations(sums[0])
        gram = equations[..., :-1]
        diagonal = np.einsum("...ii->...i", gram)
        ridge = _RIDGE * diagonal.max(axis=-1) + 1e-50
        diagonal += ridge[..., None]
        sides = np.empty((*diagonal.shape, 2))
        sides[..., 0], sides[..., 1] = targets, equations[..., -1]
        solved = np.linalg.solve(gram, sides)
        dual, coef = solved[..., 0], solved[..., 1]
        value = np.vecdot(targets + ridge[..., None] * dual, coef)  # undoes the ridge's pull
        dual_norm = np.vecdot(dual, dual)
        # The ridge hides slopes in directions without weight: allow for steep ones.
        error = ridge * np.sqrt(dual_norm) * (np.sqrt(np.vecdot(coef, coef)) + self._steepest)
        trusted = error <= _VALUE_ERROR * (self._y_scale + np.abs(value))
        found = np.empty((fields, *value.shape))
        found[VALUE] = value + self._products.y_centre
        if fields > LEVERAGE:
            found[LEVERAGE] = np.vecdot(targets, dual) + ridge * dual_norm
        if fields > VARIANCE:
            of_squares = self._products.equations(sums[1])[..., :-1]
            found[VARIANCE] = np.vecdot(dual, np.matvec(of_squares, dual))
        trusted &= (ridge * dual_norm <= _SPREAD_ERROR * found[LEVERAGE:]).all(axis=0)
        found[:, ~trusted] = np.nan
        return found


def _exponentiate(logs: Floats, least: float) -> None:
    if least < _LIGHTEST:
        logs.clip(_LIGHTEST, 0.0, out=logs)
    np.exp2(logs, out=logs)


def _lumpiness(sample: Sample) -> float:
    """About 1, unless outliers or clusters make a column's spread dwarf its usual gaps."""
    some = np.sort(sample.x[:: 1 + len(sample.y) // 64, sample.modelled], axis=0)
    gaps = np.sort(np.diff(some, axis=0), axis=0)
    if not gaps.size:
        return 1.0
    middle = len(gaps) - 1 - np.count_nonzero(gaps, axis=0) // 2
    usual = gaps[middle, np.arange(gaps.shape[1])]
    offsets = sample.mean[sample.modelled] * (not sample.intercept)
    spread = np.hypot(sample.spread.sd(sample.modelled), offsets)
    return float(np.max(spread[usual > 0] / usual[usual > 0] / len(some), initial=1.0))
