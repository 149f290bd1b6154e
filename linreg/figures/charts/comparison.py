"""The charts of the Compare page. A method has the same colour in each."""

from collections.abc import Mapping

import numpy as np

from linreg.figures.charts.curves import add_impossible, levels_left_out, scatter, stroke
from linreg.figures.engine.chart import Chart, joined, span
from linreg.figures.engine.palette import (
    AMBER,
    BLUE,
    BROWN,
    DASHES,
    INK,
    MIST,
    ORANGE,
    PURPLE,
    RED,
    SAND,
    SLATE,
    nth_color,
)
from linreg.figures.engine.text import shorten
from linreg.methods.registry import METHODS
from linreg.workflow.comparison import BASELINE, LEAST_LEAD, Comparison, Entry
from linreg.workflow.curves import Curves

_MOST_TERMS = 20
_HEIGHT, _TALL = 250, 440


def method_color(entry: Entry) -> str:
    """Blue and purple are left to the training and test rows."""
    if entry.label == BASELINE:
        return MIST
    if entry.label != entry.model.method.label:
        return pin_color(entry.label)
    place, colors = list(METHODS).index(entry.model.method.name), (INK, ORANGE, AMBER, RED)
    return colors[place] if place < len(colors) else nth_color(place + 2)


def pin_color(name: str) -> str:
    """By its letter, so that it is the same on every page."""
    return (SAND, BLUE, PURPLE, BROWN)[ord(name[-1]) % 4]


def gap_chart(comparison: Comparison) -> Chart:
    caption = (
        "Bars are 95% intervals. A gap counts if its bar is clear of zero and its diamond is "
        f"past the dotted line, a lead of {LEAST_LEAD:.0%} in RMSE."
    )
    best = comparison.best
    # The baseline is often so far behind that it would squeeze the methods into one point.
    gaps = comparison.gaps()
    shown = [
        e for e in comparison.entries if e.label != BASELINE or not gaps["beyond noise"].iloc[-1]
    ]
    chart = _by_method(
        "Gap to the best method, overall", "Extra mean squared error", caption, shown
    )
    for place, entry in enumerate(shown):
        gap, low, high, _ = gaps.loc[entry.label]
        chart.line([low, high], [place, place], entry.label, method_color(entry), legend=False)
        _mark(chart, gap, place, entry)
    least = comparison.table()["overall RMSE"].min() ** 2 * ((1 - LEAST_LEAD) ** -2 - 1)
    chart.x_range = span(*(trace["x"] for trace in chart.traces), [least], pad=0.1)
    chart.rule(least, color=SLATE, dash="dot")
    chart.label(0, shown.index(best), "   best", anchor="left")
    chart.rule(0, color=SLATE, dash="dash")
    return chart


def fold_chart(comparison: Comparison) -> Chart:
    folds, entries = comparison.fold_rmse(), list(comparison.entries)
    spread = "Each dot is one fold" if len(folds) > 1 else "Bars are one standard error"
    caption = f"{spread}, and the diamond is the error over all folds. "
    caption += "These errors chose k or λ, so they flatter the methods that have one."
    if not comparison.trial.scored.training.complete:
        caption += " Sampling adds to their scatter."
    chart = _by_method("Cross-validation on the training rows", "RMSE", caption, entries)
    for place, entry in enumerate(entries):
        cv, color = entry.validation, method_color(entry)
        if len(folds) > 1:
            level = np.full(len(folds), place)
            chart.points(folds[entry.label], level, entry.label, color, opacity=0.5, legend=False)
        else:
            ends = np.sqrt(np.maximum(cv.mse + cv.stderr * [-1, 1], 0))
            chart.line(ends, [place, place], entry.label, color, legend=False)
        _mark(chart, cv.rmse[0], place, entry)
    errors = comparison.table()["CV RMSE"]
    if errors.max() > 8 * errors.min() > 0:  # the baseline would squeeze the methods together
        chart.log_x, chart.x_title = True, "RMSE (log scale)"
    return chart


