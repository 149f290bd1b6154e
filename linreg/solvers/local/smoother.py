"""LWLR on one set of training rows: each request goes to the route that suits it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linreg.errors import LinregError
from linreg.solvers.local import binned, distances, elimination, equivalent_kernel
from linreg.solvers.local.normal_equations import NormalEquations
from linreg.solvers.local.one_feature import OneFeature
from linreg.solvers.local.sample import LEVERAGE, VALUE, Sample, decay_rates, prepare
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
        if weights is not None:
            raise NotImplementedError("LWLR does not take row weights yet.")
        return cls(prepare(x, y, kernel, standardize, intercept), kernel, standardize, intercept)

    def refit(self, rows: Bools) -> "Smoother":
        """The same method, learnt afresh from some of the rows."""
        x, y = take_rows(self.sample.x, np.flatnonzero(rows)), self.sample.y[rows]
        return self.of(x, y, self.kernel, self.standardize, self.intercept)

    @lazy
    def _moments(self) -> NormalEquations:
        return NormalEquations(self.sample)

    @lazy
    def _sorted(self) -> OneFeature:
        return OneFeature(self.sample)

    def _sorts(self, queries: int) -> bool:
        return self.sample.one_feature and queries * len(self.sample.y) > FEW_PAIRS

    def estimate(self, queries: Floats, ks: Floats, fields: int = 1) -> Floats:
        """(fields, ks, queries): see `sample` for the fields."""
        sample = self.sample
        if not self._sorts(len(queries)):
            return self._by_moments(queries, ks, fields)
        one_curve = fields == len(ks) == 1 and len(sample.y) > ROWS_PER_QUERY * len(queries)
        if one_curve and sample.gaussian and sample.intercept:
            values = binned.curve(sample, queries, ks[0])
            if not np.isnan(values).any():
                return values[None, None]
        return self._sorted.estimate(queries, ks, fields)

    def at_rows(self, rows: Ints | slice, ks: Floats, fields: int) -> Floats:
        """`estimate` at training rows, where the leverage is the leverage."""
        queries = self.sample.x[rows]
        if self._sorts(len(queries)):
            return self._sorted.estimate(queries, ks, fields)
        return self._by_moments(queries, ks, fields, at_rows=True)

    def _by_moments(
        self,
        queries: Floats,
        ks: Floats,
        fields: int,
        left_out: Ints | None = None,
        at_rows: bool = False,
    ) -> Floats:
        if not self.sample.parameters:
            return np.zeros((fields, len(ks), len(queries)))
        rates = decay_rates(ks)
        if at_rows and len(ks) == 1 and np.array_equal(queries, self.sample.x):
            out = self._moments.at_every_row(rates[0], fields)
        else:
            out = self._moments.estimate(queries, rates, fields, left_out, at_rows)
        elimination.fill_in(out, self.sample, queries, rates, left_out)
        return out

    def evaluate(self, queries: Floats, ks: Floats) -> tuple[Floats, Bools]:
        """Predictions, and whether each is supported, both (ks, queries)."""
        found = self.estimate(queries, ks, fields=2)
        if self._sorts(len(queries)):
            nearest, second = self._sorted.two_nearest(queries)
        else:
            nearest, second = distances.two_nearest(self.sample, queries)
        in_company = second - nearest <= -np.log(LEAST_WEIGHT) / decay_rates(ks)[:, None]
        return found[VALUE], in_company & (found[LEVERAGE] <= 1 / LEAST_WEIGHT)

    def matrix(self, queries: Floats, k: float) -> Floats:
        """The (queries, n) smoother matrix, whose product with y is the predictions."""
        return equivalent_kernel.smoother_matrix(self.sample, queries, k)

    def lines(self, queries: Floats, k: float) -> tuple[Floats, Floats, Floats]:
        """For each query: the kernel weights, the slope on every column, and the prediction."""
        return equivalent_kernel.lines(self.sample, queries, k)

    def leave_one_out(self, rows: Ints, ks: Floats, full_fit: Callable[[], Floats]) -> Floats:
        """(ks, rows): each row's prediction from all the others.

        `full_fit` gives the value and the leverage at those rows, if the route can use them.
        """
        x = self.sample.x
        if len(x) < 2:
            raise LinregError("Leave-one-out needs at least 2 rows.")
        rescales = self.sample.standardized and len(x) <= RESCALED_ROWS
        if self._sorts(len(rows)) and not rescales:
            return self._sorted.leave_one_out(rows, ks, full_fit())
        out = np.empty((len(ks), len(rows)))
        # Without such a row, a column turns constant or redundant, or changes scale entirely.
        pivotal = self._moments.line_leverage(rows) > 0.999
        usual = rows[~pivotal]
        out[:, ~pivotal] = self._by_moments(x[usual], ks, 1, usual)[VALUE]
        for index in steps(np.flatnonzero(pivotal).tolist()):
            others = self.refit(np.arange(len(x)) != rows[index])
            out[:, index] = others.estimate(x[rows[index], None], ks)[VALUE, :, 0]
        return out

    def held_out(self, fold_of_row: Ints, rows: Ints, ks: Floats) -> Floats:
        """(ks, rows): each row's prediction from the rows of the other folds."""
        out = np.empty((len(ks), len(rows)))
        folds = fold_of_row[rows]
        for fold in steps(np.unique(folds).tolist()):
            scored = np.flatnonzero(folds == fold)
            queries = self.sample.x[rows[scored]]
            out[:, scored] = self.refit(fold_of_row != fold).estimate(queries, ks)[VALUE]
        return out
