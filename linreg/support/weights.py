"""Precision weights: a row of weight w has noise of variance σ²/w.

A labelled X or y can carry its rows' weights, so that no fit or score of any part of it can
overlook them.
"""

from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from linreg.errors import LinregError
from linreg.support.arrays import Floats

# Beyond this ratio the lightest rows are lost in the rounding error of the heaviest.
LARGEST_RATIO = 1e16
_LARGEST_WEIGHT = 1e100
_CARRIED = "linreg.weights"

Labelled = TypeVar("Labelled", pd.DataFrame, pd.Series)


@dataclass(frozen=True, eq=False)
class _Carried:
    by_label: pd.Series

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # pandas copies `attrs` at every step


def carrying(rows: Labelled, weights: pd.Series | None) -> Labelled:
    """The same rows, with these weights, which are found by row label."""
    if weights is None:
        return rows
    marked = rows.copy(deep=False)
    marked.attrs[_CARRIED] = _Carried(weights)
    return marked


def carried(rows: Any) -> Floats | None:
    """The weights that these rows carry, if any."""
    if not isinstance(rows, pd.Series | pd.DataFrame) or _CARRIED not in rows.attrs:
        return None
    known = rows.attrs[_CARRIED].by_label
    positions = known.index.get_indexer(rows.index)
    if rows.index.name != known.index.name or (positions < 0).any():
        raise LinregError(
            "These rows are weighted, but have lost the labels that their weights go by. "
            "Keep their index, or pass weights=."
        )
    return known.to_numpy(float)[positions]


def weights_of(given: Any, count: int, *rows: Any) -> Floats | None:
    """A checked copy of the weights given, or else of those that the first such `rows` carry."""
    if given is None:
        given = next((found for part in rows if (found := carried(part)) is not None), None)
    return None if given is None else checked(given, count)


def checked(given: Any, count: int, label: str = "weights") -> Floats:
    """A copy of one weight for each row, or of one for all. Some may be 0."""
    if isinstance(given, str):
        raise LinregError(f"weights can name a column, such as {given!r}, only beside a formula.")
    try:
        weights: Floats = np.ma.filled(np.ma.array(given, dtype=float, copy=True), np.nan)
    except (TypeError, ValueError, OverflowError):
        raise LinregError(f"{label} must hold a number for each row.") from None
    if not weights.ndim:
        weights = np.full(count, weights)
    if weights.shape != (count,):
        found = f"{len(weights):,}" if weights.ndim == 1 else f"shape {weights.shape}"
        raise LinregError(f"{label} must hold one number for each of {count:,} rows, not {found}.")
    if not (valid := np.isfinite(weights) & (weights >= 0)).all():
        row = int(valid.argmin())
        raise LinregError(
            f"{label} must be finite and not negative, but row {row + 1} has {weights[row]:g}."
        )
    if count and not weights.any():
        raise LinregError(f"{label} must not all be zero: that leaves no row.")
    heaviest, lightest = weights.max(initial=0), weights.min(initial=np.inf, where=weights > 0)
    if heaviest > _LARGEST_WEIGHT or lightest < 1 / _LARGEST_WEIGHT:
        raise LinregError(f"{label} must lie between 1e-100 and 1e100. Rescale them.")
    if heaviest > LARGEST_RATIO * lightest:
        raise LinregError(
            f"{label} run from {lightest:.3g} to {heaviest:.3g}. With a ratio above 1e16 the fit "
            "would lose its digits. To leave a row out, give it weight 0."
        )
    return weights


def total_weight(weights: Floats | None, count: int) -> float:
    return count if weights is None else float(weights.sum())


def average_noise_weight(weights: Floats | None) -> float:
    """The weight of a row whose noise has the mean variance of these rows'."""
    return 1.0 if weights is None else float(1 / np.mean(1 / weights))
