"""The charts of the Predict page, in the target's original units."""

from dataclasses import replace

import numpy as np
import pandas as pd

from linreg.figures.charts import readouts
from linreg.figures.charts.curves import across
from linreg.figures.charts.fits import fit_chart
from linreg.figures.charts.overview import add_bars
from linreg.figures.charts.views import Frames
from linreg.figures.engine.chart import Chart, joined, span
from linreg.figures.engine.palette import AMBER, FIT, INK, RED, TRAINING
from linreg.figures.engine.scene import Scene
from linreg.support.arrays import Floats, Ints
from linreg.workflow.curves import Curves, trace_curves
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
        return problem.unstandardized(problem.restored(model.sweep(values).predict(rows.X)))

    sweep = predict(whole)
    predicted = (sweep if at is whole else predict(at))[frame]
    # An overfitted model's predictions can be vast, so the axes hold those of the best one.
    settled = sweep[whole.best]
    name = "New rows" + (f" (sample of {len(rows.X):,})" if len(rows.X) < total else "")

    kinds = (rows.outside != "").to_numpy(np.intp)
    kinds[(kinds == 0) & model.problem.impossible(model.design, rows.X)] = 2

    bars = histogram(problem.y_train)
    caption = "Diamonds rise in row order. One far from the bars is an unusual prediction."
    spread = Chart("Where the predictions fall", problem.target, "Training rows", caption)
    spread.x_range = span(bars.edges, settled)
    add_bars(spread, bars, "Training rows", TRAINING, 0.4)
    heights = bars.counts.max() * (np.arange(len(rows.X)) + 1) / (len(rows.X) + 1)
    _add_new_rows(spread, predicted, heights, rows, kinds, name)
    charts = [spread]
    if at.curves and whole.curves:
        fit, layout = _fit_chart(model, rows, whole, at), at.curves.layout
        x, curve = layout.place(rows.X)
        assert fit.x_range and fit.y_range
        fit.x_range = fit.x_range if layout.ticks else span(fit.x_range, x, pad=0.02)
        fit.y_range = span(fit.y_range, settled, pad=0.02)
        x = np.where(x < 0, np.nan, x) if layout.ticks else x
        _add_new_rows(fit, across(layout, x, np.maximum(curve, 0)), predicted, rows, kinds, name)
        charts.insert(0, fit)
    for chart in charts:
        chart.height = _HEIGHT
    verdicts = readouts.verdicts(model, whole.summary, at.summary)
    return Scene(charts, readouts.sliders(model, whole.summary), verdict=verdicts, columns=(3, 2))


def interval_chart(table: pd.DataFrame, target: str, level: float) -> Chart:
    widths = {"prediction": 2}
    caption = f"The bar should hold the actual value of {level:.0%} of such rows."
    if "confidence_low" in table and table["confidence_low"].notna().any():
        widths["confidence"] = 8
        caption += " Its thick part is the confidence interval, for their mean."
    title = "Each prediction with its interval" + "s" * (len(widths) > 1)
    if len(table) > _MOST_INTERVALS:
        title, table = f"{title}: the first {_MOST_INTERVALS}", table.head(_MOST_INTERVALS)
    x = np.arange(len(table))
    chart = Chart(title, "New row", target, caption, (-1, len(x)), height=_HEIGHT)
    chart.x_ticks = [str(row) * (i % (len(x) // 20 + 1) == 0) for i, row in enumerate(table.index)]
    for kind, width in widths.items():
        ends = joined(table[[f"{kind}_low", f"{kind}_high"]])
        name = f"{level:.0%} {kind} interval"
        chart.line(joined(np.column_stack([x, x])), ends, name, FIT, width=width)
    chart.points(x, table["prediction"], "Prediction", INK, size=8, opacity=1, symbol="diamond")
    return chart


def _fit_chart(model: Model, rows: NewRows, whole: Frames, at: Frames) -> Chart:
    """Features that are held take the first new row's values, so that it lies on the curve."""
    caption = "Each diamond is a new row's prediction."

    def traced(frames: Frames) -> Curves:
        assert frames.curves
        curves, values = frames.curves, frames.summary.values
        if curves.layout.fixed is not None and len(rows.X):
            curves = trace_curves(model, values, curves.layout.drawing, fixed=rows.X.iloc[:1])
        return curves.in_original_units(model)

    curves = traced(whole)
    if curves.layout.fixed is not None and len(rows.X):
        caption += f" The curve is that of row {rows.X.index[0]}."
    unscaled = replace(model, problem=_in_original_units(model.problem))
    return fit_chart(
        unscaled, curves, curves if at is whole else traced(at), whole.best, caption, 2000
    )


def _in_original_units(problem: Problem) -> Problem:
    train, test = (
        problem.unstandardized(problem.actual(y)).rename(problem.original_target)
        for y in (problem.y_train, problem.y_test)
    )
    return replace(problem, y_train=train, y_test=test)


def _add_new_rows(
    chart: Chart, x: Floats, y: Floats, rows: NewRows, kinds: Ints, name: str
) -> None:
    """`kinds` has each row's place among the labels here."""
    size = 13 if len(rows.X) <= 20 else 8
    labels = (name, INK), ("Outside the training range", RED), ("Impossible new row", AMBER)
    for kind, (label, color) in enumerate(labels):
        which = kinds == kind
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
