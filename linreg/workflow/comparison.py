"""Every method on the same split and folds, and whether their differences are more than noise."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.errors import LinregError
from linreg.evaluation.paired import PairedErrors
from linreg.methods.registry import METHODS
from linreg.support.estimates import Estimate, estimate_scores
from linreg.support.progress import steps
from linreg.support.results import Result, lazy
from linreg.support.wording import listing
from linreg.workflow.candidates import Candidate, on_rows_of
from linreg.workflow.entries import Entry, Trial, baseline
from linreg.workflow.model import Model
from linreg.workflow.problem import Problem

BASELINE = "Predict the mean"
LEVEL = 0.95
LEAST_LEAD = 0.01  # as a share of the other method's RMSE
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    problem: Problem
    entries: tuple[Entry, ...]  # the baseline is last
    refusals: dict[str, str]  # a method's label -> why it could not take part
    trial: Trial

    @property
    def actual(self) -> pd.Series:
        """The target in the test rows that are scored, by row number."""
        return _in_own_units(self.problem)[1].iloc[self.trial.scored.test.positions]

    @lazy
    def _paired(self) -> PairedErrors:
        return self.trial.paired(self.entries)

    @lazy
    def _ranking(self) -> list[int]:
        """Positions by overall error. Of equals, the one with fewer degrees of freedom is first."""
        rmse = self._paired.rmse
        rmse = np.maximum(rmse, rmse.min() + _ROUNDING * rmse[-1])
        return sorted(range(len(rmse)), key=lambda i: (rmse[i], self.entries[i].df, -i))

    @property
    def best(self) -> Entry:
        """The entry with the least overall error."""
        return self.entries[self._ranking[0]]

    @lazy
    def estimates(self) -> dict[str, Estimate]:
        """The measured columns of `table`. A sample of a long table leaves a range round each."""
        sample, predicted = self.trial.scored.test, np.array([e.predicted for e in self.entries])
        y, tested = _in_own_units(self.problem)
        scores, counts = estimate_scores(tested, predicted, sample), self.trial.counts
        own = counts[len(y) + sample.positions]
        sizes = np.abs(predicted - self.actual.to_numpy()) * own / sample.mean(own)
        validated = np.hstack([entry.validation.estimate for entry in self.entries])
        return {
            "RMSE": scores["rmse"],
            "MAE": Estimate.around(sample.mean(sizes), sample.stderr(sizes)),
            "R²": scores["r2"],
            "correlation": scores["correlation"],
            "df": Estimate(*np.transpose([entry.freedom for entry in self.entries])),
            "CV RMSE": Estimate(*validated).root(),
            "overall RMSE": self.trial.overall_mse(self._paired).root(),
        }

    def table(self) -> pd.DataFrame:
        """A row for each method: its k or λ, test scores, cross-validated and overall error."""
        table = pd.DataFrame({name: e.value for name, e in self.estimates.items()}, self._labels())
        values = [e.value if e.model.method.parameter else np.nan for e in self.entries]
        table.insert(0, "k or λ", values)
        table.insert(len(table.columns) - 1, "SD across folds", self.fold_rmse().std().to_numpy())
        return table

    def joined(self, frame: pd.DataFrame, models: Mapping[str, Candidate]) -> "Comparison":
        """With further models of the problem's table, at their own k or λ, on the same rows."""
        entries, refusals = list(self.entries), dict(self.refusals)
        for name, candidate in steps(list(models.items())):
            try:
                if name in (entry.label for entry in entries):
                    raise LinregError("Its name is taken.")
                model = candidate.model(frame, on_rows_of(self.problem, frame, candidate))
                entry = self.trial.enter_untuned(name, model, candidate.value or 0.0)
            except LinregError as refusal:
                refusals[name] = str(refusal)
                continue
            # Coefficients on another scale of the target do not compare.
            alike = model.problem.target == self.problem.target
            entries.insert(-1, entry if alike else replace(entry, terms=None))
        return replace(self, entries=tuple(entries), refusals=refusals)

    def fold_rmse(self) -> pd.DataFrame:
        """A row for each fold and a column for each method. Leave-one-out gives no rows."""
        folds = (entry.validation.fold_mse for entry in self.entries)
        columns = [np.empty(0) if mse is None else np.sqrt(mse[:, 0]) for mse in folds]
        return pd.DataFrame(np.column_stack(columns), columns=self._labels())

    def gaps(self) -> pd.DataFrame:
        """How far each method's overall MSE is above the best one's, with a 95% interval.

        The interval is that of a paired t-test on the squared errors, widened for the tuning. A gap
        is beyond noise if its interval is clear of 0 and the best RMSE is over 1% lower.
        """
        (gap, low, high), rmse = self._paired.gaps(self._ranking[0], LEVEL), self._paired.rmse
        # Two routes to an exact fit differ by rounding, and may do so on every row alike.
        large = rmse - rmse.min() > np.maximum(LEAST_LEAD * rmse, _ROUNDING * rmse[-1])
        columns = {"gap": gap, "low": low, "high": high}
        return pd.DataFrame(columns | {"beyond noise": large & (low > 0)}, self._labels())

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
        rmse, gaps = pd.Series(self._paired.rmse, self._labels()), self.gaps()
        best, *others = (self.entries[i].label for i in self._ranking)
        least = self.estimates["overall RMSE"].at(self._ranking[0])
        upper = f"to {least.high:.3g}" if np.isfinite(least.high) else "or more"
        figure = f"{least.value:.4g}" if least.close else f"{least.low:.3g} {upper}"
        if best == BASELINE:
            return f"No method did better than predicting the mean (overall RMSE {figure})."
        lead = f"{best} did best, with an overall RMSE of {figure}"
        if close := [label for label in others if not gaps["beyond noise"][label]]:
            small = f" or under {LEAST_LEAD:.0%}" * bool((gaps["low"][close] > 0).any())
            listed = listing(close, in_a_sentence, most=len(close))
            on_the_mean = " It clearly beats predicting the mean." * (BASELINE not in close)
            return f"{lead}, but its lead over {listed} is within the noise{small}.{on_the_mean}"
        share = 100 * (1 - rmse[best] / rmse[others[0]])
        return (
            f"{lead}, {float(f'{share:.2g}'):g}% below that of {in_a_sentence(others[0])}. "
            "Its lead over every other method is more than noise."
        )

    @property
    def grounds(self) -> str:
        """Which rows the verdict rests on, and why the test rows alone may rank otherwise."""
        trial, tested = self.trial, self.table()["RMSE"]
        rows, count = trial.sample.total, len(trial.sample)
        which = f"the last {rows:,} rows" if trial.forward else f"all {rows:,} rows"
        if count < rows:
            which = "the later rows" if trial.forward else which
            which += f", by a weighted sample of {count:,} that the methods share"
        others = "earlier rows only" if trial.forward else "other rows"
        words = (
            f"The overall RMSE is over {which}. "
            f"Each row is predicted from {others}, which also choose its k or λ."
        )
        if tested.min() < (1 - _ROUNDING) * tested[self.best.label] - _ROUNDING * tested.iloc[-1]:
            words += f" On the test rows alone {in_a_sentence(str(tested.idxmin()))} is ahead, "
            words += "but they are only part of the evidence."
        return words

    def _labels(self) -> pd.Index:
        return pd.Index([entry.label for entry in self.entries], name="method")

    def _heading(self) -> str:
        refused = (f"{label} is left out. {why}" for label, why in self.refusals.items())
        return "\n".join([self.verdict, self.grounds, *refused])

    def _summary(self) -> pd.DataFrame:
        return self.table()


