"""LWLR on one set of training rows: each request goes to the route that suits it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linreg.errors import LinregError
from linreg.solvers.local import binned, distances, elimination, equivalent_kernel
from linreg.solvers.local.normal_equations import NormalEquations
from linreg.solvers.local.one_feature import OneFeature
from linreg.solvers.local.sample import LEVERAGE, VALUE, Sample, decay_rates
from linreg.solvers.r_factor import take_rows
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.progress import steps
from linreg.support.results import lazy

# A prediction is supported if it leans on no rows lighter than this, next to the nearest row.
LEAST_WEIGHT = 1e-4
# With one feature and up to this many (query, row) pairs, sorting does not pay.
FEW_PAIRS = 2**17
# Nor does it with this many rows for each query of a single curve.
ROWS_PER_QUERY = 200
# Up to this many rows, leave-one-out rescales a single standardised feature for each row.
RESCALED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Smoother:
    sample: Sample
    kernel: str
    standardize: bool | None
    intercept: bool

    @classmethod
    def of(
        cls,
        x: Floats,
        y: Floats,
        kernel: str,
        standardize: bool | None,
        intercept: bool,
        *,
        weights: Floats | None = None,
    ) -> "Smoother":
        sample = Sample(x, y, weights, kernel == "gaussian", standardize, intercept)
        return cls(sample, kernel, standardize, intercept)

    def refit(self, rows: Bools) -> "Smoother":
        """The same method, learnt afresh from some of the rows."""
        sample = self.sample
        x, y = take_rows(sample.x, np.flatnonzero(rows)), sample.y[rows]
        weights = sample.weights[rows] * sample.mean_weight if sample.weighted else None
        return self.of(x, y, self.kernel, self.standardize, self.intercept, weights=weights)

    @lazy
    def _general(self) -> NormalEquations:
        return NormalEquations(self.sample)

    @lazy
    def _sorted(self) -> OneFeature:
        return OneFeature(self.sample)

    def _sorts(self, queries: int) -> bool:
        return self.sample.one_feature and queries * len(self.sample.y) > FEW_PAIRS

    def estimate(self, queries: Floats, ks: Floats, fields: int = 1) -> Floats:
        """(fields, ks, queries): see `sample` for the fields."""
        sample = self.sample
        one_curve = fields == len(ks) == 1 and len(sample.y) > ROWS_PER_QUERY * len(queries)
        if one_curve and self._sorts(len(queries)) and sample.gaussian and sample.intercept:
            values = binned.curve(sample, queries, ks[0])
            if values is not None:
                return values[None, None]
        out = self._solve(queries, ks, fields)
        out[LEVERAGE:] /= sample.mean_weight
        return out

    def at_rows(self, rows: Ints | slice, ks: Floats, fields: int) -> Floats:
        """`estimate` at training rows, with the leverage and the variance times the row's weight.

        So the leverage is the smoother matrix's diagonal, and weight × residual² has the
        expectation σ²(1 − 2 leverage + variance).
        """
        out = self._solve(self.sample.x[rows], ks, fields, at_rows=True)
        out[LEVERAGE:] *= self.sample.weights[rows]
        return out

    def _solve(
        self,
        queries: Floats,
        ks: Floats,
        fields: int,
        left_out: Ints | None = None,
        at_rows: bool = False,
    ) -> Floats:
        """A quick route first, then elimination for the answers that it leaves as NaN."""
        if not self.sample.parameters:
            return np.zeros((fields, len(ks), len(queries)))
        rates = decay_rates(ks)
        if self._sorts(len(queries)) and left_out is None:
            out = self._sorted.estimate(queries, rates, fields)
        else:
            out = self._general.estimate(queries, rates, fields, left_out, at_rows)
        elimination.fill_in(out, self.sample, queries, rates, left_out)
        return out

    def evaluate(self, queries: Floats, ks: Floats) -> tuple[Floats, Bools]:
        """Predictions, and whether each is supported, both (ks, queries)."""
        found = self._solve(queries, ks, fields=2)
        if self._sorts(len(queries)):
            nearest, second = self._sorted.two_nearest(queries)
        else:
            nearest, second = distances.two_nearest(self.sample, queries)
        second_counts = second - nearest <= -np.log(LEAST_WEIGHT) / decay_rates(ks)[:, None]
        return found[VALUE], second_counts & (found[LEVERAGE] <= 1 / LEAST_WEIGHT)

    def matrix(self, queries: Floats, k: float) -> Floats:
        """The (queries, n) smoother matrix, whose product with y is the predictions."""
        return equivalent_kernel.smoother_matrix(self.sample, queries, k)

    def lines(self, queries: Floats, k: float) -> tuple[Floats, Floats, Floats]:
        """For each query: the kernel weights, the slope on every column, and the prediction."""
        return equivalent_kernel.lines(self.sample, queries, k)

    def leave_one_out(self, rows: Ints, ks: Floats, full_fit: Callable[[], Floats]) -> Floats:
        """(ks, rows): each row's prediction from all the others.

        `full_fit` gives `at_rows` with two fields, if the route can use it.
        """
        x = self.sample.x
        if len(x) < 2:
            raise LinregError("Leave-one-out needs at least 2 rows.")
        rescales = self.sample.standardized and len(x) <= RESCALED_ROWS
        if self._sorts(len(rows)) and not rescales:
            out = self._sorted.leave_one_out(rows, decay_rates(ks), full_fit())
        else:
            out = np.full((len(ks), len(rows)), np.nan)
            # Without a row of leverage 1, a column turns constant or redundant, or changes scale.
            usual = self._general.global_leverage(rows) <= 0.999
            out[:, usual] = self._solve(x[rows[usual]], ks, 1, rows[usual])[VALUE]
        for index in steps(np.flatnonzero(np.isnan(out).any(axis=0)).tolist()):
            others = self.refit(np.arange(len(x)) != rows[index])
            out[:, index] = others.estimate(x[rows[index], None], ks)[VALUE, :, 0]
        return out

    def held_out(self, fold_of_row: Ints, rows: Ints, ks: Floats, forward: bool = False) -> Floats:
        """(ks, rows): each row's prediction from the other folds, or from the earlier ones."""
        out = np.empty((len(ks), len(rows)))
        folds = fold_of_row[rows]
        for fold in steps(np.unique(folds).tolist()):
            scored = np.flatnonzero(folds == fold)
            queries = self.sample.x[rows[scored]]
            training = fold_of_row < fold if forward else fold_of_row != fold
            out[:, scored] = self.refit(training).estimate(queries, ks)[VALUE]
        return out
