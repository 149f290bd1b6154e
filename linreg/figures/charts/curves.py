"""A fit along one feature: the cloud of rows, the curves through it, and the words for both."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from linreg.design.terms import level_name
from linreg.figures.engine.chart import Chart, joined, span
from linreg.figures.engine.palette import (
    AMBER,
    BLUE,
    BROWN,
    FIT,
    HELD_OUT,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SLATE,
    TRAINING,
)
from linreg.figures.engine.text import number, shorten
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.sampling import sample_rows
from linreg.workflow.course import Layout, Levels
from linreg.workflow.curves import MOST_POINTS, Curves
from linreg.workflow.problem import Problem

IMPOSSIBLE = "Impossible combination"
_LEVEL_COLORS = ORANGE, BLUE, PURPLE, BROWN, AMBER, RED
_SLOT = 0.8  # of the distance between two levels on the axis


def add_points(
    chart: Chart,
    x: Any,
    y: Any,
    rows: Any,
    name: str,
    color: str,
    *,
    test: bool = False,
    among: int = 0,
) -> None:
    """Rows of the table, smaller and paler if they are many, or `among` many."""
    crowded = max(len(rows), among) > 450
    size, opacity = (4.5, 0.4) if crowded else (7, 0.7)
    symbol = "diamond" if test else "circle"
    chart.points(x, y, name, color, size=size, opacity=opacity, symbol=symbol, rows=rows)


def rows_name(name: str, drawn: int, total: int) -> str:
    return f"{name} (sample of {drawn:,})" if drawn < total else name


def scatter(
    problem: Problem,
    curves: Curves,
    title: str,
    caption: str,
    *,
    most: int = MOST_POINTS,
    frame: int | slice = 0,
    settled: Floats | None = None,
) -> Chart:
    """The clouds, ready for a curve.

    Partial residuals are those of one `frame`, or of a slice that follows the slider; the axis then
    holds the `settled` heights.
    """
    layout = curves.layout
    feature = layout.drawing.along
    if layout.fixed is not None:
        title += ", other features held fixed" * bool(title)
    chart = Chart(
        title, feature, problem.shown_target, f"{caption} {_explained(problem, layout)}".strip()
    )
    chart.x_title += " (year)" * layout.dated
    if layout.fixed is not None:
        chart.y_title = f"{shorten(problem.shown_target, 22)}, partial residual"
    if layout.ticks:
        chart.x_ticks = [shorten(level_name(level), 16) for level in layout.ticks.drawn]
        chart.x_range = -0.5, len(chart.x_ticks) - 0.5
    else:
        chart.x_range = span(layout.x, pad=0.02)
    for cloud in curves.clouds:
        kept = sample_rows(len(cloud.rows), most)
        x, curve, rows = cloud.x[kept], cloud.curve[kept], cloud.rows[kept]
        y = (cloud.y[frame] if cloud.y.ndim > 1 else cloud.y)[..., kept]
        if layout.ticks:
            jitter = np.random.default_rng(0).uniform(-0.4, 0.4, len(x))
            x = across(layout, x, curve) + jitter * _width(layout)
        name = rows_name("Test rows" if cloud.test else "Training rows", len(kept), cloud.total)
        if not layout.split:
            add_points(
                chart, x, y, rows, name, HELD_OUT if cloud.test else TRAINING, test=cloud.test
            )
            continue
        if cloud.test or len(kept) < cloud.total:
            chart.caption += f" {'Diamonds' if cloud.test else 'Dots'} are {name.lower()}."
        for i, _, color in each_curve(layout):
            own = curve == i
            add_points(
                chart, x[own], y[..., own], rows[own], "", color, test=cloud.test, among=len(kept)
            )
    heights = [trace["y"] for trace in chart.traces] if settled is None else [settled]
    chart.y_range = span(*heights, pad=0.08)
    return chart


def settled_heights(curves: Curves, frame: int) -> Floats:
    """Of all the points at one value. An overfitted model's partial residuals can be vast."""
    return np.concatenate([c.y[frame] if c.y.ndim > 1 else c.y for c in curves.clouds])


def each_curve(layout: Layout) -> Iterator[tuple[int, str, str]]:
    """Its number, name and colour."""
    if not layout.split:
        yield 0, "Fit", FIT
        return
    for i, level in enumerate(layout.split.drawn):
        yield i, shorten(level_name(level), 20), _LEVEL_COLORS[i]


def across(layout: Layout, x: Floats, curve: Ints | int) -> Floats:
    """Along a category, the curves stand side by side within each level."""
    if not (layout.ticks and layout.split):
        return x
    return x + (curve - (len(layout.split.drawn) - 1) / 2) * _width(layout)


