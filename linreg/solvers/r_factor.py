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


def take_weights(weights: Floats | None, rows: Ints | slice) -> Floats | None:
    """The row weights of these rows, if there are any."""
    return None if weights is None else weights[rows]


def augment(
    matrix: Floats,
    y: Floats,
    origin: Floats,
    by_column: bool = False,
    *,
    weights: Floats | None = None,
) -> Floats:
    """The rows M, stored by column if the matrix is, if it is narrow, or on request."""
    rows, terms = matrix.shape
    by_column = by_column or terms <= _NARROW or matrix.strides[0] < matrix.strides[1]
    out = np.empty((rows, terms + 2), order="F" if by_column else "C")
    out[:, 0] = 1
    with np.errstate(over="ignore"):
        np.subtract(matrix, origin[:-1], out=out[:, 1:-1])
    np.subtract(y, origin[-1], out=out[:, -1])
    if weights is not None:
        out *= np.sqrt(weights)[:, None]
    return out


def r_factor_of(
    matrix: Floats,
    y: Floats,
    origin: Floats,
    rows: Ints | None = None,
    *,
    weights: Floats | None = None,
) -> Floats:
    """The R factor of the given rows, or of all. Rows too few for a square are returned as M."""

    def read(block: slice) -> Floats:
        chosen = block if rows is None else rows[block]
        x, w = take_rows(matrix, chosen), take_weights(weights, chosen)
        return augment(x, y[chosen], origin, count <= width, weights=w)

    count, width = len(y if rows is None else rows), matrix.shape[1] + 2
    return _factorize(read, count, width)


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
    """The R factor by way of the Gram matrix, or None where that would cost accuracy."""
    gram = np.zeros((width, width))
    with np.errstate(over="ignore", invalid="ignore"):
        for block in blocks():
            gram += block.T @ block
    norms = np.sqrt(gram.diagonal())
    if not norms.max() < 1e140:
        return None
    empty = np.flatnonzero(norms < 1e-140)
    if len(empty) and any(block[:, empty].any() for block in blocks()):
        return None  # their squares underflowed
    norms[empty] = 1
    gram /= norms
    gram /= norms[:, None]
    gram[empty, empty] = 1
    try:
        r_factor: Floats = np.asarray(np.linalg.cholesky(gram)).T
    except np.linalg.LinAlgError:
        return None
    if lapack.dpocon(r_factor, lapack.dlange("1", gram.T))[0] * _HARMLESS_CONDITION < 1:
        return None
    norms[empty] = 0
    r_factor *= norms
    return r_factor
