"""The design matrix: features as users give them, terms as the solvers need them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import inputs
from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks
from linreg.support.limits import limits
from linreg.support.results import lazy, read_only

MAX_DEGREE = 20


@dataclass(frozen=True)
class Design:
    """How features become terms. A category gives a 0/1 term for each level but its first.

    Without an intercept nothing would stand for that level, so the first category keeps it.
    """

    _names: tuple[str, ...] | None
    _width: int
    _levels: dict[str, tuple[Any, ...]] = field(hash=False)
    _whole: str | None = None  # the category that keeps its first level

    @lazy
    def features(self) -> tuple[str, ...]:
        """Names of the input columns."""
        return inputs.default_names(self._width) if self._names is None else self._names

    @property
    def levels(self) -> Mapping[str, tuple[Any, ...]]:
        """The levels of each categorical feature, baseline first."""
        return MappingProxyType(self._levels)

    @lazy
    def terms(self) -> tuple[str, ...]:
        """Names of the matrix columns."""
        if not self._levels:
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

    def _terms_of(self, feature: str) -> list[str]:
        if feature in self._levels:
            return [f"{feature} = {level}" for level in self._coded(feature)]
        return [feature]

    def _coded(self, feature: str) -> tuple[Any, ...]:
        return self._levels[feature][feature != self._whole :]

    def matrix(self, X: Any) -> Floats:
        """The terms of new rows. A DataFrame is matched by name, anything else by position."""
        table, names = inputs.as_table(self._lone_row(X))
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
        return self._encode(table)

    def _lone_row(self, X: Any) -> Any:
        """One row given as `frame.iloc[0]` or as {name: value} becomes a table."""
        labelled = isinstance(X, pd.Series) and self._width > 1 and self.features[0] in X.index
        if labelled or (isinstance(X, Mapping) and all(map(np.isscalar, X.values()))):
            return pd.DataFrame([dict(X)])
        return X

    def _positions(self, names: tuple[str, ...]) -> list[int]:
        position = {name: j for j, name in enumerate(names)}
        for feature in self.features:
            if feature not in position:
                raise LinregError(f"X has no column '{feature}', which the fit uses.")
        return [position[feature] for feature in self.features]

    def _encode(self, table: np.ndarray | pd.DataFrame) -> Floats:
        self._check_size(len(table))
        if self._levels or not inputs.all_numbers(table):
            return self._encode_columns(pd.DataFrame(table, copy=False))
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

    def _encode_columns(self, frame: pd.DataFrame) -> Floats:
        matrix = np.zeros((len(frame), len(self.terms)), order="F")
        start = 0
        for feature, (_, column) in zip(self.features, frame.items(), strict=True):
            label = f"Column '{feature}'"
            if feature in self._levels:
                codes = _codes(column, self._levels[feature], label)
                codes -= feature != self._whole
                rows = np.flatnonzero(codes >= 0)
                matrix[rows, start + codes[rows]] = 1
                start += len(self._coded(feature))
            else:
                matrix[:, start] = inputs.numbers(column, label)
                inputs.check_finite(matrix[:, start], label)
                start += 1
        return matrix

    def _check_size(self, rows: int) -> None:
        counts = {feature: len(levels) for feature, levels in self._levels.items()}
        terms = self._width + sum(len(self._coded(feature)) - 1 for feature in counts)
        if rows * terms > limits().cells:
            widest = max(counts, key=counts.__getitem__, default=None)
            raise LinregError(
                f"{rows:,} rows × {terms:,} terms is past the limit of {limits().cells:,} cells."
                + ("" if widest is None else f" Column '{widest}' has {counts[widest]:,} levels.")
            )


def _levels(column: pd.Series) -> tuple[Any, ...]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        present = np.bincount(column.array.codes.astype(np.intp) + 1)[1:].nonzero()[0]
        return tuple(column.dtype.categories[present].tolist())
    return tuple(sorted(pd.factorize(column)[1].tolist()))


def _codes(column: pd.Series, levels: tuple[Any, ...], label: str) -> np.ndarray:
    """Each row's position among the levels."""
    try:
        codes, found = pd.factorize(column)
    except TypeError:
        raise LinregError(f"{label} holds cells that are not labels.") from None
    position = {level: j for j, level in enumerate(levels)}
    # A missing cell has code −1, and so takes the entry at the end.
    positions = np.array([position.get(level, -1) for level in found.tolist()] + [-1])[codes]
    if (positions < 0).any():
        row = int(positions.argmin())
        if codes[row] < 0:
            raise LinregError(f"{label} has a missing value in row {row + 1}.")
        raise LinregError(
            f"{label} has the unseen category '{column.iloc[row]}' in row {row + 1}: "
            "no training row has it."
        )
    return positions


