"""The scene in which the weights 1/xᵖ flatten a funnel."""

import numpy as np

from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import AMBER, INK, SLATE, TRAINING
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import numbers, shorten
from linreg.workflow.links import WEIGHT_POWER
from linreg.workflow.weight_powers import PowerSweep

_WITHIN_95 = 1.92  # of the greatest log-likelihood: half of χ²(1)'s 95% point


def weight_power_scene(whole: PowerSweep, at: PowerSweep, total: int) -> Scene:
    """`total` is the number of training rows."""
    powers, likelihood = whole.figures.index.to_numpy(), whole.figures["log-likelihood"].to_numpy()
    best, name = int(np.nan_to_num(likelihood, nan=-np.inf).argmax()), shorten(whole.column, 30)
    caption = "With the right weights, the band is equally tall all the way across."
    if len(whole.x) < total:
        caption += f" It shows {len(whole.x):,} of the {total:,} rows."
    funnel = Chart("Weighted residuals", whole.column, "Standardised residual", caption)
    funnel.x_range, funnel.y_range = span(whole.x), span(whole.residuals[[0, best]], [-3, 3])
    funnel.line(funnel.x_range, [0, 0], color=SLATE, width=1.5, dash="dash")
    funnel.points(at.x, at.residuals, color=TRAINING, rows=at.x.index)

    caption = "The rows cannot tell apart the powers above the dashed line (95%)."
    profile = Chart("Likelihood against the power", "Power p", "Log-likelihood", caption)
    profile.line(powers, likelihood, color=INK)
    profile.line(
        powers[[0, -1]], [likelihood[best] - _WITHIN_95] * 2, "", SLATE, width=1.5, dash="dash"
    )
    profile.rule(at.figures.index.to_numpy())

    slider = Slider(
        WEIGHT_POWER.name,
        f"Power p of the weights 1/{name}ᵖ",
        powers,
        min(WEIGHT_POWER.default, powers[-1]),
        ("every row counts alike", f"low {name} counts most"),
        {"Most likely": float(powers[best])},
        (WEIGHT_POWER.low, WEIGHT_POWER.high),
    )
    figures, sample = at.figures, " (sample)" * (whole.rows < total)
    readouts = [
        Text(f"Spread, top third ÷ bottom third{sample}", numbers(figures["funnel"], 3), TRAINING),
        Text(f"Cross-validated RMSE, unweighted{sample}", numbers(figures["held-out RMSE"]), AMBER),
        Text(f"Log-likelihood{sample}", numbers(figures["log-likelihood"], 5)),
    ]
    return Scene([funnel, profile], [slider], readouts)
