"""Collinearity: a feature that the others all but determine, so that its slope is uncertain."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from linreg.methods.ridge import METHOD as RIDGE
from linreg.workflow.checks.cure import Cure
from linreg.workflow.checks.subject import Subject

LEAST_VIF = 10
_KNOWN_WELL = 20  # a slope with this t is known to within a tenth, however inflated its error
_MOST_PARTNERS = 3


@dataclass(frozen=True)
class Collinearity:
    term: str
    vif: float
    partners: tuple[str, ...]  # the features that do most to determine it
    cost: float  # the share by which the residual SD rises without it
    cures: tuple[Cure, ...]
    allowed_for: bool


def find_collinearity(subject: Subject, penalised: bool) -> Collinearity | None:
    """The worst. Powers, products and dummies overlap by their making, and are not judged."""
    fit, design = subject.fit, subject.fit.design
    uses = Counter(name for term in design.whole_terms.values() for name in term.features)
    alone = {
        term.columns[0]: term.features[0]
        for term in design.whole_terms.values()
        if len(term.columns) == len(term.features) == uses[term.features[0]] == 1
    }
    vif, solution = fit.vif.to_numpy(), fit.inference.solution
    t = np.abs(fit.coef.to_numpy()) / fit.stderr.to_numpy()
    # Among few rows, many unrelated terms inflate each other by about this much.
    by_chance = (len(fit.y) - 1) / fit.df_resid
    inflated = [j for j in alone if vif[j] >= LEAST_VIF * by_chance and t[j] < _KNOWN_WELL]
    if not (inflated and design.intercept):
        return None
    worst = max(inflated, key=vif.__getitem__)
    own = int(np.flatnonzero(solution.kept == worst)[0])
    # A row of the inverse correlation matrix is in proportion to that term's slopes on the others.
    slopes = np.abs(solution.inverse @ solution.inverse[own])
    slopes[own] = 0
    leading = [j for j in np.argsort(-slopes) if slopes[j] > slopes.max() / 4]
    partners = tuple(dict.fromkeys(design.term_features[solution.kept[j]] for j in leading))
    added = solution.scaled_coefs[worst] ** 2 / vif[worst]
    cost = float(((fit.rss + added) / (fit.df_resid + 1)) ** 0.5 / fit.sigma - 1)
    others = [name for name in subject.formula.features if name != alone[worst]]
    drop = Cure(f"Drop {alone[worst]}", subject.formula.over(others))
    cures = () if penalised else (drop, Cure("Use ridge", method=RIDGE.name))
    term = design.terms[worst]
    return Collinearity(term, float(vif[worst]), partners[:_MOST_PARTNERS], cost, cures, penalised)
