"""Lists, arrays and frames as users pass them, turned into checked columns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.limits import limits

_NUMBER_KINDS = "biuf"
_NUMBER_OBJECTS = ("floating", "integer", "mixed-integer-float")
# Squared errors of a target beyond this size, or below its inverse, leave the range of a float.
_LARGEST_TARGET = 1e140


def as_table(X: Any, name: str = "X") -> tuple[np.ndarray | pd.DataFrame, tuple[str, ...] | None]:
    """A 2-D array of numbers or a DataFrame, not copied, and its column names if it has any."""
    if isinstance(X, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        column = pd.Series(X, copy=False)
        return column.to_frame(), None if column.name is None else (str(column.name),)
    try:
        if isinstance(X, Mapping):
            X = pd.DataFrame(dict(X))
        if isinstance(X, pd.DataFrame):
            return X, tuple(map(str, X.columns.tolist()))
        if isinstance(X, np.ma.MaskedArray):
            X = np.ma.filled(X.astype(float), np.nan)
        array = np.asarray(X)
    except (TypeError, ValueError):
        raise LinregError(f"{name} is not a table: its rows or columns differ in length.") from None
    if array.ndim > 2 or (array.ndim == 0 and array.dtype == object):
        found = f"{array.ndim} dimensions" if array.ndim else type(X).__name__
        raise LinregError(f"{name} must be a list, array, Series or DataFrame, not {found}.")
    if array.dtype.kind in "US":
        array = np.asarray(X, dtype=object)  # NumPy turned any numbers beside the text into text
    if array.ndim < 2:
        array = array.reshape(-1, 1)
    return (array if array.dtype.kind in _NUMBER_KINDS else pd.DataFrame(array)), None


def one_row_as_table(X: Any, features: Sequence[str]) -> Any:
    """One row, given as {name: value} or as `frame.iloc[0]`, becomes a table. All else stays."""
    # With one feature, a Series is its column unless it has an entry under the feature's name.
    named = isinstance(X, pd.Series) and X.index.inferred_type == "string"
    if named and (len(features) > 1 or features[0] in X.index):
        X = X.to_dict()
    if isinstance(X, Mapping) and not any(map(pd.api.types.is_list_like, X.values())):
        return pd.DataFrame([dict(X)])
    return X


def default_names(count: int) -> tuple[str, ...]:
    """Names for features that came without any."""
    return ("x",) if count == 1 else tuple([f"x{j}" for j in range(1, count + 1)])


def check_distinct(names: Iterable[str]) -> None:
    """Refuse a name that two columns share."""
    for name, count in Counter(names).items():
        if count > 1:
            raise LinregError(f"{count} columns are named '{name}'. Give each its own name.")


def check_same_order(X: Any, y: Any, name: str = "y") -> None:
    """Rows pair up by position, so the same labels in another order are surely a mistake."""
    labelled = pd.Series | pd.DataFrame
    if not (isinstance(X, labelled) and isinstance(y, labelled)) or X.index.equals(y.index):
        return
    if len(X) == len(y) and X.index.isin(y.index).all():
        raise LinregError(
            f"X and {name} have the same row labels in different orders. Use {name}.loc[X.index] "
            f"to pair them by label, or {name}.to_numpy() to pair them by position."
        )


def row_number(column: pd.Series, position: int) -> Any:
    """For a message, counted from 1. Rows taken from a table keep their numbers there."""
    return column.index[position] if column.index.name == "row" else position + 1


def check_cells(rows: int, terms: int, cause: str = "") -> None:
    """Refuse a matrix past the limit, before it is made."""
    if rows * terms > (most := limits().cells):
        raise LinregError(
            f"{rows:,} rows × {terms:,} terms is past the limit of {most:,} cells.{cause}"
        )


def all_numbers(table: np.ndarray | pd.DataFrame) -> bool:
    """Whether every column has a numeric type."""
    return isinstance(table, np.ndarray) or all(t.kind in _NUMBER_KINDS for t in table.dtypes)


class NamedColumns(dict[str, pd.Series]):
    """A table's columns under these names. Each is taken out when it is first asked for."""

    def __init__(self, table: np.ndarray | pd.DataFrame, names: Sequence[str]) -> None:
        self._frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table, copy=False)
        self._places = {name: j for j, name in enumerate(names)}
        kinds = zip(names, self._frame.dtypes, strict=True)
        self.numeric = {name for name, dtype in kinds if dtype.kind in _NUMBER_KINDS}

    def __missing__(self, name: str) -> pd.Series:
        labels, place = self._frame.columns, self._places[name]
        by_label = labels.is_unique and labels.nlevels == 1  # which takes half as long
        column = self._frame[labels[place]] if by_label else self._frame.iloc[:, place]
        return self.setdefault(name, column)

    def block(self, names: Iterable[str]) -> Floats:
        """Some of the `numeric` ones at once, which is far quicker than one by one."""
        some = self._frame.take([self._places[name] for name in names], axis=1)
        return some.to_numpy(dtype=float, na_value=np.nan)


