"""What every result shares: it cannot be changed, computes on demand, and prints well."""

import codecs
import io
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from html import escape
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")
_PRINTED_ROWS = 30
LEAST_P = 1e-300  # stands for any smaller p-value
_P_VALUES = ["p", "p of F"]


def _escape_what_stdout_cannot_encode() -> None:
    """Print λ as \\u03bb where the output has no such letter, as Python does on stderr.

    Redirected output on Windows is cp1252. The stream is mended, not each result, because pandas
    prints the tables, and their terms and column names may hold any letter.
    """
    out = sys.stdout
    if (
        isinstance(out, io.TextIOWrapper)
        and out.errors in ("strict", "surrogateescape")
        and not codecs.lookup(out.encoding).name.startswith("utf")
    ):
        out.reconfigure(errors="backslashreplace")


_escape_what_stdout_cannot_encode()


def read_only(value: T) -> T:
    """The value itself, locked against writing if it is an array."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    return value


def written(table: pd.DataFrame, write: Callable[[Any, float], str]) -> pd.DataFrame:
    """Each float as `write(column, value)` has it, and the least p-values as a bound."""
    # A table of terms may have a term named p, but has its p-values in a column.
    by_row = list(table.columns) == ["value"]

    def text(row: Any, column: Any, value: Any) -> Any:
        if not isinstance(value, float):
            return value
        bound = (row if by_row else column) in _P_VALUES and 0 <= value <= LEAST_P
        return f"< {write(column, LEAST_P)}" if bound else write(column, value)

    texts = {name: [text(row, name, v) for row, v in table[name].items()] for name in table}
    return pd.DataFrame(texts, table.index, table.columns)


class lazy(Generic[T]):
    """An attribute computed when first asked for, then kept read-only.

    On Python 3.11 `functools.cached_property` holds one lock for all instances of a class, so one
    thread's long computation would stall every other thread.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._compute.__name__] = read_only(self._compute(instance))
        return value


class Result(ABC):
    """Base of frozen dataclasses that print as a heading and a table."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            read_only(value)

    @abstractmethod
    def _heading(self) -> str:
        """A line that says what this is."""

    @abstractmethod
    def _summary(self) -> pd.DataFrame:
        """The table printed under the heading."""

    def _printed(self) -> pd.DataFrame:
        return written(self._summary(), lambda _, value: f"{value:.6g}".replace("nan", "NaN"))

    def __repr__(self) -> str:
        table = self._printed().to_string(max_rows=_PRINTED_ROWS)
        return f"{self._heading()}\n{table}"

    def _repr_html_(self) -> str:
        table = self._printed().to_html(max_rows=_PRINTED_ROWS)
        heading = escape(self._heading()).replace("\n", "<br>")
        # The classes keep a notebook from typesetting a column named $a$.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{heading}</p>{table}</div>'
