"""The charts of the Predict page, in the target's original units."""

from dataclasses import replace

import numpy as np
import pandas as pd

from linreg.figures.charts import readouts
from linreg.figures.charts.fits import add_curve, scatter
from linreg.figures.charts.overview import add_bars
from linreg.figures.charts.views import Frames
from linreg.figures.engine.chart import Chart, joined, span
from linreg.figures.engine.palette import FIT, INK, RED, TRAINING
from linreg.figures.engine.scene import Scene
from linreg.support.arrays import Floats
from linreg.workflow.model import Model
from linreg.workflow.new_rows import NewRows
from linreg.workflow.overview import histogram
from linreg.workflow.problem import Problem

_MOST_INTERVALS = 60
_HEIGHT = 360


def prediction_scene(model: Model, rows: NewRows, total: int, whole: Frames, at: Frames) -> Scene:
    """`rows` are those to draw, of `total` that can be predicted. They follow the slider."""
    problem, frame = _in_original_units(model.problem), slice(None) if model.method.parameter else 0

    def predict(frames: Frames) -> Floats:
        values = frames.summary.values
        if rows.X.empty:
            return np.empty((len(values), 0))
        return model.problem.unscaled(model.sweep(values).predict(rows.X))

    sweep = predict(whole)
    predicted = (sweep if at is whole else predict(at))[frame]
    # An overfitted model's predictions can be vast, so the axes hold those of the best one.
    settled = sweep[np.nanargmin(whole.summary.validation.mse)]
    name = "New rows" + (f" (sample of {len(rows.X):,})" if len(rows.X) < total else "")

    bars = histogram(problem.y_train)
    caption = "Diamonds rise in row order. One far from the bars is an unusual prediction."
    spread = Chart("Where the predictions fall", problem.target, "Training rows", caption)
    spread.x_range = span(bars.edges, settled)
    add_bars(spread, bars, "Training rows", TRAINING, 0.4)
    heights = bars.counts.max() * (np.arange(len(rows.X)) + 1) / (len(rows.X) + 1)
    _add_new_rows(spread, predicted, heights, rows, name)
    charts = [spread]
    if at.curves and whole.curves:
        x, caption = rows.X[at.curves.feature].to_numpy(), "Each diamond is a new row's prediction."
        fit = scatter(problem, at.curves.feature, f"{model.method.label} fit", caption, most=2000)
        assert fit.x_range and fit.y_range
        fit.x_range, fit.y_range = (
            span(fit.x_range, x, pad=0.02),
            span(fit.y_range, settled, pad=0.02),
        )
        supported, weak = (
            at.curves.supported,
            not np.all(whole.curves.supported is None or whole.curves.supported),
        )
        add_curve(fit, at.curves.x, model.problem.unscaled(at.curves.y)[frame], supported, weak)
        _add_new_rows(fit, x, predicted, rows, name)
        charts.insert(0, fit)
    for chart in charts:
        chart.height = _HEIGHT
    verdicts = readouts.verdicts(model, whole.summary, at.summary)
    return Scene(charts, readouts.sliders(model, whole.summary), verdict=verdicts, columns=(3, 2))


def interval_chart(table: pd.DataFrame, target: str, level: float) -> Chart:
    caption = (
        f"The thin bar should hold the actual value of {level:.0%} of such rows. "
        "The thick bar is the confidence interval, for their mean."
    )
    title = "Each prediction with its intervals"
    if len(table) > _MOST_INTERVALS:
        title, table = f"{title}: the first {_MOST_INTERVALS}", table.head(_MOST_INTERVALS)
    x = np.arange(len(table))
    chart = Chart(title, "New row", target, caption, (-1, len(x)), height=_HEIGHT)
    chart.x_ticks = [str(row) * (i % (len(x) // 20 + 1) == 0) for i, row in enumerate(table.index)]
    for kind, width in (("prediction", 2), ("confidence", 8)):
        ends = joined(table[[f"{kind}_low", f"{kind}_high"]])
        name = f"{level:.0%} {kind} interval"
        chart.line(joined(np.column_stack([x, x])), ends, name, FIT, width=width)
    chart.points(x, table["prediction"], "Prediction", INK, size=8, opacity=1, symbol="diamond")
    return chart


def _in_original_units(problem: Problem) -> Problem:
    train, test = (
        problem.unscaled(y).rename(problem.original_target)
        for y in (problem.y_train, problem.y_test)
    )
    return replace(problem, y_train=train, y_test=test)


def _add_new_rows(chart: Chart, x: Floats, y: Floats, rows: NewRows, name: str) -> None:
    outside, size = (rows.outside != "").to_numpy(), 13 if len(rows.X) <= 20 else 8
    for which, label, color in (
        (~outside, name, INK),
        (outside, "Outside the training range", RED),
    ):
        if which.any():
            numbers = rows.X.index[which]
            chart.points(
                x[..., which],
                y[..., which],
                label,
                color,
                size=size,
                opacity=1,
                symbol="diamond",
                rows=numbers,
            )