def encode(X: Any, y: Any, intercept: bool = True) -> tuple[Design, Floats, Floats]:
    """Learn the design from training rows. The matrix and y are checked, read-only copies."""
    table, names = inputs.as_table(X)
    rows, width = table.shape
    inputs.check_same_order(X, y)
    y = inputs.target(y, rows)
    if not width:
        raise LinregError("X has no columns.")
    if width > limits().columns:
        raise LinregError(f"X has {width:,} columns, past the limit of {limits().columns:,}.")
    inputs.check_distinct(names or ())
    levels = {}
    if isinstance(table, pd.DataFrame) and not inputs.all_numbers(table):
        features = names or inputs.default_names(width)
        for feature, (_, column) in zip(features, table.items(), strict=True):
            if inputs.is_category(column, f"Column '{feature}'"):
                levels[feature] = _levels(column)
                if not levels[feature]:
                    raise LinregError(f"Column '{feature}' has a missing value in every row.")
    varied = (feature for feature, found in levels.items() if len(found) > 1)
    design = Design(names, width, levels, None if intercept else next(varied, None))
    matrix = design._encode(table)
    if levels:
        inputs.check_distinct(design.terms)
    return design, read_only(matrix), read_only(y)


def polynomial(
    X: Any, feature: Any = None, degree: int = 2, *, center: float = 0.0, scale: float = 1.0
) -> pd.DataFrame:
    """X with powers 2 to `degree` of (feature − center)/scale inserted after the feature."""
    table, names = inputs.as_table(X)
    names = names or inputs.default_names(table.shape[1])
    feature = names[0] if feature is None and len(names) == 1 else str(feature)
    if feature not in names:
        raise LinregError(f"feature must name a column of X, and '{feature}' does not.")
    if not (isinstance(degree, Integral) and 1 <= degree <= MAX_DEGREE):
        raise LinregError(f"degree must be a whole number from 1 to {MAX_DEGREE}, not {degree!r}.")
    if not all(isinstance(v, Real) and np.isfinite(v) for v in (center, scale)) or scale <= 0:
        raise LinregError("center must be a finite number, and scale a finite number above 0.")
    Design(None, len(names) + degree - 1, {})._check_size(len(table))
    base = f"({feature} {'−' if center > 0 else '+'} {abs(center):.15g})" if center else feature
    base = base if scale == 1 else f"({base}/{scale:.15g})"
    added = [f"{base}^{power}" for power in range(2, degree + 1)]
    inputs.check_distinct([*names, *added])

    frame = pd.DataFrame(table).set_axis(list(names), axis=1)
    x = inputs.numbers(frame[feature], f"Column '{feature}'")
    powers = np.empty((len(x), degree - 1), order="F")
    with np.errstate(over="ignore"):
        # Extended precision, where the machine has it, leaves each power rounded only once.
        power = z = ((x - center) / scale).astype(np.longdouble)
        for j in range(degree - 1):
            powers[:, j] = power = power * z
    if np.isinf(powers[np.isfinite(x), -1:]).any():
        raise LinregError(f"'{added[-1]}' overflows. Give a center and scale, or a lower degree.")
    after = names.index(feature) + 1
    middle = pd.DataFrame(powers, index=frame.index, columns=added, copy=False)
    return pd.concat([frame.iloc[:, :after], middle, frame.iloc[:, after:]], axis=1)
