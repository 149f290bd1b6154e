"""A model as data: factors, the terms that are their products, and the left side."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from linreg.design import dates, inputs
from linreg.design.expressions import Columns, Expression, backticked, enclosed, numeral
from linreg.design.response import Response
from linreg.support.results import lazy


@dataclass(frozen=True)
class Factor:
    """One variable of a formula, such as `log(x)`, `poly(x, 3)` or `C(month(day))`."""

    source: Expression
    basis: str = ""  # "poly", "ns", "C", or none: a number as it stands and labels as dummies
    size: int = 0  # the degree of "poly", or the df of "ns"
    raw: bool = False  # "poly" is not centred
    reference: str | float | None = None  # the baseline of "C"

    def __post_init__(self) -> None:
        # A wide table has thousands, each looked up many times.
        vars(self)["_hash"] = hash((self.source.operator, self.source.operands, self.basis))

    def __hash__(self) -> int:
        return vars(self)["_hash"]

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process hashes text differently."""
        return Factor, (self.source, self.basis, self.size, self.raw, self.reference)

    @classmethod
    def of(cls, column: str, *functions: str) -> "Factor":
        return cls(Expression.of(column, *functions))

    @property
    def column(self) -> str | None:
        """Its name, if this is a column as it stands."""
        return None if self.basis else self.source.column

    @lazy
    def features(self) -> tuple[str, ...]:
        return self.source.features

    @lazy
    def text(self) -> str:
        return self.written(backticked)

    def written(self, spell: Callable[[str], str]) -> str:
        return self._around(self.source.written(spell))

    @lazy
    def label(self) -> str:
        """Its name in a table of terms. A category goes by the name of its column."""
        name = self.source.written(str)
        return name if self.basis == "C" else self._around(name)

    def _around(self, source: str) -> str:
        arguments = [source, str(self.size)] if self.size else [source]
        if self.raw:
            arguments.append("raw=TRUE")
        if isinstance(self.reference, str):
            arguments.append("ref=" + enclosed(self.reference, '"'))
        elif self.reference is not None:
            arguments.append(f"ref={numeral(self.reference)}")
        return f"{self.basis}({', '.join(arguments)})" if self.basis else source

    @property
    def is_curve(self) -> bool:
        return self.basis in ("poly", "ns")

    @property
    def is_labelled(self) -> bool:
        """Whether it is a category, whatever its column holds."""
        return self.basis == "C" or self.source.operator in dates.CALENDAR

    def cells(self, columns: Columns, checked: bool = True) -> pd.Series:
        """What its coding takes: a column as it is, a date's labels, or computed numbers."""
        first = columns[self.features[0]]
        if self.source.operator in dates.CALENDAR:
            return dates.calendar_labels(first, self.source.operator)
        if self.source.column is not None and (first.dtype.kind != "M" or self.basis == "C"):
            return first
        compute = self.source.finite_values if checked else self.source.values
        return pd.Series(compute(columns), first.index, copy=False)


Term = tuple[Factor, ...]


def features_of(factors: Iterable[Factor]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for factor in factors for name in factor.features))


@dataclass(frozen=True)
class Formula:
    """With `.` and products written out. Build one by `of`, or by `notation.parse`."""

    response: Response | None
    terms: tuple[Term, ...]
    intercept: bool = True

    @classmethod
    def of(
        cls, response: Response | None, terms: Iterable[Term], intercept: bool = True
    ) -> "Formula":
        """Each term once, main effects first, as R orders them."""
        distinct: dict[frozenset[Factor], Term] = {}
        for term in terms:
            distinct.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
        return cls(response, tuple(sorted(distinct.values(), key=len)), intercept)

    def with_terms(self, terms: Iterable[Term]) -> "Formula":
        return Formula.of(self.response, terms, self.intercept)

    @lazy
    def factors(self) -> tuple[Factor, ...]:
        return tuple(dict.fromkeys(factor for term in self.terms for factor in term))

    @lazy
    def features(self) -> tuple[str, ...]:
        """The columns of the right side."""
        return features_of(self.factors)

    @property
    def categories(self) -> set[str]:
        """The columns that it uses only inside C()."""
        others = features_of(f for f in self.factors if f.basis != "C" or not f.source.column)
        return set(self.features).difference(others)

    @lazy
    def dates(self) -> frozenset[str]:
        """The columns that it takes a trend, month or weekday of."""
        parts = (p for f in self.factors if f.source.column is None for p in f.source.parts)
        return frozenset(p.features[0] for p in parts if p.operator in ("trend", *dates.CALENDAR))

    @lazy
    def text(self) -> str:
        terms = [":".join(factor.text for factor in term) for term in self.terms]
        right = " + ".join(terms if self.intercept else ["0", *terms]) or "1"
        return f"{self.response.text} ~ {right}" if self.response else f"~ {right}"

    def check_size(self, rows: int) -> None:
        """Before anything is computed: each factor and each term takes a column at least."""
        inputs.check_cells(rows, max(len(self.terms), len(self.factors)))

    def over(self, features: Iterable[str]) -> "Formula":
        """For just these features: terms of any other go, and a new one enters as it stands."""
        wanted, known = dict.fromkeys(features), set(self.features)
        if wanted.keys() == known:
            return self
        if not self.terms:
            return replace(self, terms=tuple((Factor.of(name),) for name in wanted))
        kept = [term for term in self.terms if all(f in wanted for f in features_of(term))]
        present = {name for term in kept for name in features_of(term)}
        return self.with_terms([*kept, *((Factor.of(f),) for f in wanted if f not in present)])

    def replacing(self, changes: dict[Factor, Factor]) -> "Formula":
        """In every term that has the factor."""
        if not changes:
            return self
        return self.with_terms(tuple(changes.get(f, f) for f in term) for term in self.terms)

    def straightened(self) -> "Formula":
        """Without polynomials and splines, for a method that bends by itself."""
        return self.replacing({f: Factor(f.source) for f in self.factors if f.is_curve})

    def with_powers(self, feature: str, degree: int) -> "Formula":
        plain = Factor.of(feature)
        return self.replacing({plain: replace(plain, basis="poly", size=degree)})
