"""Least squares: minimise ‖target − columns·w‖², leaving out redundant columns."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from linreg.errors import LinregError
from linreg.solvers.linear.system import Lines, System
from linreg.solvers.linear.updating_qr import independent_columns
from linreg.solvers.rank import redundant
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

# Extended precision is slow, so only small problems are refined.
_REFINED_CELLS = 100_000


@dataclass(frozen=True)
class Solution:
    """`inverse` is R⁻¹, where columns[:, kept] = QR. A column left out has coefficient 0."""

    system: System
    kept: Ints
    scaled_coefs: Floats
    inverse: Floats
    residual_norm: float

    @property
    def line(self) -> Lines:
        return self.system.lines(self.scaled_coefs[None])

    def leverage(self, matrix: Floats, *, weights: Floats | None = None) -> Floats:
        """xᵀ(XᵀWX)⁻¹x for each row x: the variance of the fit there, in units of σ².

        Given the training rows and their weights, it is the diagonal of the hat matrix.
        """
        out = np.empty(len(matrix))
        for block in row_blocks(len(matrix), matrix.shape[1], 2**18):
            whitened = self.system.scaled(matrix[block])[:, self.kept] @ self.inverse
            out[block] = np.einsum("ij,ij->i", whitened, whitened)
        out += self.system.intercept / self.system.total_weight
        return out if weights is None else out * weights


def solve(system: System) -> Solution:
    """Of columns that determine each other, the first are kept."""
    kept = np.flatnonzero(system.live)
    if len(kept) > system.max_rank:
        raise LinregError(
            f"Least squares has more columns than rows: {len(kept) + system.intercept:,} "
            f"coefficients cannot be determined from {system.n:,} rows. Use ridge or LASSO."
        )
    solution = _solve_on(system, kept)
    if solution is not None and not _has_redundant(solution):
        return solution
    del solution
    solution = _solve_on(system, independent_columns(system))
    assert solution is not None
    return solution


def refine(
    solution: Solution, matrix: Floats, y: Floats, *, weights: Floats | None = None
) -> Solution:
    """Correct a small, collinear problem's solution once, from extended-precision residuals.

    QR's error grows with the residuals times the squared condition number. This wins back about
    three digits where the machine has such numbers, and changes little where it has not.
    """
    system, kept, inverse = solution.system, solution.kept, solution.inverse
    if matrix.size > _REFINED_CELLS or not 30 < np.abs(inverse).max(initial=0) < 1e11:
        return solution
    data = np.column_stack([matrix[:, kept], y]).astype(np.longdouble)
    if system.intercept:
        data -= data[0]
        data -= np.average(data, axis=0, weights=weights)
    if weights is not None:
        data *= np.sqrt(weights.astype(np.longdouble))[:, None]
    columns, scaled_coefs = data[:, :-1] / system.norms[kept], solution.scaled_coefs.copy()
    gradient = (data[:, -1] - columns @ scaled_coefs[kept]) @ columns
    scaled_coefs[kept] += inverse @ (gradient.astype(float) @ inverse)
    return replace(solution, scaled_coefs=scaled_coefs)


def _solve_on(system: System, kept: Ints) -> Solution | None:
    size, scaled_coefs = len(kept), np.zeros(len(system.norms))
    if not size:
        return Solution(system, kept, scaled_coefs, np.empty((0, 0)), system.target_norm)
    factor = np.asarray(np.linalg.qr(np.vstack([system.columns.T[kept], system.target]).T, "r"))
    residual_norm = abs(float(factor[size, size])) if len(factor) > size else 0.0
    r = np.asfortranarray(factor[:size, :size])
    scaled_coefs[kept], singular = lapack.dtrtrs(r, factor[:size, size])
    if singular:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        _invert(r)
    return Solution(system, kept, scaled_coefs, r, residual_norm)


def _invert(r: Floats) -> None:
    """Invert an upper triangle in place. SciPy's routine holds the GIL, so it gets small blocks."""
    if len(r) <= 512:
        r[:] = lapack.dtrtri(r)[0]
        return
    top, bottom = slice(len(r) // 2), slice(len(r) // 2, None)
    _invert(r[top, top])
    _invert(r[bottom, bottom])
    r[top, bottom] = -(r[top, top] @ r[top, bottom]) @ r[bottom, bottom]


def _has_redundant(solution: Solution) -> bool:
    # Column j of R⁻¹ is (−β, 1)/distance, where β regresses column j on those before it.
    sizes, noise = np.abs(solution.inverse), solution.system.noise[solution.kept]
    if not np.isfinite(sizes).all():
        return True
    distances = 1 / sizes.diagonal()
    return bool(redundant(distances, noise, noise @ sizes * distances - noise).any())
