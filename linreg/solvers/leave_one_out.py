"""Ridge's leave-one-out errors without refitting: a row's residual over 1 − its leverage."""

import numpy as np

from linreg.arrays import Bools, Floats, Ints
from linreg.progress import steps
from linreg.solvers.roots import take_rows
from linreg.solvers.spectrum import Spectrum

# A row this near to leverage 1 leaves too few digits in 1 − leverage; it is refitted instead.
NEAR_ONE = 1e-6
_AT_ONE = 1e-11
# The series for the change of scale shrinks by a row's share of a column's variance at each term.
_LARGEST_SHARE = 0.5
_SERIES_ERROR = 1e-13


class LeftOut:
    """A block of training rows, each to be predicted from all the others."""

    def __init__(self, spectrum: Spectrum, matrix: Floats, y: Floats, rows: Ints | slice) -> None:
        self._spectrum, system = spectrum, spectrum.system
        self._x = take_rows(matrix, rows)
        if spectrum.left is not None:
            self._u = spectrum.left[rows]
        else:
            self._u = (system.scaled(self._x) / system.penalties) @ spectrum.right / spectrum.s
        self._squares = self._u**2
        # The parts of the residual and of 1 − leverage that are there at λ = 0.
        self._residual = system.scaled_target(y[rows]) - self._u @ spectrum.along
        self._slack = 1 - system.intercept / system.n - self._squares.sum(axis=1)
        interpolates = len(spectrum.s) == system.n - system.intercept
        self._doubtful = (self._slack < NEAR_ONE) & (not interpolates)
        exact = (np.abs(self._slack) < _AT_ONE) | interpolates
        self._residual[exact] = self._slack[exact] = 0

    def _parts(self, lost: Floats) -> tuple[Floats, Floats]:
        residuals = (lost * self._spectrum.along) @ self._u.T
        residuals += self._residual
        slack = lost @ self._squares.T
        slack += self._slack
        return residuals, slack

    def errors(self, lams: Floats) -> Floats:
        """Errors of shape (λ, rows), with the penalised scale of all the rows held fixed."""
        residuals, slack = self._parts(self._spectrum.shares(lams)[1])
        with np.errstate(invalid="ignore", divide="ignore"):
            residuals /= slack
        return residuals

    def fold_errors(self, lams: Floats) -> tuple[Floats, Bools]:
        """Errors as a refit would give them, for the rows of the mask; the others need the refit.

        Standardising without a row turns the penalty λI into λ·n/(n − 1)·(I − D), where the
        diagonal D holds that row's share of each column's variance.
        """
        spectrum, n = self._spectrum, self._spectrum.system.n
        if not spectrum.system.standardize:
            return self.errors(lams)[:, ~self._doubtful], ~self._doubtful
        shares = self._variance_shares()
        largest = shares.max(axis=1, initial=1 / n)
        sound = ~self._doubtful & (largest <= _LARGEST_SHARE)
        # Rows that need the most terms come first, so that each term serves a leading slice.
        order = np.flatnonzero(sound)[np.argsort(-largest[sound])]
        terms = np.ceil(np.log(_SERIES_ERROR) / np.log(largest[order])) - 2
        counts = [np.count_nonzero(terms > done) for done in range(int(terms.max(initial=0)))]
        u, shares, v = self._u[order], shares[order], spectrum.right
        kept, lost = spectrum.shares(lams * (n / (n - 1)))
        residuals, slack = self._parts(lost)
        residual_change, slack_change = np.empty((2, len(lams), len(order)))
        for i in steps(range(len(lams))):
            # (ZᵀZ + λI − λD)⁻¹ as a series in PD, where P = λ(ZᵀZ + λI)⁻¹ has norm at most 1.
            half = (v * np.sqrt(kept[i] * lost[i])).T
            p = np.eye(len(v)) - (v * kept[i]) @ v.T
            first = u @ half
            term = total = shares * first
            for count in counts:
                term = term[:count] @ p
                term *= shares[:count]
                total[:count] += term
            residual_change[i] = total @ (spectrum.along @ half)
            slack_change[i] = np.einsum("ij,ij->i", total, first)
        residuals[:, order] -= residual_change
        slack[:, order] -= slack_change
        return residuals[:, sound] / slack[:, sound], sound

    def _variance_shares(self) -> Floats:
        system, x = self._spectrum.system, self._x
        varies = system.sd > 0
        z = system.scaled(x) * system.norms if system.intercept else x - system.mean
        shares = (z * varies / np.where(varies, system.sd, 1)) ** 2 / (system.n - 1)
        shares[:, ~varies] = 1 / system.n  # which leaves a constant column's penalty as it was
        return shares
