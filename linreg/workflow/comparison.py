"""Every method on the same split and folds, and whether their differences are more than noise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from linreg.errors import LinregError
from linreg.evaluation.cross_validation import CrossValidation
from linreg.methods.fit import LinearFit
from linreg.methods.registry import METHODS
from linreg.support.arrays import Floats, Ints
from linreg.support.progress import steps
from linreg.support.results import Result, lazy
from linreg.support.sampling import sample_rows
from linreg.support.scores import score
from linreg.support.wording import listing
from linreg.workflow import budgets
from linreg.workflow.model import Model
from linreg.workflow.problem import Problem
from linreg.workflow.ranges import default_values

BASELINE = "Predict the mean"
LEVEL = 0.95
# Shares of the grid, from a value tuned on fewer rows, that the larger sample then judges.
# Few rows miss the rare wild predictions of a rough fit, so most lie towards smoother ones.
_SECOND_LOOK = np.array([-0.05, 0, 0.05, 0.12, 0.25])
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Entry:
    """One method, tuned and fitted on the training rows."""

    label: str
    model: Model
    value: float  # of k or λ
    at_edge: str | None
    df: float
    validation: CrossValidation  # at that value
    predicted: Floats  # for the test rows that are scored
    terms: pd.DataFrame | None  # "estimate" and "standardized"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    problem: Problem
    entries: tuple[Entry, ...]  # the baseline is last
    refusals: dict[str, str]  # a method's label -> why it could not take part
    actual: pd.Series  # of the test rows that are scored, by row number
    most_validated: int  # of the training rows, in the cross-validated figures

    @lazy
    def _squares(self) -> Floats:
        return (np.array([entry.predicted for entry in self.entries]) - self.actual.to_numpy()) ** 2

    @lazy
    def _ranking(self) -> list[int]:
        """Positions by test error. Of equals, the one with fewer degrees of freedom is first."""
        rmse = np.sqrt(self._squares.mean(axis=1))
        rmse = np.maximum(rmse, rmse.min() + _ROUNDING * rmse[-1])
        return sorted(range(len(rmse)), key=lambda i: (rmse[i], self.entries[i].df, -i))

    @property
    def best(self) -> Entry:
        """The entry with the least test error."""
        return self.entries[self._ranking[0]]

    def table(self) -> pd.DataFrame:
        """A row for each method: its k or λ, test scores, and cross-validated error."""
        scores = score(self.actual, [entry.predicted for entry in self.entries])
        columns = {
            "k or λ": [e.value if e.model.method.parameter else np.nan for e in self.entries],
            "RMSE": scores.rmse,
            "MAE": scores.mae,
            "R²": scores.r2,
            "correlation": scores.correlation,
            "df": [entry.df for entry in self.entries],
            "CV RMSE": [entry.validation.rmse[0] for entry in self.entries],
            "SD across folds": self.fold_rmse().std().to_numpy(),
        }
        return pd.DataFrame(columns, self._labels())

    def fold_rmse(self) -> pd.DataFrame:
        """A row for each fold and a column for each method. Leave-one-out gives no rows."""
        folds = (entry.validation.fold_mse for entry in self.entries)
        columns = [np.empty(0) if mse is None else np.sqrt(mse[:, 0]) for mse in folds]
        return pd.DataFrame(np.column_stack(columns), columns=self._labels())

    def gaps(self) -> pd.DataFrame:
        """How far each method's test MSE is above the best one's, with a 95% interval.

        The interval is that of a paired t-test on each test row's two squared errors.
        """
        n, unit = len(self.actual), self._squares.max() or 1.0
        excess = (self._squares - self._squares[self._ranking[0]]) / unit
        gap, margin = unit * excess.mean(axis=1), np.full(len(excess), np.nan)
        if n > 1:
            margin = unit * excess.std(axis=1, ddof=1) * stdtrit(n - 1, (1 + LEVEL) / 2) / n**0.5
        rmse = np.sqrt(self._squares.mean(axis=1))
        # Two routes to the same fit differ by rounding, and may do so on every row alike.
        distinct = rmse - rmse.min() > _ROUNDING * rmse[-1]
        columns = {"gap": gap, "low": gap - margin, "high": gap + margin}
        return pd.DataFrame(columns | {"beyond noise": distinct & (gap > margin)}, self._labels())

    def coefficients(self, standardized: bool = False) -> pd.DataFrame:
        """A row for each term and a column for each method that has coefficients."""
        column = "standardized" if standardized else "estimate"
        return pd.DataFrame({e.label: e.terms[column] for e in self.entries if e.terms is not None})

    def row_table(self) -> pd.DataFrame:
        """Each scored test row's actual value and every method's prediction."""
        return pd.DataFrame({"actual": self.actual} | {e.label: e.predicted for e in self.entries})

    @property
    def verdict(self) -> str:
        """Which method did best, and whether its lead is within the noise."""
        rmse, clear = self.table()["RMSE"], self.gaps()["beyond noise"]
        best, *others = (self.entries[i].label for i in self._ranking)
        lead = f"{best} did best, with a test RMSE of {rmse[best]:.4g}"
        if best == BASELINE:
            return f"No method did better than predicting the mean (test RMSE {rmse[best]:.4g})."
        if len(self.actual) < 2:
            return f"{lead}, but one test row cannot show whether that is more than noise."
        names = {label: label if label.isupper() else label.lower() for label in others}
        names[BASELINE] = "predicting the mean"
        if close := [names[label] for label in others if not clear[label]]:
            listed = listing(close, str, most=len(close))
            return f"{lead}, but its lead over {listed} is within the noise."
        share = 100 * (1 - rmse[best] / rmse[others[0]])
        return (
            f"{lead}, {float(f'{share:.2g}'):g}% below that of {names[others[0]]}. "
            "Its lead over every other method is more than noise."
        )

    def _labels(self) -> pd.Index:
        return pd.Index([entry.label for entry in self.entries], name="method")

    def _heading(self) -> str:
        refused = (f"{label} is left out. {why}" for label, why in self.refusals.items())
        return "\n".join([self.verdict, *refused])

    def _summary(self) -> pd.DataFrame:
        return self.table()


def compare(
    problem: Problem,
    folds: Any = 10,
    seed: int = 0,
    *,
    shuffle: bool = True,
    forward: bool | None = None,
    **options: Any,
) -> Comparison:
    """Tune each method by cross-validation on the training rows, and score it on the test rows.

    `problem` comes from `prepare`. Each of `options` goes to the methods that have it.
    """
    if not len(problem.y_test):
        raise LinregError("There are no test rows to compare the methods on. Set more aside.")
    if unknown := options.keys() - {o.keyword for m in METHODS.values() for o in m.options}:
        raise LinregError(f"No method has the option '{min(unknown)}'.")
    folding: dict[str, Any] = {"folds": folds, "seed": seed, "shuffle": shuffle}
    folding["forward"] = problem.time_ordered if forward is None else forward
    baseline = _baseline(problem)
    untuned = baseline.cross_validate(np.zeros(1), **folding)  # bad folds are refused here

    tuned, refusals, entries = [], {}, []
    stages = steps(range(2))
    next(stages)
    for method in steps(list(METHODS.values())):
        own = {o.keyword: options[o.keyword] for o in method.options if o.keyword in options}
        model = Model(problem, method, own)
        try:
            most = budgets.rows_scored(model)
            tuning = model.cross_validate(default_values(model), **folding, max_scored=most)
            tuned.append((model, tuning))
        except LinregError as refusal:
            refusals[method.label] = str(refusal)

    next(stages)
    folding["max_scored"], most_tested = budgets.rows_compared(problem, [m for m, _ in tuned])
    rows = sample_rows(len(problem.y_test), most_tested, seed)
    for model, tuning in steps(tuned):
        try:
            entries.append(_entry(model, tuning, folding, rows))
        except LinregError as refusal:
            refusals[model.method.label] = str(refusal)
    next(stages, None)
    if not entries:
        raise LinregError(f"No method can fit these rows. {next(iter(refusals.values()))}")
    entries.append(replace(_entry(baseline, untuned, folding, rows), label=BASELINE, terms=None))
    actual = problem.y_test.iloc[rows]
    return Comparison(problem, tuple(entries), refusals, actual, folding["max_scored"])


def _baseline(problem: Problem) -> Model:
    """Least squares on a constant predicts the training rows' mean."""
    train, test = (pd.DataFrame({"one": 1.0}, y.index) for y in (problem.y_train, problem.y_test))
    return Model(replace(problem, X_train=train, X_test=test), METHODS["ols"])