def is_category(column: pd.Series, label: str) -> bool:
    """Whether the column holds labels. A mixture of numbers and text is refused."""
    if isinstance(column.dtype, pd.CategoricalDtype | pd.StringDtype):
        return True
    if column.dtype.kind in _NUMBER_KINDS:
        return False
    if infer_dtype(column) in ("string", "categorical"):
        return True
    numbers(column, label)
    return False


def numbers(column: pd.Series, label: str) -> Floats:
    """The column as floats, NaN where a cell is missing. It may share the column's memory."""
    if column.dtype.kind not in _NUMBER_KINDS and infer_dtype(column) not in _NUMBER_OBJECTS:
        missing = column.isna().to_numpy()
        for at, cell in enumerate(column):
            if not (missing[at] or isinstance(cell, Real | Decimal | np.bool_)):
                row = row_number(column, at)
                raise LinregError(f"{label} needs numbers, but row {row} holds {cell!r}.")
    try:
        return column.to_numpy(dtype=float, na_value=np.nan)
    except OverflowError:
        raise LinregError(f"{label} holds a number too large for floating point.") from None


def check_finite(values: Floats, label: str, column: pd.Series | None = None) -> None:
    """Refuse NaN and infinity in one column, naming the first such row, counted from 1."""
    finite = np.isfinite(values)
    if not finite.all():
        row = int(finite.argmin())
        fault = "a missing value (NaN)" if np.isnan(values[row]) else "an infinite value (inf)"
        number = row + 1 if column is None else row_number(column, row)
        raise LinregError(f"{label} has {fault} in row {number}.")


def finite_numbers(column: pd.Series, feature: str) -> Floats:
    """As `numbers`, but no cell may be missing or infinite."""
    values = numbers(column, label := f"Column '{feature}'")
    check_finite(values, label, column)
    return values


def target(y: Any, rows: int | None = None) -> Floats:
    """A checked copy of y, which must have one number for each of `rows` rows."""
    if isinstance(y, pd.Series):
        label = "y" if y.name in (None, "y") else f"y ('{y.name}')"
        values = numbers(y, label).copy()
    else:
        label, (table, _) = "y", as_table(y, "y")
        if table.shape[1] != 1:
            raise LinregError(f"y must be one column, not {table.shape[1]}.")
        column = table[:, 0] if isinstance(table, np.ndarray) else numbers(table.iloc[:, 0], label)
        values = column.astype(float)
    if rows is not None and len(values) != rows:
        raise LinregError(f"X and y differ in length: X has {rows:,} rows, y has {len(values):,}.")
    if not len(values):
        raise LinregError("X and y have no rows.")
    size = max(values.max(), -values.min())
    if size and not 1 / _LARGEST_TARGET <= size <= _LARGEST_TARGET:
        check_finite(values, label)
        raise LinregError(f"{label} is of size {size:.0e}, too extreme to square. Rescale it.")
    return values
