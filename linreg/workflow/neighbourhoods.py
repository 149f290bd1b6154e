"""What lies behind a local fit's curve: the line and the rows' weights at points along it."""

from dataclasses import dataclass, replace

import numpy as np

from linreg.methods.lwlr import LocalFit
from linreg.support import progress
from linreg.support.arrays import Floats
from linreg.support.sampling import sample_rows
from linreg.workflow import budgets
from linreg.workflow.course import plot_course
from linreg.workflow.curves import Curves, gather_clouds
from linreg.workflow.model import Model

_MOST_WEIGHTS_KEPT = 500


@dataclass(frozen=True)
class Neighbourhoods:
    curves: Curves  # its first cloud holds the rows whose weights are kept
    x: Floats
    values: Floats  # on the scale of the fit, as are the slopes
    slopes: Floats  # of the local line, in the direction that the curve's rows move
    weights: Floats  # (points, rows kept); the nearest row to each point is among them
    effective_rows: Floats  # (Σw)² / Σw² over all the training rows
    lines: int  # at each point: the curve may average one for each level of a category


def neighbourhoods(model: Model, k: float, curves: Curves) -> Neighbourhoods:
    """Behind one curve along a number, at this k."""
    sweep, layout = model.sweep(np.array([k])), curves.layout
    fit = sweep.at(k)
    assert isinstance(fit, LocalFit)
    x = np.linspace(layout.x[0], layout.x[-1], budgets.points_pointed_at(model))
    x = x.round(1 - int(np.floor(np.log10(x[1] - x[0]))))
    course, n = plot_course(model, layout.drawing, x), len(fit.y)
    values, slopes, weights = course.shift.copy(), np.zeros(len(x)), np.zeros((len(x), n))
    step = max(10**6 // n, 1)
    for strand in course.strands:
        direction = np.gradient(fit.design.matrix(strand.rows), x, axis=0)
        for start in progress.steps(range(0, len(x), step)):
            some = slice(start, start + step)
            lines, share = fit.local_lines(strand.rows.take(some)), strand.shares[some]
            values[some] += share * lines.values
            slopes[some] += share * np.vecdot(lines.slopes, direction[some])
            weights[some] = np.maximum(weights[some], lines.weights * (share > 0)[:, None])
    effective = weights.sum(axis=1) ** 2 / np.vecdot(weights, weights)
    rows = np.union1d(sample_rows(n, _MOST_WEIGHTS_KEPT), weights.argmax(axis=1))
    y = left.transform(curves.y) if (left := model.problem.response) else curves.y
    clouds = gather_clouds(model, layout, sweep, y, _MOST_WEIGHTS_KEPT, rows)
    curves = replace(curves, clouds=clouds)
    return Neighbourhoods(
        curves, x, values, slopes, weights[:, rows], effective, len(course.strands)
    )
