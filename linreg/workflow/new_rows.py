"""New rows to predict: matching them to the features, and judging each."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import dates
from linreg.design.inputs import one_row_as_table
from linreg.errors import LinregError
from linreg.support.arrays import Bools, Floats
from linreg.support.progress import steps
from linreg.support.wording import listed, quoted
from linreg.tables import Table
from linreg.tables.values.labels import spelling_keys
from linreg.workflow.problem import Problem

# In widths of the training range. Further out, powers and squared distances overflow.
_FARTHEST = 1e9
_MOST_REMARKS = 3


@dataclass(frozen=True)
class NewRows:
    """Rows numbered from 1. A remark is "" where there is nothing to say."""

    given: pd.DataFrame  # every column, with stray cells as they were written
    X: pd.DataFrame  # the features, under the training rows' names and labels
    faults: pd.Series  # why a row cannot be predicted
    outside: pd.Series  # which of its values lie outside the training range
    columns: dict[str, str]  # feature -> the given column that holds it

    @property
    def usable(self) -> Bools:
        return (self.faults == "").to_numpy()

    def only(self, rows: Any) -> "NewRows":
        """The rows at these positions, with their numbers."""
        given, X, faults, outside = self.given, self.X, self.faults, self.outside
        return NewRows(
            given.iloc[rows], X.iloc[rows], faults.iloc[rows], outside.iloc[rows], self.columns
        )


def match_rows(problem: Problem, new: Any) -> NewRows:
    """Find the features in a Table, DataFrame or dict, and judge each row."""
    if isinstance(new, NewRows):
        return new
    new = one_row_as_table(new, problem.features)
    try:
        frame = new.frame if isinstance(new, Table) else pd.DataFrame(new)
    except (TypeError, ValueError):
        raise LinregError("New rows must be a table with named columns of one length.") from None
    index = pd.RangeIndex(1, len(frame) + 1, name="row")
    frame = frame.set_axis(index).rename(columns=str)
    if (repeated := frame.columns[frame.columns.duplicated()]).size:
        raise LinregError(f"The new rows have two columns named {quoted(repeated[0])}.")
    columns = match_columns(problem.features, frame.columns)
    if absent := [name for name in problem.features if name not in columns]:
        raise LinregError(
            f"The new rows have no values for {listed(absent)}, which the model uses. "
            f"Their columns are {listed(list(frame.columns))}."
        )
    given = _with_strays(frame, new.stray_cells) if isinstance(new, Table) else frame
    X, faults, outside = {}, _Remarks(len(frame)), _Remarks(len(frame))
    for feature in steps(problem.features):
        seen, cells, written = (
            problem.X_train[feature],
            frame[columns[feature]],
            given[columns[feature]],
        )
        missing = written.isna().to_numpy()
        if is_labelled(seen):
            X[feature] = labels = _labels(cells, seen)
            if (blank := problem.blank_levels.get(feature)) and blank in labels.categories:
                labels[missing] = blank
            faults.add(labels.isna() & missing, f"{feature} is missing")
            unseen = labels.isna() & ~missing
            faults.add(unseen, f"no training row has {feature} {{cell}}", written)
            continue
        faults.add(missing, f"{feature} is missing")
        if seen.dtype.kind == "M":
            X[feature] = days = dates.in_zone(dates.read_dates(cells), seen.dt.tz)
            unread = days.isna().to_numpy() & ~missing
            faults.add(unread, f"{feature} {{cell}} is not a date such as 2024-03-31", written)
            for side, end, beyond in (
                ("before", seen.min(), days.lt),
                ("after", seen.max(), days.gt),
            ):
                outside.add(beyond(end).to_numpy(), f"{feature} is {side} {dates.written(end)}")
            continue
        values, low, high = _numbers(cells), float(seen.min()), float(seen.max())
        faults.add(
            np.isnan(values) & ~missing, f"{feature} {{cell}} is not a plain number", written
        )
        reach = _FARTHEST * (high - low or abs(high) or 1)
        remote = (values < low - reach) | (values > high + reach)
        faults.add(remote, f"{feature} is too far from the training rows")
        outside.add(values < low, f"{feature} is below {low:.10g}")
        outside.add(values > high, f"{feature} is above {high:.10g}")
        X[feature] = values
    table = pd.DataFrame(X, index)
    _judge_terms(problem, table, faults)
    return NewRows(given, table, faults.of(index), outside.of(index), columns)


def _judge_terms(problem: Problem, X: pd.DataFrame, faults: "_Remarks") -> None:
    """Sound cells may still give a log of 0, or a month that no training row has."""
    sound = faults.none()
    for factor in problem.formula.factors:
        if factor.source.column is not None and factor.basis != "C":
            continue
        cells, name = factor.cells(X, checked=False), factor.source.written(str)
        if factor.is_labelled:
            unseen = ~cells.isin(factor.cells(problem.X_train).unique()).to_numpy()
            faults.add(sound & unseen, f"no training row has {name} {{cell}}", cells)
        else:
            faults.add(sound & ~np.isfinite(cells.to_numpy()), f"{name} has no finite value")


class _Remarks:
    """Collects the first few remarks on each row."""

    def __init__(self, rows: int) -> None:
        self._texts = np.full(rows, "", dtype=object)
        self._counts = np.zeros(rows, dtype=int)

    def add(self, where: Bools, remark: str, cells: pd.Series | None = None) -> None:
        """The last "{cell}" in the remark stands for the row's entry in `cells`."""
        if not where.any():
            return
        self._counts += where
        self._texts[where & (self._counts == _MOST_REMARKS + 1)] += "; …"
        where = where & (self._counts <= _MOST_REMARKS)
        self._texts[where & (self._counts > 1)] += "; "
        if cells is None:
            self._texts[where] += remark
        else:
            before, _, after = remark.rpartition("{cell}")
            self._texts[where] += np.array(
                [before + quoted(c) + after for c in cells[where]], object
            )

    def none(self) -> Bools:
        return self._counts == 0

    def of(self, index: pd.Index) -> pd.Series:
        return pd.Series(self._texts, index, dtype="str")


