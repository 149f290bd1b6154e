"""Shapes, labels and words that the teaching scenes share."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from linreg.figures.engine.chart import Chart, joined
from linreg.figures.engine.palette import AMBER, INK, RED, SLATE, TRAINING
from linreg.support.arrays import Floats

HEIGHT = 370
RIDGE, LASSO = AMBER, RED
_LETTER, _LINE = 0.024, 0.06  # a label's size, as a share of the axes


def add_segments(
    chart: Chart,
    start: tuple[ArrayLike, ArrayLike],
    end: tuple[ArrayLike, ArrayLike],
    color: str,
    *,
    name: str = "",
    width: float = 2,
    opacity: float = 1,
) -> None:
    """A straight stroke for each (x, y) along the last axis."""
    x, y = (_stacked(a, b) for a, b in zip(start, end, strict=True))
    chart.line(x, y, name, color, width=width, opacity=opacity)


def add_rectangles(
    chart: Chart,
    corner: tuple[ArrayLike, ArrayLike],
    opposite: tuple[ArrayLike, ArrayLike],
    color: str,
    *,
    name: str = "",
    opacity: float = 0.3,
    outlined: bool = False,
) -> None:
    """A rectangle for each pair of opposite corners along the last axis."""
    (x0, y0), (x1, y1) = corner, opposite
    chart.area(_stacked(x0, x1, x1, x0), _stacked(y0, y0, y1, y1), name, color, opacity=opacity)
    if outlined:
        outline = _stacked(x0, x1, x1, x0, x0), _stacked(y0, y0, y1, y1, y0)
        chart.line(*outline, color=color, width=1.2)


def add_marker(
    chart: Chart,
    x: ArrayLike,
    y: ArrayLike,
    color: str = INK,
    name: str = "",
    symbol: str = "circle",
) -> None:
    """One large point, which follows the sliders if x or y has axes."""
    x, y = np.asarray(x)[..., None], np.asarray(y)[..., None]
    chart.points(x, y, name, color, size=14, opacity=1, symbol=symbol)


def add_data(chart: Chart, x: ArrayLike, y: ArrayLike) -> None:
    chart.points(x, y, color=TRAINING, size=10, opacity=1)


def add_contours(chart: Chart, rings: Floats) -> None:
    chart.line(joined(rings[0]), joined(rings[1]), color=SLATE, width=1.2, opacity=0.7)


def add_named_curves(
    chart: Chart, x: Floats, curves: Sequence[tuple[str, Floats, str, str, float]], start: float
) -> None:
    """Draw (name, y, colour, dash, width) curves, each named where it has most room.

    Names keep clear of x = `start`, where the slider's marker begins. The chart's ranges must be
    given, and its y axis be linear.
    """
    assert chart.x_range and chart.y_range
    (bottom, top), across = chart.y_range, np.linspace(0, 1, 101)
    spaced = np.geomspace if chart.log_x else np.linspace
    places = spaced(*chart.x_range, len(across))
    warp = np.log if chart.log_x else np.asarray
    heights = np.array([np.interp(warp(places), warp(x), y) for _, y, *_ in curves])
    heights = (heights - bottom) / (top - bottom)
    # Upright strokes join the samples, so that no label lies across a steep curve.
    between = np.linspace(heights[:, :-1].clip(-1, 2), heights[:, 1:].clip(-1, 2), 8, axis=-1)
    obstacles = [(np.repeat(across[:-1], 8), curve.ravel()) for curve in between]
    obstacles.append((np.full_like(across, np.interp(start, places, across)), across))
    for own, (name, y, color, dash, width) in enumerate(curves):
        chart.line(x, y, name, color, dash=dash, width=width, legend=False)
        half = _LETTER * len(name) / 2
        column, height = _roomiest(across, heights[own], half, obstacles, own)
        chart.label(places[column], bottom + height * (top - bottom), name, color, anchor="center")
        edge = across[column] + np.linspace(-half, half, 20)
        obstacles.append(
            (np.tile(edge, 2), np.repeat([height - _LINE / 2, height + _LINE / 2], 20))
        )


def _roomiest(
    across: Floats, curve: Floats, half: float, obstacles: list[tuple[Floats, Floats]], own: int
) -> tuple[int, float]:
    """The column and height of the label that touches its curve and is furthest from all else."""
    xs, ys = np.concatenate(obstacles[:own] + obstacles[own + 1 :], axis=1)
    best = (-np.inf, len(across) // 2, 0.5)
    for column in np.flatnonzero(np.abs(across - 0.5) < 0.5 - half)[::2]:
        beneath = curve[np.abs(across - across[column]) <= half]
        for height in (beneath.max() + 0.7 * _LINE, beneath.min() - 0.7 * _LINE):
            if _LINE / 2 < height < 1 - _LINE / 2:
                sideways = np.maximum(np.abs(xs - across[column]) - half, 0)
                room = np.hypot(sideways, np.abs(ys - height)).min()
                best = max(best, (min(room, 0.12) - 0.25 * np.ptp(beneath), column, height))
    return best[1:]


def _stacked(*corners: ArrayLike) -> Floats:
    return joined(np.stack(np.broadcast_arrays(*corners), axis=-1))
