"""The products of columns that LWLR's normal equations sum, as few of them as the data allow.

Rows with the same categories form a group, within which the dummies are constant. Only the products
of 1, the other columns and y are summed over its rows, and the dummies' follow from those sums.
Kept for speed: 2x to 3x with 25 levels, and 7x with 150.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from linreg.solvers.local.sample import Sample
from linreg.solvers.r_factor import take_rows
from linreg.support.arrays import Floats, Ints

_ROWS_PER_GROUP = 128
# The sums of all the groups may take this many times the room of the normal equations.
_ROOM = 4


class Products:
    """The columns are first made orthonormal over all rows, which conditions the equations."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        dummies, labels = _groups(sample)
        self._order = labels.argsort(kind="stable") if dummies else None
        self._ends = np.append(0, np.bincount(labels).cumsum() if dummies else len(sample.y))
        # With the dummies first, the leading orthonormal columns depend on nothing else.
        self._modelled = np.array(list(dict.fromkeys([*dummies, *sample.modelled])), np.intp)
        self._whiten = sample.whitening(self._modelled)
        self._origin = sample.mean[self._modelled] * sample.intercept
        # The intercept and the dummies, which each group's first row gives for all of its rows.
        firsts = self._ends[:-1] if self._order is None else self._order[self._ends[:-1]]
        self._constants = self.columns(sample.x[firsts])[:, : sample.intercept + len(dummies)]
        # The upper triangle of [1, others, y]ᵀ[1, others, y], without y², and where each entry is.
        self._others = others = len(sample.modelled) - len(dummies)
        first, second = np.nonzero(np.arange(others + 1)[:, None] <= np.arange(others + 2))
        self.groups, self.count = len(self._constants), len(first)
        self._index = np.empty((others + 2, others + 2), dtype=np.intp)
        self._index[first, second] = self._index[second, first] = np.arange(self.count)

    def spans(self, most_rows: int) -> Iterator[tuple[int, Ints | slice]]:
        """Each group's number with some of its rows, ascending, in parts of even size."""
        for group, (start, end) in enumerate(pairwise(self._ends.tolist())):
            parts = -((start - end) // most_rows)
            for low, high in pairwise(start + (end - start) * i // parts for i in range(parts + 1)):
                yield group, slice(low, high) if self._order is None else self._order[low:high]

    def columns(self, x: Floats) -> Floats:
        """(rows, parameters): the rows in the orthonormal columns."""
        slopes = (x[:, self._modelled] - self._origin) @ self._whiten
        return np.column_stack([np.ones(len(x)), slopes]) if self._sample.intercept else slopes

    def equations(self, sums: Floats) -> Floats:
        """[XᵀWKX, XᵀWKy] as (..., parameters, parameters + 1), from (groups, ..., products)."""
        constants, size = self._constants, self._sample.parameters
        split = constants.shape[1]
        out = np.empty((*sums.shape[1:-1], size, size + 1))
        of_ones = np.moveaxis(sums[..., : self._others + 2], 0, -2)
        out[..., :split, :split] = (of_ones[..., None, :, 0] * constants.T) @ constants
        out[..., :split, split:] = constants.T @ of_ones[..., 1:]
        out[..., split:, :split] = out[..., :split, split:-1].mT
        out[..., split:, split:] = sums.sum(axis=0)[..., self._index[1:-1, 1:]]
        return out

    def of(self, rows: Ints | slice) -> Floats:
        """(rows, products), each times its row's weight."""
        dummies = len(self._modelled) - self._others
        y = self._sample.y[rows] - self._sample.y_centre
        products = np.empty((self.count, len(y)))
        columns = products[: self._others + 2]
        columns[0], columns[-1] = 1, y
        offsets = take_rows(self._sample.x, rows)[:, self._modelled]
        offsets -= self._origin
        np.matmul(self._whiten[:, dummies:].T, offsets.T, out=columns[1:-1])
        for j in range(1, len(columns) - 1):
            entries = slice(self._index[j, j], self._index[j, -1] + 1)
            np.multiply(columns[j:], columns[j], out=products[entries])
        if self._sample.weighted:
            products *= self._sample.weights[rows]
        return products.T


def _groups(sample: Sample) -> tuple[list[int], Ints]:
    """Columns of two values to group by, and each row's group if there are any."""
    x, low, high = sample.x, sample.low, sample.high
    most = min(len(x) // _ROWS_PER_GROUP, 2**14)
    chosen: list[int] = []
    labels: Any = np.zeros(1, dtype=np.int16)
    best = chosen, labels
    if most < 2:
        return best
    some = x[:: 1 + len(x) // 64]
    two_valued = ((some == low) | (some == high)).all(axis=0)
    for column in sample.modelled[two_valued[sample.modelled]].tolist():
        values = np.ascontiguousarray(x[:, column])
        is_high = values == high[column]
        finer = 2 * labels + is_high
        present = np.bincount(finer) > 0
        groups = np.count_nonzero(present)
        if groups > most or not (is_high | (values == low[column])).all():
            continue
        chosen, labels = [*chosen, column], (present.cumsum(dtype=np.int16) - 1)[finer]
        others = len(sample.modelled) - len(chosen)
        if groups * max((others + 3) ** 2 / 2, len(chosen)) <= _ROOM * (sample.parameters + 1) ** 2:
            best = chosen, labels
    return best
