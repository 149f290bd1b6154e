"""Separations between queries and training rows, a tile of their matrix at a time.

A separation is the distance for the exponential kernel, and its square for the Gaussian.
"""

from collections.abc import Iterator

import numpy as np

from linreg.solvers.local.sample import Sample
from linreg.solvers.r_factor import take_rows
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

_CANCELLED = 1e-3  # of the query's squared length


class Distances:
    """Separations from a block of queries, each of which may leave one training row out.

    They are exact enough for decay rates up to `fastest`.
    """

    def __init__(
        self, sample: Sample, queries: Floats, left_out: Ints | None = None, fastest: float = np.inf
    ) -> None:
        self.sample, self.left_out = sample, left_out
        self.positions = at = sample.positions(queries)
        # What each column's squared offset is multiplied by: without its own row, a query sees
        # slightly different standard deviations.
        self._stretch, on_squares = np.ones_like(at), np.ones((len(at), 1))
        self._rescaled = left_out is not None and sample.standardized
        if self._rescaled:
            n, w = len(sample.y), sample.weights[left_out, None]
            self._stretch = (n - w) / (n - n / (n - w) * w * at**2)
            on_squares = self._stretch
        self._size = np.einsum("qj,qj,qj->q", self._stretch, at, at)[:, None]
        self._factors = np.hstack([-2 * self._stretch * at, self._size, on_squares])
        error_shows = _CANCELLED * self._size.max(initial=0) >= 1 / fastest
        self._may_cancel = error_shows or not sample.gaussian
        self._queries = queries

    def tile(self, rows: Ints | slice) -> Floats:
        """(queries, rows) for ascending rows, infinite at a row left out."""
        x = take_rows(self.sample.x, rows)
        at = self.sample.positions(x).T
        squares = at**2 if self._rescaled else np.einsum("ji,ji->i", at, at)
        tile = self._factors @ np.vstack([at, np.ones(len(x)), squares])
        # ‖a‖² − 2a·b + ‖b‖² cancels for close pairs, which are the ones that matter most.
        if self._may_cancel and len(close := np.flatnonzero(tile <= _CANCELLED * self._size)):
            query, row = np.divmod(close, tile.shape[1])
            tile.flat[close] = self._squares(query, x[row])
        if not self.sample.gaussian:
            np.sqrt(tile, out=tile)
        if self.left_out is not None:
            numbers = np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
            places = numbers[:-1].searchsorted(self.left_out)
            inside = np.flatnonzero(numbers[places] == self.left_out)
            tile[inside, places[inside]] = np.inf
        return tile

    def tiles(self) -> Iterator[slice]:
        return row_blocks(len(self.sample.y), max(self.positions.shape))

    def nearest(self) -> Floats:
        return np.min([self.tile(rows).min(axis=1) for rows in self.tiles()], axis=0)

    def to_all(self, out: Floats) -> None:
        for rows in self.tiles():
            out[:, rows] = self.tile(rows)

    def _squares(self, query: Ints, x: Floats) -> Floats:
        measured = self.sample.measured
        offsets = (x[:, measured] - self._queries[:, measured][query]) / self.sample.units
        return np.einsum("ij,ij,ij->i", offsets, offsets, self._stretch[query])


def two_nearest(sample: Sample, queries: Floats) -> Floats:
    """(2, queries): separations from the nearest row and from the next."""
    found = np.full((2, len(queries)), np.inf)
    for block in row_blocks(len(queries), 1, 128):
        distances = Distances(sample, queries[block])
        for rows in distances.tiles():
            tile = distances.tile(rows)
            nearest = np.arange(len(tile)), tile.argmin(axis=1)
            first, tile[nearest] = tile[nearest], np.inf
            found[:, block] = np.sort([*found[:, block], first, tile.min(axis=1)], axis=0)[:2]
    return found