def in_a_sentence(label: str) -> str:
    if label == BASELINE:
        return "predicting the mean"
    return label if label.isupper() else label[:1].lower() + label[1:]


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

    The verdict rests on the held-out errors of both. `problem` comes from `prepare`; folds are
    `forward` if its test rows are the last ones. `options` go to the methods that have them.
    """
    if not len(problem.y_test):
        raise LinregError("There are no test rows to compare the methods on. Set more aside.")
    if unknown := options.keys() - {o.keyword for m in METHODS.values() for o in m.options}:
        raise LinregError(f"No method has the option '{min(unknown)}'.")
    forward = problem.time_ordered if forward is None else forward
    folding = {"folds": folds, "seed": seed, "shuffle": shuffle, "forward": forward}
    trial = Trial.of(problem, folding)  # bad folds are refused here
    entries, refusals = [], {}
    for method in steps(list(METHODS.values())):
        own = {o.keyword: options[o.keyword] for o in method.options if o.keyword in options}
        try:
            entries.append(trial.enter(Model(problem, method, own)))
        except LinregError as refusal:
            refusals[method.label] = str(refusal)
    if not entries:
        raise LinregError(f"No method can fit these rows. {next(iter(refusals.values()))}")
    mean = replace(trial.enter(baseline(problem)), label=BASELINE, terms=None)
    return Comparison(problem, (*entries, mean), refusals, trial)


def _in_own_units(problem: Problem) -> list[pd.Series]:
    """The training and the test rows' target, back through a formula's left side."""
    return [problem.actual(y) for y in (problem.y_train, problem.y_test)]
