"""Where a view starts: the method that a table opens on, and the values that its slider offers."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linreg.methods.registry import METHODS
from linreg.support.arrays import Floats
from linreg.workflow import budgets
from linreg.workflow.model import Model
from linreg.workflow.problem import Problem

_LOCAL, _PLAIN, _PENALIZED = "lwlr", "ols", "ridge"
_DEEPEST = 1e-12
_RANGE_STOPS = 81


def opening_method(problem: Problem) -> str:
    """A local fit for one number. Else least squares (a date's trend), if it has rows to spare."""
    first = problem.X_train.iloc[:, 0]
    if len(problem.features) == 1 and first.dtype.kind in "iuf" and first.min() < first.max():
        return _LOCAL
    plain = Model(problem, METHODS[_PLAIN])
    spare = len(plain.design.terms) < plain.method.most_terms(len(problem.y_train))
    return _PLAIN if spare else _PENALIZED


def default_values(model: Model) -> Floats:
    """The method's own: stretched to the last bend of its path, thinned where each is slow."""
    X, y = model.problem.X_train, model.problem.y_train
    values = np.sort(model.method.default_values(X, y, **model.options))
    few = min(budgets.MOST_TERMS_TRACED, len(y) / 2)
    if model.method.piecewise and len(model.design.terms) <= few:
        path: Any = model.sweep(np.zeros(1))
        bends = path.knots[path.knots > _DEEPEST * values[-1]]
        return np.geomspace(bends.min(initial=4 * values[0]) / 4, values[-1], len(values))
    stride = math.ceil(len(values) / budgets.values_scored(model, len(values)))
    return values[::-stride][::-1]  # from the top, since the smallest are the slowest


def slider_values(model: Model, low: float | None = None, high: float | None = None) -> Floats:
    """Between the ends given, or else those of the default values."""
    if not model.method.parameter:
        return np.zeros(1)
    values = default_values(model)
    if low or high:
        count = budgets.values_scored(model, _RANGE_STOPS)
        return stops(np.geomspace(low or values[0], high or values[-1], count))
    # Rounding must not pull the last λ below the one that zeroes every LASSO slope.
    return stops([*values[:-1], 1.006 * values[-1]])


def stops(values: ArrayLike, digits: int = 3) -> Floats:
    """Slider positions rounded so that the number in the box is exactly the one computed."""
    return np.unique([float(f"{value:.{digits}g}") + 0.0 for value in np.ravel(values)])
