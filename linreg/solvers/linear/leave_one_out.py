"""Ridge's leave-one-out errors without refitting: a row's residual over 1 − its leverage."""

import numpy as np

from linreg.solvers.linear.spectrum import Spectrum
from linreg.solvers.r_factor import take_rows
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks
from linreg.support.scores import ROUNDING

# A row this near to leverage 1 leaves too few digits in 1 − leverage; it is refitted instead.
NEAR_ONE = 1e-6
_AT_ONE = 1e-11
# The series for the change of scale shrinks by a row's share of a column's variance at each term.
_LARGEST_SHARE = 0.5
_SERIES_ERROR = 1e-13


class LeftOut:
    """A block of training rows, each to be predicted from all the others.

    Every error comes multiplied by the square root of its row's weight.
    """

    def __init__(
        self,
        spectrum: Spectrum,
        matrix: Floats,
        y: Floats,
        rows: Ints | slice,
        *,
        weights: Floats | None = None,
    ) -> None:
        self._spectrum, system = spectrum, spectrum.system
        self._x = take_rows(matrix, rows)
        self._weights = w = np.ones(1) if weights is None else weights[rows]
        # The residual and the slack, 1 − leverage, are sums of parts: one for each direction,
        # which grows with λ, then the one of least squares.
        self._residuals, self._slacks = np.empty((2, len(spectrum.s) + 1, len(self._x)))
        self._u = u = self._residuals[:-1]
        if spectrum.left is not None:
            u[:] = spectrum.left[rows].T
        else:
            whiten = spectrum.right.T / system.penalties / spectrum.s[:, None]
            np.matmul(whiten, system.scaled(self._x).T, out=u)
            if weights is not None:
                u *= np.sqrt(w)
        residual = system.scaled_target(y[rows]) * np.sqrt(w) - spectrum.along @ u
        slack = 1 - system.intercept * w / system.total_weight
        slack = slack - np.square(u, out=self._slacks[:-1]).sum(axis=0)
        interpolates = len(spectrum.s) == system.n - system.intercept
        self._needs_refit = (slack < NEAR_ONE) & (not interpolates)
        exact = (np.abs(slack) < _AT_ONE) | interpolates
        residual[exact] = slack[exact] = 0
        self._residuals[-1], self._slacks[-1] = residual, slack

    def _loadings(self, lams: Floats) -> tuple[Floats, Floats]:
        """How much of each part is in the residual and in the slack, a row for each λ."""
        lost = np.column_stack([self._spectrum.shares(lams)[1], np.ones(len(lams))])
        return lost * np.append(self._spectrum.along, 1), lost

    def sum_of_squares(self, lams: Floats) -> Floats:
        """The block's squared error at each λ, with the penalised scale of all rows held fixed."""
        (to_residuals, to_slack), sums = self._loadings(lams), np.empty(len(lams))
        # One small buffer: asking the system for fresh memory costs more than the arithmetic.
        work = np.empty((2, min(len(lams), max(8, len(self._u))), len(self._x)))
        for some in row_blocks(len(lams), 1, work.shape[1]):
            errors, slack = work[:, : len(sums[some])]
            np.matmul(to_residuals[some], self._residuals, out=errors)
            errors /= np.matmul(to_slack[some], self._slacks, out=slack)
            sums[some] = np.vecdot(errors, errors)
        return sums

    def _residuals_and_slack(self, lams: Floats, places: Ints) -> tuple[Floats, Floats]:
        to_residuals, to_slack = self._loadings(lams)
        return to_residuals @ self._residuals[:, places], to_slack @ self._slacks[:, places]

    def fold_errors(self, lams: Floats) -> tuple[Ints, Floats]:
        """Places in the block, and the errors that a refit would give there. Refit the others.

        Standardising without a row turns the penalty λI into λ·n/(n − 1)·(I − D), where the
        diagonal D holds that row's share of each column's variance.
        """
        spectrum, n = self._spectrum, self._spectrum.system.n
        if not spectrum.system.standardize:
            places = np.flatnonzero(~self._needs_refit)
            return places, np.divide(*self._residuals_and_slack(lams, places))
        shares = self._variance_shares()
        largest = np.abs(shares).max(axis=1, initial=1 / n)
        sound = ~self._needs_refit & (largest <= _LARGEST_SHARE)
        # Rows that need the most terms come first, so that each term serves a leading slice.
        order = np.flatnonzero(sound)[np.argsort(-largest[sound])]
        terms = np.ceil(np.log(_SERIES_ERROR) / np.log(largest[order])) - 2
        counts = [np.count_nonzero(terms > done) for done in range(int(terms.max(initial=0)))]
        u, shares, v = self._u.take(order, axis=1), shares[order].T.copy(), spectrum.right
        lams = lams * (n / (n - 1))
        kept, lost = spectrum.shares(lams)
        residuals, slack = self._residuals_and_slack(lams, order)
        # (ZᵀZ + λI − λD)⁻¹ as a Neumann series in PD, where P = λ(ZᵀZ + λI)⁻¹ has norm at most 1.
        # The arrays are (λ, terms, rows), for as many λ as stay in cache.
        for some in row_blocks(len(lams), shares.size + len(v) ** 2, 2**15):
            half = v * np.sqrt(kept[some] * lost[some])[:, None]
            p = np.eye(len(v)) - (v * kept[some, None]) @ v.T
            first = half @ u
            term = total = shares * first
            for count in counts:
                term = p @ term[..., :count]
                term *= shares[:, :count]
                total[..., :count] += term
            residuals[some] -= ((half @ spectrum.along)[:, None] @ total)[:, 0]
            slack[some] -= np.einsum("ljr,ljr->lr", total, first)
        return order, np.divide(residuals, slack, out=residuals)

    def _variance_shares(self) -> Floats:
        """D's diagonal, a row for each row left out."""
        system, x = self._spectrum.system, self._x
        varies = system.sd > 0
        z = system.scaled(x) * system.norms if system.intercept else x - system.mean
        w = self._weights[:, None]
        others = np.maximum(system.total_weight - w, ROUNDING * system.total_weight)
        # Without the row, the variance's divisor is `others`. `growth` is 1 for equal weights.
        growth = system.total_weight / others * (1 - 1 / system.n)
        shares = (z * varies / np.where(varies, system.sd, 1)) ** 2 * (growth * w / others)
        shares += 1 - growth
        shares[:, ~varies] = 1 / system.n  # which leaves a constant column's penalty as it was
        return shares
