"""How far a fit moves when its training rows are resampled. That shows variance, never bias."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.methods.sweep import Sweep
from linreg.support.arrays import Floats, Ints
from linreg.support.progress import steps
from linreg.workflow import budgets
from linreg.workflow.course import Layout, plot_course
from linreg.workflow.curves import Curves, gather_clouds
from linreg.workflow.drawing import Drawing
from linreg.workflow.model import Model

RESAMPLES = 20
_MOST_POINTS = 2000


@dataclass(frozen=True, eq=False)
class Fan:
    """Fits along one feature."""

    values: Floats
    curves: Curves  # of the fit to the rows as they are
    refits: Floats  # (values, resamples, points)
    crowding: Ints  # how many training rows are nearest to each point

    @property
    def x(self) -> Floats:
        return self.curves.layout.x

    @property
    def fit(self) -> Floats:
        return self.curves.y

    @property
    def departures(self) -> Floats:
        """Each refit less the fit."""
        return self.refits - self.fit[:, None]

    @property
    def spread(self) -> Floats:
        """For each value, the root of the refits' variance, averaged over where the rows lie."""
        return np.sqrt(np.average(self.refits.var(axis=1, ddof=1), axis=1, weights=self.crowding))


def bootstrap_fan(
    model: Model, values: Floats, drawing: Drawing, seed: int = 0, resamples: int = RESAMPLES
) -> Fan:
    """Refit to sets of rows drawn with replacement, each as large as the original."""
    course = plot_course(model, drawing, budgets.fan_points(model))
    # Encoded once, so that a resample which lacks a category still has its column.
    rows, n, layout = model.encode(), len(model.problem.y_train), course.layout
    queries = {strand.rows: rows.design.matrix(strand.rows) for strand in course.strands}

    def trace(sweep: Sweep) -> Floats:
        return course.mean(lambda blend: sweep.predict_terms(queries[blend])) + course.shift

    sweep = model.method.solve(rows, values, **model.options)
    y, random, refits = trace(sweep), np.random.default_rng(seed), []
    for _ in steps(range(resamples)):
        drawn = rows.take(np.sort(random.choice(n, n)))
        refits.append(trace(model.method.solve(drawn, values, **model.options)))
    clouds, restored = gather_clouds(model, layout, sweep, y, _MOST_POINTS), model.problem.restored
    curves, fan = Curves(layout, restored(y), None, clouds), restored(np.stack(refits, axis=1))
    return Fan(values, curves, fan, _crowding(layout, model.problem.X_train))


def _crowding(layout: Layout, X: pd.DataFrame) -> Ints:
    (x, curve), counts = layout.place(X), np.zeros(len(layout.x), np.intp)
    for i in np.unique(layout.curve):
        grid = layout.x[own := layout.curve == i]
        nearest = np.searchsorted((grid[:-1] + grid[1:]) / 2, x[curve == i])
        counts[own] = np.bincount(nearest, minlength=len(grid))
    return counts
