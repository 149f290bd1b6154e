"""The arithmetic of a formula: a tree of columns, numbers and a fixed list of functions."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import dates, inputs
from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.results import lazy

PLAIN_NAME = re.compile(r"\.?[^\W\d][\w.]*")
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
    "I": np.positive,
    "trend": np.positive,  # wherever a date stands for a number, that number is its trend
}
# Operator -> what it does, and how tightly it binds.
_OPERATORS: dict[str, tuple[Callable[..., Any], int]] = {
    "+": (np.add, 1),
    "-": (np.subtract, 1),
    "*": (np.multiply, 2),
    "/": (np.divide, 2),
    "negative": (np.negative, 3),
    "^": (np.power, 4),
}

Columns = Mapping[str, pd.Series]  # a DataFrame will do


def backticked(name: str) -> str:
    """A column's name as a formula must spell it."""
    return name if PLAIN_NAME.fullmatch(name) else enclosed(name, "`")


def enclosed(text: str, quote: str) -> str:
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote


def numeral(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


@dataclass(frozen=True)
class Expression:
    """An operator or function with its operands; or "column" or "number", with that one value."""

    operator: str
    operands: tuple[Any, ...]

    @classmethod
    def of(cls, column: str, *functions: str) -> "Expression":
        """A column, inside each of these functions in turn."""
        expression = cls("column", (column,))
        for function in functions:
            expression = cls(function, (expression,))
        return expression

    @property
    def column(self) -> str | None:
        """Its name, if this is nothing but a column."""
        return self.operands[0] if self.operator == "column" else None

    @property
    def is_arithmetic(self) -> bool:
        return self.operator in _OPERATORS

    @lazy
    def parts(self) -> tuple["Expression", ...]:
        """Itself and all that it is made of."""
        inner = (operand.parts for operand in self.operands if isinstance(operand, Expression))
        return (self, *(part for parts in inner for part in parts))

    @property
    def features(self) -> tuple[str, ...]:
        if self.operator == "column":
            return self.operands
        return tuple(dict.fromkeys(p.operands[0] for p in self.parts if p.operator == "column"))

    def written(self, spell: Callable[[str], str] = backticked) -> str:
        if self.operator == "column":
            return spell(self.operands[0])
        if self.operator == "number":
            return numeral(self.operands[0])
        if not self.is_arithmetic:
            return f"{self.operator}({self.operands[0].written(spell)})"
        binding = _OPERATORS[self.operator][1]

        def side(operand: Expression, least: int) -> str:
            loose = operand.is_arithmetic and _OPERATORS[operand.operator][1] < least
            return f"({operand.written(spell)})" if loose else operand.written(spell)

        if self.operator == "negative":
            return "-" + side(self.operands[0], binding)
        left, right = self.operands
        if self.operator == "^":
            return f"{side(left, binding + 1)}^{side(right, binding)}"
        return f"{side(left, binding)} {self.operator} {side(right, binding + 1)}"

    def values(self, columns: Columns) -> Floats:
        """NaN or infinite in a row where it is undefined."""
        if self.operator == "number":
            return self.operands[0]
        if self.operator == "column":
            column = columns[name := self.operands[0]]
            if column.dtype.kind == "M":
                return dates.years(column)
            return inputs.numbers(column, f"Column '{name}'")
        act = FUNCTIONS.get(self.operator) or _OPERATORS[self.operator][0]
        with np.errstate(all="ignore"):
            return act(*(operand.values(columns) for operand in self.operands))

    def finite_values(self, columns: Columns) -> Floats:
        """Refuses the first row where it is undefined."""
        values = self.values(columns)
        if not (finite := np.isfinite(values)).all():
            raise undefined(self.written(str), self.features, columns, int(finite.argmin()))
        return values


def undefined(what: str, features: tuple[str, ...], columns: Columns, at: int) -> LinregError:
    """The refusal of the row at this position."""
    cells = {name: columns[name].iloc[at] for name in features}
    row = inputs.row_number(columns[features[0]], at)
    for name, cell in cells.items():
        if pd.isna(cell):
            return LinregError(f"Column '{name}' has a missing value (NaN) in row {row}.")
        if cell in (np.inf, -np.inf):
            return LinregError(f"Column '{name}' has an infinite value (inf) in row {row}.")
    shown = {k: f"{v:.10g}" if isinstance(v, float) else v for k, v in cells.items()}
    held = " and ".join(f"column '{name}' is {cell}" for name, cell in shown.items())
    return LinregError(f"{what} has no finite value in row {row}, where {held}.")
