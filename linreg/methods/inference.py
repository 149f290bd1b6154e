"""Variances and tests of anything that is linear in a least-squares fit's coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, special

from linreg.design.rows import Rows
from linreg.methods.covariance import Noise, covariance
from linreg.solvers.linear.ordinary import Solution
from linreg.support.arguments import check_level
from linreg.support.arrays import Bools, Floats
from linreg.support.blocks import row_blocks
from linreg.support.results import LEAST_P, lazy

# Unit vectors whose product is below this are orthogonal.
ORTHOGONAL = 1e-6


@dataclass(frozen=True, eq=False)
class Inference:
    """A contrast is a row vector in orthonormal coordinates, the intercept's last."""

    rows: Rows
    solution: Solution
    noise: Noise
    sigma: float
    df: int

    def contrasts(self, matrix: Floats) -> Floats:
        """Those of the fit at these rows."""
        solution, system = self.solution, self.solution.system
        slopes = system.scaled(matrix)[:, solution.kept] @ solution.inverse
        return self._padded(slopes, system.total_weight**-0.5)

    def _padded(self, slopes: Floats, level: float = 0.0) -> Floats:
        if not self.solution.system.intercept:
            return slopes
        return np.column_stack([slopes, np.full(len(slopes), level)])

    def q(self, block: slice = slice(None)) -> Floats:
        """Rows of the orthonormal basis of the weighted terms."""
        q = self.contrasts(self.rows.matrix[block])
        return q if self.rows.weights is None else q * self.rows.weights[block, None] ** 0.5

    @lazy
    def _relative(self) -> Floats | None:
        """The covariance over σ², unless that is the identity."""
        if self.noise.kind == "classical" or not self.sigma > 0:
            return None
        fitted = self.solution.line.predict(self.rows.matrix)[0]
        return covariance(self.noise, self.q(), self.rows.errors(slice(None), fitted) / self.sigma)

    def _variance(self, contrasts: Floats) -> Floats:
        left = contrasts if self._relative is None else contrasts @ self._relative
        return np.maximum(np.einsum("ij,ij->i", left, contrasts), 0)

    def fit_variance(self, matrix: Floats) -> Floats:
        """Of the fit at these rows, in units of σ²."""
        if self._relative is None:
            return self.solution.leverage(matrix)
        out = np.empty(len(matrix))
        for block in row_blocks(len(matrix), matrix.shape[1], 2**18):
            out[block] = self._variance(self.contrasts(matrix[block]))
        return out

    def slope_variance(self) -> Floats:
        """Of the scaled coefficients that were kept, in units of σ²."""
        inverse = self.solution.inverse
        return self._variance(inverse if self._relative is None else self._padded(inverse))

    def p_of_f(self, f: Any, count: int) -> Any:
        """One too small for a float is given as a bound. Only an exact fit has p = 0."""
        p = special.fdtrc(count, self.df, f)
        return np.where(np.isfinite(f), np.maximum(p, LEAST_P), p)[()]

    def quantile(self, level: float) -> float:
        """How many standard errors a confidence interval reaches."""
        check_level(level)
        return -float(special.stdtrit(self.df, (1 - level) / 2))

    @lazy
    def _columns(self) -> Floats:
        """Each column of the system, in orthonormal coordinates."""
        solution, system = self.solution, self.solution.system
        basis = system.columns[:, solution.kept] @ solution.inverse
        return self._padded(system.columns.T @ basis)

    @lazy
    def _estimates(self) -> Floats:
        solution, system = self.solution, self.solution.system
        slopes = linalg.solve_triangular(solution.inverse, solution.scaled_coefs[solution.kept])
        mean = system.origin[-1] + system.shift[-1]
        return self._padded(slopes[None], mean * system.total_weight**0.5)[0]

    def estimable(self, matrix: Floats) -> Bools:
        """Whether each row keeps to the relations for which terms were left out."""
        system = self.solution.system
        scaled, constant = system.scaled(matrix), ~system.live
        broken = np.abs(scaled - self.contrasts(matrix) @ self._columns.T).max(axis=1, initial=0)
        same = np.isclose(matrix[:, constant], system.mean[constant], atol=0).all(axis=1)
        return same & (
            broken
            <= ORTHOGONAL * (np.abs(scaled).max(axis=1, initial=0) + system.total_weight**-0.5)
        )

    def owed_to(self, columns: Sequence[int]) -> Floats:
        """Orthonormal contrasts for the part of the fit that no other columns could give."""
        solution = self.solution
        own = np.isin(np.arange(len(solution.scaled_coefs)), columns)
        basis = np.linalg.qr(self._padded(solution.inverse[own[solution.kept]]).T)[0].T
        spare = solution.system.live & ~own
        spare[solution.kept] = False
        # A column that was left out as redundant can stand in for those that determine it.
        return orthogonal_part(basis, self._columns[spare]) if spare.any() else basis

    def test(self, contrasts: Floats, given: Floats | None = None) -> dict[str, float]:
        """Wald's F test that these orthonormal contrasts are 0, if those `given` are."""
        count = len(contrasts)
        both = contrasts if given is None else np.vstack([given, contrasts])
        estimates = both @ self._estimates
        own = slice(len(both) - count, None)
        squares = statistic = estimates[own] @ estimates[own]
        if self._relative is not None and count:
            spread = both @ self._relative @ both.T
            sizes = np.linalg.eigvalsh(spread)
            statistic = np.nan  # as when there are more contrasts than clusters
            if sizes[0] > 1e-12 * max(sizes[-1], 1):
                whitened = np.linalg.solve(np.linalg.cholesky(spread), estimates)[own]
                statistic = whitened @ whitened
        if self.sigma == 0 and squares <= (ORTHOGONAL * self.solution.system.target_norm) ** 2:
            statistic = np.nan  # an exact fit says nothing about a part that is rounding error
        with np.errstate(divide="ignore", invalid="ignore"):
            f = np.float64(statistic) / count / self.sigma**2
        p = self.p_of_f(f, count)
        return {"df": count, "sum of squares": float(squares), "F": float(f), "p": float(p)}


def orthogonal_part(basis: Floats, others: Floats) -> Floats:
    """Orthonormal rows for the part of the span of `basis` that is orthogonal to `others`."""
    if not (len(basis) and len(others)):
        return basis
    _, sizes, directions = np.linalg.svd(others @ basis.T)
    return directions[np.count_nonzero(sizes > ORTHOGONAL) :] @ basis
