"""The lower parts of the Local regression page."""

import re

import numpy as np

from linreg.figures.charts.local import neighbourhood_scene, side_by_side
from linreg.figures.engine.chart import Chart
from linreg.figures.engine.scene import Scene
from linreg.support.settings import Typed, parse_number
from linreg.ui.controls import live
from linreg.ui.controls.widgets import control
from linreg.ui.state.workspace import Results
from linreg.workflow.drawing import Drawing
from linreg.workflow.neighbourhoods import neighbourhoods

_CLASSIC = "0.5, 0.1, 0.02"
_MOST_SIDE_BY_SIDE = 6


def neighbourhood(results: Results, drawing: Drawing, k: float) -> None:
    """Of one curve along a number, whatever else the chart above shows."""
    problem = results.model.problem
    along = drawing.along if drawing.along in problem.varying_numbers else problem.leading_number
    drawing = Drawing(along, drawing.others_fixed)

    def build() -> Scene:
        near = neighbourhoods(results.model, k, results.curves(drawing, np.array([k])))
        return neighbourhood_scene(results.model, k, near)

    live.show("neighbourhood", results.cache(drawing, k), build)


def bandwidths_side_by_side(results: Results, drawing: Drawing) -> None:
    default = _CLASSIC
    if not results.workspace.data.source.name.startswith("ex0"):
        # Stops of the slider, which are scored already.
        best, stops = np.log(results.summary().validation.best), results.values
        places = np.abs(np.log(stops) - (best + np.log([5, 1, 1 / 3])[:, None])).argmin(axis=1)
        default = ", ".join(f"{k:g}" for k in np.unique(stops[places])[::-1])
    typed = control(Typed("ks", "Values of k, with commas between", default, _parse), width=320)
    ks = np.unique(_parse(typed))

    def build() -> list[Chart]:
        scored = np.isin(ks, results.values).all()
        summary = results.summary().only(ks) if scored else results.summary(ks)
        return side_by_side(results.model, summary, results.curves(drawing, ks))

    live.charts("bandwidths", results.cache(drawing, ks.tobytes()), build, columns=3)


def _parse(text: str) -> list[float]:
    if both := re.fullmatch(r"([1-9]\d*),(\d+)", text.strip()):
        raise ValueError(f"could mean {both[1]}.{both[2]}, or {both[1]} and {both[2]}")
    # A comma separates before a space, among decimal points or in 1,2,3; any other is decimal.
    by_comma = "." in text or re.search(r",\d+,\d", text)
    between = r"[,;\s]+" if by_comma else r",?[;\s]+"
    parts = [part for part in re.split(between, text) if part]
    if not 1 <= len(parts) <= _MOST_SIDE_BY_SIDE:
        raise ValueError(f"is not a list of 1 to {_MOST_SIDE_BY_SIDE} numbers")
    return [parse_number(part, 1e-100, 1e100) for part in parts]
