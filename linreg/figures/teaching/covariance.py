"""Covariance as a mean of signed areas."""

from itertools import product

import numpy as np

from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import BLUE, INK, RED, SLATE
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import numbers
from linreg.figures.teaching.drawing import HEIGHT, add_data, add_rectangles, add_segments
from linreg.teaching import pairs
from linreg.workflow.ranges import stops

_POINTS = 14


def scene() -> Scene:
    correlations = stops(np.arange(-20, 21) / 20)
    u, v = pairs.correlated(correlations, _POINTS)
    x, y = 5 + 2 * u, 5 + 1.5 * v
    found = pairs.covariation(x, y)

    caption = "Each point makes a rectangle with the two means."
    cloud = Chart("Deviations from the means", "x", "y", caption, (1, 9), (1, 9), height=HEIGHT)
    add_segments(cloud, ([5, 0], [0, 5]), ([5, 10], [10, 5]), SLATE, width=1.5)
    for across, up in product((2, 8), (1.4, 8.6)):
        sign = "positive" if (across > 5) == (up > 5) else "negative"
        cloud.label(across, up, sign, anchor="center")
    caption = "A bar for each rectangle's signed area. Covariance is their mean."
    bars = Chart("The areas", "Point, from left to right", "(x − x̄)(y − ȳ)", caption)
    order = np.arange(1, _POINTS + 1)
    bars.height, bars.x_range, bars.y_range = (
        HEIGHT,
        (0, _POINTS + 1),
        span(found.products, -found.products, pad=0),
    )
    for name, color, side in (("Positive", BLUE, 1), ("Negative", RED, -1)):
        chosen = side * found.products > 0
        corner = np.where(chosen, x, 5), np.where(chosen, y, 5)
        # One trace a point, so that overlapping rectangles darken.
        for i in range(_POINTS):
            one = corner[0][:, [i]], corner[1][:, [i]]
            add_rectangles(cloud, ([5], [5]), one, color, opacity=0.18)
        tops = order + 0.4, np.where(chosen, found.products, 0)
        add_rectangles(bars, (order - 0.4, 0 * order), tops, color, name=name, opacity=0.85)
    add_data(cloud, x, y)
    bars.line(bars.x_range, found.covariance[:, None].repeat(2, 1), "Covariance", INK, dash="dash")

    def verdict(products: np.ndarray, covariance: float) -> str:
        count = f"{np.sum(products > 0)} of the {_POINTS} rectangles are positive"
        if not covariance:
            return f"{count}, and the areas cancel: x and y have no linear relation."
        winner, trend = ("positive", "rise") if covariance > 0 else ("negative", "fall")
        return f"{count}. The {winner} area is the larger, so y tends to {trend} as x rises."

    covariance = np.round(found.covariance, 9)
    return Scene(
        [cloud, bars],
        [Slider("r", "Correlation r", correlations, 0.6)],
        [
            Text("Covariance", numbers(covariance, 3), INK),
            Text("÷ (SD of x × SD of y)", numbers(found.spreads[0], 3)),
            Text("= correlation", numbers(np.round(found.correlation, 9), 3)),
        ],
        [verdict(*row) for row in zip(found.products, covariance, strict=True)],
    )
