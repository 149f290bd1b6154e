"""The Gaussian kernel on one feature at many queries.

The fit is a smooth function of the query. Where queries crowd, it is solved at the Chebyshev points
of a panel and interpolated. A panel whose series has not converged is halved, and the queries of a
sparse one are solved one by one.
"""

from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebpts2, chebvander

from linreg.solvers.local.sample import LEVERAGE, VALUE
from linreg.solvers.local.sorted_rows import Neighbours, run_starts
from linreg.solvers.local.windows import Windows
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.blocks import row_blocks
from linreg.support.progress import steps

_DEGREE = 23
_NODES = chebpts2(_DEGREE + 1)
_CROWDED = 40
_TOLERANCE = 1e-11  # of y's standard deviation, or relative for the other fields
_BLOCK = 2**12


def fill(out: Floats, windows: Windows, queries: Floats, rates: Floats) -> None:
    """Fill (fields, rates, queries) for distinct, ascending queries."""
    near = windows.line.around(queries)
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
            series, good = _series(windows, low, high, rates[which], len(out))
            _interpolate(out, which, rates, near, series[good], starts[good], stops[good], pending)
            middles = np.searchsorted(queries, (low + (high - low) / 2)[~good])
            starts = np.column_stack([starts[~good], middles]).ravel()
            stops = np.column_stack([middles, stops[~good]]).ravel()
        rest = np.flatnonzero(pending)
        for block in row_blocks(len(rest), len(which)):
            found = _solve(windows, near[rest[block]], rates[which], len(out))
            out[:, which[:, None], rest[block]] = found


def _solve(windows: Windows, near: Neighbours, rates: Floats, fields: int) -> Floats:
    count = len(near.queries)
    pairs = near[np.tile(np.arange(count), len(rates))]
    return windows.solve(pairs, rates.repeat(count), fields).reshape(fields, len(rates), count)


def _series(
    windows: Windows, low: Floats, high: Floats, rates: Floats, fields: int
) -> tuple[Floats, Bools]:
    """Chebyshev coefficients (panels, fields, rates, degree + 1), and which panels converged."""
    half = (high - low)[:, None] / 2
    nodes = low[:, None] + half * (1 + _NODES)
    found = windows.solve_panels(nodes, rates, fields)
    hard = np.isnan(found[VALUE]).any(axis=(0, 2))
    near = windows.line.around(nodes[hard].ravel())
    found[:, :, hard] = _solve(windows, near, rates, fields).reshape(
        fields, len(rates), hard.sum(), len(_NODES)
    )
    found[VALUE] -= windows.line.y_centre
    found[LEVERAGE:] = np.log(np.maximum(found[LEVERAGE:], 1e-300))
    # Weights relative to the nearest row have a kink wherever that row changes; plain ones do not.
    to_plain = np.multiply.outer(rates, near.nearest.reshape(-1, len(_NODES)) ** 2)
    found[LEVERAGE : LEVERAGE + 1, :, hard] += to_plain
    values = found.reshape(-1, *nodes.shape).transpose(1, 2, 0)
    series: Any = np.linalg.solve(chebvander((nodes - low[:, None]) / half - 1, _DEGREE), values)
    series = series.transpose(0, 2, 1).reshape(len(low), fields, len(rates), -1)
    allowed = _TOLERANCE * (1 + 1e-3 * np.abs(series[..., 0]))
    line = windows.line
    allowed[:, VALUE] = _TOLERANCE * (line.y_scale + np.abs(series[:, VALUE, :, 0]))
    allowed[:, VALUE] += 1e-15 * abs(line.y_centre)
    series[:, VALUE, :, 0] += line.y_centre
    return series, (np.abs(series[..., -3:]).max(axis=-1) <= allowed).all(axis=(1, 2))


def _interpolate(
    out: Floats,
    which: Ints,
    rates: Floats,
    near: Neighbours,
    series: Floats,
    starts: Ints,
    stops: Ints,
    pending: Bools,
) -> None:
    """Evaluate the series of ascending panels at their queries, which then stop being pending."""
    queries, flat = near.queries, series.reshape(len(series), len(out) * len(which), _DEGREE + 1)
    for block in row_blocks(len(queries), 1, _BLOCK):
        panels = range(
            np.searchsorted(stops, block.start, side="right"), np.searchsorted(starts, block.stop)
        )
        if not panels:
            continue
        t = np.zeros(block.stop - block.start)
        spans = [slice(max(starts[p] - block.start, 0), stops[p] - block.start) for p in panels]
        for panel, span in zip(panels, spans, strict=True):
            low, high = queries[starts[panel]], queries[stops[panel] - 1]
            t[span] = (queries[block][span] - low) / ((high - low) / 2) - 1
        basis = chebvander(t, _DEGREE).T
        found: Floats = np.zeros((flat.shape[1], len(t)))
        for panel, span in zip(panels, spans, strict=True):
            np.matmul(flat[panel], basis[:, span], out=found[:, span])
        found = found.reshape(len(out), len(which), -1)
        found[LEVERAGE : LEVERAGE + 1] -= np.outer(rates[which], near.nearest[block] ** 2)
        np.exp(found[LEVERAGE:], out=found[LEVERAGE:])
        for span in spans:
            out[:, :, block][:, which, span] = found[..., span]
            pending[block][span] = False
