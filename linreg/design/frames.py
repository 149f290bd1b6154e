"""A formula and a table, turned into X and y. X carries the formula in its `attrs`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import inputs, notation
from linreg.design.formula import Factor, Formula
from linreg.design.terms import check_degree
from linreg.errors import LinregError
from linreg.support.arrays import Ints
from linreg.tables import Table

_ASKED = "linreg.formula"


def ask_for_terms(X: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """The same raw rows, from which, or from any part of which, a method fits these terms."""
    marked = X.copy(deep=False)
    marked.attrs[_ASKED] = formula.text  # as text, since pandas copies attrs and saves them as JSON
    return marked


def asked_terms(X: Any) -> Formula | None:
    text = X.attrs.get(_ASKED) if isinstance(X, pd.DataFrame | pd.Series) else None
    return None if text is None else notation.reread(text)


def on_asked_scale(X: Any, y: Any) -> Any:
    asked = asked_terms(X)
    return asked.response.unless_applied(y) if asked and asked.response else y


def ask_for_powers(X: pd.DataFrame, feature: str, degree: int) -> pd.DataFrame:
    """As `ask_for_terms`, with `poly(feature, degree)` in place of the feature."""
    check_degree(degree)
    formula = asked_terms(X) or Formula.of(None, ((Factor.of(str(name)),) for name in X.columns))
    plain = Factor.of(str(feature)) in formula.factors
    if not plain or feature not in X.select_dtypes(["number", "datetime", "datetimetz"]).columns:
        raise LinregError(f"Polynomial terms need a number feature, and {feature!r} is not one.")
    return ask_for_terms(X, formula.with_powers(str(feature), int(degree)))


def as_frame(data: Any) -> pd.DataFrame:
    """The table that goes with a formula, with its column names as text."""
    table, names = inputs.as_table(data.frame if isinstance(data, Table) else data, "The table")
    if names is None or not isinstance(table, pd.DataFrame):
        raise LinregError("A formula needs a table with named columns in place of y.")
    return table.set_axis(list(names), axis=1)


def model_frame(
    text: str, frame: pd.DataFrame, beside: Iterable[str] = ()
) -> tuple[pd.DataFrame, pd.Series, Ints]:
    """X, the left side, and the positions of their rows: those complete in every column in use.

    `beside` names columns, such as weights, that are in use but that `.` does not stand for.
    X and y are indexed by row number, so that a refusal names the row of the table.
    """
    formula = notation.parse(text, frame.columns, beside := tuple(beside))
    assert formula.response
    used = dict.fromkeys([*formula.features, formula.response.column, *beside])
    inputs.check_distinct(name for name in frame.columns if name in used)
    for name in beside:
        column_named(frame, name)
    table = frame[list(used)].set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
    missing = table.isna()
    kept = np.flatnonzero(~missing.any(axis=1).to_numpy())
    if not len(kept):
        cause = f" Column {missing.sum().idxmax()!r} has the most missing values."
        raise LinregError(f"The table has no complete rows.{cause if len(frame) else ''}")
    table = table if len(kept) == len(table) else table.iloc[kept]
    X = ask_for_terms(table[list(formula.features)], formula)
    return X, formula.response.of(table[formula.response.column]), kept


def column_named(frame: pd.DataFrame, name: str) -> pd.Series:
    if name not in frame.columns:
        raise LinregError(f"The table has no column {name!r}.")
    inputs.check_distinct(other for other in frame.columns if other == name)
    return frame[name]
