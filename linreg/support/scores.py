"""How close predictions are to the truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.results import read_only
from linreg.support.weights import total_weight, weights_of

# A spread this small beside the mean is rounding error: the values are constant.
ROUNDING = 2 * float(np.finfo(float).eps)


@dataclass(frozen=True)
class Scores:
    """Each field but n is a float, or an array over the values of a sweep. Undefined is NaN."""

    n: int
    rss: Any
    mse: Any
    rmse: Any
    mae: Any
    r2: Any
    correlation: Any


def ratio(numerator: Any, denominator: Any) -> Any:
    """The quotient, or NaN where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def mean_of(values: Floats, weights: Floats | None = None) -> Any:
    """The mean along the last axis."""
    return values.mean(axis=-1) if weights is None else values @ (weights / weights.sum())


def weighted(values: Floats, weights: Floats | None) -> Floats:
    """The values times √weight, so that their sums of squares are weighted."""
    return values if weights is None else values * np.sqrt(weights)


def sd_of(values: Floats, weights: Floats | None = None) -> Any:
    """The standard deviation along the last axis, with the total weight as divisor."""
    return np.sqrt(mean_of(centered(values, weights) ** 2, weights))


def centered(values: Floats, weights: Floats | None = None) -> Floats:
    """Deviations from the mean along the last axis, exactly 0 where the values are constant."""
    deviations = values - values[..., :1]
    deviations -= mean_of(deviations, weights)[..., None]
    spread = np.sqrt(np.vecdot(deviations, deviations) / values.shape[-1])
    deviations[spread <= ROUNDING * np.abs(values[..., 0])] = 0
    return deviations


def measures(n: int, weight: float, rss: Any, tss: Any, fit_ss: Any, cross: Any) -> dict[str, Any]:
    """Scores from the RSS, and the centred sums of squares and products of y and the fit."""
    return {
        "n": n,
        "rss": rss,
        "mse": rss / weight,
        "rmse": np.sqrt(rss / weight),
        "r2": 1 - ratio(rss, tss),
        "correlation": np.clip(ratio(cross, np.sqrt(tss) * np.sqrt(fit_ss)), -1, 1),
    }


def score(y: Any, predicted: Any, *, weights: Any = None) -> Scores:
    """Score predictions of shape (rows,), or (values, rows) for a whole sweep.

    With weights, RSS is Σwr², and each mean is divided by Σw.
    """
    given, y, predicted = y, np.asarray(y, dtype=float), np.asarray(predicted, dtype=float)
    if y.ndim != 1 or predicted.shape[-1:] != y.shape:
        raise LinregError(f"y has shape {y.shape}, but the predictions have {predicted.shape}.")
    if not len(y):
        raise LinregError("There are no rows to score.")
    w = weights_of(weights, len(y), given)
    if w is not None and not w.all():
        y, predicted, w = y[w > 0], predicted[..., w > 0], w[w > 0]
    errors = np.abs(y - predicted)
    mae, errors = mean_of(errors, w), weighted(errors, w)
    actual, fit = weighted(centered(y, w), w), weighted(centered(predicted, w), w)
    sums = np.vecdot(errors, errors), actual @ actual, np.vecdot(fit, fit), fit @ actual
    fields = measures(len(y), total_weight(w, len(y)), *sums)
    fields["mae"] = mae
    n = fields.pop("n")
    return Scores(n, **{k: read_only(v) if np.ndim(v) else float(v) for k, v in fields.items()})
