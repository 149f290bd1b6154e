"""Models side by side: their coefficients, F, AIC and held-out errors, on the same rows."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linreg.errors import LinregError
from linreg.evaluation.paired import PairedErrors
from linreg.methods.fit import Fit
from linreg.methods.nested import anova
from linreg.methods.ols import LeastSquaresFit
from linreg.support.arrays import Ints
from linreg.support.estimates import Estimate
from linreg.support.progress import steps
from linreg.support.results import LEAST_P, Result, lazy
from linreg.support.wording import counted
from linreg.workflow.candidates import Candidate, share_rows
from linreg.workflow.comparison import LEAST_LEAD, LEVEL, in_a_sentence
from linreg.workflow.entries import Entry, Trial
from linreg.workflow.problem import Problem
from linreg.workflow.weighting import ByReplicates

Keep = Callable[[Hashable, Callable[[], Any]], Any]
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class SideBySide(Result):
    """Each model is set against the first."""

    entries: tuple[Entry, ...]
    fits: tuple[Fit, ...]
    refusals: dict[str, str]  # a model's name -> why it could not take part
    left_out: Ints  # the numbers of rows that some of the models could use, but not all
    trial: Trial

    @lazy
    def rmse(self) -> Estimate:
        """On held-out rows, in the target's own units."""
        found = self.trial.overall_mse(self._paired).root()
        return Estimate(*np.multiply(found, self.trial.problem.target_scaling[1]))

    def table(self) -> pd.DataFrame:
        """A row for each model. `gap` is its held-out MSE less the first's, with a 95% interval.

        `F` tests it against the first model, where one is nested in the other.
        """
        gaps = np.multiply(self._paired.gaps(0, LEVEL), self.trial.problem.target_scaling[1] ** 2)
        own = {"df": [entry.df for entry in self.entries], "RMSE": self.rmse.value}
        own |= dict(zip(("gap", "low", "high"), gaps, strict=True)) | {"AIC": self._aic}
        labels = pd.Index([entry.label for entry in self.entries], name="model")
        return pd.DataFrame(own, labels).join(self._tests.set_axis(labels))

    def coefficients(self) -> pd.DataFrame:
        """A row for each term and a column for each model that has coefficients."""
        columns = {e.label: e.terms["estimate"] for e in self.entries if e.terms is not None}
        return pd.concat(columns, axis=1, sort=False) if columns else pd.DataFrame()

    @property
    def verdicts(self) -> dict[str, str]:
        """Each other model's name -> how the first does against it."""
        table, first, found = self.table(), self.entries[0].label, {}
        rounding = _ROUNDING * self.trial.problem.unscaled(self.trial.problem.y_train).std()
        own = table["RMSE"].iloc[0]
        for name, row in table.iloc[1:].iterrows():
            against, change = in_a_sentence(str(name)), own - row["RMSE"]
            if abs(change) <= rounding:
                words = f"{first} has the same held-out error as {against}."
            else:
                share = abs(change) / max(own, row["RMSE"])
                clear = row["low"] > 0 or row["high"] < 0
                size = "more than noise" if share > LEAST_LEAD else "a real but small lead"
                better, worse = (first, name) if change < 0 else (name, first)
                words = (
                    f"{better} has a held-out RMSE {float(f'{100 * share:.2g}'):g}% below that of "
                    f"{in_a_sentence(str(worse))}, which is "
                    f"{size if clear else 'within the noise'}."
                )
            if pd.notna(row["F"]):
                relation = "<" if row["p"] <= LEAST_P else "="
                words += (
                    f" They are nested: F = {row['F']:.6g} on {row['added df']:.0f} and "
                    f"{row['residual df']:.0f} df, p {relation} {row['p']:.5g}."
                )
            found[str(name)] = words
        return found

    @property
    def grounds(self) -> str:
        """Which rows the figures rest on."""
        problem, sample = self.trial.problem, self.trial.sample
        words = f"Every model is fitted to the same {counted(len(problem.y_train), 'row')}"
        if len(self.left_out):
            words += f", without {len(self.left_out):,} that not all of them can use"
        rows = counted(sample.total, "row")
        if len(sample) < sample.total:
            rows += f", by a weighted sample of {len(sample):,}"
        words += (
            f". The held-out RMSE is in the units of {problem.original_target}, over {rows}, each "
            f"predicted from {'earlier' if self.trial.forward else 'other'} rows."
        )
        if problem.weighting:
            words += f" All the errors are weighted by {problem.weighting.label}."
        return words

    @lazy
    def _paired(self) -> PairedErrors:
        return self.trial.paired(self.entries)

    @lazy
    def _aic(self) -> list[float]:
        """Weights from replicates are fitted but not counted, so only like ones compare."""
        problems = [entry.model.problem for entry in self.entries]
        like = len({(tuple(p.features), p.target, type(p.weighting)) for p in problems}) == 1
        return [
            fit.model_table()["AIC"] - 2 * _log_jacobian(problem)
            if isinstance(fit, LeastSquaresFit)
            and (like or not isinstance(problem.weighting, ByReplicates))
            else np.nan
            for fit, problem in zip(self.fits, problems, strict=True)
        ]

    @lazy
    def _tests(self) -> pd.DataFrame:
        tests = [{}, *(_f_test(self.fits[0], other) for other in self.fits[1:])]
        return pd.DataFrame(tests, columns=["F", "added df", "residual df", "p"], dtype=float)

    def _heading(self) -> str:
        refused = (f"{name} is left out. {why}" for name, why in self.refusals.items())
        return "\n".join([*self.verdicts.values(), self.grounds, *refused])

    def _summary(self) -> pd.DataFrame:
        return self.table()


