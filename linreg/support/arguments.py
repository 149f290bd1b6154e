"""Checks of the parameters that users pass."""

from numbers import Integral
from typing import Any

import numpy as np

from linreg.errors import LinregError
from linreg.support.arrays import Floats


def parameter_values(values: Any, name: str, *, zero_allowed: bool) -> Floats:
    """A copy of one or more finite values of k or λ, in the order given."""
    rule = f"{name} must be a finite number " + ("of 0 or more" if zero_allowed else "above 0")
    try:
        array = np.array(np.nan if values is None else values, dtype=float, ndmin=1)
    except (TypeError, ValueError, OverflowError):
        raise LinregError(f"{rule}, not {values!r}.") from None
    if array.ndim != 1 or not array.size:
        raise LinregError(f"{name} needs a flat list of at least one value.")
    valid = np.isfinite(array) & (array >= 0 if zero_allowed else array > 0)
    if not valid.all():
        raise LinregError(f"{rule}, not {array[~valid][0]:g}.")
    return array


def parameter_value(value: Any, name: str, *, zero_allowed: bool) -> float:
    """One finite value of k or λ."""
    array = parameter_values(value, name, zero_allowed=zero_allowed)
    if array.size != 1:
        raise LinregError(f"{name} must be one number, not {array.size} of them.")
    return float(array[0])


def check_seed(seed: Any) -> None:
    """Refuse a seed that NumPy's generator would."""
    if not isinstance(seed, Integral) or seed < 0:
        raise LinregError(f"seed must be a whole number of 0 or more, not {seed!r}.")


def check_level(level: float) -> None:
    """Refuse a confidence level that is not a probability."""
    if not (isinstance(level, float | np.floating) and 0 < level < 1):
        raise LinregError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
