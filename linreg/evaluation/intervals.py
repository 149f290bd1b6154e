"""Prediction intervals for any fit, as wide as its errors on rows that it has not seen.

The margin is a quantile of |error| / spread, as in locally weighted conformal prediction (Lei,
G'Sell, Rinaldo, Tibshirani and Wasserman, 2018), with the errors of cross-validation.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc, stdtrit

from linreg.evaluation.folds import make_folds
from linreg.evaluation.held_out import errors_by_row, route_of
from linreg.evaluation.spread import Trend, bins_of, learn_trends, spread_at
from linreg.methods.fit import Fit
from linreg.methods.registry import find_method
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.sampling import sample_rows
from linreg.support.scores import ratio, weighted

TEXTBOOK, HELD_OUT, RESIDUALS = "textbook", "held-out errors", "residuals"
_FOLDS = 10
_FORWARD_FOLDS = 2  # long ones, since errors grow with the time ahead
# The textbook interval fails if its misses, beside their due, are beyond these multiples and
# beyond chance: at 95%, a coverage under 93% or over 97.5%, or under 92% in a fifth of the rows.
_MOST_MISSES, _FEWEST_MISSES, _MOST_IN_A_FIFTH = 1.4, 0.5, 1.6
_CHANCE = 0.005


@dataclass(frozen=True, eq=False)
class Calibration:
    """What a fit's errors say about its intervals at one level."""

    kind: str  # TEXTBOOK, HELD_OUT or RESIDUALS
    level: float
    rows: int  # whose errors were measured
    trends: list[Trend]
    margin: float  # where the spread and the weight are 1; NaN if the errors are unknown
    textbook_failed: bool = False
    # For a weighted fit whose noise follows its terms: the spread of a row of unknown weight.
    unweighted: "Calibration | None" = None

    def intervals(self, fit: Any, X: Any, weights: Floats | None = None) -> pd.DataFrame:
        """As `fit.intervals`, with confidence limits only where the fit has its own."""
        own = hasattr(fit, "intervals")
        if own:
            table = fit.intervals(X, self.level, weights=weights)
        else:
            table = pd.DataFrame({"fit": fit.predict(X)})
        if self.kind == TEXTBOOK:
            return table
        middle, margin = table["fit"].to_numpy(), np.full(len(table), self.margin)
        margin *= np.sqrt(fit.noise_variance(weights, len(table)))
        if self.trends:
            margin *= spread_at(self.trends, _directions(fit.design.matrix(X), middle))
        if own:  # far from the training rows, the doubt about the fit itself is the greater
            margin = np.fmax(margin, table["confidence_high"].to_numpy() - middle)
        return table.assign(prediction_low=middle - margin, prediction_high=middle + margin)


def calibrate(fit: Fit, level: float, most: int, forward: bool = False) -> Calibration:
    """From the errors of about `most` training rows; if `forward`, each from earlier rows only."""
    kind, rows, errors = _errors(fit, most, forward)
    if not (known := np.isfinite(errors)).any():
        return Calibration(kind, level, 0, [], np.nan)
    rows, errors = rows[known], errors[known]
    directions = _directions(fit.matrix[rows], fit.y[rows] - errors)

    def from_errors(errors: Floats) -> Calibration:
        trends = learn_trends(directions, errors)
        margin = _quantile(np.abs(errors) / spread_at(trends, directions), level)
        return Calibration(kind, level, len(rows), trends, margin)

    found = from_errors(errors)
    if fit.weights is not None:
        errors = weighted(errors, fit.weights[rows])
        found = replace(from_errors(errors), unweighted=found if found.trends else None)
    if not hasattr(fit, "standardized_residuals"):
        return found
    missed = _textbook_misses(fit, level, rows, errors, forward)
    if _as_promised(missed, 1 - level, [directions[:, t.direction] for t in found.trends]):
        return replace(found, kind=TEXTBOOK, trends=[], margin=np.nan)
    return replace(found, textbook_failed=True)


def _errors(fit: Fit, most: int, forward: bool) -> tuple[str, Ints, Floats]:
    """Their kind, some training rows, and an error for each like that of a new row."""
    n = len(fit.y)
    if fit.recipe is None or n < 2:
        # Generalised cross-validation: each row is taken to have the mean leverage.
        rows = sample_rows(n, most)
        return RESIDUALS, rows, fit.residuals[rows] * ratio(n, n - fit.df)
    name, value, options = fit.recipe
    folds: float = min(_FOLDS, n)
    if forward:
        folds = min(_FORWARD_FOLDS, n // 2)
    elif n >= _FOLDS * most:  # one fold holds enough rows, and takes one refit
        folds = most / n
    plan = make_folds(n, folds, 0, True, most, forward).row_by_row()
    _, batches = route_of(find_method(name))(fit.rows, np.array([value]), plan, **options)
    rows, errors = errors_by_row(batches, fit.rows, plan, 1)
    return HELD_OUT, rows, errors[0]


def _directions(matrix: Floats, predicted: Floats) -> Floats:
    """What the spread may change along: the prediction, and each term."""
    return np.column_stack([predicted, matrix])


def _textbook_misses(fit: Any, level: float, rows: Ints, errors: Floats, forward: bool) -> Bools:
    """Whether each row lies outside the textbook interval of the fit to the other rows."""
    df, upper = fit.df_resid, (1 + level) / 2
    if forward:  # a new row comes later
        variance = 1 + fit.leverage[rows]
        return np.asarray(np.abs(errors) > fit.sigma * stdtrit(df, upper) * np.sqrt(variance))
    # The studentised residual is r √((df − 1) / (df − r²)), and has df − 1 degrees of freedom.
    squares = fit.standardized_residuals[rows] ** 2
    return np.asarray(squares * (df - 1) > stdtrit(df - 1, upper) ** 2 * (df - squares))


def _as_promised(missed: Bools, due: float, directions: list[Floats]) -> bool:
    """Over all the rows, and in each fifth of them along these directions."""

    def too_many(misses: Any, rows: Any, multiple: float) -> bool:
        chance = bdtrc(misses - 1, rows, due)
        return bool(np.any((misses > multiple * due * rows) & (chance < _CHANCE)))

    misses, rows = int(missed.sum()), len(missed)
    too_few = misses < _FEWEST_MISSES * due * rows and bdtr(misses, rows, due) < _CHANCE
    fifths = (bins_of(direction, 5) for direction in directions)
    return not (
        too_few
        or too_many(misses, rows, _MOST_MISSES)
        or any(too_many(np.bincount(f, missed), np.bincount(f), _MOST_IN_A_FIFTH) for f in fifths)
    )


def _quantile(scores: Floats, level: float) -> float:
    """What a further score stays within. Too few scores cannot show it, so Student's t helps."""
    count = len(scores)
    if (rank := int(np.ceil(round((count + 1) * level, 9)))) <= count:
        return float(np.partition(scores, rank - 1)[rank - 1])
    root_mean_square = np.hypot.reduce(scores) / count**0.5
    return float(max(scores.max(), root_mean_square * stdtrit(count, (1 + level) / 2)))
