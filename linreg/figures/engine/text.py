"""Numbers as people read them."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray


def number(value: float, digits: int = 4, *, zeros: bool = False) -> str:
    """`digits` significant digits and a true minus sign; a dash where the value is undefined."""
    if math.isnan(value):
        return "–"
    whole = 10 ** (digits - 1) <= abs(value) < 1e9
    text = f"{value:,.0f}" if whole else f"{value + 0.0:{'#' * zeros}.{digits}g}"
    return text.removesuffix(".").replace("-", "−")


def numbers(values: ArrayLike, digits: int = 4) -> NDArray[np.str_]:
    """`number` of each value, in the same shape. Trailing zeros stay, so a readout holds still."""
    array = np.asarray(values, dtype=float)
    return np.array([number(value, digits, zeros=True) for value in array.ravel()]).reshape(
        array.shape
    )


def percent(share: float) -> str:
    """In whole percent, or with the digits that keep a small share from reading 0%."""
    if share >= 0.1:
        return f"{share:.0%}"
    return f"{share:.1%}" if share >= 0.001 else "under 0.1%"


def excess(ratio: float) -> str:
    """Words that compare a figure with a smaller one: "12% above" or "3.1 times"."""
    return f"{number(ratio, 2)} times" if ratio >= 2 else f"{percent(ratio - 1)} above"


def shorten(name: str, length: int) -> str:
    """Cut from the middle, since long names often differ only at the end."""
    tail = (length - 1) // 2
    return name if len(name) <= length else f"{name[: length - 1 - tail]}…{name[-tail:]}"
