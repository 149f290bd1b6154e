"""A Gaussian curve with an intercept through very many rows of one feature, without sorting.

It is the binning of Fan and Marron (1994), but with five moments of each bin, which leaves only
rounding error. Kept for speed: 4x on a curve through a million rows.
"""

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from linreg.solvers.local.sample import Sample
from linreg.solvers.local.windows import Points
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks

_BINS_PER_K = 64
_NODES = (1 + chebpts1(5)) / 2
_FROM_MOMENTS = np.linalg.inv(np.vander(_NODES, increasing=True))
_ROWS_PER_BIN = 40
_REACH = 11  # in units of k, to the left end of a merged bin


def curve(sample: Sample, queries: Floats, k: float) -> Floats | None:
    """Predictions, or None if the rows are too thinly or unevenly spread for this route."""
    column = sample.measured[0]
    x, y, low = sample.x[:, column], sample.y, sample.low[column]
    width = float(k) * float(sample.units[0]) / _BINS_PER_K
    span = float(sample.high[column] - low)
    if not width < span < width * len(x) / _ROWS_PER_BIN:
        return None
    # Σw and Σwy are the two parts of a complex number, which halves the scattering.
    moments = np.zeros((len(_NODES), int(span / width) + 2), dtype=complex)
    for rows in row_blocks(len(x), 4):
        t = (x[rows] - low) * (1 / width)
        floor = np.floor(t)
        bins, offsets = floor.astype(np.intp), (t - floor).astype(complex)
        terms = np.empty_like(offsets)
        terms.real, terms.imag = 1, y[rows] - y[0]
        if sample.weighted:
            terms *= sample.weights[rows]
        np.add.at(moments[0], bins, terms)
        for moment in moments[1:]:
            terms *= offsets
            np.add.at(moment, bins, terms)
    # From here on, x is in units of k.
    positions = np.add.outer(np.arange(moments.shape[1]), _NODES).ravel() / _BINS_PER_K
    totals = (np.array([moments.real, moments.imag]).mT @ _FROM_MOMENTS).reshape(2, -1)
    points = Points(positions, np.zeros(len(positions)), totals).thinned(2)
    at = (queries[:, column] - low) / (width * _BINS_PER_K)
    first = points.base.searchsorted(at - _REACH)
    length = np.max(points.base.searchsorted(at + _REACH) - first)
    window = np.minimum(first, len(points.base) - length)[:, None] + np.arange(length)
    u = points.base[window] - at[:, None] + points.offset[window]
    weighted = points.totals.take(window, axis=1) * np.exp(-0.5 * u**2)
    (w, wy), (wu, wuy), wuu = (
        weighted.sum(axis=2),
        np.vecdot(weighted, u),
        np.vecdot(weighted[0], u**2),
    )
    determinant = w * wuu - wu**2
    if not ((w > 0.1) & (determinant > 0.01 * w**2)).all():
        return None
    return y[0] + (wuu * wy - wu * wuy) / determinant
