"""What is particular to LWLR: one point's neighbourhood, and bandwidths side by side."""

import numpy as np

from linreg.figures.charts.fits import add_curve, scatter
from linreg.figures.engine.chart import Chart
from linreg.figures.engine.palette import AMBER, INK
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import number, numbers, shorten
from linreg.workflow.curves import Curves, Neighbourhoods
from linreg.workflow.model import Model
from linreg.workflow.sweep_summary import SweepSummary


def neighbourhood_scene(model: Model, k: float, curve: Curves, near: Neighbourhoods) -> Scene:
    feature, problem = curve.feature, model.problem
    x, y = problem.X_train[feature].iloc[near.rows], problem.y_train.iloc[near.rows]
    caption = "Point at the chart. The curve takes one value from each dashed line."
    chart = scatter(problem, feature, f"One local line at k = {k:g}", caption, most=len(x))
    chart.points(x, y, "Weight", AMBER, size=16 * np.sqrt(near.weights), opacity=0.55)
    assert curve.supported is not None
    add_curve(chart, curve.x, curve.y[0], curve.supported[0], not curve.supported.all())
    ends, here = curve.x[[0, -1]], near.x[:, None]
    line = near.values[:, None] + near.slopes[:, None] * (ends - here)
    chart.line(ends, line, "Local line", INK, width=2, dash="dash")
    chart.points(here, near.values[:, None], color=INK, size=11, opacity=1)

    caption = "The nearest row has weight 1. The others count for less the further away they are."
    weights = Chart("Weights", feature, "Weight", caption, chart.x_range, (-0.05, 1.05))
    weights.points(x, near.weights, color=AMBER, size=6)
    weights.rule(near.x)

    label, middle = f"Point along {shorten(feature, 20)}", near.x[len(near.x) // 2]
    readouts = [
        Text("Prediction here", numbers(near.values)),
        Text("Local slope", numbers(near.slopes)),
        Text("Rows that count, in effect", numbers(near.effective_rows, 3), AMBER),
    ]
    slider = Slider("at", label, near.x, middle, follows_pointer=True)
    return Scene([chart, weights], [slider], readouts, columns=(3, 2))


def side_by_side(model: Model, summary: SweepSummary, curves: Curves) -> list[Chart]:
    assert curves.supported is not None
    charts = []
    for i in reversed(range(len(summary.values))):
        scores = summary.train.scores.iloc[i]
        chart = scatter(model.problem, curves.feature, "", "", most=1000)
        chart.title, chart.height = f"k = {summary.values[i]:g}", 300
        chart.caption = (
            f"Training correlation {number(scores['correlation'], 6)}; "
            f"cross-validated RMSE {number(summary.validation.rmse[i])}."
        )
        add_curve(chart, curves.x, curves.y[i], curves.supported[i], not curves.supported[i].all())
        charts.append(chart)
    return charts
