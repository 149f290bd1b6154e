"""A range of bandwidths from the data: from clear overfitting to nearly the straight line."""

import numpy as np

from linreg.solvers.local.distances import Distances
from linreg.solvers.local.sample import Sample
from linreg.support.arrays import Floats

_FEWEST, _MOST = 40, 65  # bandwidths
_PROBES = 48  # rows whose neighbours are measured
_NEIGHBOURS = 10  # at most: many dummies would otherwise push the radius across categories
_SAMPLED_ROWS = 20_000
_FINEST = 1 / 1500  # of one feature's spread: no chart shows finer detail


def bandwidth_range(sample: Sample) -> Floats:
    """Ascending powers of 2^(1/m)."""
    if not len(sample.measured):
        low, high = 0.1, 10.0
    else:
        low, high = _for_one_feature(sample) if sample.one_feature else _for_several(sample)
    if not sample.gaussian:
        # The exponential kernel's length is 2k², and its tails are longer.
        low, high = np.sqrt(low / 2), np.sqrt(2 * high)
    first, last = np.log2([low, max(high, 4 * low)])
    per_octave = np.ceil(_FEWEST / (last - first))
    powers = np.arange(np.floor(first * per_octave), np.ceil(last * per_octave) + 1)
    return 2 ** (powers[:_MOST] / per_octave)


def _for_one_feature(sample: Sample) -> tuple[float, float]:
    x = np.sort(sample.x[:, sample.measured[0]]) / sample.units[0]
    distinct = x[np.append(True, x[1:] > x[:-1])]
    quarter = len(distinct) // 4
    spread = min(2 * (distinct[-1 - quarter] - distinct[quarter]), x[-1] - x[0])
    # Tied rows are averaged however small k is, so with ties the range goes below their spacing.
    low = spread * max(0.6 / len(x), 0.2 / len(distinct))
    return max(low, spread * _FINEST) / (1 if sample.gaussian else 4), x[-1] - x[0]


def _for_several(sample: Sample) -> tuple[float, float]:
    """From a fraction of the radius that takes in as many rows as a local fit has parameters."""
    n = len(sample.y)
    probes = sample.x[np.random.default_rng(0).choice(n, min(n, _PROBES), replace=False)]
    distances = Distances(sample, probes)
    radii, typical = [], []
    rows = slice(0, n, 1 + n // _SAMPLED_ROWS)
    for separations in distances.tile(rows):
        others = np.unique(separations)[1:] ** (0.5 if sample.gaussian else 1)
        if len(others):
            radii.append(others[min(sample.parameters, _NEIGHBOURS, (len(others) - 1) // 4)])
            typical.append(np.sqrt(np.mean(others**2)))
    if not radii:
        return 0.1, 10.0
    share = 0.35 if sample.gaussian else 0.16
    return share * float(np.median(radii)), 4 * float(np.mean(typical))