def is_labelled(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _number_or_text(text: str) -> Hashable:
    """Spreadsheets turn 007 into 7, and programs turn 7 into 7.0."""
    with suppress(ValueError):
        if "e" not in text and abs(number := float(text)) < 2**53:
            return number
    return text


def _grouped(items: Iterable[Any], key: Any) -> dict[Hashable, list[Any]]:
    groups: dict[Hashable, list[Any]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def match_columns(features: Sequence[str], names: Iterable[str]) -> dict[str, str]:
    """Each feature's column: the one of its name, or else the only one of a name much like it."""
    names, wanted = list(names), set(features)
    exact = wanted.intersection(names)
    both = [*features, *names]
    alike = dict(zip(both, spelling_keys(name.replace("_", "") for name in both), strict=True))
    spare = _grouped((name for name in names if name not in wanted), alike.get)
    columns = {name: name for name in features if name in exact}
    for key, group in _grouped((f for f in features if f not in exact), alike.get).items():
        if len(found := spare.get(key, [])) == len(group) == 1:
            columns[group[0]] = found[0]
        elif found:
            raise LinregError(
                f"It is not clear how {listed(found)} in the new rows should match "
                f"{listed(group)}. Use the exact names."
            )
    return columns


def _labels(cells: pd.Series, seen: pd.Series) -> pd.Categorical:
    """The training label that each cell stands for; missing if there is none, or several."""
    levels = seen.dropna().unique().tolist()
    exact = {str(level): i for i, level in enumerate(levels)}
    codes, found = pd.factorize(cells)
    keys = [_number_or_text(key) for key in spelling_keys([*levels, *found])]
    alike = _grouped(range(len(levels)), keys.__getitem__)

    def position(label: object, key: Hashable) -> int:
        candidates = alike.get(key, [])
        return exact.get(str(label), candidates[0] if len(candidates) == 1 else -1)

    positions = [*map(position, found, keys[len(levels) :]), -1]
    return pd.Categorical.from_codes(np.array(positions)[codes], levels)


def _numbers(cells: pd.Series) -> Floats:
    if cells.dtype.kind not in "biuf":
        cells = pd.to_numeric(cells.astype("str"), errors="coerce")
    return cells.to_numpy(float, na_value=np.nan)


def _with_strays(frame: pd.DataFrame, strays: pd.DataFrame) -> pd.DataFrame:
    restored = frame.copy(deep=False)
    for name, cells in strays.groupby("column"):
        restored[name] = frame[name].astype("str").str.removesuffix(".0")
        restored.loc[cells["row"], name] = cells["text"].to_numpy()
    return restored
