"""What a view shows of a model at each value of its parameter. No fit is kept, so it is small."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.evaluation.cross_validation import CrossValidation
from linreg.methods.linear import PenalizedPath
from linreg.methods.lwlr import LocalFit, LocalPath
from linreg.methods.ols import LeastSquaresSweep
from linreg.methods.sweep import Sweep
from linreg.support import progress
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.sampling import sample_rows
from linreg.support.scores import score
from linreg.workflow.model import Model

_MOST_PREDICTIONS_KEPT = 2000
_CURVE_POINTS = 400
_MOST_KNOTS = 200
_POINTED_AT, _STEPS_POINTED_AT = (7, 101), 5_000_000
_MOST_WEIGHTS_KEPT = 500


@dataclass(frozen=True)
class Side:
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
class Survey:
    values: Floats
    df: Floats
    train: Side
    test: Side | None
    validation: CrossValidation
    coefficients: Coefficients | None
    uncentred: bool  # whether the training R² compares the fit with 0 and not with the mean

    def figures(self, index: int) -> pd.DataFrame:
        """Every score at one value: a column for each set of rows."""
        sides = {"training": self.train, "test": self.test}
        table = pd.DataFrame({n: side.scores.iloc[index] for n, side in sides.items() if side})
        cv = self.validation
        table["cross-validated"] = pd.Series(
            {"n": cv.scored_rows, "mse": cv.mse[index], "rmse": cv.rmse[index]}
        )
        return table


@dataclass(frozen=True)
class Curves:
    """Predictions along one feature, with the others at typical values."""

    feature: str
    x: Floats
    y: Floats  # (values, points)
    supported: Bools | None


@dataclass(frozen=True)
class Neighbourhoods:
    """The local line, and some training rows' weights, at points along one feature."""

    x: Floats
    values: Floats
    slopes: Floats
    rows: Ints  # positions among the training rows
    weights: Floats  # (points, rows)
    effective_rows: Floats  # (Σw)² / Σw² over all the training rows


def survey(model: Model, values: Floats, folding: Mapping[str, Any]) -> Survey:
    problem, sweep = model.problem, model.sweep(values)
    stages = iter(progress.steps(range(3)))
    next(stages)
    validation = model.cross_validate(values, **folding)
    next(stages)
    if isinstance(sweep, LocalPath):
        train, df = _local_training(model, sweep, folding["seed"])
    else:
        train, df = _side(model, sweep, problem.X_train, problem.y_train), sweep.df
    next(stages)
    test = _side(model, sweep, problem.X_test, problem.y_test) if len(problem.y_test) else None
    next(stages, None)
    linear = coefficients(model, sweep) if model.method.linear else None
    uncentred = isinstance(sweep, LeastSquaresSweep) and not model.intercept
    if uncentred:
        train.scores["r2"] = sweep.at(0).r2
    return Survey(values, df, train, test, validation, linear, uncentred)


def coefficients(model: Model, sweep: Sweep) -> Coefficients:
    design, powers, features = sweep.design, model.problem.powers, set(model.problem.features)
    sources = tuple(
        f if f in features or not powers else powers.feature for f in design.term_features
    )
    sizes = np.maximum(sweep.matrix.max(axis=0), -sweep.matrix.min(axis=0))
    labels = (sweep.values, design.terms, sources, sizes)
    if isinstance(sweep, PenalizedPath):
        coefs = (sweep.coefs.to_numpy(), sweep.standardized_coefs.to_numpy(), sweep.intercepts)
        events = getattr(sweep, "events", None)
        return Coefficients(*labels, *coefs, (), sweep.l1_norm, sweep.objective, events)
    fits: list[Any] = [sweep.at(value) for value in sweep.values]
    return Coefficients(
        *labels,
        np.array([fit.coef for fit in fits]),
        np.array([fit.standardized_coef for fit in fits]),
        np.array([fit.intercept for fit in fits]),
        fits[0].notes,
    )


def at_knots(model: Model, values: Floats) -> Coefficients | None:
    """The coefficients at the values and at the bends of the path, if it is piecewise linear."""
    if not model.method.piecewise:
        return None
    path: Any = model.sweep(values)
    bends = path.knots[path.knots > values.min()][:_MOST_KNOTS]
    return coefficients(model, model.sweep(np.union1d(values, bends)))


def curves(model: Model, values: Floats, feature: str) -> Curves:
    points = _CURVE_POINTS
    if model.quadratic and model.most_scored:
        points = min(model.most_scored // 4, points)
    rows, sweep = model.problem.along(feature, points), model.sweep(values)
    x, inputs = rows[feature].to_numpy(), model.inputs(rows)
    if isinstance(sweep, LocalPath):
        return Curves(feature, x, *sweep.evaluate(inputs))
    return Curves(feature, x, sweep.predict(inputs), None)


def neighbourhoods(model: Model, k: float, feature: str) -> Neighbourhoods:
    fit = model.fit(k)
    count = np.clip(_STEPS_POINTED_AT // model.steps_per_prediction, *_POINTED_AT)
    queries = model.problem.along(feature, int(count))
    spacing = queries[feature].iloc[1] - queries[feature].iloc[0]
    queries[feature] = queries[feature].round(1 - int(np.floor(np.log10(spacing))))
    assert isinstance(fit, LocalFit)
    term, rows = fit.design.terms.index(feature), sample_rows(len(fit.y), _MOST_WEIGHTS_KEPT)
    step = max(10**6 // len(fit.y), 1)
    parts = []
    for start in progress.steps(range(0, len(queries), step)):
        lines = fit.local_lines(queries.iloc[start : start + step])
        weights = lines.weights
        effective = weights.sum(axis=1) ** 2 / np.vecdot(weights, weights)
        parts.append((lines.values, lines.slopes[:, term], weights[:, rows], effective))
    values, slopes, weights, effective = map(np.concatenate, zip(*parts, strict=True))
    return Neighbourhoods(queries[feature].to_numpy(), values, slopes, rows, weights, effective)


def _side(model: Model, sweep: Sweep, X: pd.DataFrame, y: pd.Series) -> Side:
    if model.most_scored:
        rows = sample_rows(len(y), model.most_scored)
        return _scored_sample(y, rows, sweep.predict(model.inputs(X.iloc[rows])))
    kept = sample_rows(len(y), _MOST_PREDICTIONS_KEPT)
    scores = sweep.scores(model.inputs(X), y)
    return Side(scores, len(y), y.iloc[kept], sweep.predict(model.inputs(X.iloc[kept])))


def _local_training(model: Model, path: LocalPath, seed: int) -> tuple[Side, Floats]:
    y = model.problem.y_train
    # The rows that cross-validation scores, so that the two errors can be compared.
    rows = sample_rows(len(y), model.most_scored or len(y), seed)
    training = path.training(rows)
    return _scored_sample(y, rows, training.fitted), training.leverage.mean(axis=1) * len(y)


def _scored_sample(y: pd.Series, rows: Ints, predicted: Floats) -> Side:
    scores = pd.DataFrame(vars(score(y.iloc[rows], predicted))).drop(columns="mae")
    kept = sample_rows(len(rows), _MOST_PREDICTIONS_KEPT)
    return Side(scores, len(y), y.iloc[rows[kept]], predicted[:, kept])