def stroke(layout: Layout, curve: int, y: Floats) -> tuple[Floats, Floats]:
    """One curve's line, from heights at all the points. Along a category, a bar at each level."""
    own = layout.curve == curve
    x, y = across(layout, layout.x[own], curve), y[..., own]
    if not layout.ticks:
        return x, y
    ends = x[:, None] + np.array([-0.5, 0.5]) * _width(layout)
    return joined(ends), joined(np.stack([y, y], axis=-1))


def add_curves(
    chart: Chart,
    layout: Layout,
    y: Floats,
    supported: Bools | None = None,
    *,
    explain_dots: bool = False,
    width: float = 3,
) -> None:
    """The fit: dotted where it is unsupported, and grey where its rows are impossible."""
    firm = layout.possible if supported is None else layout.possible & supported
    for i, name, color in each_curve(layout):
        line = stroke(layout, i, np.where(firm, y, np.nan))
        if layout.split:  # an edge sets it off from points of its own colour
            chart.line(*line, color=INK, width=width + 2.5)
        chart.line(*line, name, color, width=width + bool(layout.split))
    if supported is not None:
        weak, name = layout.possible & ~supported, "Too few rows nearby"
        line = _stretches(layout, y, weak)
        chart.line(*line, name, INK, width=2, dash="dot", legend=explain_dots)
    add_impossible(chart, layout, y)


def add_bands(
    chart: Chart, layout: Layout, low: Floats, high: Floats, name: str, opacity: float
) -> None:
    """Round each curve, where its rows are possible."""
    for i, _, color in each_curve(layout):
        x, top = stroke(layout, i, np.where(layout.possible, high, np.nan))
        bottom, drawn = stroke(layout, i, low)[1], np.flatnonzero(np.isfinite(top))
        outlines = [
            [[*x[run], *x[run[::-1]], np.nan], [*bottom[run], *top[run[::-1]], np.nan]]
            for run in np.split(drawn, np.flatnonzero(np.diff(drawn) > 1) + 1)
        ]
        x, y = np.hstack(outlines)
        chart.area(x, y, "" if i else name, color, opacity=opacity)


def add_impossible(chart: Chart, layout: Layout, y: Floats) -> None:
    if not layout.possible.all():
        legend = all(trace["name"] != IMPOSSIBLE for trace in chart.traces)
        line = _stretches(layout, y, ~layout.possible)
        chart.line(*line, IMPOSSIBLE, SLATE, width=2, dash="dash", legend=legend)


def _stretches(layout: Layout, y: Floats, marked: Bools) -> tuple[Floats, Floats]:
    """The marked parts of all the curves, as one broken line."""
    shown = marked.copy()
    if not layout.ticks:  # one more point each way joins a stretch to the solid line
        neighbours = np.diff(layout.curve) == 0
        shown[..., 1:] |= marked[..., :-1] & neighbours
        shown[..., :-1] |= marked[..., 1:] & neighbours
    lines = [stroke(layout, i, np.where(shown, y, np.nan)) for i, *_ in each_curve(layout)]
    if len(lines) == 1:
        return lines[0]
    x, y = (
        np.concatenate([joined(part[..., None, :]) for part in parts], axis=-1)
        for parts in zip(*lines, strict=True)
    )
    return x, y


def _width(layout: Layout) -> float:
    return _SLOT / (len(layout.split.drawn) if layout.split else 1)


def _explained(problem: Problem, layout: Layout) -> str:
    drawing, words = layout.drawing, []
    others = [name for name in problem.features if name not in (drawing.along, drawing.by)]
    if layout.split:
        words.append(f"The fit is drawn for each level of {shorten(layout.split.feature, 20)}.")
    if others and layout.fixed is None:
        words.append(
            f"The other features follow {shorten(drawing.along, 20)} as they do in the data, so "
            "this is not its effect alone."
        )
    elif others and layout.fixed is not None:
        held = [f"{shorten(name, 20)} {_cell(layout.fixed[name].iloc[0])}" for name in others[:2]]
        words.append(
            f"The others are fixed ({', '.join(held)}{', …' * (len(others) > 2)}). Points are "
            "partial residuals: the curve plus each row's residual."
        )
    if problem.response:
        words.append(f"The fit is to {shorten(problem.target, 40)}, and drawn back as a median.")
    if not layout.possible.all():
        words.append("Where it is grey, no training row combines such values.")
    words += [levels_left_out(levels) for levels in (layout.ticks, layout.split) if levels]
    return " ".join(filter(None, words))


def levels_left_out(levels: Levels) -> str:
    if len(levels.drawn) == levels.total:
        return ""
    return (
        f"Only the {len(levels.drawn)} most common of {levels.total:,} levels of "
        f"{shorten(levels.feature, 20)} are drawn."
    )


def _cell(value: object) -> str:
    return number(value, 3) if isinstance(value, float) else shorten(str(value), 20)
