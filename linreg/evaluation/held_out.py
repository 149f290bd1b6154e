"""Each row as predicted by a fit that has not seen it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np

from linreg.design.formula import Factor
from linreg.design.rows import Rows
from linreg.design.terms import Coding
from linreg.evaluation.folds import folds_of
from linreg.methods.method import Method
from linreg.methods.registry import find_method
from linreg.support.arrays import Floats, Ints
from linreg.support.folds import Errors, Folds, fold_bounds
from linreg.support.progress import steps


@dataclass(frozen=True, eq=False)
class HeldOut:
    values: Floats
    rows: Ints  # the positions of the scored rows, ascending
    folds: Ints  # of each of those rows
    actual: Floats
    errors: Floats  # (values, rows): actual minus predicted
    weights: Floats | None = None

    @property
    def predicted(self) -> Floats:
        return self.actual - self.errors


def held_out(
    method: str,
    X: Any,
    y: Any,
    values: Any = None,
    folds: Any = 10,
    seed: int = 0,
    *,
    weights: Any = None,
    shuffle: bool = True,
    forward: bool = False,
    max_scored: int | None = None,
    only: Ints | None = None,
    own_units: bool = False,
    **options: Any,
) -> HeldOut:
    """The errors that `cross_validate` averages: of all its rows, or `only` of these positions."""
    chosen = find_method(method)
    values, rows = chosen.valid(values), chosen.encode(X, y, options, weights)
    plan = folds_of(rows, folds, seed, shuffle, max_scored, forward).row_by_row()
    if only is not None:
        plan = plan.only(plan.rows[np.isin(rows.positions[plan.rows], only)])
    values, batches = fold_errors(chosen, rows, X, values, plan, own_units, **options)
    scored, errors = errors_by_row(batches, rows, plan, len(values))
    w = None if rows.weights is None else rows.weights[scored]
    left = rows.design.response if own_units else None
    actual = left.restore(rows.y[scored]) if left else rows.y[scored]
    return HeldOut(values, rows.positions[scored], plan.labels[scored], actual, errors, w)


def errors_by_row(batches: Errors, rows: Rows, folds: Folds, width: int) -> tuple[Ints, Floats]:
    """The scored rows in ascending order, and y minus their predictions, (values, rows)."""
    scored, places = np.sort(folds.rows), np.empty(len(folds.labels), np.intp)
    places[scored] = np.arange(len(scored))
    errors = np.empty((width, len(scored)))
    for held, found in batches:
        errors[:, places[held]] = found
    if rows.weights is not None:
        errors /= np.sqrt(rows.weights[scored])
    return scored, errors


def route_of(method: Method) -> Callable[..., tuple[Floats, Errors]]:
    """The method's own `held_out`, or else one that refits each fold."""
    return method.held_out or partial(_refit, method)


def fold_errors(
    method: Method,
    rows: Rows,
    X: Any,
    values: Floats | None,
    folds: Folds,
    own_units: bool = False,
    **options: Any,
) -> tuple[Floats, Errors]:
    """The values, or the method's own, and the errors at each. `rows` is X, encoded."""
    if own_units and rows.design.response:
        values, errors = fold_errors(method, rows, X, values, folds.row_by_row(), **options)
        return values, _in_own_units(rows, errors)
    route, groups = route_of(method), _by_design(rows, X, folds)
    coded, part = next(groups)
    if values is None and coded is not rows:
        values = method.range_for(rows, **options)
    values, first = route(coded, values, part, **options)
    others = (route(coded, values, part, **options)[1] for coded, part in groups)
    return values, chain(first, chain.from_iterable(others))


def _by_design(rows: Rows, X: Any, folds: Folds) -> Iterator[tuple[Rows, Folds]]:
    """The folds, with the rows coded as their training rows would have it.

    Folds that learn alike come together, to share their work; first those that learn what all the
    rows do.
    """
    design, fold_of = rows.design, folds.labels[folds.rows]
    columns = design.columns(rows.table(X)) if design.codings else {}
    changes: dict[Factor, list[Coding]] = {}
    choices = []  # for each factor that changes, each scored row's place in its list
    for factor, coding in design.codings.items():
        cells, learnt = factor.cells(columns), {coding: 0}
        choice = np.zeros(len(folds.labels) + 1, np.intp)
        for alike in coding.unusual_folds(cells, folds):
            own = coding.for_fold(cells[folds.training(alike[0])])
            choice[alike] = learnt.setdefault(own, len(learnt))
        if choice[fold_of].any():
            changes[factor] = list(learnt)
            choices.append(choice[fold_of])
    if not changes:
        yield rows, folds
        return
    designs, design_of = np.unique(np.column_stack(choices), axis=0, return_inverse=True)
    for number, chosen in enumerate(designs):
        codings = {f: found[i] for (f, found), i in zip(changes.items(), chosen, strict=True)}
        coded = rows.under(design.recoded(codings), X) if any(chosen) else rows
        yield coded, folds.only(folds.rows[design_of.ravel() == number])


def _in_own_units(rows: Rows, errors: Errors) -> Errors:
    """The errors of predictions that are taken back from the scale of the fit."""
    assert rows.design.response
    restore = rows.design.response.restore_finite
    for held, found in errors:
        y, roots = rows.y[held], 1 if rows.weights is None else np.sqrt(rows.weights[held])
        yield held, (restore(y) - restore(y - found / roots)) * roots


def _refit(
    method: Method, rows: Rows, given: Floats | None, folds: Folds, **options: Any
) -> tuple[Floats, Errors]:
    """The held-out errors of a method that has no quicker route."""
    values = method.solve(rows, None, **options).values if given is None else given

    def errors() -> Errors:
        for start, end in steps(list(pairwise(fold_bounds(folds.labels, folds.rows)))):
            held = folds.rows[start:end]
            training = rows.take(folds.training(folds.labels[held[0]]))
            sweep = method.solve(training, values, **options)
            yield held, rows.errors(held, sweep.predict_terms(rows.matrix[held]))

    return values, errors()
