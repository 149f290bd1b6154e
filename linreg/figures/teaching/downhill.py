"""Gradient descent on the bowl of the RSS, with and without standardising."""

import numpy as np

from linreg.figures.engine.chart import Chart
from linreg.figures.engine.palette import FIT, INK
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import number, numbers
from linreg.figures.teaching.drawing import HEIGHT, add_contours, add_marker
from linreg.methods.descent import Descent
from linreg.teaching import line
from linreg.workflow.ranges import stops

STEPS = 30
_ARRIVED = 1e-3  # share above the least RSS


def scene() -> Scene:
    rates = stops([*np.geomspace(0.004, 1.25, 64), 0.1, 0.11, 0.5], 2)
    raw, scaled = (line.descents(rates, STEPS, standardize=scale) for scale in (False, True))
    bowl, scaled_bowl = line.bowl(), line.bowl(standardize=True)
    (b, w), (b_scaled, w_scaled) = numbers(bowl.bottom, 3), numbers(scaled_bowl.bottom, 3)
    return Scene(
        [
            _chart("x as it is", raw, standardize=False),
            _chart("x standardised", scaled, standardize=True),
        ],
        [Slider("rate", "Learning rate η", rates, 0.1, ("timid", "reckless"))],
        [
            Text("RSS, x as it is", _final_rss(raw), FIT),
            Text("RSS, x standardised", _final_rss(scaled), FIT),
            Text("RSS, closed form", numbers(bowl.least), INK),
        ],
        [
            f"With x as it is, descent {_outcome(one, bowl.least)}. "
            f"Standardised, it {_outcome(other, bowl.least)}."
            for one, other in zip(raw, scaled, strict=True)
        ],
        [
            Text(
                "Closed form",
                f"y = {b} + {w} x, or y = {b_scaled} + {w_scaled} z with z the standardised x. "
                "The coefficients differ; the line is the same.",
            )
        ],
    )


def _chart(title: str, runs: list[Descent], *, standardize: bool) -> Chart:
    bowl = line.bowl(standardize=standardize)
    shape = f"{number(bowl.elongation, 2)} times as long as they are wide"
    caption = (
        f"The rings are {'circles' if np.isclose(bowl.elongation, 1) else shape}. "
        f"Descent diverges above η\xa0=\xa0{number(runs[0].rate_limit, 3)}."
    )
    chart = Chart(title, "Intercept b", "Slope w", caption, equal_axes=True, height=HEIGHT)
    reach = 4.6 if standardize else 2.1
    center = bowl.bottom if standardize else (1.6, 0.9)
    chart.x_range = center[0] - reach, center[0] + reach
    chart.y_range = center[1] - 0.68 * reach, center[1] + 0.68 * reach
    add_contours(chart, bowl.rings(runs[0].track[0], 7))
    tracks = np.full((len(runs), STEPS + 1, 2), np.nan)
    for track, run in zip(tracks, runs, strict=True):
        track[: len(run.track)] = run.track
    # Once a track is far off the chart, its swings across it would only hide the rings.
    tracks[:, 1:][np.abs(tracks[:, :-1]).max(axis=2) > 2 * reach] = np.nan
    add_marker(chart, bowl.bottom[0], bowl.bottom[1], name="Closed form", symbol="diamond")
    chart.line(tracks[..., 0], tracks[..., 1], color=FIT, width=2)
    chart.points(tracks[..., 0], tracks[..., 1], f"{STEPS} steps", FIT, opacity=1)
    chart.label(0, -0.07 * reach, "Start", anchor="center")
    return chart


def _final_rss(runs: list[Descent]) -> list[str]:
    return [numbers(run.rss).item() if run.rss < 1e6 else "over a million" for run in runs]


def _outcome(run: Descent, least: float) -> str:
    if run.diverged:
        return "diverges"
    arrived = np.flatnonzero(run.losses * len(run.y) <= (1 + _ARRIVED) * least)
    if not arrived.size:
        return f"has not arrived after {STEPS} steps"
    return f"arrives in {arrived[0]} step{'s' if arrived[0] > 1 else ''}"
