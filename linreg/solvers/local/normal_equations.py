"""LWLR's general route: kernel weights times column products, then small normal equations.

It is the direct evaluation of Cleveland and Devlin (1988), as matrix products. Normal equations
cancel when few rows carry weight, so each answer gets an error bound, and is NaN if it fails it.
"""

from collections.abc import Iterator

import numpy as np

from linreg.solvers.local.distances import Distances
from linreg.solvers.local.products import Products
from linreg.solvers.local.sample import LEVERAGE, VALUE, VARIANCE, Sample
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import CACHE_CELLS, row_blocks
from linreg.support.progress import steps

_QUERIES = 256
_SUM_CELLS = 2**22
_RIDGE = 1e-14  # of the total weight: above the rounding error of the sums
_VALUE_ERROR = 1e-9  # of y's standard deviation; the bound is pessimistic
_VARIANCE_ERROR = 1e-7  # relative, of the leverage and the variance
_LIGHTEST = -150.0  # lighter weights vanish under the ridge, and would be slow denormals
_MOST_SQUARINGS = 16  # each doubles a weight's relative error, so this leaves it under 1e-11


class NormalEquations:
    """Weighted sums of the training rows' products, and the fits that they give."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self._products = sample, Products(sample)
        self._steepest = sample.y_scale * _spread_over_gaps(sample)

    def estimate(
        self, queries: Floats, rates: Floats, fields: int, left_out: Ints | None, at_rows: bool
    ) -> Floats:
        """(fields, rates, queries). `at_rows` promises that each query is a training row."""
        out, products = np.empty((fields, len(rates), len(queries))), self._products
        pairs = _SUM_CELLS // max(
            (self.sample.parameters + 1) ** 2, products.groups * products.count
        )
        size, ascending = int(np.clip(pairs // len(rates), 16, _QUERIES)), rates.argsort()
        for block in row_blocks(len(queries), 1, size):
            skipped = None if left_out is None else left_out[block]
            distances = Distances(self.sample, queries[block], skipped, rates.max())
            targets = products.columns(queries[block])
            nearest = np.zeros(len(targets)) if at_rows else distances.nearest()
            for part in row_blocks(len(rates), size, pairs):
                some = ascending[part]
                sums = self._sums(distances, nearest, rates[some], fields > VARIANCE)
                found = self._solve(sums, targets, fields)
                # So far out, rounding in the distances shows in the weights.
                found[:, np.outer(rates[some], nearest) > 1e3] = np.nan
                out[:, some, block] = found
        return out

    def global_leverage(self, rows: Ints) -> Floats:
        """The leverage of these rows in least squares without a kernel."""
        columns = self._products.columns(self.sample.x[rows])
        return np.vecdot(columns, columns) * self.sample.weights[rows] / len(self.sample.y)

    def _sums(self, distances: Distances, nearest: Floats, rates: Floats, squared: bool) -> Floats:
        """Σ K × product, and Σ K² × product if asked: (1 or 2, groups, rates, queries, product)."""
        products, (batch, squarings) = self._products, _doubling(rates)
        sums = np.zeros((1 + squared, products.groups, len(rates), len(nearest), products.count))
        width = min(CACHE_CELLS // len(nearest), _SUM_CELLS // 16 // products.count)
        for group, rows in steps(list(products.spans(max(width, 128)))):
            excess, factors = distances.tile(rows), products.of(rows)
            if nearest.any():
                excess -= nearest[:, None]
            for some, kernel in _kernel_weights(excess, rates, batch, squarings):
                for power, total in enumerate(sums[:, group, some]):
                    powered = np.square(kernel) if power else kernel
                    total += (powered.reshape(-1, len(factors)) @ factors).reshape(total.shape)
        return sums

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
        trusted = error <= _VALUE_ERROR * (self.sample.y_scale + np.abs(value))
        found = np.empty((fields, *value.shape))
        found[VALUE] = value + self.sample.y_centre
        if fields > LEVERAGE:
            found[LEVERAGE] = np.vecdot(targets, dual) + ridge * dual_norm
        if fields > VARIANCE:
            of_squares = self._products.equations(sums[1])[..., :-1]
            found[VARIANCE] = np.vecdot(dual, np.matvec(of_squares, dual))
        trusted &= (ridge * dual_norm <= _VARIANCE_ERROR * found[LEVERAGE:]).all(axis=0)
        found[:, ~trusted] = np.nan
        return found


def _doubling(rates: Floats) -> tuple[int, int]:
    """(b, s) if ascending rates double s times in every b places, as on the default grid."""
    for batch in range(1, min(len(rates), 16)):
        for squarings in (1, 2):
            doubles = np.abs(rates[batch:] / rates[:-batch] - 2**squarings).max() < 1e-13
            if doubles and rates[-1] < rates[0] * 2**_MOST_SQUARINGS:
                return batch, squarings
    return 4, 0


def _kernel_weights(
    excess: Floats, rates: Floats, batch: int, squarings: int
) -> Iterator[tuple[slice, Floats]]:
    """exp(−rate × excess) for a batch of rates at a time, in an array that the next one reuses.

    Twice the rate gives the squared weight, and a square is far cheaper than an exponential.
    """
    buffer, farthest = np.empty((min(batch, len(rates)), *excess.shape)), excess.max()
    for first in range(0, len(rates), batch):
        some = rates[first : first + batch]
        kernel, fades = buffer[: len(some)], -some[-1] * farthest < _LIGHTEST
        if first and squarings:
            if fades:
                kernel.clip(np.exp(_LIGHTEST / 2**squarings), 1.0, out=kernel)
            for _ in range(squarings):
                np.square(kernel, out=kernel)
        else:
            np.multiply(excess, -some[:, None, None] / np.log(2), out=kernel)
            if fades:
                kernel.clip(_LIGHTEST / np.log(2), 0.0, out=kernel)
            np.exp2(kernel, out=kernel)  # quicker than exp
        yield slice(first, first + batch), kernel


def _spread_over_gaps(sample: Sample) -> float:
    """About 1, unless outliers or clusters make a column's spread dwarf its usual gaps."""
    some = np.sort(sample.x[:: 1 + len(sample.y) // 64, sample.modelled], axis=0)
    gaps = np.sort(np.diff(some, axis=0), axis=0)
    if not gaps.size:
        return 1.0
    middle = len(gaps) - 1 - np.count_nonzero(gaps, axis=0) // 2
    usual = gaps[middle, np.arange(gaps.shape[1])]
    spread = np.hypot(sample.sd, sample.mean * (not sample.intercept))[sample.modelled]
    return float(np.max(spread[usual > 0] / usual[usual > 0] / len(some), initial=1.0))