def _entry(model: Model, tuning: CrossValidation, folding: dict[str, Any], rows: Ints) -> Entry:
    problem, grid = model.problem, tuning.values
    places = np.flatnonzero(grid == tuning.best)[-1:]
    if budgets.rows_scored(model) == tuning.scored_rows < folding["max_scored"]:
        around = np.round(_SECOND_LOOK * len(grid)).astype(int)
        places = np.unique(np.clip(places + around, 0, len(grid) - 1))
    tried = model.cross_validate(grid[places], **folding)
    value, kept = tried.best, tried.values == tried.best
    by_fold = None if tried.fold_mse is None else tried.fold_mse[:, kept]
    validation = replace(
        tried,
        values=tried.values[kept],
        mse=tried.mse[kept],
        stderr=tried.stderr[kept],
        fold_mse=by_fold,
    )
    at_edge = {grid[0]: "low", grid[-1]: "high"}.get(value) if len(grid) > 1 else None

    sweep, n = model.sweep(np.array([value])), len(problem.y_train)
    fit = sweep.at(value)
    df = float(sweep.at_training_rows(sample_rows(n, folding["max_scored"], folding["seed"]))[1][0])
    predicted = fit.predict(problem.X_test.iloc[rows])
    terms = None
    if isinstance(fit, LinearFit):
        terms = fit.term_table()[["estimate"]].assign(standardized=fit.standardized_coef)
    return Entry(model.method.label, model, value, at_edge, df, validation, predicted, terms)
