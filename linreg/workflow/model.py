"""A method with its options, bound to a problem's training rows.

Its held-out errors are in the target's own units, so that models with and without a log compare.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from linreg.design.matrix import Design
from linreg.design.rows import Rows
from linreg.evaluation.cross_validation import CrossValidation, cross_validate
from linreg.evaluation.held_out import HeldOut, held_out
from linreg.methods.fit import Fit
from linreg.methods.method import Method
from linreg.methods.sweep import Sweep
from linreg.support.arrays import Floats
from linreg.support.results import lazy
from linreg.workflow.problem import Problem


@dataclass(frozen=True)
class Model:
    problem: Problem
    method: Method
    options: Mapping[str, Any] = field(default_factory=dict)
    errors: Mapping[str, Any] = field(default_factory=dict)  # the keywords to `with_errors`

    @lazy
    def design(self) -> Design:
        intercept = self.options.get("intercept", True)
        return Design.learn(self.problem.X_train, intercept, self.method.linear)

    def encode(self) -> Rows:
        return self.method.encode(self.problem.X_train, self.problem.y_train, self.options)

    def fit(self, value: float) -> Fit:
        X, y = self.problem.X_train, self.problem.y_train
        return self.with_errors(self.method.fit(X, y, value, **self.options))

    def with_errors(self, fit: Any) -> Fit:
        """A fit to these rows, with the kind of standard errors that was asked for."""
        found: Fit = fit.with_errors(**self.errors) if self.errors else fit
        return found

    def fit_like(self, other: Fit) -> Fit:
        """With the centres and knots of a fit to other rows, so that the coefficients compare."""
        curves = {f: coding for f, coding in other.design.codings.items() if f.is_curve}
        rows = self.encode().under(self.design.recoded(curves), self.problem.X_train)
        return self.method.solve(rows, np.zeros(1), **self.options).at(0)

    def sweep(self, values: Floats) -> Sweep:
        return self.method.sweep(self.problem.X_train, self.problem.y_train, values, **self.options)

    def cross_validate(self, values: Floats, **folding: Any) -> CrossValidation:
        X, y = self.problem.X_train, self.problem.y_train
        return cross_validate(
            self.method.name, X, y, values, own_units=True, **folding, **self.options
        )

    def held_out(self, values: Floats, **folding: Any) -> HeldOut:
        X, y = self.problem.X_train, self.problem.y_train
        return held_out(self.method.name, X, y, values, own_units=True, **folding, **self.options)
