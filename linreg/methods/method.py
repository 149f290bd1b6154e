"""What a method brings. All the rest of the package knows a method only through this record."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.design.rows import Rows, encode
from linreg.errors import LinregError
from linreg.methods.fit import Fit
from linreg.methods.sweep import Sweep
from linreg.support.arguments import parameter_value, parameter_values
from linreg.support.arrays import Floats
from linreg.support.folds import Errors
from linreg.support.settings import Flag, Setting


@dataclass(frozen=True)
class Parameter:
    """The number that a method's slider moves. A larger value gives a smoother fit."""

    name: str  # as a keyword, and in a link
    symbol: str
    label: str
    slider: str  # the slider's label
    ends: tuple[str, str] = ("", "")  # what each end of the slider means
    limits: tuple[float, float] = (1e-100, 1e100)  # of a typed value

    def one(self, value: Any) -> float:
        """One valid value."""
        return parameter_value(value, self._named, zero_allowed=self.limits[0] == 0)

    def several(self, values: Any) -> Floats | None:
        """Valid values, or None for the default ones."""
        if values is None:
            return None
        return parameter_values(values, self._named, zero_allowed=self.limits[0] == 0)

    @property
    def _named(self) -> str:
        return self.name if self.name == self.symbol else f"{self.name} ({self.symbol})"


@dataclass(frozen=True)
class Option:
    """A keyword of a method. Its control and its place in a link follow from its setting."""

    keyword: str
    setting: Setting[Any]
    meanings: Mapping[Any, Any] | None = None  # the setting's value -> the keyword's, if not equal
    prominent: bool = False  # stays in view, is offered on Compare, and outlasts a change of data

    def meaning(self, value: Any) -> Any:
        return self.meanings[value] if self.meanings else value


INTERCEPT = Option("intercept", Flag("intercept", "Fit an intercept", True))


@dataclass(frozen=True, kw_only=True)
class Method:
    """Each function that takes `rows` also takes the keywords in `options`."""

    name: str
    label: str
    objective: str  # LaTeX
    parameter: Parameter | None
    options: tuple[Option, ...]
    # (rows, valid values or None for its own range) -> a sweep
    solve: Callable[..., Sweep]
    # Whether the sweep is a `LinearSweep`. Such a method bends only through polynomial terms.
    linear: bool
    exported: bool = False  # whether `linreg` has a function of this name

    # For a method that is not linear: (value, options) -> the fit in words.
    equation: Callable[[float, Mapping[str, Any]], str] = lambda value, options: "f(x)"
    # (training rows, terms) -> the steps of one prediction, where it needs a pass over the rows.
    cost: Callable[[int, int], int] = lambda rows, terms: 0
    # Training rows -> the most terms that it can fit.
    most_terms: Callable[[int], float] = lambda rows: np.inf
    # (rows) -> the values that `solve` would choose, if they can be had for less.
    default_range: Callable[..., Floats] | None = None
    # (rows, valid values or None, folds) -> (values, errors), if that beats refitting each fold.
    held_out: Callable[..., tuple[Floats, Errors]] | None = None
    # For a fit that is linear in y: (rows, queries, values) -> each value's matrix from y to the
    # predictions. The lab then has exact figures.
    smoothers: Callable[[Rows, Floats, Floats], Iterable[Floats]] | None = None
    # (rows) -> the lab's values, from clear overfitting to clear underfitting.
    lab_range: Callable[[Rows], Floats] | None = None
    # (value, the rows' total weight, the SD of y) -> the value that gives the same fit in other
    # libraries. Each is in proportion to the value.
    equivalents: Callable[[float, float, float], dict[str, float]] | None = None
    robust: bool = False  # whether its function takes `errors`, and its fit has `with_errors`
    piecewise: bool = False  # whether its path is straight between `knots`, with `events` at them

    def fit(self, X: Any, y: Any, value: Any = None, **options: Any) -> Fit:
        """The fit at one value of the parameter. `options` may hold `weights`, as for `sweep`."""
        value = self.parameter.one(value) if self.parameter else 0.0
        return self.sweep(X, y, [value], **options).at(value)

    def sweep(
        self, X: Any, y: Any, values: Any = None, *, weights: Any = None, **options: Any
    ) -> Sweep:
        """The fits at these values, or over a range chosen from the data."""
        values = self.valid(values)
        return self.solve(self.encode(X, y, options, weights), values, **options)

    def default_values(self, X: Any, y: Any, *, weights: Any = None, **options: Any) -> Floats:
        """The range that `sweep` chooses."""
        return self.range_for(self.encode(X, y, options, weights), **options)

    def range_for(self, rows: Rows, **options: Any) -> Floats:
        if self.default_range:
            return self.default_range(rows, **options)
        return self.solve(rows, None, **options).values

    def valid(self, values: Any) -> Floats | None:
        return self.parameter.several(values) if self.parameter else np.zeros(1)

    def encode(self, X: Any, y: Any, options: Mapping[str, Any], weights: Any = None) -> Rows:
        """The rows as this method takes them, under options that it must have."""
        if unknown := options.keys() - {option.keyword for option in self.options}:
            raise LinregError(f"{self.label} has no option '{min(unknown)}'.")
        return encode(X, y, options.get("intercept", True), powers=self.linear, weights=weights)
