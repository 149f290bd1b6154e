"""What is particular to LWLR: one point's neighbourhood, and bandwidths side by side."""

import numpy as np

from linreg.figures.charts import readouts
from linreg.figures.charts.curves import add_curves, scatter
from linreg.figures.engine.chart import Chart
from linreg.figures.engine.palette import AMBER, INK
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import numbers, shorten
from linreg.workflow.curves import Curves
from linreg.workflow.model import Model
from linreg.workflow.neighbourhoods import Neighbourhoods
from linreg.workflow.sweep_summary import SweepSummary


def neighbourhood_scene(model: Model, k: float, near: Neighbourhoods) -> Scene:
    curves, problem = near.curves, model.problem
    layout, cloud = curves.layout, curves.clouds[0]
    feature, x, y = layout.drawing.along, cloud.x, cloud.y.ravel()
    caption = "Point at the chart. The curve takes one value from each dashed line."
    if near.lines > 1:
        caption += " That averages one line for each level of the categories."
    chart = scatter(problem, curves, f"One local line at k = {k:g}", caption)
    chart.points(x, y, "Weight", AMBER, size=16 * np.sqrt(near.weights), opacity=0.55)
    _add_fit(chart, curves, 0)
    # A line on a log scale is a curve in the target's own units.
    ends = np.linspace(layout.x[0], layout.x[-1], 40 if problem.response else 2)
    here, heights = near.x[:, None], problem.restored(near.values)
    line = problem.restored(near.values[:, None] + near.slopes[:, None] * (ends - here))
    chart.line(ends, line, "Local line", INK, width=2, dash="dash")
    chart.points(here, heights[:, None], color=INK, size=11, opacity=1)

    caption = "The nearest row has weight 1. The others count for less the further away they are."
    if len(problem.features) > 1:
        caption += " Distance counts every feature, not only this one."
    if near.lines > 1:
        caption += " A row shows its greatest weight in any level's line."
    if len(x) < cloud.total:
        caption += f" These are {len(x):,} of {cloud.total:,} rows: a sample, and the nearest ones."
    weights = Chart("Weights", feature, "Weight", caption, chart.x_range, (-0.05, 1.05))
    weights.points(x, near.weights, color=AMBER, size=6)
    weights.rule(near.x)

    label, middle = f"Point along {shorten(feature, 20)}", near.x[len(near.x) // 2]
    readouts = [
        Text("Prediction here", numbers(heights)),
        Text(
            "Local slope" + f" of {shorten(problem.target, 30)}" * bool(problem.response),
            numbers(near.slopes),
        ),
        Text("Rows that count, in effect", numbers(near.effective_rows, 3), AMBER),
    ]
    slider = Slider("at", label, near.x, middle, follows_pointer=True)
    return Scene([chart, weights], [slider], readouts, columns=(3, 2))


def side_by_side(model: Model, summary: SweepSummary, curves: Curves) -> list[Chart]:
    charts, correlations = [], readouts.estimated(summary.train.estimates["correlation"], 6)
    errors = readouts.estimated(summary.validation.estimate.root())
    for i in reversed(range(len(summary.values))):
        chart = scatter(model.problem, curves, "", "", most=1000, frame=i)
        chart.title, chart.height = f"k = {summary.values[i]:g}", 300
        chart.caption = f"Training correlation {correlations[i]}; cross-validated RMSE {errors[i]}."
        _add_fit(chart, curves, i)
        charts.append(chart)
    return charts


def _add_fit(chart: Chart, curves: Curves, frame: int) -> None:
    assert curves.supported is not None
    supported = curves.supported[frame]
    weak = not supported[curves.layout.possible].all()
    add_curves(chart, curves.layout, curves.y[frame], supported, explain_dots=weak)
