"""Reading x off the fit, from a measured y."""

import numpy as np
import pandas as pd

from linreg.figures.charts.fits import add_rows
from linreg.figures.engine.chart import Chart, joined, span
from linreg.figures.engine.palette import AMBER, INK
from linreg.methods.fit import Fit
from linreg.support.sampling import sample_rows
from linreg.workflow.curves import MOST_POINTS
from linreg.workflow.inverse import band_along
from linreg.workflow.problem import Problem


def inverse_chart(
    problem: Problem, fit: Fit, feature: str, found: pd.DataFrame, level: float
) -> Chart:
    """`found` is the table from `inverse_predict`."""
    caption = "Each interval is the stretch over which the band holds the reading."
    chart = Chart("From a reading back to the fit", feature, problem.original_target, caption)
    seen, ends = problem.X_train[feature].to_numpy(float), found[["low", "high"]].to_numpy()
    marked = np.concatenate([seen, found["estimate"], ends.ravel()])
    marked = marked[np.isfinite(marked)]
    x = np.linspace(marked.min(), marked.max(), 200)
    middle, low, high = band_along(problem, fit, feature, level)(x)
    chart.band(x, low, high, f"{level:.0%} prediction", INK, opacity=0.12)
    if len(problem.features) == 1:
        rows = sample_rows(len(seen), MOST_POINTS)
        add_rows(chart, seen[rows], problem.unscaled(problem.y_train.iloc[rows]), len(seen))
    chart.line(x, middle, "Fit", INK, width=2)
    heights = found[["measured", "measured"]].to_numpy()
    chart.line(joined(ends.clip(x[0], x[-1])), joined(heights), "Interval", AMBER, width=4)
    chart.points(
        found["estimate"], found["measured"], "", AMBER, size=12, opacity=1, symbol="diamond"
    )
    chart.x_range, chart.y_range = span(x), span(*(trace["y"] for trace in chart.traces))
    return chart
