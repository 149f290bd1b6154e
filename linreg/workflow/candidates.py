"""Models with columns and terms of their own, brought onto the same rows of one table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from linreg.design.frames import column_named
from linreg.errors import LinregError
from linreg.methods.registry import find_method
from linreg.support.arrays import Ints
from linreg.workflow.model import Model
from linreg.workflow.problem import Problem, prepare

_OF_ERRORS = ("errors", "clusters", "lags")


@dataclass(frozen=True)
class Candidate:
    """A model for a table: the keywords to `prepare`, a method, its k or λ, and its options.

    Among the options of least squares, `clusters` names a column.
    """

    recipe: Mapping[str, Any]
    method: str = "ols"
    value: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (parameter := find_method(self.method).parameter) and self.value is None:
            raise LinregError(f"A candidate for {self.method} needs a value of {parameter.name}.")

    def problem(self, frame: pd.DataFrame, without: Iterable[int] = ()) -> Problem:
        lost = {*self.recipe.get("without", ()), *without}
        return prepare(frame, **{**self.recipe, "without": sorted(lost)})

    def model(self, frame: pd.DataFrame, problem: Problem) -> Model:
        errors = {name: v for name, v in self.options.items() if name in _OF_ERRORS}
        options = {name: v for name, v in self.options.items() if name not in errors}
        if "clusters" in errors:
            rows = problem.X_train.index
            labels = column_named(frame, errors["clusters"]).iloc[rows - 1]
            errors["clusters"] = labels.set_axis(rows)
        return Model(problem, find_method(self.method), options, errors)


@dataclass(frozen=True)
class SharedRows:
    problems: dict[str, Problem]  # on the same training rows and the same test rows
    left_out: Ints  # rows that some of the models could use, but not all
    refusals: dict[str, str]  # a model's name -> why it cannot join the first


def share_rows(frame: pd.DataFrame, candidates: Mapping[str, Candidate]) -> SharedRows:
    """The first candidate sets the target."""
    if not candidates:
        raise LinregError("Give at least one model.")
    first, *others = candidates
    problems, refusals = {first: candidates[first].problem(frame)}, {}
    for name in others:
        try:
            problems[name] = _joining(problems[first], candidates[name].problem(frame))
        except LinregError as refusal:
            refusals[name] = str(refusal)
    left_out = np.empty(0, np.intp)
    # Leaving training rows out can take a category's level from the test rows.
    while len(unshared := unshared_rows(problems.values())):
        left_out = np.union1d(left_out, unshared)
        problems = {name: candidates[name].problem(frame, left_out.tolist()) for name in problems}
    return SharedRows(problems, left_out, refusals)


def on_rows_of(first: Problem, frame: pd.DataFrame, candidate: Candidate) -> Problem:
    """The candidate's problem, on exactly the rows of the first."""
    own = _joining(first, candidate.problem(frame))
    if len(spare := unshared_rows([first, own])):
        own = candidate.problem(frame, spare.tolist())
    if len(lacking := unshared_rows([first, own])):
        raise LinregError(f"It lacks row {lacking[0]}, or has it on the other side of the split.")
    return own


def _joining(first: Problem, other: Problem) -> Problem:
    """The other problem, if its errors can be compared with those of the first."""
    if other.original_target != first.original_target:
        raise LinregError(f"It predicts {other.original_target}, not {first.original_target}.")
    if first.y_train.index.intersection(other.y_train.index).empty:
        raise LinregError("No training row is complete for both models.")
    return other


def unshared_rows(problems: Iterable[Problem]) -> Ints:
    """The numbers of the rows that are not on the same side of the split in every problem."""
    sides = zip(*((p.y_train.index, p.y_test.index) for p in problems), strict=True)
    odd = (np.setdiff1d(reduce(np.union1d, rows), reduce(np.intersect1d, rows)) for rows in sides)
    return np.union1d(*odd)
