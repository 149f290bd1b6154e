"""A term as a product of coded factors, with R's rule for which of them keep every level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from linreg.design import inputs
from linreg.design.expressions import Columns
from linreg.design.formula import Factor, Term
from linreg.design.splines import Spline
from linreg.design.terms import Coding, Dummies, Powers
from linreg.errors import LinregError
from linreg.support.arrays import Floats


@dataclass(frozen=True)
class WholeTerm:
    """A term of the formula, such as all of a category's dummies."""

    columns: range  # of the matrix
    features: tuple[str, ...]
    factors: frozenset[Factor]

    def contains(self, other: "WholeTerm") -> bool:
        """As a:b contains a. A type II test of a term leaves out those that contain it."""
        return self.factors > other.factors


def learn_coding(factor: Factor, columns: Columns) -> Coding | None:
    """None for a number that is a term as it stands."""
    name, cells = factor.source.written(str), factor.cells(columns)
    if factor.basis == "ns":
        return Spline.learn(name, factor.size, cells)
    if factor.raw:
        return Powers(name, factor.size, 0.0, 1.0, learnt=False)
    if factor.basis == "poly":
        return Powers.learn(name, factor.size, cells)
    if cells.dtype.kind == "M" or inputs.is_category(cells, f"Column '{name}'") or factor.basis:
        return Dummies.learn(name, cells, factor.reference)
    return None


class Product:
    """Each column of one factor times each of the next. The first factor's vary fastest."""

    def __init__(self, factors: Term, codings: Sequence[Coding | None]) -> None:
        self.factors, self.codings = factors, codings
        # The name of a column that is a term as it stands.
        self.column = factors[0].column if len(factors) == 1 and not codings[0] else None
        if self.column is None:
            pairs = zip(factors, codings, strict=True)
            self._names = [coding.names if coding else [factor.label] for factor, coding in pairs]
        else:
            self._names = [[self.column]]
        self.width = prod(map(len, self._names))

    @property
    def names(self) -> list[str]:
        if len(self._names) == 1:
            return self._names[0]
        return [":".join(reversed(parts)) for parts in product(*reversed(self._names))]

    def fill(self, terms: Floats, cells: Mapping[Factor, pd.Series]) -> None:
        """Write into columns of zeros."""
        if len(self.factors) == 1:
            return self._fill_factor(0, terms, cells)
        if not self.width:
            return None
        terms[:, 0], done = 1, 1
        for i, names in enumerate(self._names):
            self._fill_factor(i, own := np.zeros((len(terms), len(names)), order="F"), cells)
            with np.errstate(over="ignore", invalid="ignore"):
                for j in reversed(range(len(names))):
                    np.multiply(terms[:, :done], own[:, [j]], terms[:, j * done : (j + 1) * done])
            done *= len(names)
        if not (finite := np.isfinite(terms).all(axis=1)).all():
            row = inputs.row_number(cells[self.factors[0]], int(finite.argmin()))
            name = ":".join(factor.label for factor in self.factors)
            raise LinregError(f"{name} overflows in row {row}.")
        return None

    def _fill_factor(self, i: int, terms: Floats, cells: Mapping[Factor, pd.Series]) -> None:
        factor, coding = self.factors[i], self.codings[i]
        if coding:
            coding.fill(terms, cells[factor])
        else:
            terms[:, 0] = inputs.finite_numbers(cells[factor], factor.label)


def products_of(
    terms: Sequence[Term], codings: Mapping[Factor, Coding], intercept: bool
) -> list[Product]:
    """A category drops its baseline if the rest of its term lies within an earlier term.

    So `x + x:g` has a slope for each level but the first, and `x:g` one for every level. Without
    an intercept the first category keeps every level, and so stands in for it.
    """
    products, covered = [], {frozenset[Factor]()}
    for term in terms:
        whole, coded = frozenset(term), []
        if len(term) == 1 and term[0] not in codings:
            covered.add(whole)
            products.append(Product(term, (None,)))
            continue
        margins = [whole - {factor} for factor in term]
        for factor, margin in zip(term, margins, strict=True):
            coding = codings.get(factor)
            if isinstance(coding, Dummies):
                stands_in = not intercept and len(coding.levels) > 1
                if stands_in or margin not in covered:
                    coding, intercept = replace(coding, baseline=None), intercept or stands_in
            coded.append(coding)
        covered.update([whole, *margins])
        products.append(Product(term, tuple(coded)))
    return products
