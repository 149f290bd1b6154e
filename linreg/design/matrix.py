"""The design matrix: features as users give them, terms as the solvers need them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import inputs
from linreg.design.blend import Blend
from linreg.design.terms import Coding, Dummies, Powers, asked_powers
from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks
from linreg.support.limits import limits
from linreg.support.results import lazy


@dataclass(frozen=True)
class Design:
    """How features become terms, with all that was learnt from the training rows to do so."""

    _names: tuple[str, ...] | None
    _width: int
    codings: Mapping[str, Coding] = field(hash=False)  # any other feature is a term as it stands

    @classmethod
    def learn(cls, X: Any, intercept: bool = True, powers: bool = True) -> "Design":
        """Categories get dummies. With `powers`, so do the polynomial terms that X asks for."""
        table, names = inputs.as_table(X)
        if not (width := table.shape[1]):
            raise LinregError("X has no columns.")
        if width > limits().columns:
            raise LinregError(f"X has {width:,} columns, past the limit of {limits().columns:,}.")
        inputs.check_distinct(names or ())
        codings: dict[str, Coding] = {}
        degrees = asked_powers(X) if powers else {}
        if isinstance(table, pd.DataFrame) and (degrees or not inputs.all_numbers(table)):
            features = names or inputs.default_names(width)
            for feature, (_, column) in zip(features, table.items(), strict=True):
                if inputs.is_category(column, f"Column '{feature}'"):
                    codings[feature] = dummies = Dummies.learn(feature, column)
                    if not intercept and len(dummies.levels) > 1:
                        # Its terms add up to 1, and so stand in for the intercept from here on.
                        codings[feature], intercept = replace(dummies, baseline=None), True
                elif feature in degrees:
                    codings[feature] = Powers.learn(feature, degrees[feature], column)
        design = cls(names, width, codings)
        if codings:
            inputs.check_distinct(design.terms)
        return design

    @lazy
    def features(self) -> tuple[str, ...]:
        """Names of the input columns."""
        return inputs.default_names(self._width) if self._names is None else self._names

    @property
    def levels(self) -> dict[str, tuple[Any, ...]]:
        """The levels of each categorical feature, baseline first."""
        return {name: c.levels for name, c in self.codings.items() if isinstance(c, Dummies)}

    @lazy
    def terms(self) -> tuple[str, ...]:
        """Names of the matrix columns."""
        if not self.codings:
            return self.features
        return tuple(term for feature in self.features for term in self._terms_of(feature))

    @lazy
    def term_features(self) -> tuple[str, ...]:
        """The feature that each term comes from."""
        return tuple(feature for feature in self.features for _ in self._terms_of(feature))

    @lazy
    def _index(self) -> pd.Index:
        # Building pandas' own string type takes a quarter as long as a whole fit to abalone.
        return pd.Index(np.array(self.terms, dtype=object), object, name="term", copy=False)

    def term_index(self) -> pd.Index:
        """The terms, to label a table with."""
        return self._index.view()

    def recoded(self, codings: Mapping[str, Coding]) -> "Design":
        return replace(self, codings={**self.codings, **codings})

    def matrix(self, X: Any) -> Floats:
        """The terms of raw rows. A DataFrame is matched by name, anything else by position."""
        if isinstance(X, Blend):
            return self.matrix(X.base) + X.weights @ (self.matrix(X.rows) - self.matrix(X.origins))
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
        return self.matrix_by_position(table)

    def matrix_by_position(self, table: np.ndarray | pd.DataFrame) -> Floats:
        """The terms of a table whose columns are the features, in their order."""
        counts = {feature: len(levels) for feature, levels in self.levels.items()}
        widest = max(counts, key=counts.__getitem__, default=None)
        cause = "" if widest is None else f" Column '{widest}' has {counts[widest]:,} levels."
        inputs.check_cells(len(table), len(self.terms) if self.codings else self._width, cause)
        if self.codings or not inputs.all_numbers(table):
            return self._by_column(pd.DataFrame(table, copy=False))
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

    def _by_column(self, frame: pd.DataFrame) -> Floats:
        matrix, start = np.zeros((len(frame), len(self.terms)), order="F"), 0
        for feature, (_, column) in zip(self.features, frame.items(), strict=True):
            end = start + len(self._terms_of(feature))
            if feature in self.codings:
                self.codings[feature].fill(matrix[:, start:end], column)
            else:
                matrix[:, start] = inputs.finite_numbers(column, feature)
            start = end
        return matrix

    def _terms_of(self, feature: str) -> list[str]:
        return self.codings[feature].names if feature in self.codings else [feature]

    def _positions(self, names: tuple[str, ...]) -> list[int]:
        position = {name: j for j, name in enumerate(names)}
        for feature in self.features:
            if feature not in position:
                raise LinregError(f"X has no column '{feature}', which the fit uses.")
        return [position[feature] for feature in self.features]
