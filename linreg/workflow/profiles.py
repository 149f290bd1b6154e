"""What if: the predictions as one feature of a row changes, and the others stay as they are."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from linreg.methods.fit import Fit
from linreg.support.arrays import Floats
from linreg.support.sampling import sample_rows
from linreg.support.scores import score
from linreg.workflow import budgets
from linreg.workflow.model import Model
from linreg.workflow.new_rows import is_labelled
from linreg.workflow.prediction import predict_rows
from linreg.workflow.problem import Problem

MOST_FEATURES = 8
_STOPS_IN_ALL, _FEWEST_STOPS, _MOST_STOPS = 200, 5, 101
_MOST_LEVELS = 30


@dataclass(frozen=True, eq=False)
class Profile:
    """A position is one feature at one of its stops. They run feature by feature."""

    stops: dict[str, pd.Index]
    present: dict[str, int]  # the row's own stop
    table: pd.DataFrame  # `predict_rows` of the row at each position, then of pairs of positions
    # Feature -> (positions, its stops): its curve, as rows of the table; -1 past the budget.
    curves: dict[str, np.ndarray]

    @property
    def extrapolated(self) -> pd.Series:
        """For each row of the table."""
        marks = self.table.filter(["outside_range", "impossible_combination", "unsupported"])
        return marks.any(axis=1)

    def positions(self, feature: str) -> slice:
        return _slices(self.stops)[feature]


def leading_features(problem: Problem) -> list[str]:
    """The features that vary, those most related to the target first."""
    rows = sample_rows(len(problem.y_train), 2000)
    X, y = problem.X_train.iloc[rows], problem.y_train.iloc[rows]
    names = [name for name, column in problem.X_train.items() if (column != column.iloc[0]).any()]

    def as_numbers(column: pd.Series) -> Floats:
        if is_labelled(column):
            return y.groupby(column).transform("mean").to_numpy(float)
        return _on_a_line(pd.Index(column))

    columns = np.reshape([as_numbers(X[name]) for name in names], (len(names), len(y)))
    strength = np.nan_to_num(np.abs(score(y, columns).correlation))
    return [names[at] for at in np.argsort(-strength, kind="stable")]


def choose_stops(
    model: Model, row: pd.DataFrame, typical: pd.DataFrame, features: Sequence[str]
) -> dict[str, pd.Index]:
    """Over each feature's training range. They hold the row's value and the typical one."""
    count = min(_STOPS_IN_ALL, budgets.rows_profiled(model)) // len(features)
    count = int(np.clip(count, _FEWEST_STOPS, _MOST_STOPS))
    X = model.problem.X_train
    return {f: _stops(X[f], [typical[f].iloc[0], row[f].iloc[0]], count) for f in features}


def profile(
    model: Model, fit: Fit, row: pd.DataFrame, stops: dict[str, pd.Index], level: float
) -> Profile:
    """Where the budget allows, each curve is also traced at every stop of each other feature."""
    places, size = _slices(stops), {name: len(values) for name, values in stops.items()}
    count = total = sum(size.values())
    changes = [{name: np.arange(size[name])} for name in stops]
    present = {name: values.tolist().index(row[name].iloc[0]) for name, values in stops.items()}
    curves = {name: np.full((total, size[name]), -1) for name in stops}
    pairs = list(combinations(stops, 2))
    if total + sum(size[a] * size[b] for a, b in pairs) <= budgets.rows_profiled(model):
        for a, b in pairs:
            first, second = np.indices((size[a], size[b]))
            changes.append({a: first.ravel(), b: second.ravel()})
            grid = count + first * size[b] + second
            curves[b][places[a]], curves[a][places[b]] = grid, grid.T
            count += grid.size
    at_rest = [places[name].start + present[name] for name in stops]
    for name, curve in curves.items():
        curve[places[name]] = curve[at_rest] = np.arange(total)[places[name]]

    rows = row.iloc[np.zeros(count, np.intp)].reset_index(drop=True)
    for name, values in stops.items():
        rows[name] = values[np.concatenate([_stop_of(name, c, present[name]) for c in changes])]
    table = predict_rows(model.problem, fit, rows, level)
    return Profile(stops, present, table.loc[:, :"note"], curves)


def _stop_of(name: str, change: Mapping[str, np.ndarray], present: int) -> np.ndarray:
    return change.get(name, np.full(len(next(iter(change.values()))), present))


def _slices(stops: Mapping[str, pd.Index]) -> dict[str, slice]:
    ends = np.cumsum([len(values) for values in stops.values()]).tolist()
    return {name: slice(end - len(stops[name]), end) for name, end in zip(stops, ends, strict=True)}


def _stops(column: pd.Series, kept: list[Any], count: int) -> pd.Index:
    if is_labelled(column):
        counts = column.value_counts()
        shown = {*counts[counts > 0].index[:_MOST_LEVELS], *kept}
        return pd.Index([level for level in column.cat.categories if level in shown], object)
    ends = pd.Index([min(column.min(), *kept), max(column.max(), *kept)])
    if isinstance(ends, pd.DatetimeIndex):
        whole_days = (column == column.dt.normalize()).all()
        grid = pd.date_range(*ends, periods=count)[1:-1]
        grid = grid.normalize() if whole_days else grid - pd.to_timedelta(grid.microsecond, "us")
    else:
        ends = ends.astype(float)
        grid = pd.Index(
            _round_steps(ends[0], ends[1], count, whole=bool((column % 1 == 0).all())), float
        )
    grid = grid[(grid > ends[0]) & (grid < ends[1])].unique()
    return _without_nearest(grid, ends, kept).append([ends, pd.Index(kept)]).unique().sort_values()


def _round_steps(low: float, high: float, count: int, whole: bool) -> list[float]:
    """Even steps, with no more digits than tell them apart."""
    digits = 1 - int(np.floor(np.log10((high - low) / (count - 1)) + 0.5))
    return [
        round(x, min(digits, 0) if whole else digits)
        for x in np.linspace(low, high, count)[1:-1].tolist()
    ]


def _without_nearest(grid: pd.Index, ends: pd.Index, kept: Iterable[Any]) -> pd.Index:
    """Makes room for the kept values, so that the slider's track stays in line with the axis."""
    every = grid.append(ends)
    return grid.difference([every[np.abs(every - value).argmin()] for value in kept])


def _on_a_line(values: pd.Index) -> Floats:
    return (values.asi8 if isinstance(values, pd.DatetimeIndex) else values.to_numpy()).astype(
        float
    )
