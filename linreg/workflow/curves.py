"""A model's predictions along one feature, and the points that belong beside them.

Both are in the target's own units, though a formula may fit its log.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from linreg.design.blend import Blend
from linreg.methods.fit import Trained
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.sampling import sample_rows
from linreg.workflow import budgets
from linreg.workflow.course import Layout, plot_course
from linreg.workflow.drawing import Drawing
from linreg.workflow.model import Model

MOST_POINTS = 5000


@dataclass(frozen=True, eq=False)
class Cloud:
    """Some of the training rows, or of the test rows."""

    test: bool
    total: int  # that they are a sample of
    rows: pd.Index
    x: Floats
    curve: Ints
    y: Floats  # the target; or, with the other features fixed, (values, rows) of partial residuals

    def only(self, curve: int) -> "Cloud":
        own = self.curve == curve
        total = self.total if self.total > len(own) else int(own.sum())
        rows, first = self.rows[own], np.zeros(own.sum(), np.intp)
        return Cloud(self.test, total, rows, self.x[own], first, self.y[..., own])


@dataclass(frozen=True, eq=False)
class Curves:
    layout: Layout
    y: Floats  # (values, points)
    supported: Bools | None
    clouds: list[Cloud]

    def only(self, curve: int) -> "Curves":
        """One of the curves with its own rows, as if there were no other."""
        layout, own = self.layout, self.layout.curve == curve
        x, possible = layout.x[own], layout.possible[own]
        layout = replace(
            layout, split=None, curve=np.zeros(own.sum(), np.intp), x=x, possible=possible
        )
        supported = None if self.supported is None else self.supported[:, own]
        clouds = [cloud.only(curve) for cloud in self.clouds if curve in cloud.curve]
        return Curves(layout, self.y[:, own], supported, clouds)

    def in_original_units(self, model: Model) -> "Curves":
        unscaled = model.problem.unstandardized
        clouds = [replace(cloud, y=unscaled(cloud.y)) for cloud in self.clouds]
        return replace(self, y=unscaled(self.y), clouds=clouds)


def trace_curves(
    model: Model,
    values: Floats,
    drawing: Drawing,
    most: int = MOST_POINTS,
    fixed: pd.DataFrame | None = None,
) -> Curves:
    """With at `most` so many points in each cloud. `fixed` is as for `plot_course`."""
    course = plot_course(model, drawing, budgets.curve_points(model), fixed)
    sweep = model.sweep(values)

    def evaluate(rows: Blend) -> Floats:
        predicted, supported = sweep.evaluate(rows)
        return predicted[None] if supported is None else np.stack([predicted, ~supported])

    y, *weak = course.mean(evaluate)
    y += course.shift
    clouds = gather_clouds(model, course.layout, sweep, y, most)
    return Curves(course.layout, model.problem.restored(y), weak[0] == 0 if weak else None, clouds)


def gather_clouds(
    model: Model, layout: Layout, fit: Trained, y: Floats, most: int, training: Ints | None = None
) -> list[Cloud]:
    """The rows to draw beside the fit's curves `y`: a sample, or the `training` rows given.

    `y` is on the scale of the fit, and the clouds are taken back from it.
    """
    problem, clouds = model.problem, []
    if layout.fixed is not None:
        most = min(most, budgets.moving_points(model))
    sides = (problem.X_train, problem.y_train), (problem.X_test, problem.y_test)
    for test, (X, target) in enumerate(sides):
        x, curve = layout.place(X)
        if not (drawn := np.flatnonzero(curve >= 0)).size:
            continue
        rows = drawn[sample_rows(len(drawn), most)] if test or training is None else training
        x, curve, heights = x[rows], curve[rows], target.iloc[rows].to_numpy(float)
        if layout.fixed is not None:
            heights = heights - fit.predict(X.iloc[rows]) + _on_curves(layout, y, x, curve)
        heights = problem.restored(heights)
        clouds.append(Cloud(bool(test), len(drawn), target.index[rows], x, curve, heights))
    return clouds


def _on_curves(layout: Layout, y: Floats, x: Floats, curve: Ints) -> Floats:
    """(values, rows): the height of each row's own curve at its x."""
    heights = np.empty((len(y), len(x)))
    for i in np.unique(curve):
        rows, points = curve == i, layout.curve == i
        heights[:, rows] = [np.interp(x[rows], layout.x[points], line) for line in y[:, points]]
    return heights
