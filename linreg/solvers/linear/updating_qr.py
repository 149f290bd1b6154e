"""QR of a changing set of columns, none redundant (Daniel, Gragg, Kaufman and Stewart, 1976)."""

from math import sqrt

import numpy as np
from scipy.linalg import lapack, qr_delete

from linreg.solvers.linear.system import System
from linreg.solvers.rank import redundant
from linreg.support.arrays import Floats, Ints
from linreg.support.progress import steps


class UpdatingQR:
    """columns[:, members] = QR, with Q orthonormal and R upper triangular."""

    def __init__(self, system: System) -> None:
        self._columns, self._noise = system.columns, system.noise
        self._capacity = system.max_rank
        self._q = np.zeros((len(system.columns), self._capacity), order="F")
        self._r = np.zeros((self._capacity, self._capacity), order="F")
        self._members = np.zeros(self._capacity, dtype=np.intp)
        self._resize(0)

    def _resize(self, size: int) -> None:
        self.size, self.full = size, size == self._capacity
        self.q, self.members = self._q[:, :size], self._members[:size]

    def solve(self, values: Floats, transposed: bool = False) -> Floats:
        """R⁻¹·values, or R⁻ᵀ·values."""
        if not self.size:
            return values
        # Whole columns of the buffer are contiguous, so LAPACK reads them where they lie.
        return lapack.dtrtrs(self._r[:, : self.size], values, 0, transposed)[0]

    def add(self, member: int) -> bool:
        """Append a column, unless it is redundant."""
        if self.full:
            return False
        q, size, column = self.q, self.size, self._columns[:, member]
        along = column.dot(q)
        column = column - q.dot(along)
        distance = sqrt(column.dot(column))
        if distance < 0.3:  # cancellation spoilt the orthogonality; a second pass restores it
            again = column.dot(q)
            column -= q.dot(again)
            along += again
            distance = sqrt(column.dot(column))
            noise = self._noise[member]
            if redundant(distance, noise, np.inf):  # only then does inherited error matter
                inherited = np.abs(self.solve(along)) @ self._noise[self.members]
                if redundant(distance, noise, inherited):
                    return False
        self._q[:, size] = column / distance
        self._r[:size, size] = along
        self._r[size, size] = distance
        self._members[size] = member
        self._resize(size + 1)
        return True

    def remove(self, position: int) -> None:
        """Take out members[position], by Givens rotations."""
        size = self.size
        if position < size - 1:
            r = self._r[:size, :size]
            q, r = qr_delete(self.q, r, position, 1, "col", overwrite_qr=True, check_finite=False)
            # NumPy skips these copies where SciPy worked in place.
            self._q[:, : size - 1] = q[:, : size - 1]
            self._r[: size - 1, : size - 1] = r[: size - 1]
            self._members[position : size - 1] = self._members[position + 1 : size]
        self._resize(size - 1)


def independent_columns(system: System) -> Ints:
    """The columns that the ones before them do not determine."""
    qr = UpdatingQR(system)
    for column in steps(np.flatnonzero(system.live).tolist()):
        qr.add(column)
    return qr.members
