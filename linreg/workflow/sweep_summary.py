"""What a view shows of a model at each value of its parameter. No fit is kept, so it is small."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.evaluation.cross_validation import CrossValidation
from linreg.methods.linear import LinearSweep, PenalizedPath
from linreg.methods.sweep import Sweep
from linreg.support import progress
from linreg.support.arrays import Floats, Ints
from linreg.support.sampling import sample_rows
from linreg.support.scores import score
from linreg.workflow.model import Model

_MOST_PREDICTIONS_KEPT = 2000
_MOST_KNOTS = 200


@dataclass(frozen=True)
class ScoredRows:
    """The training rows or the test rows."""

    scores: pd.DataFrame  # a row for each value
    total: int
    actual: pd.Series  # of the rows kept for drawing, by row number
    predicted: Floats  # (values, rows kept)

    @property
    def scored(self) -> int:
        return int(self.scores["n"].iloc[0])


@dataclass(frozen=True)
class Coefficients:
    """Each array has a row for each value."""

    values: Floats
    terms: tuple[str, ...]
    term_features: tuple[str, ...]
    term_sizes: Floats  # the largest absolute value of each
    original: Floats
    standardized: Floats
    intercepts: Floats
    notes: tuple[str, ...]
    l1_norm: Floats | None = None
    objective: Floats | None = None
    events: pd.DataFrame | None = None  # LASSO: where each term enters or leaves


@dataclass(frozen=True)
class SweepSummary:
    values: Floats
    df: Floats
    train: ScoredRows
    test: ScoredRows | None
    validation: CrossValidation
    coefficients: Coefficients | None
    uncentred: bool  # whether the training R² compares the fit with 0 and not with the mean

    def figures(self, index: int) -> pd.DataFrame:
        """Every score at one value: a column for each set of rows."""
        sets = {"training": self.train, "test": self.test}
        table = pd.DataFrame({n: rows.scores.iloc[index] for n, rows in sets.items() if rows})
        cv = self.validation
        table["cross-validated"] = pd.Series(
            {"n": cv.scored_rows, "mse": cv.mse[index], "rmse": cv.rmse[index]}
        )
        return table


def summarize_sweep(
    model: Model, values: Floats, folding: Mapping[str, Any], most: int | None
) -> SweepSummary:
    """Score at `most` so many rows of each set, or with None on all."""
    problem, sweep = model.problem, model.sweep(values)
    stages = iter(progress.steps(range(3)))
    next(stages)
    validation = model.cross_validate(values, **folding, max_scored=most)
    next(stages)
    y = problem.y_train
    if model.method.linear:
        train, df = _scored(sweep, problem.X_train, y, most), sweep.df
    else:
        # The rows that cross-validation scores, so that the two errors can be compared.
        rows = sample_rows(len(y), most or len(y), folding["seed"])
        fitted, df = sweep.at_training_rows(rows)
        train = _scored_sample(y, rows, fitted)
    next(stages)
    test = _scored(sweep, problem.X_test, problem.y_test, most) if len(problem.y_test) else None
    next(stages, None)
    if not isinstance(sweep, LinearSweep):
        return SweepSummary(values, df, train, test, validation, None, uncentred=False)
    if uncentred := sweep.uncentred_r2 is not None:
        train.scores["r2"] = sweep.uncentred_r2
    return SweepSummary(values, df, train, test, validation, _coefficients(sweep), uncentred)


def at_knots(model: Model, values: Floats) -> Coefficients | None:
    """The coefficients at the values and at the bends of the path, if it is piecewise linear."""
    if not model.method.piecewise:
        return None
    path: Any = model.sweep(values)
    bends = path.knots[path.knots > values.min()][:_MOST_KNOTS]
    return _coefficients(model.sweep(np.union1d(values, bends)))


def _coefficients(sweep: Any) -> Coefficients:
    penalized = isinstance(sweep, PenalizedPath)
    return Coefficients(
        sweep.values,
        sweep.design.terms,
        sweep.design.term_features,
        np.maximum(sweep.matrix.max(axis=0), -sweep.matrix.min(axis=0)),
        sweep.coefs.to_numpy(),
        sweep.standardized_coefs.to_numpy(),
        sweep.intercepts,
        () if penalized else sweep.at(sweep.values[0]).notes,
        *(getattr(sweep, name, None) for name in ("l1_norm", "objective", "events")),
    )


def _scored(sweep: Sweep, X: pd.DataFrame, y: pd.Series, most: int | None) -> ScoredRows:
    if most:
        rows = sample_rows(len(y), most)
        return _scored_sample(y, rows, sweep.predict(X.iloc[rows]))
    kept = sample_rows(len(y), _MOST_PREDICTIONS_KEPT)
    return ScoredRows(sweep.scores(X, y), len(y), y.iloc[kept], sweep.predict(X.iloc[kept]))


def _scored_sample(y: pd.Series, rows: Ints, predicted: Floats) -> ScoredRows:
    scores = pd.DataFrame(vars(score(y.iloc[rows], predicted))).drop(columns="mae")
    kept = sample_rows(len(rows), _MOST_PREDICTIONS_KEPT)
    return ScoredRows(scores, len(y), y.iloc[rows[kept]], predicted[:, kept])
