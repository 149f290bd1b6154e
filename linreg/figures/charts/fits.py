"""Charts of a fit that every method shares.

Functions take the summary of the `whole` sweep, for what stays still, and the one `at` the
positions being drawn, for what moves. The two are the same unless a value was typed.
"""

from typing import Any

import numpy as np
import pandas as pd

from linreg.figures.charts.curves import add_curves, add_points, rows_name, scatter, settled_heights
from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import AMBER, HELD_OUT, INK, SLATE, TRAINING
from linreg.support.arrays import Floats
from linreg.workflow.curves import MOST_POINTS, Curves
from linreg.workflow.model import Model
from linreg.workflow.sweep_summary import SweepSummary
from linreg.workflow.unseen import UnseenRows


def add_rows(
    chart: Chart, x: pd.Series | Floats, y: pd.Series, total: int, *, test: bool = False
) -> None:
    """Points for training or test rows, named as a sample if there are fewer than `total`."""
    name = rows_name("Test rows" if test else "Training rows", len(y), total)
    add_points(chart, x, y, y.index, name, HELD_OUT if test else TRAINING, test=test)


def fit_chart(
    model: Model,
    whole: Curves,
    at: Curves,
    best: int = 0,
    caption: str = "",
    most: int = MOST_POINTS,
) -> Chart:
    """The axes hold the points as they are at the `best` position in the whole sweep."""
    problem, frame = model.problem, slice(None) if model.method.parameter else 0
    if not caption:
        caption = f"The {'bar' if at.layout.ticks else 'curve'} is the prediction"
        alone = len(problem.features) == 1
        caption += "; a point's height above or below it is its residual." if alone else "."
    title, settled = f"{model.method.label} fit", settled_heights(whole, best)
    chart = scatter(problem, at, title, caption, most=most, frame=frame, settled=settled)
    weak = whole.supported is not None and not whole.supported[:, whole.layout.possible].all()
    add_curves(chart, at.layout, at.y[frame], _frames(model, at.supported), explain_dots=weak)
    return chart


def predicted_chart(model: Model, at: SweepSummary, unseen: UnseenRows | None = None) -> Chart:
    """With `unseen`, those predictions stand in for the training rows' own."""
    target, sides = (
        model.problem.shown_target,
        [side for side in (unseen or at.train, at.test) if side],
    )
    limits = span(*(side.actual for side in sides))
    caption = "A perfect fit would put every point on the diagonal."
    caption += " No row was seen by the fit that predicts it." * bool(unseen)
    chart = Chart("Predicted against actual", f"Predicted {target}", f"Actual {target}", caption)
    chart.x_range = chart.y_range = limits
    chart.line(limits, limits, color=SLATE, width=1.5, dash="dash")
    for side in sides:
        x, y = _frames(model, side.predicted), side.actual
        if isinstance(side, UnseenRows):
            name = rows_name("Held-out training rows", len(y), len(model.problem.y_train))
            add_points(chart, x, y, y.index, name, AMBER)
        else:
            add_rows(chart, x, y, side.total, test=side is at.test)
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
