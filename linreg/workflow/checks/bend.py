"""A bend: along which feature would a spline fit clearly better than the terms in use?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.design.formula import Factor, Formula
from linreg.design.splines import Spline
from linreg.evaluation.spread import bins_of
from linreg.support.arrays import Floats
from linreg.support.progress import steps
from linreg.workflow import budgets
from linreg.workflow.checks.cure import Cure
from linreg.workflow.checks.subject import SIGNIFICANCE, FTest, Subject, name_of

LEAST_GAIN = 0.005  # of the residual SD: a bend a tenth as large as the noise
_SPLINE_DFS = 4, 8, 16, 32
_ROWS_A_DF = 8
_MOST_CROSSED = 6


@dataclass(frozen=True)
class Bend:
    along: Factor | None  # None for the fitted values
    test: FTest  # of adding a spline; along the fitted values, Ramsey's RESET
    cures: tuple[Cure, ...]
    spline: Formula | None = None  # the model with that spline
    allowed_for = False


def find_bend(subject: Subject) -> Bend | None:
    """The clearest. One bend often shows along several features, so the next waits for its cure."""
    dfs = [df for df in _SPLINE_DFS if df == 4 or df * _ROWS_A_DF <= subject.fit.df_resid]
    level = SIGNIFICANCE / (len(subject.numbers) * len(dfs) + 1)
    found = []
    for factor in steps(_suspects(subject)):
        for df in (df for df in dfs if df > factor.size):
            if _matters(test := subject.test_adding(_spline(subject.cells(factor), df)), level):
                found.append((_bic(test), factor, df))
    if found:
        _, factor, df = min(found, key=lambda each: each[0])
        return _bend_along(subject, factor, [more for more in dfs if more >= df], level)
    if len(subject.formula.features) > 1 and _matters(test := reset(subject), level):
        return Bend(None, test, tuple(_joint_cures(subject, level)))
    return None


def _bend_along(subject: Subject, factor: Factor, dfs: list[int], level: float) -> Bend:
    """With the least of these df that leaves no bend for a greater one to find."""
    splines = {df: _spline(subject.cells(factor), df) for df in dfs}
    for df in dfs:
        formula = subject.formula.replacing({factor: Factor(factor.source, "ns", df)})
        tried = subject.refit(formula)
        greater = (terms for more, terms in splines.items() if more > df)
        if not (tried and any(_matters(tried.test_adding(terms), level) for terms in greater)):
            break
    test, cures = subject.test_adding(splines[df]), tuple(_simple_curve(subject, factor, df, level))
    if not tried:  # as when it is crossed with very many levels
        return Bend(factor, test, cures)
    label = f"Give {name_of(factor)} a spline" + f" with {df} df" * factor.is_curve
    return Bend(factor, test, (*cures, Cure(label, formula)), formula)


def reset(subject: Subject) -> FTest:
    """Of adding the square and the cube of the fitted values."""
    fitted = subject.fit.fitted - subject.fit.fitted.mean() * subject.fit.design.intercept
    fitted = fitted / (np.abs(fitted).max() or 1)
    return subject.test_adding(np.column_stack([fitted**2, fitted**3]))


def _matters(test: FTest, level: float) -> bool:
    return test.p < level and test.gain >= LEAST_GAIN


def _bic(test: FTest) -> float:
    """Less that of the fit as it is."""
    n = test.df + test.df_resid
    return float(test.df * np.log(n) - n * np.log1p(test.f * test.df / test.df_resid))


def _spline(cells: pd.Series, df: int) -> Floats:
    spline = Spline.learn("x", df, cells)
    spline.fill(terms := np.zeros((len(cells), len(spline.names))), cells)
    return terms


def _suspects(subject: Subject) -> list[Factor]:
    """Of very many numbers, those along which the mean residual changes most."""

    def unevenness(factor: Factor) -> float:
        bins = bins_of(subject.cells(factor).to_numpy(float), 8)
        return float(np.sum(np.bincount(bins, subject.residuals) ** 2 / np.bincount(bins)))

    curvable = [factor for factor in subject.numbers if subject.cells(factor).nunique() > 2]
    if len(curvable) <= budgets.MOST_BENDS_TRIED:
        return curvable
    return sorted(curvable, key=unevenness, reverse=True)[: budgets.MOST_BENDS_TRIED]


def _simple_curve(subject: Subject, factor: Factor, df: int, level: float) -> Iterator[Cure]:
    """A log or a low power, where the spline would add nothing to it."""
    name, column, simpler = name_of(factor), factor.source.column, {}
    if column and not factor.is_curve and subject.least(column) > 0:
        simpler[f"Take the log of {name}"] = Factor.of(column, "log")
    for degree in range(max(factor.size + 1, 2), 4):
        label = f"Give {name} powers up to {degree}"
        simpler[label] = Factor(factor.source, "poly", degree)
    spline = _spline(subject.cells(factor), df)
    for label, curve in simpler.items():
        tried = subject.refit(formula := subject.formula.replacing({factor: curve}))
        if (
            tried
            and tried.fit.sigma < subject.fit.sigma
            and not _matters(tried.test_adding(spline), level)
        ):
            yield Cure(label, formula)
            return


def _joint_cures(subject: Subject, level: float) -> Iterator[Cure]:
    """No one feature is guilty, so their effects do not add: they may multiply, or interact."""
    tried = subject.refit(subject.logged) if subject.logged else None
    if tried and not _matters(reset(tried), level):
        yield Cure(f"Take the log of {subject.problem.original_target}", subject.logged)
    if crossing := _best_crossing(subject, level):
        yield Cure("Cross {} with {}".format(*map(name_of, crossing[0])), crossing[1])


def _best_crossing(subject: Subject, level: float) -> tuple[tuple[Factor, ...], Formula] | None:
    """Among the pairs of terms that move the fit most."""
    fit, formula = subject.fit, subject.formula
    coefs, parts = fit.coef.to_numpy(), {}
    for term in fit.design.whole_terms.values():
        if len(term.factors) == 1:
            part = fit.matrix[:, term.columns] @ coefs[term.columns]
            parts[next(iter(term.factors))] = part - part.mean()
    leading = sorted(parts, key=lambda factor: -parts[factor].std())[:_MOST_CROSSED]
    tests = {
        (a, b): subject.test_adding((parts[a] * parts[b])[:, None])
        for i, a in enumerate(leading)
        for b in leading[i + 1 :]
    }
    pair = max(tests, key=lambda pair: tests[pair].f, default=None)
    if pair is None or not _matters(tests[pair], level):
        return None
    crossed = formula.with_terms([*formula.terms, pair])
    return (pair, crossed) if subject.refit(crossed) else None
