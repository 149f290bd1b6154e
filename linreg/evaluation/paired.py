"""Whether one method's held-out errors are smaller than another's by more than chance."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import stdtrit

from linreg.evaluation.cross_validation import CrossValidation
from linreg.support.arrays import Floats, Ints

# Errors that are near in time are alike, so a run of rows counts as one observation.
_RUNS = 10


@dataclass(frozen=True, eq=False)
class PairedErrors:
    """Several methods' errors on the same rows, each of shape (methods, rows).

    `flattering` are at the k or λ that these rows chose, and owe something to luck. `errors` are at
    values chosen without the row's fold, and lean the other way: what suits a fold is outvoted.
    """

    errors: Floats
    flattering: Floats
    weights: Floats  # how much each row counts
    time_ordered: bool

    @property
    def rmse(self) -> Floats:
        return np.sqrt(self.errors**2 @ self.weights / self.weights.sum())

    def gaps(self, reference: int, level: float) -> tuple[Floats, Floats, Floats]:
        """How far each MSE is above that method's, and the two ends of its interval.

        The interval spans the paired t intervals that either kind of error, on either side, gives.
        """
        kinds = self.errors**2, self.flattering**2
        found = [self._mean(own - other[reference], level) for own, other in product(kinds, kinds)]
        means, margins = np.array(found).swapaxes(0, 1)
        ends = np.array([(means - margins).min(axis=0), (means + margins).max(axis=0)])
        ends[:, reference] = 0
        return means[0], ends[0], ends[1]

    def _mean(self, excess: Floats, level: float) -> tuple[Floats, Floats]:
        """Over the rows, with the margin of its t interval."""
        shares = self.weights / self.weights.sum()
        mean, unit = excess @ shares, np.abs(excess).max() or 1.0
        parts = (excess - mean[:, None]) * (shares / unit)
        if self.time_ordered:
            runs = ((shares.cumsum() - shares / 2) * _RUNS).astype(int)
            parts = np.add.reduceat(parts, np.unique(runs, return_index=True)[1], axis=1)
        if (count := parts.shape[1]) < 2:
            return mean, np.full(len(mean), np.nan)
        stderr = unit * np.sqrt(np.vecdot(parts, parts) * count / (count - 1))
        return mean, stderr * stdtrit(count - 1, (1 + level) / 2)


def tuned_without_each_fold(tuning: CrossValidation, sizes: Floats, forward: bool) -> Ints:
    """For each fold, the place of the value that the other folds choose, or the earlier ones.

    The first forward fold has nothing to choose by, and gets the last value.
    """
    assert tuning.fold_mse is not None
    sums = np.nan_to_num(tuning.fold_mse * sizes[:, None], nan=np.inf)
    # Sums on either side of a fold: taking its own from the total would leave a wild one's trace.
    zeros = np.zeros_like(sums[:1])
    others = np.vstack([zeros, sums[:-1].cumsum(axis=0)])
    if not forward:
        others += np.vstack([sums[:0:-1].cumsum(axis=0)[::-1], zeros])
    return np.asarray(len(tuning.values) - 1 - others[:, ::-1].argmin(axis=1))
