"""Least squares: the line with its bands, and the plots that check its assumptions."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linreg.evaluation.intervals import TEXTBOOK
from linreg.figures.charts.curves import add_bands, add_curves, each_curve, scatter, stroke
from linreg.figures.charts.residuals import ResidualPlots, largest
from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import INK, SLATE
from linreg.methods.fit import Fit
from linreg.methods.ols import LeastSquaresFit
from linreg.support.arrays import Ints
from linreg.workflow.checks.subject import Subject
from linreg.workflow.course import plot_course
from linreg.workflow.curves import MOST_POINTS, Curves, gather_clouds
from linreg.workflow.drawing import Drawing
from linreg.workflow.model import Model
from linreg.workflow.prediction import calibration_of

_BAND_POINTS = 200


def most_influential(fit: LeastSquaresFit, count: int) -> Ints:
    """Positions of the rows with the largest Cook's distance, the largest first."""
    return largest(fit.cooks_distance, count)


def band_chart(
    model: Model, fit: LeastSquaresFit, drawing: Drawing, level: float, before: Fit | None
) -> Chart:
    """`before` is the fit with the rows that the visitor left out."""
    problem, course = model.problem, plot_course(model, drawing, _BAND_POINTS)
    layout, y = course.layout, course.mean(fit.predict)[None]
    curves = Curves(
        layout, problem.restored(y), None, gather_clouds(model, layout, fit, y, MOST_POINTS)
    )
    opacities = {"prediction": 0.12, "confidence": 0.35}
    caption = "The inner band is for the line itself, the outer for one new row."
    # Points also scatter with the features that follow, so the band for one row would miss many.
    if layout.fixed is None and set(problem.features) - {drawing.along, drawing.by}:
        del opacities["prediction"]
        caption = "The band is for the line itself; hold the others fixed to see one for a new row."
    chart = scatter(problem, curves, "The line and its bands", caption)
    if fit.df_resid > 0:
        intervals = partial(fit.intervals, level=level)
        if "prediction" in opacities:
            calibration = calibration_of(problem, fit, level)
            intervals = partial(calibration.intervals, fit)
            if calibration.kind != TEXTBOOK:
                chart.caption += " The textbook outer band fails here, so held-out errors set it."

        def bands(rows: Any) -> pd.DataFrame:
            return intervals(rows, weights=problem.weights_at(rows))

        for kind, opacity in opacities.items():
            ends = [f"{kind}_low", f"{kind}_high"]
            low, high = course.mean(lambda rows, ends=ends: bands(rows)[ends].T)  # type: ignore[misc]
            low, high = problem.restored(low), problem.restored(high)
            add_bands(chart, layout, low, high, f"{level:.0%} {kind}", opacity)
        if len(problem.features) == 1:
            chart.y_range = span(*(trace["y"] for trace in chart.traces))
    add_curves(chart, layout, curves.y[0])
    if before:
        earlier, name = problem.restored(course.mean(before.predict)), "With your rows in"
        for i, *_ in each_curve(layout):
            chart.line(*stroke(layout, i, earlier), name, INK, width=2, dash="dash", legend=not i)
    return chart


def diagnostic_charts(model: Model, fit: LeastSquaresFit) -> list[Chart]:
    plots = ResidualPlots(Subject.of(model.problem, fit))
    index, rows = plots.subject.X.index, plots.rows

    caption = "Gaussian noise puts the points on the dashed line. The p-values assume it."
    normal = Chart("Normal Q-Q", "Normal quantile", "Standardised residual", caption)
    plots.scatter(normal, fit.normal_quantiles[rows], fit.standardized_residuals[rows])
    diagonal = span(fit.normal_quantiles)
    normal.line(diagonal, diagonal, color=SLATE, width=1.5, dash="dash")

    caption = "A row far to the right is unusual; one high up moves the fit. Above 1 is large."
    influence = Chart("Influence", "Leverage", "Cook's distance", caption)
    plots.scatter(influence, fit.leverage[rows], fit.cooks_distance[rows])
    for row in most_influential(fit, 1):
        if np.isfinite(fit.cooks_distance[row]):
            right = fit.leverage[row] > fit.leverage.max() / 2
            anchor = "right" if right else "left"
            influence.label(
                fit.leverage[row],
                fit.cooks_distance[row],
                f"\u2002row {index[row]}\u2002",
                anchor=anchor,
            )
    return [plots.residuals(), normal, influence]
