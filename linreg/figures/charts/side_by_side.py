"""The chart of models side by side."""

import pandas as pd

from linreg.figures.charts.comparison import pin_color
from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import SLATE


def gap_chart(table: pd.DataFrame) -> Chart:
    """`table` is that of a `SideBySide`."""
    others = table.iloc[1:]
    caption = "Right of the line, the pinned model is worse. A bar that crosses it may be noise."
    chart = Chart(
        "Held-out error, beside this model's", "Extra mean squared error, 95% interval", "", caption
    )
    chart.x_range, chart.y_range = (
        span(others[["low", "high"]], 0, pad=0.1),
        (len(others) - 0.5, -0.5),
    )
    chart.y_ticks, chart.height = list(others.index), 110 + 25 * len(others)
    for place, (name, row) in enumerate(others.iterrows()):
        color = pin_color(str(name))
        chart.line(row[["low", "high"]], [place, place], color=color)
        chart.points([row["gap"]], [place], color=color, size=12, opacity=1, symbol="diamond")
    chart.rule(0, color=SLATE, dash="dash")
    return chart
