"""Charts of a fit that every method shares.

Functions take the summary of the `whole` sweep, for what stays still, and the one `at` the
positions being drawn, for what moves. The two are the same unless a value was typed.
"""

from typing import Any

import numpy as np
import pandas as pd

from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import AMBER, FIT, HELD_OUT, INK, SLATE, TRAINING
from linreg.figures.engine.text import number, shorten
from linreg.support.arrays import Floats
from linreg.support.sampling import sample_rows
from linreg.workflow.curves import Curves
from linreg.workflow.model import Model
from linreg.workflow.problem import Problem
from linreg.workflow.sweep_summary import SweepSummary

MOST_POINTS = 5000


def add_rows(
    chart: Chart, x: pd.Series | Floats, y: pd.Series, total: int, *, test: bool = False
) -> None:
    """Points for training or test rows, named as a sample if there are fewer than `total`."""
    name = "Test rows" if test else "Training rows"
    if len(y) < total:
        name += f" (sample of {len(y):,})"
    crowded = len(y) > 450
    chart.points(
        x,
        y,
        name,
        HELD_OUT if test else TRAINING,
        size=4.5 if crowded else 7,
        opacity=0.4 if crowded else 0.7,
        symbol="diamond" if test else "circle",
        rows=y.index,
    )


def scatter(
    problem: Problem, feature: str, title: str, caption: str, most: int = MOST_POINTS
) -> Chart:
    """The target against one feature, ready for a curve."""
    if len(problem.features) > 1:
        typical = problem.typical_row().drop(columns=feature).iloc[0]
        held = [f"{shorten(n, 20)} {_typical(value)}" for n, value in typical.iloc[:3].items()]
        more = ", …" if len(typical) > 3 else ""
        title += ", other features held at typical values"
        caption += (
            f" Other features are fixed ({', '.join(held)}{more}) but vary among the points,"
            " so the fit need not follow the cloud."
        )
    chart = Chart(title, feature, problem.target, caption)
    sides = [(problem.X_train, problem.y_train), (problem.X_test, problem.y_test)]
    chart.x_range = span(*(X[feature] for X, _ in sides), pad=0.02)
    for test, (X, y) in enumerate(sides):
        if len(y):
            rows = sample_rows(len(y), most)
            add_rows(chart, X[feature].iloc[rows], y.iloc[rows], len(y), test=bool(test))
    chart.y_range = span(*(trace["y"] for trace in chart.traces), pad=0.08)
    return chart


def add_curve(
    chart: Chart, x: Floats, y: Floats, supported: np.ndarray | None, legend: bool
) -> None:
    """The fit, dotted where it is unsupported. `legend` says whether to explain the dots."""
    if supported is None:
        chart.line(x, y, "Fit", FIT)
        return
    weak = ~supported
    # One more point each way joins the dotted stretch to the solid one.
    weak[..., 1:] |= ~supported[..., :-1]
    weak[..., :-1] |= ~supported[..., 1:]
    chart.line(x, np.where(supported, y, np.nan), "Fit", FIT)
    name = "Too few rows nearby"
    chart.line(x, np.where(weak, y, np.nan), name, INK, width=2, dash="dot", legend=legend)


def fit_chart(model: Model, whole: Curves, at: Curves) -> Chart:
    caption = "The curve is the prediction; a point's height above or below it is its residual."
    if len(model.problem.features) > 1:
        caption = "The curve is the prediction."
    chart = scatter(model.problem, at.feature, f"{model.method.label} fit", caption)
    weak = whole.supported is not None and not whole.supported.all()
    add_curve(chart, at.x, _frames(model, at.y), _frames(model, at.supported), weak)
    return chart


def predicted_chart(model: Model, at: SweepSummary) -> Chart:
    target, sides = model.problem.target, [side for side in (at.train, at.test) if side]
    limits = span(*(side.actual for side in sides))
    caption = "A perfect fit would put every point on the diagonal."
    chart = Chart("Predicted against actual", f"Predicted {target}", f"Actual {target}", caption)
    chart.x_range = chart.y_range = limits
    chart.line(limits, limits, color=SLATE, width=1.5, dash="dash")
    for side in sides:
        add_rows(
            chart, _frames(model, side.predicted), side.actual, side.total, test=side is at.test
        )
    return chart


def error_chart(model: Model, whole: SweepSummary, at: SweepSummary) -> Chart:
    assert model.method.parameter
    symbol, cv, train = model.method.parameter.symbol, whole.validation, whole.train.scores["rmse"]
    caption = (
        f"Training error rewards a small {symbol}. Choose near the low point of the "
        "cross-validated error; its band is one standard error."
    )
    chart = Chart(f"Error against {symbol}", parameter_title(model), "RMSE", caption, log_x=True)
    chart.x_range = span(whole.values, log=True, pad=0.01)
    low, high = (np.sqrt(np.maximum(cv.mse + sign * cv.stderr, 0)) for sign in (-1, 1))
    test = whole.test.scores["rmse"].to_numpy() if whole.test else np.full(len(train), np.nan)
    # An overfitted model's held-out error can be vast, and would flatten the rest.
    ceiling = 1.1 * np.nanmax([cv.rmse[-1], high[-1], test[-1], 1.5 * np.nanmin(cv.rmse)])
    errors = np.minimum(np.concatenate([train, high, cv.rmse, test]), ceiling)
    chart.log_y = bool(ceiling > 8 * np.nanmin(cv.rmse) > 0)
    floor = np.nanmin(cv.rmse) / 10 if chart.log_y else 0
    chart.y_range = span(np.maximum(errors, floor), log=chart.log_y)
    chart.y_title += " (log scale)" * chart.log_y
    low = np.maximum(low, floor)
    chart.band(cv.values, low, high, color=AMBER)
    chart.line(whole.values, train, "Training", TRAINING, dash="dash", width=2.5)
    if whole.test:
        chart.line(whole.values, test, "Test", HELD_OUT, dash="dot", width=2.5)
    chart.line(cv.values, cv.rmse, "Cross-validated", AMBER)
    best = np.nanargmin(cv.mse)
    chart.points([cv.best], [cv.rmse[best]], "Best", INK, size=10, opacity=1, symbol="diamond")
    chart.rule(at.values)
    return chart


def parameter_title(model: Model) -> str:
    parameter = model.method.parameter
    assert parameter
    return f"{parameter.label.capitalize()} {parameter.symbol} (log scale)"


def _frames(model: Model, array: Any) -> Any:
    """A method with no parameter has no slider, so its one frame stays still."""
    return array if model.method.parameter or array is None else array[0]


def _typical(value: object) -> str:
    return number(value, 3) if isinstance(value, float) else shorten(str(value), 20)
