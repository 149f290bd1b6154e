"""The changes to a formula that a click makes. Terms that a click does not concern stay."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from linreg.design.expressions import Expression, backticked
from linreg.design.formula import Factor, Formula, features_of
from linreg.design.response import Response

SCALES = ("log", "sqrt")
_LONGEST_WRITTEN_OUT = 600  # characters; servers refuse very long addresses


def plain_formula(target: str, features: Iterable[str]) -> Formula:
    return _plain(target, tuple(features))


@lru_cache(maxsize=8)  # the sidebar asks at every click, and a table may have 10,000 features
def _plain(target: str, features: tuple[str, ...]) -> Formula:
    return Formula(Response(target), ()).over(features)


def is_plain(formula: Formula) -> bool:
    """Whether a target and a list of features say it all."""
    assert formula.response
    return formula == plain_formula(formula.response.column, formula.features)


def with_columns(formula: Formula, target: str, features: Iterable[str]) -> Formula:
    """A new target starts untransformed."""
    same = formula.response and formula.response.column == target
    return replace(formula.over(features), response=formula.response if same else Response(target))


def main_factor(formula: Formula, feature: str) -> Factor | None:
    """The feature itself, or its log or root, in whatever shape."""
    sources = {Expression.of(feature), *(Expression.of(feature, f) for f in (*SCALES, "trend"))}
    return next((factor for factor in formula.factors if factor.source in sources), None)


def with_factor(formula: Formula, old: Factor | None, new: Factor | None) -> Formula:
    """Add a factor as a term, change it in every term, or take it out with its products."""
    if old and new:
        return formula.replacing({old: new})
    kept = [term for term in formula.terms if old not in term]
    return formula.with_terms([*kept, (new,)] if new else kept)


def crossed_with(formula: Formula, feature: str) -> list[str]:
    """The other features in its products."""
    products = (features_of(term) for term in formula.terms if len(term) > 1)
    others = (name for names in products if feature in names for name in names)
    return [name for name in dict.fromkeys(others) if name != feature]


def with_crossings(formula: Formula, feature: str, others: Sequence[str]) -> Formula:
    def standing_for(name: str) -> Factor:
        alone = (factor for factor in formula.factors if factor.features == (name,))
        return main_factor(formula, name) or next(alone, Factor.of(name))

    before = crossed_with(formula, feature)
    undone = set(before).difference(others)
    kept = [
        term
        for term in formula.terms
        if len(term) == 1 or feature not in (names := features_of(term)) or undone.isdisjoint(names)
    ]
    added = [(standing_for(feature), standing_for(name)) for name in others if name not in before]
    return formula.with_terms([*kept, *added]).over(formula.features)


def written(formula: Formula, columns: Sequence[str]) -> str:
    """With every term written out; or, where that is long, with `.` for these columns."""
    if len(formula.text) <= _LONGEST_WRITTEN_OUT:
        return formula.text
    assert formula.response
    plain = {name: (Factor.of(name),) for name in columns if name != formula.response.column}
    present, usual = set(formula.terms), set(plain.values())
    unused = "".join(f" - {backticked(n)}" for n, term in plain.items() if term not in present)
    rest = [":".join(f.text for f in term) for term in formula.terms if term not in usual]
    right = " + ".join([*["0"] * (not formula.intercept), f".{unused}", *rest])
    return min(formula.text, f"{formula.response.text} ~ {right}", key=len)
