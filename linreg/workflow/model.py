"""A method with its options, bound to a problem's training rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.design.matrix import Design, encode
from linreg.evaluation.cross_validation import CrossValidation, cross_validate
from linreg.methods.fit import Fit
from linreg.methods.lwlr import MAX_TERMS
from linreg.methods.registry import METHODS, Method
from linreg.methods.sweep import Sweep
from linreg.support.arrays import Floats
from linreg.support.results import lazy
from linreg.workflow.problem import Problem

# Where each prediction costs a pass over the training rows, a view scores a sample of rows.
_STEPS_SCORED = 2_100_000
_STEPS_AT_ONE_VALUE = 10**8
_FEWEST_SCORED = 100
_SLOW_STEPS = 100_000
_MOST_SCORED_LOCALLY = 20_000
_MOST_TERMS_TRACED = 200
_DEEPEST = 1e-12


@dataclass(frozen=True)
class Model:
    problem: Problem
    method: Method
    options: Mapping[str, Any] = field(default_factory=dict)
    scores_every_row: bool = False

    def inputs(self, X: pd.DataFrame) -> pd.DataFrame:
        """Rows of features as the method takes them: only linear methods get polynomial terms."""
        return self.problem.with_powers(X) if self.method.linear else X

    def fit(self, value: float) -> Fit:
        return self.method.fit(*self._training(), value, **self.options)

    def sweep(self, values: Floats) -> Sweep:
        return self.method.sweep(*self._training(), values, **self.options)

    def default_values(self) -> Floats:
        """The method's own: stretched to the last bend of its path, thinned where each is slow."""
        values = np.sort(self.method.default_values(*self._training(), **self.options))
        few = min(_MOST_TERMS_TRACED, len(self.problem.y_train) / 2)
        if self.method.piecewise and len(self.design.terms) <= few:
            path: Any = self.sweep(np.zeros(1))
            bends = path.knots[path.knots > _DEEPEST * values[-1]]
            return np.geomspace(bends.min(initial=4 * values[0]) / 4, values[-1], len(values))
        return values[::3] if self.slow else values

    @property
    def intercept(self) -> bool:
        return bool(self.options.get("intercept", True))

    @lazy
    def design(self) -> Design:
        return encode(*self._training(), self.intercept)[0]

    def cross_validate(self, values: Floats, **folding: Any) -> CrossValidation:
        X, y = self._training()
        scoring: dict[str, Any] = {"max_scored": self.most_scored} | folding
        return cross_validate(self.method.name, X, y, values, **scoring, **self.options)

    @property
    def quadratic(self) -> bool:
        """Whether predicting every training row takes n² steps."""
        return not self.method.linear and self.method.quadratic(self.design)

    @property
    def steps_per_prediction(self) -> int:
        """The work of one local fit: a step is one training row, with up to ten terms."""
        return len(self.problem.y_train) * max(len(self.design.terms), 10) ** 2 // 100

    @property
    def slow(self) -> bool:
        """Whether a sweep takes seconds, even on the fewest rows scored."""
        return self.quadratic and self.steps_per_prediction > _SLOW_STEPS

    @property
    def most_scored(self) -> int | None:
        """How many rows a whole sweep can be scored on at interactive speed; None for all."""
        if self.scores_every_row:
            return None
        if self.quadratic:
            return max(_STEPS_SCORED // self.steps_per_prediction, _FEWEST_SCORED)
        return None if self.method.linear else _MOST_SCORED_LOCALLY

    def on_every_row(self) -> "Model":
        """The model that scores all rows, if this takes a sample and one value is quick on all."""
        rows = len(self.problem.y_train) + len(self.problem.y_test)
        sampled = (self.most_scored or rows) < max(
            len(self.problem.y_train), len(self.problem.y_test)
        )
        quick = self.quadratic and rows * self.steps_per_prediction <= _STEPS_AT_ONE_VALUE
        return replace(self, scores_every_row=True) if sampled and quick else self

    def _training(self) -> tuple[pd.DataFrame, pd.Series]:
        return self.inputs(self.problem.X_train), self.problem.y_train


def opening_method(problem: Problem) -> str:
    """LWLR, or ridge on a table that LWLR would refuse or be slow on."""
    local = Model(problem, METHODS["lwlr"])
    too_wide = len(local.design.terms) > min(MAX_TERMS, len(problem.y_train))
    return "ridge" if too_wide or local.slow else "lwlr"
