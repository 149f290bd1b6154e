"""LWLR with one feature: the rows in order of x, and the local line from five weighted sums.

A query's nearest distinct x is its anchor. The sums run over the other rows, about the anchor, with
kernel weights relative to the second nearest. So nothing underflows, however small k is.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.solvers.local.sample import LEVERAGE, VALUE, VARIANCE, Sample
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

_LIGHTEST = -400.0
_BATCH = 2**15
# Only very uneven row weights leave a local variance of x this far below its mean square.
_CANCELLED = 1e-8


def run_starts(labels: Floats) -> Ints:
    """Where each run of equal labels begins."""
    return np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))


def power_sums(totals: Floats, t: Floats, starts: Ints, count: int) -> Floats:
    """(count, 2, runs): Σ total × tʳ over each run of rows, for r below `count`."""
    sums = np.zeros((count, 2, len(starts)))
    for rows in row_blocks(len(t), 2):
        first, last = np.searchsorted(starts, [rows.start, rows.stop - 1], side="right")
        cuts = np.maximum(starts[first - 1 : last] - rows.start, 0)
        terms = totals[:, rows].copy()
        for power in range(count):
            sums[power, :, first - 1 : last] += np.add.reduceat(terms, cuts, axis=1)
            terms *= t[rows]
    return sums


class SortedRows:
    """`x` is distinct and ascending. `totals` is Σw and Σw(y − y_centre) over the rows at each."""

    def __init__(self, sample: Sample) -> None:
        self.sample, column = sample, sample.x[:, sample.measured[0]]
        order = column.argsort()
        self.x, self.totals = column[order], np.ones((2, len(order)))
        np.subtract(sample.y[order], sample.y_centre, out=self.totals[1])
        if sample.weighted:
            self.totals *= sample.weights[order]
        self.tied = np.append(self.x[1:] == self.x[:-1], False)
        if self.tied.any():
            starts = run_starts(self.x)
            self.x, self.tied = self.x[starts], self.tied[starts]
            self.totals = np.add.reduceat(self.totals, starts, axis=1)
        # The log of the largest ratio between row weights.
        self.weight_range = float(np.log(sample.weights.max() / sample.weights.min()))
        # How many queries or rows to take at once. A batch may cost a pass over all the rows.
        self.batch = max(_BATCH, len(self.x) // 30)

    def around(self, queries: Floats, *, skip_own: bool = False) -> "Neighbours":
        """With `skip_own`, each query is one of `x`, and the row there is left out."""
        right = np.searchsorted(self.x, queries)
        left = right - 1
        right += skip_own
        to_left, to_right = self._gaps(queries, left, right)
        leftwards = to_left < to_right
        anchor = np.where(leftwards, left, right)
        left -= leftwards
        right += ~leftwards
        nearest = np.minimum(to_left, to_right)
        return Neighbours(queries, anchor, left, right, nearest, *self._gaps(queries, left, right))

    def _gaps(self, queries: Floats, left: Ints, right: Ints) -> tuple[Floats, Floats]:
        return (
            np.where(left >= 0, queries - self.x.take(left, mode="clip"), np.inf),
            np.where(right < len(self.x), self.x.take(right, mode="clip") - queries, np.inf),
        )

    def solve(
        self, out: Floats, near: "Neighbours", at_anchor: Floats, log_ratio: Floats, sums: Any
    ) -> None:
        """Fill the fields of `out`, with NaN where the sums cancel.

        `log_ratio` is the log of the second nearest row's kernel weight over the anchor's. With
        u = x − anchor, `sums` is Σ Kw(1, y, u, uy, u²), then for the variance Σ K²w(1, u, u²).
        """
        queries, anchor_x, (anchor_w, anchor_wy) = near.queries, self.x[near.anchor], at_anchor
        w, wy, wu, wuy, wuu = sums[:5]
        ratio = np.exp(log_ratio.clip(_LIGHTEST, 0.0))
        # A row's entry in the smoother matrix is Kw × (level + tilt × u / ratio).
        if self.sample.intercept:
            unit = 1 / (anchor_w + ratio * w)
            mean_y, pull = (anchor_wy + ratio * wy) * unit, wu * unit
            mean_u = ratio * pull
            squares = wuu - mean_u * wu
            squares[squares <= _CANCELLED * wuu] = np.nan
            tilt = (queries - anchor_x - mean_u) / squares
            level = unit - tilt * pull
            out[VALUE] = mean_y + tilt * (wuy - wu * mean_y) + self.sample.y_centre
        else:
            squares = anchor_w * anchor_x**2 + ratio * (wuu + anchor_x * (2 * wu + anchor_x * w))
            squares[squares <= _CANCELLED * ratio * wuu] = np.nan
            level, tilt = queries * anchor_x / squares, queries * ratio / squares
            out[VALUE] = level * (anchor_wy + ratio * wy) + tilt * wuy
        if len(out) > LEVERAGE:
            out[LEVERAGE] = level + tilt * (queries - anchor_x) / ratio
        if len(out) > VARIANCE:
            (ww, wwu, wwuu), shared = sums[5:], ratio * level
            out[VARIANCE] = anchor_w * level**2 + shared * (shared * ww + 2 * tilt * wwu)
            out[VARIANCE] += tilt**2 * wwuu


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each query: its anchor, the next position on either side, and the distances to them."""

    queries: Floats
    anchor: Ints
    left: Ints
    right: Ints
    nearest: Floats
    to_left: Floats  # infinite past the end
    to_right: Floats

    @property
    def second(self) -> Floats:
        return np.minimum(self.to_left, self.to_right)

    @property
    def second_place(self) -> Ints:
        return np.where(self.to_left < self.to_right, self.left, self.right)

    def __getitem__(self, index: slice | Ints) -> "Neighbours":
        return Neighbours(*(array[index] for array in vars(self).values()))
