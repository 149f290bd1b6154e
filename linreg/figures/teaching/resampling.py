"""The bootstrap fan of fits to the visitor's own data."""

from dataclasses import replace

import numpy as np

from linreg.figures.charts import readouts
from linreg.figures.charts.curves import add_curves, each_curve, scatter, settled_heights, stroke
from linreg.figures.charts.fits import parameter_title
from linreg.figures.engine.chart import Chart, joined, span
from linreg.figures.engine.palette import AMBER, FIT, SLATE
from linreg.figures.engine.scene import Scene, Text
from linreg.figures.engine.text import numbers
from linreg.figures.teaching.drawing import HEIGHT, add_marker, add_named_curves
from linreg.support.arrays import Floats
from linreg.teaching.bootstrap import Fan
from linreg.workflow.course import Layout
from linreg.workflow.model import Model
from linreg.workflow.sweep_summary import SweepSummary

_NO_SLIDER = (
    "Least squares has nothing to slide. Powers, under Terms in the sidebar, make it supple."
)


def scene(model: Model, whole: tuple[SweepSummary, Fan], at: tuple[SweepSummary, Fan]) -> Scene:
    """`at` is `whole`, or one typed value."""
    (summary, fan), sliding = at, bool(model.method.parameter)
    shown = slice(None) if sliding else 0
    count = fan.refits.shape[1]
    title = f"Variance, not bias: {count} bootstrap fits"
    caption = "The fan's width is variance. Its curves may all miss the truth in the same way."
    layout, best = fan.curves.layout, int(np.nanargmin(whole[0].validation.mse))
    settled = settled_heights(whole[1].curves, best)
    chart = scatter(model.problem, fan.curves, title, caption, frame=shown, settled=settled)
    chart.height = HEIGHT - 20
    _add_fan(chart, layout, fan.refits[shown], 0.45)
    add_curves(chart, layout, fan.fit[shown], width=2.5)

    caption = "Each refit, less the fit to the rows as they are."
    close = Chart("The fan, magnified", chart.x_title, "Refit − fit", caption, chart.x_range)
    usual = np.abs(whole[1].departures[best])
    reach = min(2 * np.quantile(usual, 0.95), np.ptp(whole[0].train.actual) / 2)
    close.height, close.y_range, close.x_ticks = chart.height, span([-reach, reach]), chart.x_ticks
    _add_fan(close, layout, fan.departures[shown], 0.6)

    errors = [
        replace(text, texts=np.asarray(text.texts)[shown]) for text in readouts.errors(summary)
    ]
    return Scene(
        [chart, close, _spread(model, *whole, at)] if sliding else [chart, close],
        readouts.sliders(model, whole[0]),
        [Text("Spread of the fan (SD)", numbers(fan.spread[shown], 3), FIT), *errors],
        readouts.verdicts(model, whole[0], summary) if sliding else _NO_SLIDER,
        readouts.sampling(summary),
        columns=(5, 4, 4),
    )


def _add_fan(chart: Chart, layout: Layout, heights: Floats, opacity: float) -> None:
    """`heights` is (..., refits, points)."""
    for i, _, color in each_curve(layout):
        x, y = stroke(layout, i, heights)
        across = joined(np.tile(x, (heights.shape[-2], 1)))
        chart.line(across, joined(y), color=color, width=1, opacity=opacity)


def _spread(model: Model, summary: SweepSummary, fan: Fan, at: tuple[SweepSummary, Fan]) -> Chart:
    caption = (
        "A thin fan can be a bad fit. Where it narrows while the cross-validated error rises, "
        "bias is growing unseen."
    )
    chart = Chart(
        "Spread and error",
        parameter_title(model),
        f"In units of {model.problem.shown_target}",
        caption,
    )
    chart.height, error = HEIGHT - 20, summary.validation.rmse
    top = 1.25 * max(error[-1], np.nanmin(error)) or 1.0
    chart.log_x, chart.y_range = True, (-0.03 * top, top)
    chart.x_range = span(fan.values, log=True, pad=0.02)
    curves = [("Error", error, AMBER, "solid", 3.5), ("Spread", fan.spread, FIT, "dash", 3)]
    add_named_curves(chart, fan.values, curves, summary.validation.best)
    add_marker(chart, at[1].values, np.minimum(at[0].validation.rmse, top), AMBER)
    add_marker(chart, at[1].values, np.minimum(at[1].spread, top), FIT, symbol="diamond")
    chart.rule(at[1].values, color=SLATE)
    return chart
