"""The products of columns that LWLR's normal equations sum, as few of them as the data allow.

Rows with the same categories form a group, within which the dummies are constant. Only the products
of 1, the other columns and y are summed over its rows, and the dummies' follow from those sums.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from linreg.solvers.local.sample import Sample
from linreg.solvers.r_factor import take_rows
from linreg.support.arrays import Floats, Ints

KEPT_CELLS = 2**22
_ROWS_PER_GROUP = 128
# The sums of all the groups may take this many times the room of the normal equations.
_ROOM = 4


class Products:
    """In a basis that is orthonormal over all rows. A span counts rows in the order of groups."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        dummies, labels = _groups(sample)
        self._order = labels.argsort(kind="stable") if dummies else None
        self._ends = np.append(0, np.bincount(labels).cumsum() if dummies else len(sample.y))
        # With the dummies first, the leading columns of the basis depend on nothing else.
        self._modelled = np.array(list(dict.fromkeys([*dummies, *sample.modelled])), np.intp)
        self._whiten = np.linalg.inv(sample.triangle(self._modelled)) * np.sqrt(len(sample.y))
        self._origin = sample.mean[self._modelled] * sample.intercept
        self.y_centre = sample.y.mean() if sample.intercept else 0.0
        firsts = self._ends[:-1] if self._order is None else self._order[self._ends[:-1]]
        self._heads = self.columns(sample.x[firsts])[:, : sample.intercept + len(dummies)]
        # The upper triangle of [1, others, y]ᵀ[1, others, y], without y², and where each entry is.
        self._others = others = len(sample.modelled) - len(dummies)
        first, second = np.nonzero(np.arange(others + 1)[:, None] <= np.arange(others + 2))
        self.groups, self.count = len(self._heads), len(first)
        self._slots = np.empty((others + 2, others + 2), dtype=np.intp)
        self._slots[first, second] = self._slots[second, first] = np.arange(self.count)
        small = max(len(sample.y) * self.count, sample.x.size) <= KEPT_CELLS
        self._kept = self._multiply(slice(None)) if small else None

    def spans(self, most_rows: int) -> Iterator[tuple[int, slice]]:
        """Each group's number with even spans of its rows."""
        for group, (start, end) in enumerate(pairwise(self._ends.tolist())):
            parts = -((start - end) // most_rows)
            for low, high in pairwise(start + (end - start) * i // parts for i in range(parts + 1)):
                yield group, slice(low, high)

    def rows(self, span: slice) -> Ints | slice:
        """The training rows of a span, ascending."""
        return span if self._order is None else self._order[span]

    def of(self, span: slice) -> Floats:
        """(rows, products)."""
        return self._multiply(span) if self._kept is None else self._kept[span]

    def columns(self, x: Floats) -> Floats:
        """(rows, parameters): the rows in the basis."""
        slopes = (x[:, self._modelled] - self._origin) @ self._whiten
        return np.column_stack([np.ones(len(x)), slopes]) if self._sample.intercept else slopes

    def equations(self, sums: Floats) -> Floats:
        """[XᵀWX, XᵀWy] as (..., parameters, parameters + 1), from (groups, ..., products)."""
        heads, size = self._heads, self._sample.parameters
        lead = heads.shape[1]
        out = np.empty((*sums.shape[1:-1], size, size + 1))
        of_ones = np.moveaxis(sums[..., : self._others + 2], 0, -2)
        out[..., :lead, :lead] = (of_ones[..., None, :, 0] * heads.T) @ heads
        out[..., :lead, lead:] = heads.T @ of_ones[..., 1:]
        out[..., lead:, :lead] = out[..., :lead, lead:-1].mT
        out[..., lead:, lead:] = sums.sum(axis=0)[..., self._slots[1:-1, 1:]]
        return out

    def _multiply(self, span: slice) -> Floats:
        rows, last = self.rows(span), len(self._modelled) - self._others
        y = self._sample.y[rows] - self.y_centre
        products = np.empty((self.count, len(y)))
        columns = products[: self._others + 2]
        columns[0], columns[-1] = 1, y
        offsets = take_rows(self._sample.x, rows)[:, self._modelled]
        offsets -= self._origin
        np.matmul(self._whiten[:, last:].T, offsets.T, out=columns[1:-1])
        for j in range(1, len(columns) - 1):
            slots = slice(self._slots[j, j], self._slots[j, -1] + 1)
            np.multiply(columns[j:], columns[j], out=products[slots])
        return products.T


def _groups(sample: Sample) -> tuple[list[int], Ints]:
    """Columns of two values to group by, and each row's group if there are any."""
    x, (low, high) = sample.x, sample.bounds
    most = min(len(x) // _ROWS_PER_GROUP, 2**14)
    chosen: list[int] = []
    labels: Any = np.zeros(1, dtype=np.int16)
    best = chosen, labels
    if most < 2:
        return best
    some = x[:: 1 + len(x) // 64]
    likely = ((some == low) | (some == high)).all(axis=0)
    for column in sample.modelled[likely[sample.modelled]].tolist():
        values = np.ascontiguousarray(x[:, column])
        is_high = values == high[column]
        split = 2 * labels + is_high
        present = np.bincount(split) > 0
        groups = np.count_nonzero(present)
        if groups > most or not (is_high | (values == low[column])).all():
            continue
        chosen, labels = [*chosen, column], (present.cumsum(dtype=np.int16) - 1)[split]
        others = len(sample.modelled) - len(chosen)
        if groups * max((others + 3) ** 2 / 2, len(chosen)) <= _ROOM * (sample.parameters + 1) ** 2:
            best = chosen, labels
    return best
