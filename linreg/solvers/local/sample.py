"""The training rows as LWLR sees them: which columns measure distance, and which get a slope.

Row i counts with its row weight wᵢ times its kernel weight Kᵢ, which is 1 at the query's nearest
row. Every route fills an array of shape (fields, bandwidths, queries), with the first one, two or
three of these fields, where l is the query's row of the smoother matrix:

- VALUE, the prediction Σ lᵢyᵢ;
- LEVERAGE, xᵀ(XᵀWKX)⁻¹x at the query x. It is large where the prediction leans on rows that carry
  no weight. At a training row, times that row's weight, it is the smoother matrix's diagonal;
- VARIANCE, Σ lᵢ²/wᵢ, the variance of the prediction in units of the noise variance at weight 1.
"""

import numpy as np

from linreg.solvers.linear.system import System
from linreg.solvers.linear.updating_qr import independent_columns
from linreg.solvers.r_factor import choose_origin, r_factor_of
from linreg.support.arrays import Floats, Ints
from linreg.support.results import lazy

VALUE, LEVERAGE, VARIANCE = range(3)
KERNELS = ("gaussian", "exponential")


def decay_rates(ks: Floats) -> Floats:
    """1/2k², kept clear of overflow. A kernel weight is exp(−rate × separation)."""
    return 0.5 / np.clip(ks, 1e-100, 1e100) ** 2


class Sample:
    """`measured` are the columns that count in the distance, after division by `units`.

    `modelled` are those that get a slope. `weights` are the row weights over their `mean_weight`.
    """

    def __init__(
        self,
        x: Floats,
        y: Floats,
        weights: Floats | None,
        gaussian: bool,
        standardize: bool | None,
        intercept: bool,
    ) -> None:
        self.x, self.y, self.gaussian = x, y, gaussian
        self.weighted = weights is not None
        self.mean_weight = 1.0 if weights is None else float(weights.mean())
        self.weights = (
            np.broadcast_to(1.0, len(y)) if weights is None else weights / self.mean_weight
        )
        self.low, self.high = x.min(axis=0), x.max(axis=0)
        varies = self.low < self.high
        # A constant column that is not zero is an intercept under another name.
        self.intercept = bool(intercept or x[0, ~varies].any())
        self.measured = self.modelled = np.flatnonzero(varies)
        if len(self.measured) > 1:
            r_factor, origin = self._r_factor
            kept = independent_columns(
                System(r_factor.copy(), origin, len(y), intercept=self.intercept)
            )
            self.modelled = kept if len(kept) else self.measured[:1]
        if len(self.modelled) == 1:
            self.measured = self.modelled
        self.one_feature = len(self.measured) == 1
        self.parameters = len(self.modelled) + self.intercept
        self.standardized = len(self.measured) > 1 if standardize is None else bool(standardize)
        self.units = self.sd[self.measured] if self.standardized else np.ones(len(self.measured))

    @lazy
    def _r_factor(self) -> tuple[Floats, Floats]:
        """With its origin. Rows sorted along one feature never need this pass."""
        origin, weights = choose_origin(self.x, self.y), self.weights if self.weighted else None
        return r_factor_of(self.x, self.y, origin, weights=weights), origin

    @lazy
    def _centred(self) -> tuple[Floats, Floats]:
        """The mean, and a matrix A for which AᵀA is the covariance."""
        r_factor, origin = self._r_factor
        shift = r_factor[:, 0] @ r_factor[:, 1:-1] / len(self.y)
        centred = r_factor[:, 1:-1] - np.outer(r_factor[:, 0], shift)
        return origin[:-1] + shift, centred / np.sqrt(len(self.y))

    @property
    def mean(self) -> Floats:
        return self._centred[0]

    @property
    def sd(self) -> Floats:
        return np.linalg.norm(self._centred[1], axis=0)

    def whitening(self, columns: Ints) -> Floats:
        """The upper triangle that makes these columns, centred for an intercept, orthonormal."""
        rows = self._centred[1] if self.intercept else np.vstack(self._centred)
        return np.linalg.inv(np.linalg.qr(rows[:, columns], mode="r"))

    @lazy
    def y_centre(self) -> float:
        """What is taken from y before summing, so that a large offset costs no digits."""
        return float(self.y.mean()) if self.intercept else 0.0

    @lazy
    def y_scale(self) -> float:
        """The size of y about that centre, against which errors are judged."""
        return float(np.linalg.norm(self.y - self.y_centre) / np.sqrt(len(self.y)))

    def positions(self, rows: Floats) -> Floats:
        """Rows in units of distance."""
        at = rows[:, self.measured]
        at -= self.mean[self.measured]
        at /= self.units
        return at
