"""A model's predictions along one feature, with the others at typical values."""

from dataclasses import dataclass

import numpy as np

from linreg.methods.lwlr import LocalFit
from linreg.support import progress
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.sampling import sample_rows
from linreg.workflow import budgets
from linreg.workflow.model import Model

_MOST_WEIGHTS_KEPT = 500


@dataclass(frozen=True)
class Curves:
    feature: str
    x: Floats
    y: Floats  # (values, points)
    supported: Bools | None


def trace_curves(model: Model, values: Floats, feature: str) -> Curves:
    rows = model.problem.along(feature, budgets.curve_points(model))
    return Curves(feature, rows[feature].to_numpy(), *model.sweep(values).evaluate(rows))


@dataclass(frozen=True)
class Neighbourhoods:
    """The local line, and some training rows' weights, at points along one feature."""

    x: Floats
    values: Floats
    slopes: Floats
    rows: Ints  # positions among the training rows
    weights: Floats  # (points, rows)
    effective_rows: Floats  # (Σw)² / Σw² over all the training rows


def neighbourhoods(model: Model, k: float, feature: str) -> Neighbourhoods:
    fit = model.fit(k)
    queries = model.problem.along(feature, budgets.points_pointed_at(model))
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
