"""A Gaussian curve with an intercept through very many rows of one feature, without sorting."""

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from linreg.solvers.local.sample import VALUE, Sample, decay_rates
from linreg.solvers.local.sorted_rows import SortedRows
from linreg.solvers.local.windows import Windows
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks

_BINS_PER_K = 64
_STAND_INS = (1 + chebpts1(5)) / 2
_FROM_POWERS = np.linalg.inv(np.vander(_STAND_INS, increasing=True))
_ROWS_PER_BIN = 40


def curve(sample: Sample, queries: Floats, k: float) -> Floats:
    """Predictions, NaN where rows are too thinly or unevenly spread for this route.

    The rows of each bin are replaced by five stand-ins with the same power sums.
    """
    column = sample.measured[0]
    x, y, low = sample.x[:, column], sample.y, sample.bounds[0, column]
    width = float(k) * float(sample.units[0]) / _BINS_PER_K
    span = float(sample.bounds[1, column] - low)
    if not width < span < width * len(x) / _ROWS_PER_BIN:
        return np.full(len(queries), np.nan)
    centre = y[0]
    # Counts and totals of y are the two parts of a complex number, which halves the scattering.
    sums = np.zeros((len(_STAND_INS), int(span / width) + 2), dtype=complex)
    for rows in row_blocks(len(x), 4):
        t = (x[rows] - low) * (1 / width)
        floor = np.floor(t)
        bins, offsets = floor.astype(np.intp), (t - floor).astype(complex)
        terms = np.empty_like(offsets)
        terms.real, terms.imag = 1, y[rows] - centre
        np.add.at(sums[0], bins, terms)
        for of_power in sums[1:]:
            terms *= offsets
            np.add.at(of_power, bins, terms)
    positions = np.add.outer(np.arange(sums.shape[1]), _STAND_INS).ravel()
    masses = (np.array([sums.real, sums.imag]).mT @ _FROM_POWERS).reshape(2, -1)
    # From here on, x is measured in bins.
    windows = Windows(SortedRows(positions, masses, centre, np.nan, intercept=True))
    nodes = (queries[:, [column]] - low) / width
    return windows.solve_panels(nodes, decay_rates(np.array([_BINS_PER_K])), 1)[VALUE, 0, :, 0]
