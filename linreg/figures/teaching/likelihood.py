"""Gaussian noise round a line: the likelihood peaks where the RSS is least."""

import numpy as np

from linreg.figures.engine.chart import Chart, joined
from linreg.figures.engine.palette import FIT, INK, SLATE
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import number, numbers
from linreg.figures.teaching.by_hand import ENDS
from linreg.figures.teaching.drawing import (
    HEIGHT,
    add_data,
    add_marker,
    add_named_curves,
    add_segments,
)
from linreg.teaching import line
from linreg.workflow.ranges import stops

SIGMA = 0.5
_START = 0.2
_BELL_WIDTH = 0.55  # units of x for a unit of density


def scene() -> Scene:
    slopes = stops(np.arange(-10, 71) / 50)
    intercepts = line.best_intercept(slopes)
    fitted, rss = line.heights(intercepts, slopes), line.rss(intercepts, slopes)
    likelihood = line.log_likelihood(intercepts, slopes, SIGMA)

    caption = f"A bell of σ = {SIGMA} sits on the line at each x. A longer bar is a likelier point."
    bells = Chart("Noise round the line", "x", "y", caption, (0.2, 5.1), (0.5, 6), height=HEIGHT)
    offsets = SIGMA * np.linspace(-3, 3, 31)
    outline = joined(line.X[:, None] + _BELL_WIDTH * line.density(offsets, SIGMA))
    bells.area(outline, joined(fitted[..., None] + offsets), color=SLATE, opacity=0.3)
    bells.line(ENDS, line.heights(intercepts, slopes, ENDS), color=FIT)
    tips = line.X + _BELL_WIDTH * line.density(line.Y - fitted, SIGMA)
    add_segments(bells, (line.X, line.Y), (tips, line.Y), INK, width=4)
    add_data(bells, line.X, line.Y)

    caption = "One curve is the other upside down, so they turn at the same slope."
    curves = Chart("Two scores, one answer", "Slope", "RSS and log-likelihood", caption)
    curves.height, curves.x_range, curves.y_range = HEIGHT, (slopes[0], slopes[-1]), (-27, 14)
    named = [("RSS", rss, FIT, "solid", 3), ("Log-likelihood", likelihood, INK, "dash", 3)]
    add_named_curves(curves, slopes, named, _START)
    add_marker(curves, slopes, rss, FIT)
    add_marker(curves, slopes, likelihood, symbol="diamond")
    curves.rule(slopes, color=SLATE)

    likeliest, closest = slopes[likelihood.argmax()], slopes[rss.argmin()]
    verdicts = [
        f"The data are {number(odds, 3)} times as likely at slope {likeliest:g} as they are here."
        if odds > 1
        else f"The log-likelihood peaks here, at {likeliest:g}. The RSS is least at {closest:g}."
        for odds in np.exp(likelihood.max() - likelihood)
    ]
    return Scene(
        [bells, curves],
        [Slider("tilt", "Slope w", slopes, _START, marks={"Most likely": likeliest})],
        [Text("RSS", numbers(rss), FIT), Text("Log-likelihood", numbers(likelihood), INK)],
        verdicts,
    )
