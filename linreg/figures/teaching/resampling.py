"""The bootstrap fan of fits to the visitor's own data."""

import numpy as np

from linreg.figures.charts import readouts
from linreg.figures.charts.fits import parameter_title, scatter
from linreg.figures.engine.chart import Chart, joined, span
from linreg.figures.engine.palette import AMBER, FIT, SLATE, TRAINING
from linreg.figures.engine.scene import Scene, Text
from linreg.figures.engine.text import numbers
from linreg.figures.teaching.drawing import HEIGHT, add_marker, add_named_curves
from linreg.teaching.bootstrap import Fan
from linreg.workflow.model import Model
from linreg.workflow.sweep_summary import SweepSummary

_MOST_POINTS = 2000
_NO_SLIDER = "Least squares has nothing to slide. Polynomial terms, in the sidebar, make it supple."


def scene(
    model: Model, total: int, whole: tuple[SweepSummary, Fan], at: tuple[SweepSummary, Fan]
) -> Scene:
    """The model may have a sample of `total` rows. `at` is `whole`, or one typed value."""
    (summary, fan), sliding, rows = at, bool(model.method.parameter), len(model.problem.y_train)
    shown = slice(None) if sliding else 0
    count = fan.refits.shape[1]
    title = f"Variance, not bias: {count} bootstrap fits"
    if rows < total:
        title += f" to a sample of {rows:,} rows"
    caption = "The fan's width is variance. Its curves may all miss the truth in the same way."
    chart = scatter(model.problem, fan.feature, title, caption, _MOST_POINTS)
    chart.height = HEIGHT - 20
    across = joined(np.tile(fan.x, (count, 1)))
    chart.line(across, joined(fan.refits[shown]), "", FIT, width=1, opacity=0.45)
    chart.line(fan.x, fan.fit[shown], "Fit", FIT, width=2.5)

    caption = "Each refit, less the fit to the rows as they are."
    close = Chart("The fan, magnified", fan.feature, "Refit − fit", caption, chart.x_range)
    usual = np.abs(whole[1].departures[np.nanargmin(whole[0].validation.mse)])
    reach = min(2 * np.quantile(usual, 0.95), np.ptp(whole[0].train.actual) / 2)
    close.height, close.y_range = chart.height, span([-reach, reach])
    close.line(across, joined(fan.departures[shown]), color=FIT, width=1, opacity=0.6)

    sample = (
        f"Everything here uses a random {rows:,} of the {total:,} training rows. Fits to all of "
        "them would vary less, and could afford to bend more."
    )
    return Scene(
        [chart, close, _spread(model, *whole, at)] if sliding else [chart, close],
        readouts.sliders(model, whole[0]),
        [
            Text("Spread of the fan (SD)", numbers(fan.spread[shown], 3), FIT),
            Text(
                "Training RMSE", numbers(summary.train.scores["rmse"].to_numpy()[shown]), TRAINING
            ),
            Text("Cross-validated RMSE", numbers(summary.validation.rmse[shown]), AMBER),
        ],
        readouts.verdicts(model, whole[0], summary) if sliding else _NO_SLIDER,
        [Text("Sample", sample)] if rows < total else [],
        columns=(5, 4, 4),
    )


def _spread(model: Model, summary: SweepSummary, fan: Fan, at: tuple[SweepSummary, Fan]) -> Chart:
    caption = (
        "A thin fan can be a bad fit. Where it narrows while the cross-validated error rises, "
        "bias is growing unseen."
    )
    chart = Chart(
        "Spread and error", parameter_title(model), f"In units of {model.problem.target}", caption
    )
    chart.height, error = HEIGHT - 20, summary.validation.rmse
    top = 1.25 * max(error[-1], np.nanmin(error)) or 1.0
    chart.log_x, chart.y_range = True, (-0.03 * top, top)
    chart.x_range = span(fan.values, log=True, pad=0.02)
    curves = [("Error", error, AMBER, "solid", 3.5), ("Spread", fan.spread, FIT, "dash", 3)]
    add_named_curves(chart, fan.values, curves, summary.validation.best)
    add_marker(chart, at[1].values, np.minimum(at[0].validation.rmse, top), AMBER)
    add_marker(chart, at[1].values, np.minimum(at[1].spread, top), FIT, symbol="diamond")
    chart.rule(at[1].values, color=SLATE)
    return chart
