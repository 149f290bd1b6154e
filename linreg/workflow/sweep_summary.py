"""What a view shows of a model at each value of its parameter. No fit is kept, so it is small.

Scores are in the target's own units, though a formula may fit its log.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linreg.evaluation.cross_validation import CrossValidation, narrowed, summarize_errors
from linreg.evaluation.folds import make_folds
from linreg.evaluation.held_out import fold_errors
from linreg.methods.linear import LinearSweep, PenalizedPath
from linreg.methods.sweep import Sweep
from linreg.support.arrays import Floats, Ints
from linreg.support.estimates import Estimate, estimate_scores
from linreg.support.progress import steps
from linreg.support.sampling import RowSample, sample_rows
from linreg.support.scores import score
from linreg.workflow import budgets
from linreg.workflow.model import Model
from linreg.workflow.problem import Problem
from linreg.workflow.scored_rows import scored_rows

# (a piece's name, its computation) -> its result. A cache here lets cancelled work resume.
Keep = Callable[[Hashable, Callable[[], Any]], Any]
_SCORES = ("rss", "mse", "rmse", "r2", "correlation")
_MOST_PREDICTIONS_KEPT = 2000
_MOST_KNOTS = 200


@dataclass(frozen=True)
class ScoredRows:
    """The training rows or the test rows."""

    estimates: dict[str, Estimate]  # each score at each value; exact if all the rows are scored
    scored: int
    total: int
    actual: pd.Series  # of the rows kept for drawing, by row number
    predicted: Floats  # (values, rows kept)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each value."""
        return pd.DataFrame({name: found.value for name, found in self.estimates.items()})

    def only(self, places: Ints) -> "ScoredRows":
        estimates = {name: found.at(places) for name, found in self.estimates.items()}
        return replace(self, estimates=estimates, predicted=self.predicted[places])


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
    freedom: Estimate
    train: ScoredRows
    test: ScoredRows | None
    validation: CrossValidation
    coefficients: Coefficients | None = None
    uncentred: bool = False  # whether the training R² compares the fit with 0, not with the mean

    @property
    def df(self) -> Floats:
        return self.freedom.value

    def only(self, values: Floats) -> "SweepSummary":
        """The scores at some of its values."""
        places = self.values.searchsorted(values)
        train, test = self.train.only(places), self.test and self.test.only(places)
        validation = self.validation.only(places)
        return SweepSummary(
            values, self.freedom.at(places), train, test, validation, None, self.uncentred
        )

    def figures(self, index: int) -> pd.DataFrame:
        """Every score at one value: a column for each set of rows, and for each end of a range."""
        cv, sides = self.validation, {"training": self.train, "test": self.test}
        sets = {n: (s.scored, s.scored < s.total, s.estimates) for n, s in sides.items() if s}
        held_out = {"mse": cv.estimate, "rmse": cv.estimate.root()}
        sets["cross-validated"] = cv.scored_rows, cv.sampled, held_out
        columns = {}
        for name, (count, sampled, estimates) in sets.items():
            for end, suffix in enumerate(("", ", from", ", to") if sampled else ("",)):
                found = {figure: parts[end][index] for figure, parts in estimates.items()}
                columns[name + suffix] = {"n": count} | found
        return pd.DataFrame(columns)


def summarize_sweep(
    model: Model,
    values: Floats,
    folding: Mapping[str, Any],
    keep: Keep = lambda name, compute: compute(),
) -> SweepSummary:
    """A linear method is scored on all the rows, and any other on its problem's `scored_rows`."""
    if not model.method.linear:
        return _summarize_local(model, values, folding, keep)
    problem, sweep = model.problem, model.sweep(values)
    assert isinstance(sweep, LinearSweep)
    stages = steps(range(3))
    next(stages)
    validation = model.cross_validate(values, **folding)
    next(stages)
    train = _scored_linear(problem, sweep, problem.X_train, problem.y_train)
    next(stages)
    X, y = problem.X_test, problem.y_test
    test = _scored_linear(problem, sweep, X, y) if len(y) else None
    next(stages, None)
    if uncentred := sweep.uncentred_r2 is not None and not problem.response:
        train.estimates["r2"] = Estimate.exact(np.full(len(values), sweep.uncentred_r2))
    freedom = Estimate.exact(sweep.df)
    return SweepSummary(values, freedom, train, test, validation, _coefficients(sweep), uncentred)


def _summarize_local(
    model: Model, values: Floats, folding: Mapping[str, Any], keep: Keep
) -> SweepSummary:
    """One pass each over the held-out, training and test rows, in pieces that can be kept."""
    problem, method, rows = model.problem, model.method, model.encode()
    sweep = method.solve(rows, values, **model.options)
    training, tested = keep("rows", lambda: scored_rows(problem, folding["seed"]))
    defaults: dict[str, Any] = {"shuffle": True, "max_scored": None}
    plan = narrowed(make_folds(training.total, **defaults | dict(folding)), training)

    def hold_out(part: Ints) -> list[tuple[Ints, Floats]]:
        X, folds = problem.X_train, plan.only(part)
        return list(fold_errors(method, rows, X, values, folds, own_units=True, **model.options)[1])

    passes: dict[str, tuple[Ints, Callable[[Ints], Any]]] = {
        "held out": (plan.rows, hold_out),
        "training": (training.positions, sweep.fits_and_leverages),
        "test": (tested.positions, lambda part: sweep.predict(problem.X_test.iloc[part])),
    }
    size = budgets.rows_in_a_piece(model, len(training))
    pieces = [(name, at) for name, (some, _) in passes.items() for at in range(0, len(some), size)]
    found: dict[str, list[Any]] = {name: [] for name in passes}
    for name, at in steps(pieces):
        positions, compute = passes[name]
        found[name].append(keep((name, at), partial(compute, positions[at : at + size])))

    errors = ((held, signed.copy()) for piece in found["held out"] for held, signed in piece)
    validation = summarize_errors(method, values, errors, plan, rows, training)
    fitted, leverage = (np.hstack(parts) for parts in zip(*found["training"], strict=True))
    leverage *= training.total
    freedom = Estimate.around(training.mean(leverage), training.stderr(leverage))
    test = (
        _scored(problem, problem.y_test, tested, np.hstack(found["test"])) if len(tested) else None
    )
    return SweepSummary(
        values, freedom, _scored(problem, problem.y_train, training, fitted), test, validation
    )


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


def _scored_linear(problem: Problem, sweep: Sweep, X: pd.DataFrame, y: pd.Series) -> ScoredRows:
    kept, scores = sample_rows(len(y), _MOST_PREDICTIONS_KEPT), sweep.scores(X, y, own_units=True)
    exact = {name: Estimate.exact(scores[name].to_numpy()) for name in _SCORES}
    predicted = problem.restored(sweep.predict(X.iloc[kept]))
    return ScoredRows(exact, len(y), len(y), problem.actual(y.iloc[kept]), predicted)


def _scored(problem: Problem, y: pd.Series, sample: RowSample, fitted: Floats) -> ScoredRows:
    y, predicted = problem.actual(y), problem.restored(fitted)
    if sample.complete:
        scores = score(y, predicted)
        estimates = {name: Estimate.exact(getattr(scores, name)) for name in _SCORES}
    else:
        estimates = estimate_scores(y, predicted, sample)
    kept = sample.typical(_MOST_PREDICTIONS_KEPT)
    actual = y.iloc[sample.positions[kept]]
    return ScoredRows(estimates, len(sample), len(y), actual, predicted[:, kept])
