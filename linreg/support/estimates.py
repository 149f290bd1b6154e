"""Scores for all the rows, estimated from a weighted sample, each with the range that holds it."""

from typing import Any, NamedTuple

import numpy as np

from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.sampling import RowSample
from linreg.support.scores import centered, mean_of, ratio, weighted
from linreg.support.weights import carried, total_weight

# Standard errors each way. Squared errors have long tails, so two would hold too few.
_REACH = 4
_CLOSE = 0.03
_CAPPED_ABOVE = 0.99  # a quantile
_WILD_SHARE = 0.02  # of the squared error of all the rows


class Estimate(NamedTuple):
    """Each field is a float, or an array over the values of a sweep."""

    value: Any
    low: Any
    high: Any

    def __repr__(self) -> str:
        return f"{self.value} (from {self.low} to {self.high})"

    @classmethod
    def exact(cls, value: Any) -> "Estimate":
        """A figure from all the rows."""
        return cls(value, value, value)

    @classmethod
    def around(cls, value: Any, stderr: Any, least: float = 0, most: float = np.inf) -> "Estimate":
        """A figure with this standard error from sampling, which must lie within these limits."""
        return cls(value, *(np.clip(value + s * _REACH * stderr, least, most) for s in (-1, 1)))

    @property
    def close(self) -> Any:
        """Whether the value is within 3% of all the range, so that it can stand alone."""
        ends = np.array([self.low, self.high])
        return ~(np.isinf(ends) | (np.abs(ends - self.value) > _CLOSE * np.abs(ends))).any(axis=0)

    def root(self) -> "Estimate":
        """Of the square root."""
        return Estimate(*np.sqrt(self))

    def at(self, index: Any) -> "Estimate":
        """At some of a sweep's values."""
        return Estimate(*(np.asarray(part)[index] for part in self))


def estimate_scores(y: Any, predicted: Any, sample: RowSample) -> dict[str, Estimate]:
    """rss, mse, rmse, r2 and correlation on all of y, from predictions for the sample's rows."""
    w, y, predicted = carried(y), np.asarray(y, dtype=float), np.asarray(predicted, dtype=float)
    if y.shape != (sample.total,) or predicted.shape[-1:] != (len(sample),):
        raise LinregError(
            f"Give y for all {sample.total:,} rows, and predictions for {len(sample):,} of them."
        )
    actual, variance = y[sample.positions], mean_of(centered(y, w) ** 2, w)
    counts = np.ones(len(sample)) if w is None else w[sample.positions]
    mse = estimate_mse(y, weighted(actual - predicted, counts), sample, counts)
    u, v = _standardized(actual, sample, counts), _standardized(predicted, sample, counts)
    r = sample.mean(u * v)
    influence = u * v - r[..., None] * (u**2 + v**2) / 2  # of each row on the correlation
    correlation = Estimate.around(r, sample.stderr(influence), -1, 1)
    return {
        "rss": Estimate(*(total_weight(w, sample.total) * part for part in mse)),
        "mse": mse,
        "rmse": mse.root(),
        "r2": Estimate(*(1 - ratio(part, variance) for part in (mse.value, mse.high, mse.low))),
        "correlation": correlation._replace(low=np.where(np.isinf(mse.high), -1, correlation.low)),
    }


def estimate_mse(y: Floats, errors: Floats, sample: RowSample, counts: Any = 1.0) -> Estimate:
    """From the errors of the sample's rows, each times the root of how much it `counts`.

    No standard error foresees a wild prediction outside the sample. So the range allows for one
    more like the wildest seen, and has no upper end where that one alone matters.
    """
    squares, rows = errors**2, (sample.weights * counts).sum()

    def mean(values: Floats) -> Estimate:
        value = values @ sample.weights / rows
        stderr = sample.stderr(values - value[..., None] * counts) * sample.total / rows
        return Estimate.around(value, stderr)

    # One vast error makes a vast standard error. Counting it for its own row alone gives a floor.
    cap = np.quantile(squares * sample.weights, _CAPPED_ABOVE, axis=-1, keepdims=True)
    mse, capped = mean(squares), np.minimum(squares, cap / sample.weights)
    low = np.maximum(mse.low, mean(capped).low + (squares - capped).sum(axis=-1) / rows)
    # A sober prediction of an outlying y is not wild: the sample sees y, and takes such rows.
    departures = (np.sqrt(counts) * (y[sample.positions] - y.mean()) - errors) ** 2
    wildest = np.minimum(squares, departures).max(axis=-1) / rows * (not sample.complete)
    beyond = np.where(wildest > _WILD_SHARE * mse.value, np.inf, wildest)
    return Estimate(mse.value, np.minimum(low, mse.value), mse.high + beyond)


def _standardized(values: Floats, sample: RowSample, counts: Floats) -> Floats:
    deviations = weighted(centered(values, sample.weights * counts), counts)
    return ratio(deviations, np.sqrt(sample.mean(deviations**2))[..., None])
