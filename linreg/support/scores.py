"""How close predictions are to the truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.results import read_only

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


def centered(values: Floats) -> Floats:
    """Deviations from the mean along the last axis, exactly 0 where the values are constant."""
    deviations = values - values[..., :1]
    deviations -= deviations.mean(axis=-1, keepdims=True)
    spread = np.sqrt(np.vecdot(deviations, deviations) / values.shape[-1])
    deviations[spread <= ROUNDING * np.abs(values[..., 0])] = 0
    return deviations


def measures(n: int, rss: Any, tss: Any, fit_ss: Any, cross: Any) -> dict[str, Any]:
    """Scores from the RSS, and the centred sums of squares and products of y and the fit."""
    return {
        "n": n,
        "rss": rss,
        "mse": rss / n,
        "rmse": np.sqrt(rss / n),
        "r2": 1 - ratio(rss, tss),
        "correlation": np.clip(ratio(cross, np.sqrt(tss) * np.sqrt(fit_ss)), -1, 1),
    }


def score(y: Any, predicted: Any) -> Scores:
    """Score predictions of shape (rows,), or (values, rows) for a whole sweep."""
    y, predicted = np.asarray(y, dtype=float), np.asarray(predicted, dtype=float)
    if y.ndim != 1 or predicted.shape[-1:] != y.shape:
        raise LinregError(f"y has shape {y.shape}, but the predictions have {predicted.shape}.")
    if not len(y):
        raise LinregError("There are no rows to score.")
    errors = np.abs(y - predicted)
    rss, mae = np.vecdot(errors, errors), errors.mean(axis=-1)
    actual, fit = centered(y), centered(predicted)
    fields = measures(len(y), rss, actual @ actual, np.vecdot(fit, fit), fit @ actual)
    fields["mae"] = mae
    n = fields.pop("n")
    return Scores(n, **{k: read_only(v) if np.ndim(v) else float(v) for k, v in fields.items()})
