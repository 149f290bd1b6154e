"""The charts of the Data page."""

import numpy as np
import pandas as pd

from linreg.figures.engine.chart import Chart
from linreg.figures.engine.palette import BLUE, ORANGE
from linreg.figures.engine.text import shorten
from linreg.workflow.overview import Histogram

_TICK_LENGTH = 18
_MOST_TICKS = 12


def add_bars(chart: Chart, bars: Histogram, name: str, color: str, opacity: float) -> None:
    gap = np.diff(bars.edges) * (0.12 if bars.labels else 0.04)
    left, right, floor = bars.edges[:-1] + gap, bars.edges[1:] - gap, np.zeros(len(gap))
    x = np.column_stack([left, left, right, right]).ravel()
    y = np.column_stack([floor, bars.counts, bars.counts, floor]).ravel()
    chart.area(x, y, name, color, opacity=opacity)
    chart.y_range = (0, 1.08 * bars.counts.max(initial=1))


def histogram_chart(name: str, bars: Histogram, color: str) -> Chart:
    chart = Chart("", shorten(name, 40), "Rows", "", height=220)
    add_bars(chart, bars, "", color, 0.85)
    if bars.labels is not None:
        step = -(-len(bars.labels) // _MOST_TICKS)
        chart.x_ticks = [shorten(t, 12) * (i % step == 0) for i, t in enumerate(bars.labels)]
    return chart


def correlation_chart(r: pd.DataFrame) -> Chart:
    caption = (
        "Pearson's r, on the rows where both columns have a value. Features that are strongly "
        "correlated with each other make least squares coefficients unsteady."
    )
    ticks, ends = [shorten(name, _TICK_LENGTH) for name in r.columns], (-0.5, len(r) - 0.5)
    chart = Chart("", "", "", caption, ends, ends[::-1], x_ticks=ticks, y_ticks=ticks)
    chart.height = 180 + 30 * len(r)
    chart.grid(r, (ORANGE, "#f4f4f2", BLUE), (-1, 1), "r")
    return chart
