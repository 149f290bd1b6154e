"""Every check, run on one fit."""

from dataclasses import dataclass

import numpy as np

from linreg.methods.ols import LeastSquaresFit
from linreg.support.sampling import sample_rows
from linreg.workflow import budgets
from linreg.workflow.checks.bend import Bend, find_bend
from linreg.workflow.checks.collinearity import Collinearity, find_collinearity
from linreg.workflow.checks.correlation import Correlation, find_correlation
from linreg.workflow.checks.influence import Influence, find_influence
from linreg.workflow.checks.spread import Spread, find_spread
from linreg.workflow.checks.subject import Subject
from linreg.workflow.problem import Problem

Finding = Bend | Spread | Correlation | Influence | Collinearity
_FEWEST_DF = 5


@dataclass(frozen=True)
class Checks:
    findings: tuple[Finding, ...] = ()  # in the order in which to cure them
    sampled: int = 0  # the rows in which a bend and the spread were sought, if only a sample
    skipped: str = ""  # why nothing was checked


def why_unchecked(rows: int, terms: int) -> str:
    """Known before any fit; "" if a model of this size can be checked."""
    if terms > budgets.MOST_TERMS_CHECKED:
        return f"The checks take at most {budgets.MOST_TERMS_CHECKED} terms."
    return "There are too few rows for so many terms to check the fit." * (
        rows - terms <= _FEWEST_DF
    )


def check(problem: Problem, fit: LeastSquaresFit, *, penalised: bool = False) -> Checks:
    """`penalised` says that the method in use shrinks these same terms."""
    if reason := why_unchecked(*fit.matrix.shape):
        return Checks(skipped=reason)
    if not fit.rss:
        return Checks(skipped="The fit is exact, so there are no residuals to check.")
    whole = Subject.of(problem, fit)
    influence = find_influence(whole)
    rows = sample_rows(len(fit.y), budgets.ROWS_CHECKED)
    sampled = len(rows) * (len(rows) < len(fit.y))
    # One wild row would pass for a bend or a funnel too.
    part = whole.take(np.setdiff1d(rows, [influence.position]) if influence else rows)
    bend, swayed = find_bend(part) if part.fit.rss else None, influence.term if influence else ""
    spline = bend.spline if bend else None
    unbent = (part.refit(spline) if spline else None) or part
    found = (
        find_spread(part, unbent, fit, swayed) if unbent.fit.rss else None,
        influence,
        bend,
        find_correlation(whole, spline, swayed),
        find_collinearity(whole, penalised),
    )
    return Checks(tuple(filter(None, found)), sampled)