def fits_charts(comparison: Comparison, curves: Mapping[str, Curves]) -> list[Chart]:
    """`curves` has each method's, by label. Colour is the method's, so a level gets a chart."""
    if not (split := next(iter(curves.values())).layout.split):
        return [_fits_chart(comparison, curves, "The fits")]
    charts = []
    for i, level in enumerate(split.drawn):
        own = {label: each.only(i) for label, each in curves.items()}
        if all(len(each.layout.x) for each in own.values()):
            title = f"The fits where {shorten(split.feature, 20)} is {shorten(str(level), 20)}"
            charts.append(_fits_chart(comparison, own, title))
    across = span(*(chart.x_range or () for chart in charts), pad=1e-9)
    up = span(*(chart.y_range or () for chart in charts), pad=1e-9)
    for chart in charts:
        chart.x_range, chart.y_range = across, up
        chart.caption = f"{chart.caption} {levels_left_out(split)}".strip()
    return charts


def _fits_chart(comparison: Comparison, curves: Mapping[str, Curves], title: str) -> Chart:
    caption = "Where the methods agree, their curves lie on each other."
    shown = comparison.best.label if comparison.best.label in curves else next(iter(curves))
    chart = scatter(comparison.problem, curves[shown], title, caption)
    chart.height = _TALL
    if curves[shown].layout.fixed is not None:
        chart.caption += f" The residuals are those of {shown}."
    # The legend is kept for the methods.
    for cloud, trace in zip(curves[shown].clouds, chart.traces, strict=True):
        marks, trace["showlegend"] = "Purple diamonds" if cloud.test else "Blue dots", False
        chart.caption += f" {marks} are {trace['name'].lower()}."
    for place, entry in enumerate(e for e in comparison.entries if e.label in curves):
        own, dash = curves[entry.label], DASHES[max(place - 1, 0) % len(DASHES)]
        line = stroke(own.layout, 0, np.where(own.layout.possible, own.y[0], np.nan))
        chart.line(*line, entry.label, method_color(entry), dash=dash)
    for own in curves.values():
        add_impossible(chart, own.layout, own.y[0])
    return chart


def coefficient_chart(comparison: Comparison) -> Chart | None:
    coefs = comparison.coefficients(standardized=True).dropna(how="all")
    if coefs.empty:
        return None
    caption = "The change in the prediction for one standard deviation of each term."
    if len(coefs) > _MOST_TERMS:
        caption += f" These are the {_MOST_TERMS} largest of {len(coefs):,}."
        coefs = coefs[coefs.index.isin(coefs.abs().max(axis=1).nlargest(_MOST_TERMS).index)]
    chart = Chart("Coefficients side by side", "Standardised coefficient", "", caption)
    chart.height = min(160 + 60 * len(coefs), _TALL)
    chart.y_ticks = [shorten(term, 22) for term in coefs.index]
    chart.y_range, chart.x_range = (len(coefs) - 0.5, -0.5), span(coefs, 0)
    entries = [entry for entry in comparison.entries if entry.label in coefs]
    for place, entry in enumerate(entries):
        x, color = coefs[entry.label].to_numpy(), method_color(entry)
        y = np.arange(len(x)) + (place - (len(entries) - 1) / 2) * 0.7 / len(entries)
        stems, levels = np.column_stack([np.zeros(len(x)), x]), np.column_stack([y, y])
        chart.line(joined(stems), joined(levels), color=color, width=1.5)
        chart.points(x, y, entry.label, color, size=8, opacity=1)
    chart.rule(0, color=SLATE)
    return chart


def _by_method(title: str, x_title: str, caption: str, entries: list[Entry]) -> Chart:
    labels, places = [entry.label for entry in entries], (len(entries) - 0.5, -0.5)
    return Chart(
        title,
        x_title,
        "",
        caption,
        y_range=places,
        height=_HEIGHT + 25 * max(len(entries) - 5, 0),
        y_ticks=labels,
    )


def _mark(chart: Chart, x: float, place: int, entry: Entry) -> None:
    color = method_color(entry)
    chart.points(
        [x], [place], entry.label, color, size=12, opacity=1, symbol="diamond", legend=False
    )
