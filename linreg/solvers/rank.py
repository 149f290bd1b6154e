"""The one rule for numerical rank: a direction counts if it is larger than its rounding error."""

import numpy as np

from linreg.support.arrays import Bools, Floats
from linreg.support.scores import ROUNDING

# The relative error of a number saved with 15 digits, with room for the solver's own rounding.
_DATA_ERROR = 16 * ROUNDING
# However ill-conditioned the others are, a column this far from their span is a column of its own.
_CLEARLY_APART = 1e-5


def column_noise(magnifications: Floats) -> Floats:
    """The rounding error of unit columns, given their lengths before centring over those after."""
    return np.minimum(_DATA_ERROR * magnifications, 0.01)


def redundant(distance: Floats | float, noise: Floats | float, inherited: Floats | float) -> Bools:
    """Whether a unit column's distance from the span of others is only rounding error.

    `noise` is its own error, and `inherited` that of the combination of the others nearest to it.
    A singular value is such a distance too.
    """
    return np.asarray(distance <= noise + np.minimum(inherited, _CLEARLY_APART))
