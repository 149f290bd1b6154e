"""LWLR with one feature: sorted rows, and the local line from five weighted sums.

A query's nearest distinct x is its anchor. The sums run over the other rows, about the anchor, with
weights relative to the second nearest. So nothing cancels or underflows, however small k is.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.solvers.local.sample import LEVERAGE, VALUE, VARIANCE, Sample
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

_LIGHTEST = -400.0
_BATCH = 2**15


def sort(x: Floats) -> tuple[Floats, Ints]:
    """x in ascending order, and that order."""
    # Sorting integers that hold both a rounded x and its position is twice as quick as argsort.
    bits, low = len(x).bit_length(), x.min()
    keys = ((x - low) / (x.max() - low or 1) * 2.0 ** (62 - bits)).astype(np.int64)
    keys <<= bits
    keys |= np.arange(len(x))
    keys.sort()
    keys &= 2**bits - 1
    order, x = keys.astype(np.intp, copy=False), x.take(keys)
    if (x[1:] < x[:-1]).any():
        order[:] = order[x.argsort(kind="stable")]
        x.sort(kind="stable")
    return x, order


def run_starts(labels: Floats) -> Ints:
    """Where each run of equal labels begins."""
    return np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))


def power_sums(masses: Floats, t: Floats, starts: Ints, count: int) -> Floats:
    """(count, 2, runs): Σ mass × tʳ over each run of rows, for r below `count`."""
    sums = np.zeros((count, 2, len(starts)))
    for rows in row_blocks(len(t), 2):
        first, last = np.searchsorted(starts, [rows.start, rows.stop - 1], side="right")
        cuts = np.maximum(starts[first - 1 : last] - rows.start, 0)
        terms = masses[:, rows].copy()
        for power in range(count):
            sums[power, :, first - 1 : last] += np.add.reduceat(terms, cuts, axis=1)
            terms *= t[rows]
    return sums


@dataclass(frozen=True, eq=False)
class SortedRows:
    x: Floats  # distinct and ascending; at least two
    masses: Floats  # (2, len(x)): the number of rows at each x, and their sum of y − y_centre
    y_centre: float
    y_scale: float
    intercept: bool

    @classmethod
    def of(cls, sample: Sample) -> "SortedRows":
        x, order = sort(sample.x[:, sample.measured[0]])
        centre = float(sample.y.mean()) if sample.intercept else 0.0
        masses = np.ones((2, len(x)))
        y = sample.y.take(order, out=masses[1], mode="clip")  # the default mode makes a copy
        y -= centre
        if (x[1:] == x[:-1]).any():
            starts = run_starts(x)
            x, masses = x[starts], np.add.reduceat(masses, starts, axis=1)
        return cls(x, masses, centre, float(np.sqrt(y @ y / len(y))), sample.intercept)

    @property
    def batch(self) -> int:
        """How many queries or rows to take at once. A batch may cost a pass over all the rows."""
        return max(_BATCH, len(self.x) // 30)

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
        self,
        out: Floats,
        queries: Floats,
        anchor_x: Floats,
        anchor_masses: Floats,
        log_ratio: Floats,
        sums: Any,
    ) -> None:
        """Fill the fields of `out`.

        `log_ratio` is the log of the second nearest row's weight over the anchor's. With u = x −
        anchor_x, `sums` holds ΣW, ΣWy, ΣWu, ΣWuy, ΣWu², then for the variance ΣW², ΣW²u, ΣW²u².
        """
        count, total_y = anchor_masses
        w, wy, wu, wuy, wuu = sums[:5]
        ratio = np.exp(log_ratio.clip(_LIGHTEST, 0.0))
        # A row's share in the prediction is W × (level + tilt × u / ratio).
        if self.intercept:
            unit = 1 / (count + ratio * w)
            mean_y, pull = (total_y + ratio * wy) * unit, wu * unit
            mean_u = ratio * pull
            offset = queries - anchor_x - mean_u
            tilt = offset / (wuu - mean_u * wu)
            level = unit - tilt * pull
            out[VALUE] = mean_y + tilt * (wuy - wu * mean_y) + self.y_centre
        else:
            squares = count * anchor_x**2 + ratio * (wuu + anchor_x * (2 * wu + anchor_x * w))
            level, tilt = queries * anchor_x / squares, queries * ratio / squares
            out[VALUE] = level * (total_y + ratio * wy) + tilt * wuy
        if len(out) > LEVERAGE:
            out[LEVERAGE] = level + tilt * (queries - anchor_x) / ratio
        if len(out) > VARIANCE:
            ww, wwu, wwuu = sums[5:]
            shared = ratio * level
            out[VARIANCE] = count * level**2 + shared * (shared * ww + 2 * tilt * wwu)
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

    def __getitem__(self, index: slice | Ints) -> "Neighbours":
        return Neighbours(*(array[index] for array in vars(self).values()))
