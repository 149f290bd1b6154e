"""Fit a line by hand."""

import numpy as np

from linreg.figures.engine.chart import Chart
from linreg.figures.engine.palette import FIT, INK
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import excess, numbers
from linreg.figures.teaching.drawing import (
    HEIGHT,
    add_data,
    add_marker,
    add_rectangles,
)
from linreg.teaching import line
from linreg.workflow.ranges import stops

ENDS = (-1.0, 6.0)
_ADVICE = (("a lower slope", "a higher slope"), ("a lower intercept", "a higher intercept"))


def scene() -> Scene:
    bowl = line.bowl()
    best_intercept, best_slope = bowl.bottom
    slopes, intercepts = stops(np.arange(-4, 25) / 20), stops(np.arange(5, 36) / 10)
    slope, intercept = slopes[:, None], intercepts[None, :]
    fitted, rss = line.heights(intercept, slope), line.rss(intercept, slope)

    caption = "Each square has a residual for its side. RSS is their total area."
    squares = Chart("Your line", "x", "y", caption, (-0.6, 5.4), (1.2, 5.3), equal_axes=True)
    squares.height = HEIGHT - 10
    # Each square opens away from the line.
    far_side = line.X - (line.Y - fitted) * np.where(slope < 0, -1, 1)[..., None]
    add_rectangles(squares, (line.X, line.Y), (far_side, fitted), FIT, opacity=0.2, outlined=True)
    squares.line(ENDS, line.heights(intercept, slope, ENDS), color=FIT, width=4)
    add_data(squares, line.X, line.Y)

    caption = "The RSS of every slope, at your intercept. Take the dot to the floor."
    loss = Chart("Your RSS against the least", "Slope", "RSS", caption, y_range=(0, 20))
    loss.height, loss.x_range = HEIGHT - 10, (slopes[0] - 0.03, slopes[-1] + 0.03)
    loss.line(loss.x_range, [bowl.least] * 2, color=INK, dash="dash", width=2)
    loss.label(slopes[0], bowl.least - 0.9, "The least of any line")
    smooth = np.linspace(*loss.x_range, 100)
    loss.line(smooth, line.rss(intercepts[:, None], smooth)[None], color=FIT, width=2)
    add_marker(loss, slope, np.minimum(rss, 20), FIT)

    def verdict(slope: float, intercept: float, rss: float) -> str:
        gaps = np.round([best_slope - slope, best_intercept - intercept], 9)
        advice = [words[int(gap > 0)] for gap, words in zip(gaps, _ADVICE, strict=True) if gap]
        if not advice:
            return "That is the least-squares line: no other has a smaller RSS."
        size = excess(rss / bowl.least)
        return f"Your RSS is {size} the least. The best line has {' and '.join(advice)}."

    return Scene(
        [squares, loss],
        [
            Slider("w", "Slope w", slopes, 0.2, marks={"Best w": best_slope}),
            Slider("b", "Intercept b", intercepts, 2.5, marks={"Best b": best_intercept}),
        ],
        [Text("Your RSS", numbers(rss), FIT), Text("The least RSS", numbers(bowl.least), INK)],
        np.vectorize(verdict)(slope, intercept, rss),
    )
