"""The Gaussian kernel on one feature: sums over the window of rows that carry weight.

A crowded window is thinned first. The rows of each narrow bin are replaced by Chebyshev nodes with
the same moments and so, to rounding error, the same sum of any smooth function: the black-box fast
multipole method of Fong and Darve (2009). Kept for speed: time is near linear in the rows.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.chebyshev import chebpts1

from linreg.solvers.local.sample import VARIANCE
from linreg.solvers.local.sorted_rows import Neighbours, SortedRows, power_sums, run_starts
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

_NODES = chebpts1(20)
_POWERS = np.vander(_NODES, increasing=True).T
_CROWDED = 400  # rows in a window
_NEGLIGIBLE = 42.0  # powers of e below the second nearest row's weight
_KEPT_POINTS = 2**21
_CELLS = 2**14


@dataclass(frozen=True, eq=False)
class Points:
    """Rows or nodes at base + offset. The base is a real x, so a large x costs no digits."""

    base: Floats
    offset: Floats
    totals: Floats

    def thinned(self, width: float) -> "Points":
        """A block at a time, so a bin that two blocks share gets nodes from each."""
        parts = [
            Points(self.base[rows], self.offset[rows], self.totals[:, rows])._thinned(width)
            for rows in row_blocks(len(self.base), 1)
        ]
        return Points(*map(np.hstack, zip(*(vars(part).values() for part in parts), strict=True)))

    def _thinned(self, width: float) -> "Points":
        starts = run_starts(np.floor(self.base / width))
        sizes = np.diff(starts, append=len(self.base))
        full = sizes > len(_NODES)
        base = self.base[starts]
        t = self.base - base.repeat(sizes)
        t += self.offset
        low = t[starts]
        half = np.where(full, t[starts + sizes - 1] - low, 2 * width) / 2
        t -= (low + half).repeat(sizes)
        t /= half.repeat(sizes)
        sums = power_sums(self.totals, t, starts, len(_NODES))[..., full]
        # The powers are ill conditioned, but solving still matches the sums to rounding error.
        totals = np.linalg.solve(_POWERS, sums.reshape(len(sums), -1)).reshape(sums.shape)

        new_sizes = np.minimum(sizes, len(_NODES))
        shift = starts - (new_sizes.cumsum() - new_sizes)
        kept = shift.repeat(new_sizes) + np.arange(new_sizes.sum())
        points = Points(self.base[kept], self.offset[kept], self.totals.take(kept, axis=1))
        replaced = full.repeat(new_sizes)
        points.base[replaced] = base[full].repeat(len(_NODES))
        points.offset[replaced] = (low[full, None] + np.outer(half[full], 1 + _NODES)).ravel()
        points.totals[:, replaced] = totals.transpose(1, 2, 0).reshape(2, -1)
        return points


class Windows:
    """Solves pairs of a query and a decay rate. Ask for narrow kernels first, to reuse the bins."""

    def __init__(self, rows: SortedRows) -> None:
        self.rows = rows
        self._unthinned = Points(rows.x, np.broadcast_to(0.0, len(rows.x)), rows.totals)
        self._by_width: dict[float, Points] = {}

    def solve(self, near: Neighbours, rates: Floats, fields: int, skip_own: bool = False) -> Floats:
        """(fields, pairs)."""
        x, second, k = self.rows.x, near.second, np.sqrt(0.5 / rates)
        # Rows as far off as this may be the heaviest, given their row weights.
        leading = np.sqrt(second**2 + self.rows.weight_range / rates)
        # Two rows that nearly coincide say little about the slope, so lighter ones may matter.
        depth = _NEGLIGIBLE + 2 * np.log1p(k / np.abs(x[near.second_place] - x[near.anchor]))
        reach = np.sqrt(leading**2 + depth / rates)
        low = np.minimum(near.queries - reach, x[np.maximum(near.left, 0)])
        high = np.maximum(near.queries + reach, x[np.minimum(near.right, len(x) - 1)])
        crowded = np.searchsorted(x, high) - np.searchsorted(x, low) > _CROWDED
        # Farther out the kernel falls more steeply, so bins must be narrower.
        widest = np.minimum(2 * k, 6 * k**2 / leading) / (1.5 if fields > VARIANCE else 1)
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
                out[:, some] = self._fit(points, starts, length, near[some], rates[some], fields)
        return out

    def _points(self, width: float) -> Points:
        """The rows thinned in bins of this width, or with 0 as they are."""
        if not width:
            return self._unthinned
        if width not in self._by_width:
            finer = max((known for known in self._by_width if known < width), default=0)
            points = self._points(finer).thinned(width)
            if sum(len(kept.base) for kept in self._by_width.values()) > _KEPT_POINTS:
                del self._by_width[min(self._by_width)]
            self._by_width[width] = points
        return self._by_width[width]

    def _fit(
        self,
        points: Points,
        starts: Ints,
        length: int,
        near: Neighbours,
        rates: Floats,
        fields: int,
    ) -> Floats:
        """(fields, pairs), from the `length` points that begin at each of `starts`."""
        anchor_x = self.rows.x[near.anchor]
        anchor = np.searchsorted(points.base, anchor_x).clip(max=len(points.base) - 1)
        # An anchor that was replaced by nodes is counted with them.
        has_anchor = (points.base[anchor] == anchor_x) & (points.offset[anchor] == 0)
        # The anchor, and a row left out, lie between the two neighbours and stay out of the sums.
        between = [near.left + 1, near.right - 1] if points is self._unthinned else [anchor]
        skipped = np.array(between) - starts
        second_x = self.rows.x[near.second_place]
        second_u = second_x - anchor_x
        mirror_u = (near.queries - anchor_x) + (near.queries - second_x)  # as far off as second_u
        base, offset, all_w, all_wy = (
            sliding_window_view(array, length)
            for array in (points.base, points.offset, *points.totals)
        )
        sums = np.empty((8 if fields > VARIANCE else 5, len(starts)))
        for block in row_blocks(len(starts), length, _CELLS):
            at = starts[block]
            u = base[at]
            u -= anchor_x[block, None]
            u += offset[at]
            kernel = u - second_u[block, None]
            kernel *= u - mirror_u[block, None]
            kernel *= -rates[block, None]
            np.exp(kernel.clip(-300.0, 300.0, out=kernel), out=kernel)
            pairs = np.flatnonzero(has_anchor[block])
            kernel[pairs, skipped[:, block][:, pairs]] = 0
            w, wy, moments = all_w[at], all_wy[at], kernel * u
            sums[0, block], sums[1, block] = np.vecdot(kernel, w), np.vecdot(kernel, wy)
            sums[2, block], sums[3, block] = np.vecdot(moments, w), np.vecdot(moments, wy)
            u *= w
            sums[4, block] = np.vecdot(moments, u)
            if fields > VARIANCE:
                sums[5, block] = np.vecdot(kernel * w, kernel)
                u *= kernel
                sums[6, block], sums[7, block] = np.vecdot(u, kernel), np.vecdot(u, moments)
        out, at_anchor = np.empty((fields, len(starts))), points.totals[:, anchor] * has_anchor
        self.rows.solve(out, near, at_anchor, rates * second_u * mirror_u, sums)
        return out
