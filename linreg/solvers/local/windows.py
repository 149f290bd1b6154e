"""The Gaussian kernel on one feature: sums over the window of rows that carry weight.

A crowded window is thinned first. The rows of each narrow bin are replaced by a few stand-ins with
the same power sums, and therefore, to rounding error, the same sum of any function that is smooth
across the bin.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.chebyshev import chebpts1

from linreg.solvers.local.sample import VARIANCE
from linreg.solvers.local.sorted_rows import Neighbours, SortedRows, power_sums, run_starts
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

_STAND_INS = chebpts1(20)
_POWERS = np.vander(_STAND_INS, increasing=True).T
_CROWDED = 400
_NEGLIGIBLE = 42.0
_REACH = 9.0  # in units of k
_KEPT_POINTS = 2**21
_CELLS = 2**14


@dataclass(frozen=True, eq=False)
class _Points:
    """Rows or stand-ins at base + offset. The base is a real x, so a large x costs no digits."""

    base: Floats
    offset: Floats
    masses: Floats

    def thinned(self, width: float) -> "_Points":
        """A block at a time, so a bin that two blocks share gets stand-ins from each."""
        parts = [
            _Points(self.base[rows], self.offset[rows], self.masses[:, rows])._thinned(width)
            for rows in row_blocks(len(self.base), 1)
        ]
        return _Points(*map(np.hstack, zip(*(vars(part).values() for part in parts), strict=True)))

    def _thinned(self, width: float) -> "_Points":
        starts = run_starts(np.floor(self.base / width))
        sizes = np.diff(starts, append=len(self.base))
        full = sizes > len(_STAND_INS)
        base = self.base[starts]
        t = self.base - base.repeat(sizes)
        t += self.offset
        low = t[starts]
        half = np.where(full, t[starts + sizes - 1] - low, 2 * width) / 2
        t -= (low + half).repeat(sizes)
        t /= half.repeat(sizes)
        sums = power_sums(self.masses, t, starts, len(_STAND_INS))[..., full]
        # The powers are ill conditioned, but solving still matches the sums to rounding error.
        masses = np.linalg.solve(_POWERS, sums.reshape(len(sums), -1)).reshape(sums.shape)

        new_sizes = np.minimum(sizes, len(_STAND_INS))
        shift = starts - (new_sizes.cumsum() - new_sizes)
        kept = shift.repeat(new_sizes) + np.arange(new_sizes.sum())
        points = _Points(self.base[kept], self.offset[kept], self.masses.take(kept, axis=1))
        replaced = full.repeat(new_sizes)
        points.base[replaced] = base[full].repeat(len(_STAND_INS))
        points.offset[replaced] = (low[full, None] + np.outer(half[full], 1 + _STAND_INS)).ravel()
        points.masses[:, replaced] = masses.transpose(1, 2, 0).reshape(2, -1)
        return points


class Windows:
    """Solves pairs of a query and a decay rate. Ask for narrow kernels first, to reuse the bins."""

    def __init__(self, line: SortedRows) -> None:
        self.line = line
        self._rows = _Points(line.x, np.broadcast_to(0.0, len(line.x)), line.masses)
        self._by_width: dict[float, _Points] = {}

    def solve(self, near: Neighbours, rates: Floats, fields: int, skip_own: bool = False) -> Floats:
        """(fields, pairs)."""
        x, second, k = self.line.x, near.second, np.sqrt(0.5 / rates)
        second_x = x[np.where(near.to_left < near.to_right, near.left, near.right)]
        # Two rows that nearly coincide say little about the slope, so lighter ones may matter.
        depth = _NEGLIGIBLE + 2 * np.log1p(k / np.abs(second_x - x[near.anchor]))
        reach = np.sqrt(second**2 + depth / rates)
        low = np.minimum(near.queries - reach, x[np.maximum(near.left, 0)])
        high = np.maximum(near.queries + reach, x[np.minimum(near.right, len(x) - 1)])
        crowded = np.searchsorted(x, high) - np.searchsorted(x, low) > _CROWDED
        # Far from the data, weights fall more steeply and bins must be narrower.
        widest = np.minimum(2 * k, 6 * k**2 / second) / (1.5 if fields > VARIANCE else 1)
        widths = np.where(crowded & (not skip_own), 2 ** np.floor(np.log2(widest)), 0)

        out = np.empty((fields, len(rates)))
        for width in np.unique(widths):
            points = self._points(width)
            pairs = np.flatnonzero(widths == width)
            first = np.searchsorted(points.base, low[pairs] - width)
            counts = np.searchsorted(points.base, high[pairs], side="right") - first
            # Windows of about one length are lengthened to match, and summed as one array.
            lengths = np.ceil(1.25 ** np.ceil(np.log(np.maximum(counts, 8)) / np.log(1.25)))
            lengths = np.minimum(lengths, len(points.base)).astype(np.intp)
            for length in np.unique(lengths):
                alike = np.flatnonzero(lengths == length)
                some = pairs[alike]
                starts = np.minimum(first[alike], len(points.base) - length)
                out[:, some] = self._fit(
                    points,
                    starts,
                    length,
                    near[some],
                    second_x[some],
                    rates[some],
                    fields,
                    skip_own,
                )
        return out

    def solve_panels(self, nodes: Floats, rates: Floats, fields: int) -> Floats:
        """(fields, rates, panels, nodes), with the leverage for plain, not relative, weights.

        The nodes of a panel lie within 4k, and the values of k within a factor of 2, so they all
        share one window. That is several times quicker than `solve`, but right only where rows
        are spread well across the kernel. Elsewhere the result is NaN.
        """
        k = np.sqrt(0.5 / rates)
        width = 2 ** np.floor(np.log2(k.min() * (1 if fields > VARIANCE else 2)))
        points, centres = self._points(width), nodes[:, nodes.shape[1] // 2]
        first = np.searchsorted(points.base, nodes[:, 0] - _REACH * k.max() - width)
        length = np.max(np.searchsorted(points.base, nodes[:, -1] + _REACH * k.max()) - first)
        first = np.minimum(first, len(points.base) - length)
        sums = np.empty((len(rates), *nodes.shape, 8 if fields > VARIANCE else 5))
        for block in row_blocks(len(nodes), nodes.shape[1] * length):
            window = first[block, None] + np.arange(length)
            u = points.base[window] - centres[block, None] + points.offset[window]
            masses = points.masses.take(window, axis=1)
            moments = masses * u
            columns = np.concatenate([masses, moments, moments[:1] * u]).transpose(1, 2, 0)
            squares = u[:, None] - (nodes[block] - centres[block, None])[..., None]
            np.square(squares, out=squares).clip(0.0, 150 / rates.min(), out=squares)
            weights = np.empty_like(squares)
            for found, rate in zip(sums[:, block], rates, strict=True):
                np.exp(np.multiply(squares, -rate, out=weights), out=weights)
                found[..., :5] = weights @ columns
                if fields > VARIANCE:
                    found[..., 5:] = weights.clip(1e-150, 1.0) ** 2 @ columns[..., ::2]
        sums = np.moveaxis(sums, -1, 0)
        w, _, wu, _, wuu = sums[:5]
        spread_well = (w > 0.1) & (w * wuu - wu**2 > 0.01 * (k[:, None, None] * w) ** 2)
        sums[:, ~spread_well] = np.nan
        out = np.empty((fields, *w.shape))
        self.line.solve(out, nodes, centres[:, None], np.zeros(2), np.zeros(1), sums)
        return out

    def _points(self, width: float) -> _Points:
        if not width:
            return self._rows
        if width not in self._by_width:
            finer = max((known for known in self._by_width if known < width), default=0)
            points = self._points(finer).thinned(width)
            if sum(len(kept.base) for kept in self._by_width.values()) > _KEPT_POINTS:
                del self._by_width[min(self._by_width)]
            self._by_width[width] = points
        return self._by_width[width]

    def _fit(
        self,
        points: _Points,
        starts: Ints,
        length: int,
        near: Neighbours,
        second_x: Floats,
        rates: Floats,
        fields: int,
        skip_own: bool,
    ) -> Floats:
        anchor_x = self.line.x[near.anchor]
        anchor = np.searchsorted(points.base, anchor_x).clip(max=len(points.base) - 1)
        # An anchor that went into stand-ins is counted with them.
        apart = (points.base[anchor] == anchor_x) & (points.offset[anchor] == 0)
        skipped = np.where(apart, anchor - starts, -1)
        own = near.left + near.right - near.anchor - starts
        second_u = second_x - anchor_x
        mirror_u = (near.queries - anchor_x) + (near.queries - second_x)  # as far off as second_u
        base, offset, count, total = (
            sliding_window_view(array, length)
            for array in (points.base, points.offset, *points.masses)
        )
        sums = np.empty((8 if fields > VARIANCE else 5, len(starts)))
        for block in row_blocks(len(starts), length, _CELLS):
            at = starts[block]
            u = base[at]
            u -= anchor_x[block, None]
            u += offset[at]
            weights = u - second_u[block, None]
            weights *= u - mirror_u[block, None]
            weights *= -rates[block, None]
            np.exp(weights.clip(-300.0, 300.0, out=weights), out=weights)
            rows = np.flatnonzero(apart[block])
            weights[rows, skipped[block][rows]] = 0
            if skip_own:
                weights[np.arange(len(at)), own[block]] = 0
            counts, totals, moments = count[at], total[at], weights * u
            sums[0, block], sums[1, block] = np.vecdot(weights, counts), np.vecdot(weights, totals)
            sums[2, block], sums[3, block] = np.vecdot(moments, counts), np.vecdot(moments, totals)
            u *= counts
            sums[4, block] = np.vecdot(moments, u)
            if fields > VARIANCE:
                sums[5, block] = np.vecdot(weights * counts, weights)
                u *= weights
                sums[6, block], sums[7, block] = np.vecdot(u, weights), np.vecdot(u, moments)
        out = np.empty((fields, len(starts)))
        masses = points.masses[:, anchor] * apart
        self.line.solve(out, near.queries, anchor_x, masses, rates * second_u * mirror_u, sums)
        return out
