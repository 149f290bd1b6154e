"""The Gaussian kernel on one feature at many queries, by piecewise Chebyshev interpolation.

Where queries crowd, the fit is solved at the Chebyshev points of an interval and interpolated. An
interval whose series has not converged is halved, as in Chebfun (Pachón, Platte and Trefethen,
2010). Kept for speed: 17x at every one of a million rows.
"""

from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebpts2, chebvander

from linreg.solvers.local.sample import LEVERAGE, VALUE
from linreg.solvers.local.sorted_rows import Neighbours, run_starts
from linreg.solvers.local.windows import Windows
from linreg.support.arrays import Bools, Floats
from linreg.support.blocks import row_blocks
from linreg.support.progress import steps

_DEGREE = 23
_NODES = chebpts2(_DEGREE + 1)
_CROWDED = 40
_TOLERANCE = 1e-11  # of y's standard deviation, or relative for the other fields


def solve(windows: Windows, near: Neighbours, rates: Floats, fields: int) -> Floats:
    """(fields, rates, queries) for distinct, ascending queries."""
    queries, out = near.queries, np.empty((fields, len(rates), len(near.queries)))
    # Bandwidths within a factor of 2 share their intervals, which start about 4k wide.
    octaves = np.floor(np.log2(0.5 / rates) / 2)
    for octave in steps(np.unique(octaves).tolist()):
        which = np.flatnonzero(octaves == octave)
        starts = run_starts(np.floor(queries / 2 ** (octave + 2)))
        stops = np.append(starts[1:], len(queries))
        pending = np.ones(len(queries), dtype=bool)
        while True:
            low, high = queries[starts], queries[stops - 1]
            # Nodes must be far enough apart to stay distinct when rounded.
            worth = (stops - starts > _CROWDED) & (high - low > 1e-12 * np.abs(low))
            starts, stops, low, high = starts[worth], stops[worth], low[worth], high[worth]
            if not len(starts):
                break
            series, good = _series(windows, low, high, rates[which], fields)
            for one, span in zip(series[good], map(slice, starts[good], stops[good]), strict=True):
                out[:, which, span] = _evaluate(one, near[span], rates[which])
                pending[span] = False
            middles = np.searchsorted(queries, (low + (high - low) / 2)[~good])
            starts, stops = np.append(starts[~good], middles), np.append(middles, stops[~good])
        rest = np.flatnonzero(pending)
        for block in row_blocks(len(rest), len(which)):
            found = _one_by_one(windows, near[rest[block]], rates[which], fields)
            out[:, which[:, None], rest[block]] = found
    return out


def _one_by_one(windows: Windows, near: Neighbours, rates: Floats, fields: int) -> Floats:
    count = len(near.queries)
    pairs = near[np.tile(np.arange(count), len(rates))]
    return windows.solve(pairs, rates.repeat(count), fields).reshape(fields, len(rates), count)


def _series(
    windows: Windows, low: Floats, high: Floats, rates: Floats, fields: int
) -> tuple[Floats, Bools]:
    """Chebyshev coefficients (intervals, fields, rates, degree + 1), and which have converged."""
    sample, half = windows.rows.sample, (high - low)[:, None] / 2
    nodes = low[:, None] + half * (1 + _NODES)
    near = windows.rows.around(nodes.ravel())
    found = _one_by_one(windows, near, rates, fields)
    found[VALUE] -= sample.y_centre
    found[LEVERAGE:] = np.log(np.maximum(found[LEVERAGE:], 1e-300))
    # Weights relative to the nearest row have a kink wherever that row changes; plain ones do not.
    found[LEVERAGE : LEVERAGE + 1] += np.outer(rates, near.nearest**2)
    values = found.reshape(-1, *nodes.shape).transpose(1, 2, 0)
    series: Any = np.linalg.solve(chebvander((nodes - low[:, None]) / half - 1, _DEGREE), values)
    series = series.mT.reshape(len(low), fields, len(rates), -1)
    allowed = _TOLERANCE * (1 + 1e-3 * np.abs(series[..., 0]))
    allowed[:, VALUE] = _TOLERANCE * (sample.y_scale + np.abs(series[:, VALUE, :, 0]))
    allowed[:, VALUE] += 1e-15 * abs(sample.y_centre)
    series[:, VALUE, :, 0] += sample.y_centre
    return series, (np.abs(series[..., -3:]).max(axis=-1) <= allowed).all(axis=(1, 2))


def _evaluate(series: Floats, near: Neighbours, rates: Floats) -> Floats:
    """One interval's series at its queries, with the changes of scale above undone."""
    t = (near.queries - near.queries[0]) / ((near.queries[-1] - near.queries[0]) / 2) - 1
    parts = [series @ chebvander(t[block], _DEGREE).T for block in row_blocks(len(t), 16)]
    found = np.concatenate(parts, axis=-1)
    found[LEVERAGE : LEVERAGE + 1] -= np.outer(rates, near.nearest**2)
    np.exp(found[LEVERAGE:], out=found[LEVERAGE:])
    return found
