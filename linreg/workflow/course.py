"""Where a fit is drawn: the points along the axis, and the rows to predict at each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import dates
from linreg.design.blend import Blend
from linreg.methods.ridge import ridge
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.sampling import sample_rows
from linreg.workflow import budgets
from linreg.workflow.drawing import Drawing
from linreg.workflow.extrapolation import median_row
from linreg.workflow.following import rows_to_average, smooth_weights
from linreg.workflow.model import Model
from linreg.workflow.problem import Problem

MOST_TICKS, MOST_CURVES = 30, 6
_EPOCH = 1970
_SEASONAL_POINTS = 1200  # too few would draw a beat between them and the months
_MOST_AVERAGED, _FEWEST_AVERAGED, _AVERAGED_CELLS = 5000, 200, 2**21
_FEWEST_POINTS, _MOST_STRATA, _LEAST_SHARE = 40, 6, 0.05


@dataclass(frozen=True)
class Levels:
    """Those of a category that are drawn: the most common, in the category's own order."""

    feature: str
    drawn: tuple[Any, ...]
    total: int

    @classmethod
    def of(cls, column: pd.Series, most: int) -> "Levels":
        counts = column.value_counts(sort=False)
        counts = counts[counts > 0]
        drawn = counts.index[counts.rank(method="first", ascending=False) <= most]
        return cls(str(column.name), tuple(drawn), len(counts))

    def places(self, X: pd.DataFrame) -> Ints:
        """Each row's level among those drawn, or −1."""
        codes, found = pd.factorize(X[self.feature])
        place = {level: i for i, level in enumerate(self.drawn)}
        return np.array([place.get(level, -1) for level in found] + [-1])[codes]


@dataclass(frozen=True, eq=False)
class Axis:
    """How rows are placed on a chart."""

    drawing: Drawing
    ticks: Levels | None  # of a category along the axis, at 0, 1, 2...
    split: Levels | None
    dated: bool  # whether x is a date, as a year with its fraction

    def place(self, X: pd.DataFrame) -> tuple[Floats, Ints]:
        """Each row's x and its curve. The curve is −1 if a level of the row is not drawn."""
        curve = self.split.places(X) if self.split else np.zeros(len(X), np.intp)
        if self.dated:
            return _EPOCH + dates.years(X[self.drawing.along]), curve
        if not self.ticks:
            return X[self.drawing.along].to_numpy(float), curve
        x = self.ticks.places(X)
        return x.astype(float), np.where(x < 0, -1, curve)

    def rows_at(self, row: pd.DataFrame, x: Floats) -> pd.DataFrame:
        """Copies of one row, moved to each x."""
        rows = row.iloc[np.zeros(len(x), np.intp)].reset_index(drop=True)
        along = self.drawing.along
        if self.dated:
            rows[along] = dates.from_years(x - _EPOCH, rows[along].dt.tz)
        else:
            rows[along] = [self.ticks.drawn[int(i)] for i in x] if self.ticks else x
        return rows


@dataclass(frozen=True, eq=False)
class Layout(Axis):
    """The points of all the curves, one curve after another."""

    x: Floats
    curve: Ints
    fixed: pd.DataFrame | None  # the row that the other features are held at
    possible: Bools  # false where that makes a combination unlike any training row


@dataclass(frozen=True, eq=False)
class Strand:
    """Rows to predict at some of the points, and their share in the curve at each."""

    points: slice
    shares: Floats
    rows: Blend


@dataclass(frozen=True, eq=False)
class Course:
    layout: Layout
    strands: list[Strand]
    shift: Floats  # to add to the mean prediction at each point

    def mean(self, evaluate: Callable[[Blend], Any]) -> Floats:
        """What `evaluate` gives for rows, (..., rows), at the points: (..., points)."""
        total = None
        for strand in self.strands:
            found = np.where(strand.shares > 0, evaluate(strand.rows), 0) * strand.shares
            if total is None:
                total = np.zeros((*found.shape[:-1], len(self.layout.x)))
            total[..., strand.points] += found
        assert total is not None
        return total


