"""The design matrix: features as users give them, terms as the solvers need them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import dates, inputs
from linreg.design.blend import Blend
from linreg.design.formula import Factor, Formula, features_of
from linreg.design.frames import asked_terms
from linreg.design.products import Product, WholeTerm, learn_coding, products_of
from linreg.design.response import Response
from linreg.design.terms import Coding, Dummies
from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks
from linreg.support.limits import limits
from linreg.support.results import lazy

_COPIED_CELLS = 2**20


@dataclass(frozen=True)
class Design:
    """How features become terms, with all that was learnt from the training rows to do so."""

    _names: tuple[str, ...] | None
    _width: int
    intercept: bool = True
    _formula: Formula | None = None  # None if each feature is a number, and a term as it stands
    codings: Mapping[Factor, Coding] = field(default_factory=dict, hash=False)
    zones: Mapping[str, tzinfo | None] = field(default_factory=dict, hash=False)  # of each date

    @classmethod
    def learn(cls, X: Any, intercept: bool = True, powers: bool = True) -> "Design":
        """The terms that X asks for, or else one a feature. Curves are only for `powers`."""
        table, names = inputs.as_table(X)
        asked = asked_terms(X)
        if not (width := table.shape[1]) and not (asked and asked.intercept and intercept):
            raise LinregError("X has no columns." if asked is None else "The formula has no terms.")
        if width > limits().columns:
            raise LinregError(f"X has {width:,} columns, past the limit of {limits().columns:,}.")
        inputs.check_distinct(names or ())
        if asked is None and inputs.all_numbers(table):
            return cls(names, width, bool(intercept))

        features = inputs.default_names(width) if names is None else names
        formula = (asked or Formula(None, ())).over(features)
        columns = inputs.NamedColumns(table, features)
        others = (name for name in features if name not in columns.numeric)
        dated = formula.dates.union(name for name in others if dates.holds_dates(columns[name]))
        columns |= {name: dates.as_dates(columns[name], name) for name in dated}
        if not powers:
            formula = formula.straightened()
        formula = formula.replacing({Factor.of(f): Factor.of(f, "trend") for f in dated})
        formula.check_size(len(table))
        coded = (factor for factor in formula.factors if factor.column not in columns.numeric)
        codings = {f: coding for f in coded if (coding := learn_coding(f, columns))}
        zones = {name: columns[name].dt.tz for name in dated}
        design = cls(names, width, bool(intercept) and formula.intercept, formula, codings, zones)
        design._check_size(len(table))
        inputs.check_distinct(design.terms)
        return design

    @lazy
    def features(self) -> tuple[str, ...]:
        """Names of the input columns."""
        return inputs.default_names(self._width) if self._names is None else self._names

    @lazy
    def formula(self) -> Formula:
        """The model, with every term written out."""
        return self._formula or Formula(None, ()).over(self.features)

    @property
    def response(self) -> Response | None:
        """The formula's left side, if that transforms the target."""
        left = self._formula and self._formula.response
        return left if left and left.function else None

    @property
    def levels(self) -> dict[str, tuple[Any, ...]]:
        """The levels of each category, baseline first."""
        return {c.feature: c.levels for c in self.codings.values() if isinstance(c, Dummies)}

    @lazy
    def products(self) -> list[Product]:
        return products_of(self.formula.terms, self.codings, self.intercept)

    @lazy
    def terms(self) -> tuple[str, ...]:
        """Names of the matrix columns."""
        if self._formula is None:
            return self.features
        return tuple(name for product in self.products for name in product.names)

    @lazy
    def whole_terms(self) -> dict[str, WholeTerm]:
        """The formula's terms by name, each with all its matrix columns."""
        found, start = {}, 0
        for product in self.products:
            factors, end = product.factors, start + product.width
            whole = WholeTerm(range(start, end), features_of(factors), frozenset(factors))
            name = ":".join(factor.label for factor in factors)
            # x and C(x) have one label.
            found[":".join(f.text for f in factors) if name in found else name], start = whole, end
        return found

    @lazy
    def term_features(self) -> tuple[str, ...]:
        """The feature that each term comes from; of a product, its features joined by ":"."""
        if self._formula is None:
            return self.features
        return tuple(":".join(t.features) for t in self.whole_terms.values() for _ in t.columns)

    @lazy
    def _index(self) -> pd.Index:
        # Building pandas' own string type takes a quarter as long as a whole fit to abalone.
        return pd.Index(np.array(self.terms, dtype=object), object, name="term", copy=False)

    def term_index(self) -> pd.Index:
        """The terms, to label a table with."""
        return self._index.view()

    def recoded(self, codings: Mapping[Factor, Coding]) -> "Design":
        return replace(self, codings={**self.codings, **codings})

    def target(self, y: Any, rows: int) -> Floats:
        """A checked copy of y, on the scale of the fit."""
        return inputs.target(self.response.unless_applied(y) if self.response else y, rows)

    def columns(self, table: np.ndarray | pd.DataFrame) -> inputs.NamedColumns:
        """Those of a table of the features in their order, with dates on the training clock."""
        columns = inputs.NamedColumns(table, self.features)
        for name, zone in self.zones.items():
            columns[name] = dates.in_zone(dates.as_dates(columns[name], name), zone)
        return columns

    def matrix(self, X: Any) -> Floats:
        """The terms of raw rows. A DataFrame is matched by name, anything else by position."""
        if isinstance(X, Blend):
            return self.matrix(X.base) + X.weights @ (self.matrix(X.rows) - self.matrix(X.origins))
        return self.matrix_by_position(self.in_order(X))

    def in_order(self, X: Any) -> np.ndarray | pd.DataFrame:
        """The features of raw rows, in the order of the training rows."""
        table, names = inputs.as_table(inputs.one_row_as_table(X, self.features))
        if names is not None and names != self.features:
            wanted = set(self.features)
            if self._names is not None or wanted <= set(names):
                inputs.check_distinct(name for name in names if name in wanted)
                table = pd.DataFrame(table).iloc[:, self._positions(names)]
        if table.shape[1] != self._width:
            raise LinregError(
                f"The fit has {self._width} feature(s), but X has {table.shape[1]} column(s). "
                "Give one row as [[a, b, …]]; a flat list is one column."
            )
        return table

    def matrix_by_position(self, table: np.ndarray | pd.DataFrame) -> Floats:
        """The terms of a table whose columns are the features, in their order."""
        self._check_size(len(table))
        if self._formula or not inputs.all_numbers(table):
            return self._by_product(self.columns(table), len(table))
        if isinstance(table, pd.DataFrame):
            table = table.to_numpy(dtype=float, na_value=np.nan)
        matrix = np.empty_like(table, dtype=float)
        # Each block is checked while the copy still has it in cache.
        source, copy = (table, matrix) if matrix.flags.c_contiguous else (table.T, matrix.T)
        for block in row_blocks(*copy.shape):
            copy[block] = source[block]
            if not np.isfinite(copy[block]).all():
                for feature, column in zip(self.features, table.T, strict=True):
                    inputs.check_finite(column.astype(float), f"Column '{feature}'")
        return matrix

    def _check_size(self, rows: int) -> None:
        """Counts the terms without naming or making them."""
        if self._formula is None:
            return inputs.check_cells(rows, self._width)
        counts = {feature: len(levels) for feature, levels in self.levels.items()}
        widest = max(counts, key=counts.__getitem__, default=None)
        cause = "" if widest is None else f" Column '{widest}' has {counts[widest]:,} levels."
        inputs.check_cells(rows, sum(product.width for product in self.products), cause)
        crossed = sum(product.width for product in self.products if len(product.factors) > 1)
        if crossed > (most := limits().columns):
            raise LinregError(
                f"Crossing gives {crossed:,} terms, past the limit of {most:,}.{cause}"
            )
        return None

    def _by_product(self, columns: inputs.NamedColumns, rows: int) -> Floats:
        matrix, start = np.zeros((rows, len(self.terms)), order="F"), 0
        cells: dict[Factor, pd.Series] = {}
        plain: dict[str, int] = {}  # a number that is a term as it stands -> its place
        for product in self.products:
            name = product.column
            if name is not None and name in columns.numeric:
                plain[name] = start
            else:
                cells |= {f: f.cells(columns) for f in product.factors if f not in cells}
                product.fill(matrix[:, start : start + product.width], cells)
            start += product.width
        names, places = list(plain), list(plain.values())
        for some in row_blocks(len(names), rows, _COPIED_CELLS):
            matrix[:, places[some]] = block = columns.block(names[some])
            if not np.isfinite(block).all():
                for name in names[some]:
                    inputs.finite_numbers(columns[name], name)
        return matrix

    def _positions(self, names: tuple[str, ...]) -> list[int]:
        position = {name: j for j, name in enumerate(names)}
        for feature in self.features:
            if feature not in position:
                raise LinregError(f"X has no column '{feature}', which the fit uses.")
        return [position[feature] for feature in self.features]
