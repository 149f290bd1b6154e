"""Weights that average the rows near each value of a feature, to see what the others do there."""

import numpy as np
import pandas as pd

from linreg.support.arrays import Floats, Ints
from linreg.support.sampling import sample_rows

_NODES = 100
_EXTREMES_KEPT = 25


def rows_to_average(x: Floats, most: int) -> Ints:
    """A sample, and the rows at each end, which alone tell what happens there."""
    if len(x) <= most + 2 * _EXTREMES_KEPT:
        return np.arange(len(x))
    order = np.argpartition(x, [_EXTREMES_KEPT, -_EXTREMES_KEPT])
    ends = np.concatenate([order[:_EXTREMES_KEPT], order[-_EXTREMES_KEPT:]])
    return np.union1d(sample_rows(len(x), most), ends)


def smooth_weights(x: Floats, at: Floats) -> Floats:
    """(at, rows): weights that sum to 1, and under which the mean of x is `at`.

    A Gaussian window slides along a scale that is half value and half rank, so it is narrow where
    rows crowd and wide in a long tail. Each window's mean is placed at its own mean of x. A mean of
    real rows cannot leave their cloud, as a fitted line or spline does on a skewed feature.
    """
    n, low, width = len(x), x.min(), np.ptp(x)
    if not width:
        return np.full((len(at), n), 1 / n)
    x, at = (x - low) / width, (at - low) / width
    scale = (x + (pd.Series(x).rank().to_numpy() - 1) / (n - 1)) / 2
    bandwidth = 0.4 * n**-0.2
    centres = np.linspace(scale.min() - bandwidth, scale.max() + bandwidth, _NODES)
    windows = np.exp(-0.5 * ((scale - centres[:, None]) / bandwidth) ** 2)
    windows /= windows.sum(axis=1, keepdims=True)
    nodes = np.maximum.accumulate(windows @ x)

    def between(points: Floats) -> Floats:
        place = np.interp(points, nodes, np.arange(_NODES))
        return np.maximum(1 - np.abs(place[:, None] - np.arange(_NODES)), 0)

    # Past the outermost mean the trend goes on, as its mirror image through that mean.
    inside = np.clip(at, nodes[0], nodes[-1])
    return (2 * between(inside) - between(2 * inside - at)) @ windows
