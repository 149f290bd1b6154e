"""One method's part in a comparison: tuned, fitted and scored on the rows that all share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.errors import LinregError
from linreg.evaluation.cross_validation import CrossValidation, narrowed, summarize_errors
from linreg.evaluation.folds import make_folds
from linreg.evaluation.paired import PairedErrors, tuned_without_each_fold
from linreg.methods.fit import LinearFit
from linreg.methods.registry import METHODS
from linreg.support.arrays import Floats, Ints
from linreg.support.estimates import Estimate, estimate_mse
from linreg.support.folds import Folds
from linreg.support.progress import steps
from linreg.support.results import lazy
from linreg.support.sampling import RowSample
from linreg.support.weights import carried
from linreg.workflow import budgets
from linreg.workflow.model import Model
from linreg.workflow.problem import Problem
from linreg.workflow.ranges import default_values
from linreg.workflow.scored_rows import Scored, scored_rows

_FOLDS = 10


@dataclass(frozen=True)
class Entry:
    """One method, tuned and fitted on the training rows."""

    label: str
    model: Model
    value: float  # of k or λ
    at_edge: str | None
    freedom: Estimate
    validation: CrossValidation  # at that value
    predicted: Floats  # for the test rows that are scored
    terms: pd.DataFrame | None  # "estimate" and "standardized"
    # Of the judged training rows, then those test rows: at values chosen on other rows, and at
    # `value`. The shape is (2, rows).
    errors: Floats

    @property
    def df(self) -> float:
        return float(self.freedom.value)


@dataclass(frozen=True, eq=False)
class Trial:
    """The rows and folds of a comparison."""

    problem: Problem  # whose units and weights all errors have
    scored: Scored
    folding: dict[str, Any]  # that tunes k or λ
    judging: dict[str, Any]  # the same, unless that is leave-one-out or a single fold
    plan: Folds  # of `judging`, on the scored rows
    counts: Floats  # the weight of every training row, then of every test row

    @classmethod
    def of(cls, problem: Problem, folding: dict[str, Any]) -> "Trial":
        n, judging = len(problem.y_train), folding
        plan = make_folds(n, **folding, max_scored=None)
        if not plan.pooled:
            judging = folding | {"folds": min(_FOLDS, n // 2 if plan.forward else n)}
            plan = make_folds(n, **judging, max_scored=None)
        scored = scored_rows(problem, folding["seed"])
        held = plan.rows[np.isin(plan.rows, scored.training.positions)]
        counts = np.ones(n + len(problem.y_test))
        if problem.weights is not None:
            counts = np.append(problem.weights, np.asarray(carried(problem.y_test)))
        return cls(problem, scored, folding, judging, plan.only(held), counts)

    @property
    def forward(self) -> bool:
        return self.plan.forward

    @lazy
    def judged(self) -> Ints:
        """Training rows, in order. The first forward fold only tunes: nothing is before it."""
        rows, folds = self.plan.rows, self.plan.labels[self.plan.rows]
        return np.sort(rows[folds > folds[0]] if self.forward else rows)

    @lazy
    def sample(self) -> RowSample:
        """The rows behind an entry's `errors`, with the test rows placed after the others."""
        training, test = self.scored
        places = training.positions.searchsorted(self.judged)
        weights = np.append(training.weights[places], test.weights)
        return RowSample(
            np.append(self.judged, training.total + test.positions),
            weights,
            np.append(training.strata[places], training.strata.max() + 1 + test.strata),
            round(weights.sum()),
        )

    def enter(self, model: Model) -> Entry:
        grid, sample = default_values(model), self.scored.training
        stages = steps(range(3))
        next(stages)
        tuning = judging = model.cross_validate(grid, **self.folding, sample=sample)
        if self.judging is not self.folding:
            judging = model.cross_validate(grid, **self.judging, sample=sample)
        next(stages)
        held_out = self._held_out_errors(model, judging)
        next(stages)
        validation = tuning.only(np.flatnonzero(tuning.values == tuning.best)[:1])
        entry = self._entry(model.method.label, model, validation, held_out)
        next(stages, None)
        return replace(entry, at_edge=tuning.at_edge)

    def enter_untuned(self, label: str, model: Model, value: float) -> Entry:
        """A model of the same rows, which may have other terms, weights or a scale of its own."""
        if not budgets.can_score(model, len(self.sample)):
            raise LinregError(f"It is too slow to score on {len(self.sample):,} rows.")
        values, sample = np.array([value]), self.scored.training
        plan = narrowed(make_folds(sample.total, **self.folding, max_scored=None), sample)

        def errors(rows: Ints, folding: dict[str, Any]) -> Floats:
            found = model.held_out(values, **folding, only=rows)
            return found.errors[0, found.rows.searchsorted(rows)] * self._units(model)[1]

        by_row = np.full(sample.total, np.nan)
        by_row[plan.rows] = errors(plan.rows, self.folding)
        batches = iter(
            [(plan.rows, (by_row * np.sqrt(self.counts[: sample.total]))[None, plan.rows])]
        )
        rows = baseline(self.problem).encode()
        validation = summarize_errors(model.method, values, batches, plan, rows, sample)
        if self.judging is not self.folding and len(self.judged):
            by_row[self.judged] = errors(self.judged, self.judging)
        return self._entry(label, model, validation, np.tile(by_row[self.judged], (2, 1)))

    def paired(self, entries: Sequence[Entry]) -> PairedErrors:
        errors, flattering = np.stack([entry.errors for entry in entries], axis=1)
        weights = self.sample.weights * self.counts[self.sample.positions]
        return PairedErrors(errors, flattering, weights, self.forward)

    def overall_mse(self, paired: PairedErrors) -> Estimate:
        y = np.append(*map(self.problem.actual, (self.problem.y_train, self.problem.y_test)))
        counts = self.counts[self.sample.positions]
        return estimate_mse(y, paired.errors * np.sqrt(counts), self.sample, counts)

    def _units(self, model: Model) -> tuple[float, float]:
        """The offset and the factor that take a model's predictions to the trial's units."""
        (own_mean, own_sd), (mean, sd) = model.problem.target_scaling, self.problem.target_scaling
        return (own_mean - mean) / sd, own_sd / sd

    def _entry(
        self, label: str, model: Model, validation: CrossValidation, held_out: Floats
    ) -> Entry:
        problem, value = model.problem, float(validation.values[0])
        sample, test = self.scored.training, self.scored.test.positions
        sweep = model.sweep(np.array([value]))
        fit = sweep.at(value)
        shares = sweep.fits_and_leverages(sample.positions)[1][0] * sample.total
        freedom = Estimate.around(sample.mean(shares), sample.stderr(shares))
        (offset, factor), predicted = self._units(model), np.empty(0)
        if len(test):
            predicted = offset + factor * problem.restored(fit.predict(problem.X_test.iloc[test]))
        terms = None
        if isinstance(fit, LinearFit):
            terms = fit.term_table()[["estimate"]].assign(standardized=fit.standardized_coef)
        missed = self.problem.restored(self.problem.y_test.to_numpy()[test]) - predicted
        if not np.isfinite(errors := np.hstack([held_out, [missed, missed]])).all():
            raise LinregError("Its prediction for a held-out row is infinite.")
        return Entry(label, model, value, None, freedom, validation, predicted, terms, errors)

    def _held_out_errors(self, model: Model, tuning: CrossValidation) -> Floats:
        """Of the judged rows, at the value chosen without each one's fold, and at the best one."""
        if not len(self.judged):
            return np.empty((2, 0))
        folds, fold_of_row = np.unique(self.plan.labels[self.plan.rows], return_inverse=True)
        sample = self.scored.training
        weights = sample.weights[sample.positions.searchsorted(self.plan.rows)]
        sizes = np.bincount(fold_of_row, weights * self.counts[self.plan.rows]).astype(float)
        places = tuned_without_each_fold(tuning, sizes, self.forward)
        own = tuning.values[places[folds.searchsorted(self.plan.labels[self.judged])]]
        values = np.union1d(own, tuning.best)
        errors = model.held_out(values, **self.judging, only=self.judged).errors
        at_own = errors[values.searchsorted(own), np.arange(len(own))]
        return np.array([at_own, errors[values.searchsorted(tuning.best)]])


def baseline(problem: Problem) -> Model:
    """Least squares on a constant predicts the training rows' mean."""
    y, tested = map(problem.actual, (problem.y_train, problem.y_test))
    X, X_test = (pd.DataFrame({"one": 1.0}, side.index) for side in (y, tested))
    plain = replace(problem, X_train=X, y_train=y, X_test=X_test, y_test=tested)
    return Model(plain, METHODS["ols"])
