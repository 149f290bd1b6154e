"""The ways that one feature becomes several terms, each with what it learns from training rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from linreg.design import inputs
from linreg.errors import LinregError
from linreg.support.arrays import Floats, Ints
from linreg.support.folds import Folds
from linreg.support.wording import listed

MAX_DEGREE = 20


class Coding(Protocol):
    @property
    def feature(self) -> str: ...

    @property
    def names(self) -> list[str]:
        """Of the terms."""

    def fill(self, terms: Floats, column: pd.Series) -> None:
        """Write the terms of these cells into columns of zeros."""

    def unusual_folds(self, column: pd.Series, folds: Folds) -> Iterable[Sequence[int] | Ints]:
        """The folds that may learn another fit than all the rows do, in groups that learn alike."""

    def for_fold(self, training: pd.Series) -> Self:
        """As learnt from a fold's training rows, yet able to code the rows that it holds out."""


def level_name(level: Any) -> str:
    """A whole number has no decimals, though a table holds it as a float."""
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)


@dataclass(frozen=True)
class Dummies:
    """A 0/1 term for each level but the baseline, or with no baseline for every level."""

    feature: str
    levels: tuple[Any, ...]
    baseline: int | None = 0  # its position among the levels

    @classmethod
    def learn(cls, feature: str, column: pd.Series, reference: Any = None) -> "Dummies":
        """The `reference` level, if one is named, comes first."""
        if isinstance(column.dtype, pd.CategoricalDtype):
            present = np.bincount(column.array.codes.astype(np.intp) + 1)[1:].nonzero()[0]
            levels = column.dtype.categories[present].tolist()
        else:
            levels = sorted(pd.factorize(column)[1].tolist())
        if not levels:
            raise LinregError(f"Column '{feature}' has a missing value in every row.")
        if reference is not None:
            named = [j for j, level in enumerate(levels) if reference in (level, level_name(level))]
            if not named:
                raise LinregError(
                    f"No training row of '{feature}' has the reference level {reference!r}. "
                    f"Its levels are {listed([*map(level_name, levels)])}."
                )
            levels.insert(0, levels.pop(named[0]))
        return cls(feature, tuple(levels))

    @property
    def names(self) -> list[str]:
        coded = (level for j, level in enumerate(self.levels) if j != self.baseline)
        return [f"{self.feature} = {level_name(level)}" for level in coded]

    def fill(self, terms: Floats, column: pd.Series) -> None:
        codes = self._positions(column)
        rows = np.flatnonzero(codes != self.baseline)
        if self.baseline is not None:
            codes -= codes > self.baseline
        terms[rows, codes[rows]] = 1

    def unusual_folds(self, column: pd.Series, folds: Folds) -> list[list[int]]:
        """Those without the baseline. Any other absent level is zeros, and changes no fit."""
        return [[fold] for fold in folds.lacking([int(self._positions(column).argmin())])]

    def for_fold(self, training: pd.Series) -> "Dummies":
        return Dummies(self.feature, self.levels, int(self._positions(training).min()))

    def _positions(self, column: pd.Series) -> np.ndarray:
        """Each cell's position among the levels."""
        label = f"Column '{self.feature}'"
        try:
            codes, found = pd.factorize(column)
        except TypeError:
            raise LinregError(f"{label} holds cells that are not labels.") from None
        position = {level: j for j, level in enumerate(self.levels)}
        # A missing cell has code −1, and so takes the entry at the end.
        positions = np.array([position.get(level, -1) for level in found.tolist()] + [-1])[codes]
        if (positions < 0).any():
            row = inputs.row_number(column, at := int(positions.argmin()))
            if codes[at] < 0:
                raise LinregError(f"{label} has a missing value in row {row}.")
            raise LinregError(
                f"{label} has the unseen category '{column.iloc[at]}' in row {row}: "
                "no training row has it."
            )
        return positions


@dataclass(frozen=True)
class Powers:
    """The feature itself, then powers 2 to `degree` of (feature − center)/scale."""

    feature: str
    degree: int
    center: float
    scale: float
    learnt: bool = True  # otherwise the centre and scale were given, and hold in every fold

    @classmethod
    def learn(cls, feature: str, degree: int, column: pd.Series) -> "Powers":
        """About a round number near the middle, so that high powers stay distinct."""
        x = inputs.finite_numbers(column, feature)
        low, high = float(x.min()), float(x.max())
        magnitude = round(np.log10(high - low)) if high > low else 0
        center = round((low + high) / 2, 1 - magnitude)
        return cls(feature, degree, center, 10.0**magnitude if abs(magnitude) > 2 else 1.0)

    @property
    def names(self) -> list[str]:
        base = self.feature
        if self.center:
            base = f"({base} {'−' if self.center > 0 else '+'} {abs(self.center):.15g})"
        if self.scale != 1:
            base = f"({base}/{self.scale:.15g})"
        return [self.feature, *(f"{base}^{power}" for power in range(2, self.degree + 1))]

    def fill(self, terms: Floats, column: pd.Series) -> None:
        terms[:, 0] = inputs.finite_numbers(column, self.feature)
        terms[:, 1:] = self.higher(terms[:, 0])

    def higher(self, x: Floats) -> Floats:
        """The powers from 2."""
        powers = np.empty((len(x), self.degree - 1), order="F")
        with np.errstate(over="ignore"):
            # Extended precision, where the machine has it, leaves each power rounded only once.
            power = z = ((x - self.center) / self.scale).astype(np.longdouble)
            for j in range(self.degree - 1):
                powers[:, j] = power = power * z
        if np.isinf(powers[np.isfinite(x), -1:]).any():
            remedy = "Give a center and scale, or a lower degree."
            raise LinregError(f"'{self.names[-1]}' overflows. {remedy}")
        return powers

    def unusual_folds(self, column: pd.Series, folds: Folds) -> list[list[int]]:
        ends = [int(column.argmin()), int(column.argmax())]
        return [[fold] for fold in folds.lacking(ends)] if self.learnt else []

    def for_fold(self, training: pd.Series) -> "Powers":
        return self.learn(self.feature, self.degree, training)


def polynomial(
    X: Any, feature: Any = None, degree: int = 2, *, center: float = 0.0, scale: float = 1.0
) -> pd.DataFrame:
    """X with powers 2 to `degree` of (feature − center)/scale inserted after the feature."""
    table, names = inputs.as_table(X)
    names = names or inputs.default_names(table.shape[1])
    feature = names[0] if feature is None and len(names) == 1 else str(feature)
    if feature not in names:
        raise LinregError(f"feature must name a column of X, and '{feature}' does not.")
    check_degree(degree)
    if not all(isinstance(v, Real) and np.isfinite(v) for v in (center, scale)) or scale <= 0:
        raise LinregError("center must be a finite number, and scale a finite number above 0.")
    inputs.check_cells(len(table), len(names) + degree - 1)
    powers = Powers(feature, degree, center, scale)
    inputs.check_distinct([*names, *powers.names[1:]])

    frame, after = pd.DataFrame(table).set_axis(list(names), axis=1), names.index(feature) + 1
    higher = powers.higher(inputs.numbers(frame[feature], f"Column '{feature}'"))
    middle = pd.DataFrame(higher, index=frame.index, columns=powers.names[1:], copy=False)
    return pd.concat([frame.iloc[:, :after], middle, frame.iloc[:, after:]], axis=1)


def check_degree(degree: Any) -> None:
    if not (isinstance(degree, Integral) and 1 <= int(degree) <= MAX_DEGREE):
        raise LinregError(f"degree must be a whole number from 1 to {MAX_DEGREE}, not {degree!r}.")