def plot_course(
    model: Model,
    drawing: Drawing,
    points: int | Floats,
    fixed: pd.DataFrame | None = None,
) -> Course:
    """Along a number, about so many `points` in all, or else the very ones given.

    Features that are held take the values of `fixed`, by default a typical row.
    """
    problem, X = model.problem, model.problem.X_train
    along, dated = drawing.along, drawing.along in problem.varying_dates
    ticks = None if dated or along in problem.varying_numbers else Levels.of(X[along], MOST_TICKS)
    split = Levels.of(X[drawing.by], MOST_CURVES) if drawing.by else None
    axis, held = (
        Axis(drawing, ticks, split, dated),
        drawing.others_fixed and len(problem.features) > 1,
    )
    fixed = (problem.typical_row() if fixed is None else fixed) if held else None
    (x, curve), (tested_x, tested_curve) = axis.place(X), axis.place(problem.X_test)
    count = len(split.drawn) if split else 1
    strata = np.zeros(len(X), np.intp) if held else _strata(model, drawing, count)
    if isinstance(points, int) and dated and model.method.linear and _has_seasons(problem, along):
        points = max(points, _SEASONAL_POINTS)
    if isinstance(points, int):
        each = points // (count * (strata.max() + 1))
        points = max(int(each), min(points, _FEWEST_POINTS))

    grid: Floats
    grids: list[Floats] = []
    strands = []
    for i in range(count):
        own = np.flatnonzero(curve == i)
        seen = np.concatenate([x[own], tested_x[tested_curve == i]])
        if ticks:
            grid = np.arange(len(ticks.drawn), dtype=float) if held else np.unique(x[own])
        elif isinstance(points, int):
            grid = np.linspace(seen.min(), seen.max(), points)
            if dated:  # only real dates: the fit may know no Sunday
                grid = np.unique(np.sort(seen)[np.searchsorted(np.sort(seen), grid)])
        else:
            grid = points
        start = sum(map(len, grids))
        where = slice(start, start + len(grid))
        grids.append(grid)
        if fixed is not None:
            row = fixed.assign(**{split.feature: [split.drawn[i]]}) if split else fixed
            strands.append(Strand(where, np.ones(len(grid)), _as_they_are(axis.rows_at(row, grid))))
        elif len(grid):
            parts = _follow(model, axis, own, x[own], strata[own], grid)
            strands += [Strand(where, shares, rows) for shares, rows in parts]

    curve = np.repeat(np.arange(count), list(map(len, grids)))
    # Features that follow are means of training rows, and so within their reach.
    possible = np.ones(len(curve), bool)
    if held:
        possible = ~np.concatenate([problem.impossible(model.design, s.rows.base) for s in strands])
    layout = Layout(drawing, ticks, split, dated, np.concatenate(grids), curve, fixed, possible)
    course = Course(layout, strands, np.zeros(len(curve)))
    return course if model.method.linear else _at_real_levels(course, problem)


def _at_real_levels(course: Course, problem: Problem) -> Course:
    """For a local fit, to which a row that is part in each of many levels is far from them all.

    Categories that the strata leave mixed go to their most common level. What the other levels add
    comes from a linear fit, whose slight penalty lets it take any table.
    """
    real = {strand.rows: strand.rows.unmixed() for strand in course.strands}
    if all(mixed is rows for mixed, rows in real.items()):
        return course
    linear = ridge(problem.X_train, problem.y_train, 1e-4, weights=1)
    shift = course.mean(lambda rows: linear.predict(rows) - linear.predict(real[rows]))
    return Course(course.layout, [replace(s, rows=real[s.rows]) for s in course.strands], shift)


def _has_seasons(problem: Problem, date: str) -> bool:
    return any(f.is_labelled and f.features == (date,) for f in problem.formula.factors)


def _as_they_are(rows: pd.DataFrame) -> Blend:
    return Blend(rows, np.zeros((len(rows), 1)), rows.iloc[:1], rows.iloc[:1])


def _strata(model: Model, drawing: Drawing, curves: int) -> Ints:
    """Groups of rows that are predicted apart and then averaged, as many as can be afforded.

    A fit that is linear in its terms needs none: its prediction for a row that is half in each of
    two levels is the mean of theirs.
    """
    X = model.problem.X_train
    strata = np.zeros(len(X), np.intp)
    if model.method.linear:
        return strata
    most = min(budgets.curve_points(model) // (_FEWEST_POINTS * curves), _MOST_STRATA)
    for name in model.problem.varying_categories:
        if name not in (drawing.along, drawing.by) and 2 * (strata.max() + 1) <= most:
            finer, found = pd.factorize(pd.factorize(X[name])[0] * most + strata)
            strata = finer if len(found) <= most else strata
    return strata


def _follow(
    model: Model, axis: Axis, own: Ints, x: Floats, strata: Ints, grid: Floats
) -> Iterator[tuple[Floats, Blend]]:
    """For each stratum of these training rows: its share at each point, and its mean row there."""
    X = model.problem.X_train
    if len(X.columns) == 1:
        yield np.ones(len(grid)), _as_they_are(axis.rows_at(X, grid))
        return
    most = int(
        np.clip(_AVERAGED_CELLS // len(model.design.terms), _FEWEST_AVERAGED, _MOST_AVERAGED)
    )
    if axis.ticks:
        levels = [np.flatnonzero(x == place) for place in grid]
        kept = np.concatenate([rows[sample_rows(len(rows), most // 2)] for rows in levels])
    else:
        kept = rows_to_average(x, most)
    X, x, strata = X.iloc[own[kept]], x[kept], strata[kept]

    def weigh(x: Floats) -> Floats:
        if not axis.ticks:
            return smooth_weights(x, grid)
        alike = x == grid[:, None]
        return alike / np.maximum(alike.sum(axis=1, keepdims=True), 1)

    members, overall = strata[:, None] == np.unique(strata), weigh(x)
    # A stratum fades out where it has next to no rows, since its fit may be wild there.
    shares = np.maximum(overall @ members - _LEAST_SHARE * (not axis.ticks), 0)
    for rows, share in zip(members.T, shares.T / shares.sum(axis=1), strict=True):
        # Only the steps from this row are averaged, so terms of the drawn feature stay exact.
        centre, weights = median_row(X[rows]), overall if rows.all() else weigh(x[rows])
        base, origins = axis.rows_at(centre, grid), axis.rows_at(centre, x[rows])
        yield share, Blend(base, weights, origins, X[rows])
