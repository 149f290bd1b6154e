"""The one preprocessing step of the linear methods, and the way back to original units."""

from dataclasses import dataclass
from math import isclose

import numpy as np

from linreg.solvers.r_factor import choose_origin, r_factor_of
from linreg.solvers.rank import column_noise
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks
from linreg.support.scores import ROUNDING


@dataclass(frozen=True)
class Lines:
    """Linear fits, one a row: y = level + coef·(x − origin). A large offset costs no digits."""

    origin: Floats
    levels: Floats
    coefs: Floats

    @property
    def intercepts(self) -> Floats:
        return self.levels - self.coefs @ self.origin

    def predict(self, matrix: Floats) -> Floats:
        """Predictions of shape (fits, rows)."""
        out = np.empty((len(self.levels), len(matrix)))
        for block in row_blocks(len(matrix), matrix.shape[1], 2**18):
            np.matmul(self.coefs, (matrix[block] - self.origin).T, out=out[:, block])
        out += self.levels[:, None]
        return out

    def rss(self, r_factor: Floats, origin: Floats) -> Floats:
        """Each fit's sum of squared errors on the rows behind an R factor, weighted as they are."""
        levels = self.levels - origin[-1] + self.coefs @ (origin[:-1] - self.origin)
        errors = self.coefs @ r_factor[:, 1:-1].T + np.outer(levels, r_factor[:, 0])
        errors -= r_factor[:, -1]
        return np.vecdot(errors, errors)


class System:
    """The weighted RSS as ‖target − columns·w‖², with unit columns, centred for an intercept.

    w is coef × `norms`, and w × `penalties` is the coefficient on the penalised scale. A column is
    `live` unless it is constant (with no intercept, all zeros); the others are set to zero.
    `noise` is each column's rounding error. The R factor of the n rows is overwritten.
    """

    def __init__(
        self, r_factor: Floats, origin: Floats, n: int, *, intercept: bool, standardize: bool = True
    ) -> None:
        ones, data = r_factor[:, 0], r_factor[:, 1:]
        total = float(ones @ ones)
        # Where the weights sum to n, as without any, the exact count gives a better mean.
        self.total_weight = total = n if isclose(total, n, rel_tol=1e-14) else total
        shift = ones @ data / total
        _add_outer(data, ones, -shift)
        lengths = _column_norms(data)
        # Centring leaves an error in proportion to the shift, which must not pass for spread.
        error = 200 * ROUNDING * np.abs(shift)
        mean = origin + shift
        mean[np.abs(mean) <= error] = 0
        constant = lengths / total**0.5 <= ROUNDING * np.abs(mean) + error
        data[:, constant] = 0
        lengths[constant] = 0
        sd = lengths / total**0.5
        raw_lengths = np.hypot(lengths, total**0.5 * mean)
        if not intercept:
            _add_outer(data, ones, mean)
            lengths = raw_lengths

        self.n, self.intercept, self.standardize = n, intercept, standardize
        self.mean, self.sd = mean[:-1], sd[:-1]
        self.origin = origin if intercept else np.zeros_like(origin)
        self.shift = shift if intercept else self.origin
        self.live = lengths[:-1] > 0
        self.max_rank = min(n - intercept, int(np.count_nonzero(self.live)))
        self.norms = np.where(self.live, lengths[:-1], 1)
        self.columns, self.target = data[:, :-1], data[:, -1].copy()
        self.columns /= self.norms
        self.target_norm = float(lengths[-1])
        self.noise = column_noise(raw_lengths[:-1] / self.norms)
        # Without an intercept a constant column is a real term, measured by its size.
        scales = np.where(constant[:-1], np.abs(self.mean), self.sd) if standardize else 1
        self.penalties = np.where(self.live, scales / self.norms, 1)

    @classmethod
    def of(
        cls,
        matrix: Floats,
        y: Floats,
        *,
        intercept: bool,
        standardize: bool = True,
        weights: Floats | None = None,
    ) -> "System":
        """The system of all the rows."""
        origin = choose_origin(matrix, y)
        r_factor = r_factor_of(matrix, y, origin, weights=weights)
        return cls(r_factor, origin, len(y), intercept=intercept, standardize=standardize)

    def scaled(self, matrix: Floats) -> Floats:
        """Rows in the units of `columns`."""
        # Few columns are quicker to work on one after another.
        rows = np.subtract(matrix, self.origin[:-1], order="F" if len(self.norms) < 32 else "K")
        rows -= self.shift[:-1]
        rows *= self.live / self.norms
        return rows

    def scaled_target(self, y: Floats) -> Floats:
        """y in the units of `target`."""
        return y - self.origin[-1] - self.shift[-1]

    def lines(self, scaled_coefs: Floats) -> Lines:
        """The fits in original units, given a row of w for each."""
        coefs = scaled_coefs / self.norms
        levels = self.origin[-1] + (self.shift[-1] - coefs @ self.shift[:-1])
        return Lines(self.origin[:-1], levels, coefs)


def _add_outer(data: Floats, column: Floats, row: Floats) -> None:
    """data += column·rowᵀ. The two usual columns need no temporary as large as the data."""
    if not column[1:].any():  # a triangular factor
        data[0] += column[0] * row
    elif (column == 1).all():
        data += row
    else:
        data += column[:, None] * row


def _column_norms(data: Floats) -> Floats:
    norms = np.sqrt(np.einsum("ij,ij->j", data, data))
    extreme = (norms < 1e-140) | (norms > 1e140)
    if extreme.any():
        norms[extreme] = np.hypot.reduce(data[:, extreme], axis=0, initial=0)
    return norms
