"""The R factor of the QR decomposition of M = √weights · [1, X − origin, y − origin].

‖Rv‖ = ‖Mv‖ for every v, so this small square stands in for the rows in any linear fit and in its
error. Factors with one origin merge by stacking, which lets folds share a single pass over the
data: the tall-skinny QR of Demmel, Grigori, Hoemmen and Langou (2012).
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import lapack

from linreg.errors import LinregError
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import CACHE_CELLS, row_blocks

# A Gram matrix with this condition number still leaves ten correct digits.
_HARMLESS_CONDITION = 1e6
# Below this many multiplications QR is as quick as the Gram matrix and its checks.
_SMALL_WORK = 100_000
_ORIGIN_SAMPLE = 15
# NumPy is slow along rows as short as this.
_NARROW = 12


def choose_origin(matrix: Floats, y: Floats) -> Floats:
    """A point among the data, y last. Subtracting it is exact for a large offset or a constant."""
    step = len(y) // _ORIGIN_SAMPLE + 1
    sample = np.column_stack([matrix[::step], y[::step]])
    sample.sort(axis=0)
    return sample[len(sample) // 2].copy()


def take_rows(matrix: Floats, rows: Ints | slice) -> Floats:
    """matrix[rows], gathered along the memory order."""
    if isinstance(rows, slice) or not matrix.flags.f_contiguous:
        return matrix[rows]
    return matrix.T.take(rows, axis=1).T


def augment(
    matrix: Floats, y: Floats, origin: Floats, rows: Ints | slice, weights: Floats | None
) -> Floats:
    """These rows of M, stored by column if the matrix is, or if it is narrow or wide."""
    x, (n, terms) = take_rows(matrix, rows), matrix.shape
    by_column = not _NARROW < terms < n - 2 or x.strides[0] < x.strides[1]
    out = np.empty((len(x), terms + 2), order="F" if by_column else "C")
    out[:, 0] = 1
    with np.errstate(over="ignore"):
        np.subtract(x, origin[:-1], out=out[:, 1:-1])
    np.subtract(y[rows], origin[-1], out=out[:, -1])
    if weights is not None:
        out *= np.sqrt(weights[rows])[:, None]
    return out


def r_factor_of(
    x: Floats, y: Floats, origin: Floats, rows: Ints | None = None, *, weights: Floats | None = None
) -> Floats:
    """The R factor of the given rows, or of all. Rows too few for a square are returned as M."""

    def read(block: slice) -> Floats:
        return augment(x, y, origin, block if rows is None else rows[block], weights)

    return _factorize(read, len(y if rows is None else rows), len(origin) + 1)


def merge(*r_factors: Floats) -> Floats:
    """The R factor of all the rows behind the given ones."""
    stack = np.concatenate(r_factors)
    return _factorize(stack.__getitem__, *stack.shape)


def _factorize(read: Callable[[slice], Floats], rows: int, width: int) -> Floats:
    def blocks(least_rows: int) -> Iterator[Floats]:
        return map(read, row_blocks(rows, width, max(CACHE_CELLS, least_rows * width)))

    if rows <= width:
        return read(slice(0, rows))
    if rows * width**2 > _SMALL_WORK:
        r_factor = _cholesky_r_factor(lambda: blocks(min(4 * width, 2048)), width)
        if r_factor is not None:
            return r_factor
    r_factor = np.empty((0, width))
    for block in blocks(max(width, min(8 * width, 2**22 // width))):
        stack = np.empty((len(r_factor) + len(block), width), order="F")
        r_factor = np.asarray(np.linalg.qr(np.concatenate([r_factor, block], out=stack), "r"))
    if not np.isfinite(r_factor).all():
        raise LinregError("X holds numbers too near the limit of floating point. Rescale it.")
    return r_factor


def _cholesky_r_factor(blocks: Callable[[], Iterator[Floats]], width: int) -> Floats | None:
    """The R factor by way of the Gram matrix, which is quicker, or None if that costs accuracy."""
    gram = np.zeros((width, width))
    with np.errstate(over="ignore", invalid="ignore"):
        for block in blocks():
            gram += block.T @ block
    norms = np.sqrt(gram.diagonal())
    if not norms.max() < 1e140:
        return None
    zero = np.flatnonzero(norms < 1e-140)
    if len(zero) and any(block[:, zero].any() for block in blocks()):
        return None  # their squares underflowed
    norms[zero] = 1
    gram /= norms
    gram /= norms[:, None]
    gram[zero, zero] = 1
    try:
        r_factor: Floats = np.asarray(np.linalg.cholesky(gram)).T
    except np.linalg.LinAlgError:
        return None
    if lapack.dpocon(r_factor, lapack.dlange("1", gram.T))[0] * _HARMLESS_CONDITION < 1:
        return None
    norms[zero] = 0
    r_factor *= norms
    return r_factor
