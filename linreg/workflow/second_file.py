"""A second file, read like the one that the model was trained on."""

from contextlib import suppress
from typing import Any

import pandas as pd

from linreg.errors import LinregError
from linreg.support.wording import listed, quoted
from linreg.tables import Table, read_table
from linreg.workflow.new_rows import is_labelled, match_columns
from linreg.workflow.problem import Problem

_SAME_UNIT = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "lbs": "lb", "sec": "s"}
_SAME_UNIT |= dict.fromkeys(["hr", "hrs", "hour", "hours"], "h")
_SAME_UNIT |= {f"{unit}s": unit for unit in ("day", "week", "month", "year")}


def read_new_rows(
    data: bytes, problem: Problem, like: Table | None = None, **options: Any
) -> tuple[Table, dict[str, Any]]:
    """Read a second file, and give the keywords to `read_table` that read it so.

    Each feature's column is read as the kind that it has in training, the others stay as written,
    and every row is kept. `like` is the training file, which settles 1,200 where this file does
    not, and sets the units.
    """
    table, options = _with_kinds(data, problem, options | {"keep_rows": True})
    if like and "decimal" not in options:
        table, options = _with_mark_of(like, data, table, options)
    columns = match_columns(problem.features, table.frame.columns)
    for feature, name in columns.items():
        if like and (seen := problem.X_train[feature]).dtype.kind in "iuf":
            _check_unit(table.frame[name], table.units.get(name), seen, like.units.get(feature))
    if unused := table.frame.columns.drop(list(columns.values())).tolist():
        # Read as text they no longer bear on the decimal mark, so what they showed is kept.
        mark = {} if _doubts_mark(table) else {"decimal": table.options.decimal}
        options |= {"verbatim": unused} | mark
        table = read_table(data, **options)
    return table, options


def _doubts_mark(table: Table) -> bool:
    return any("decimal" in question.options for question in table.questions)


def _with_mark_of(
    like: Table, data: bytes, table: Table, options: dict[str, Any]
) -> tuple[Table, dict[str, Any]]:
    # Commas between cells, and workbooks, leave no doubt that the decimal mark is a point.
    own = ";" if table.options.separator and table.frame.shape[1] == 1 else table.options.separator
    if {like.options.separator, own} & {None, ","}:
        return table, options
    if like.options.decimal == table.options.decimal and not _doubts_mark(table):
        return table, options
    other = read_table(data, **(inherited := options | {"decimal": like.options.decimal}))
    settled = not _doubts_mark(table) and _share_a_fraction(table.frame, other.frame)
    return (table, options) if settled else (other, inherited)


def _with_kinds(
    data: bytes, problem: Problem, options: dict[str, Any]
) -> tuple[Table, dict[str, Any]]:
    labelled = [name for name in problem.features if is_labelled(problem.X_train[name])]
    try:
        table = read_table(data, **options)
    except LinregError:
        if not labelled:
            raise
        # A file with no numbers is refused unless its kinds are given.
        options["categories"] = labelled
        table = read_table(data, **options)
    if "header" not in options and (named := _under_earlier_names(data, table, problem, options)):
        table, options["header"] = named, named.options.header
    _check_unnamed_columns(table, problem)

    kinds: dict[str, list[str]] = {}
    for feature, name in match_columns(problem.features, table.frame.columns).items():
        if feature in labelled and not is_labelled(table.frame[name]):
            kinds.setdefault("categories", []).append(name)
        elif problem.X_train[feature].dtype.kind in "iuf" and table.frame[name].dtype.kind != "f":
            kinds.setdefault("numbers", []).append(name)
    options.update(kinds)
    return read_table(data, **options) if kinds else table, options


def _under_earlier_names(
    data: bytes, table: Table, problem: Problem, options: dict[str, Any]
) -> Table | None:
    """The table under the row that names the features, if a later row was taken for names."""

    def names_all(table: Table) -> bool:
        return len(match_columns(problem.features, table.frame.columns)) == len(problem.features)

    guess = 0 if names_all(table) else table.options.header or 0
    for header in range(guess - 1, max(guess - 4, 0), -1):
        with suppress(LinregError):
            if names_all(earlier := read_table(data, **options, header=header)):
                return earlier
    return None


def _check_unit(new: pd.Series, unit: str | None, seen: pd.Series, trained: str | None) -> None:
    name = quoted(new.name)
    if unit and trained and _SAME_UNIT.get(unit, unit) != _SAME_UNIT.get(trained, trained):
        raise LinregError(
            f"{name} is in {quoted(unit)} in the new rows, but in {quoted(trained)} in the "
            "training rows. Write it in one unit in both."
        )
    if (unit == "%") == (trained == "%"):
        return
    factor, ends = 0.01 if unit == "%" else 100, (seen.min(), seen.max())
    if (factor * new).between(*ends).sum() > new.between(*ends).sum():
        percent, share = ("new", "training") if unit == "%" else ("training", "new")
        raise LinregError(
            f"{name} is in percent in the {percent} rows, but seems to hold shares in the {share} "
            "rows: a workbook stores 27% as 0.27. Save both as CSV, or write it one way in both."
        )


def _check_unnamed_columns(table: Table, problem: Problem) -> None:
    """Without names, columns are known by their place, which a column left out would shift."""
    width, whole = table.frame.shape[1], len(problem.columns)
    lacks_last = width == whole - 1 and problem.columns[-1] == problem.original_target
    if table.options.header == 0 and width != whole and not lacks_last:
        raise LinregError(
            f"The new rows have no names, and {width} columns where the data has {whole}. "
            f"Add a first row with the names: {listed(problem.features)}."
        )


def _share_a_fraction(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    """A fraction that reads the same with either decimal mark shows which one the file uses."""
    if not one.index.equals(other.index):
        return True
    one, other = one.select_dtypes("number").align(other.select_dtypes("number"), "inner")
    return bool(((one == other) & (one % 1 > 0)).any(axis=None))