def side_by_side(
    frame: pd.DataFrame,
    models: Mapping[str, Candidate],
    folds: Any = 10,
    seed: int = 0,
    *,
    shuffle: bool = True,
    forward: bool | None = None,
) -> SideBySide:
    """Fit each model to the rows that all can use, and set it against the first.

    Training rows are scored by cross-validation, as in `compare`, but no k or λ is tuned.
    """
    folding = {"folds": folds, "seed": seed, "shuffle": shuffle, "forward": forward}
    return assemble(frame, models, folding, lambda _, compute: compute())


def assemble(
    frame: pd.DataFrame, models: Mapping[str, Candidate], folding: dict[str, Any], keep: Keep
) -> SideBySide:
    """`keep(key, compute)` may hold on to the parts, so that one model's change refits no other."""
    recipes = repr([(name, model.recipe) for name, model in models.items()])
    shared = keep(recipes, partial(share_rows, frame, models))
    first, problem = next(iter(shared.problems.items()))
    if folding.get("forward") is None:
        folding = folding | {"forward": problem.time_ordered}
    trial = keep((recipes, "trial"), partial(Trial.of, problem, folding))

    def enter(name: str) -> tuple[Entry, Fit]:
        model, value = models[name].model(frame, shared.problems[name]), models[name].value or 0.0
        return trial.enter_untuned(name, model, value), model.fit(value)

    entered, refusals = [], dict(shared.refusals)
    for name in steps(list(shared.problems)):
        try:
            entered.append(keep((recipes, name, repr(models[name])), partial(enter, name)))
        except LinregError as refusal:
            if name == first:
                raise
            refusals[name] = str(refusal)
    entries, fits = zip(*entered, strict=True)
    return SideBySide(entries, fits, refusals, shared.left_out, trial)


def _f_test(one: Any, other: Any) -> dict[str, float]:
    """Empty unless they are least-squares fits to one target, and one is nested in the other."""
    if not (isinstance(one, LeastSquaresFit) and isinstance(other, LeastSquaresFit)):
        return {}
    small, large = sorted((one, other), key=lambda fit: fit.df)
    try:
        test = anova(small, large).loc["large"]
    except LinregError:
        return {}
    return {
        "F": test["F"],
        "added df": test["df"],
        "residual df": large.inference.df,
        "p": test["p"],
    }


def _log_jacobian(problem: Problem) -> float:
    """Added to a log-likelihood on the scale of the fit, it gives that of the target itself."""
    y = problem.y_train.to_numpy(float)
    if problem.response:
        found = problem.response.log_jacobian(problem.restored(y))
        return found if np.isfinite(found) else np.nan  # a root has no slope at 0
    return float(-len(y) * np.log(problem.target_scaling[1]))
