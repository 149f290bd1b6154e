"""The scene in which a power of the target straightens the residuals."""

from collections.abc import Mapping

import numpy as np

from linreg.design.response import MOST_POWER
from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import AMBER, INK, SLATE, TRAINING
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import numbers, shorten
from linreg.support.arrays import Floats
from linreg.workflow.box_cox import WITHIN_95, AtPower, most_likely

_HEIGHT = 300


def box_cox_scene(target: str, found: Mapping[float, AtPower], power: float, rows: int) -> Scene:
    """Its slider stands at `power`. `rows` is the number of training rows."""
    powers, name, best = np.array(sorted(found)), shorten(target, 30), most_likely(found)
    at = [found[each] for each in powers]
    likelihood = np.array([each.log_likelihood for each in at])
    errors = np.array([each.held_out for each in at])

    caption = "The right power leaves an even, level band."
    if len(drawn := at[0].residuals.index) < rows:
        caption += f" These are {len(drawn):,} of the {rows:,} rows."
    band = Chart("Residuals against the fit", "Fit, in SDs", "Standardised residual", caption)
    settled = [found[each] for each in {best, 1.0} & found.keys()]
    band.x_range = span(*(each.fitted for each in settled))
    band.y_range = span(*(each.residuals for each in settled), [-3, 3])
    band.line(band.x_range, [0, 0], color=SLATE, width=1.5, dash="dash")
    x, y = [each.fitted for each in at], [each.residuals for each in at]
    band.points(x, y, color=TRAINING, size=5, opacity=0.55, rows=drawn)

    caption = "The rows cannot tell apart the powers above the dashed line (95%)."
    profile = _against("Log-likelihood", caption, powers, likelihood, INK)
    limit = found[best].log_likelihood - WITHIN_95
    profile.line(powers[[0, -1]], [limit] * 2, color=SLATE, width=1.5, dash="dash")
    error = _against("Cross-validated RMSE", f"In units of {name}.", powers, errors, AMBER)
    # A wild prediction at one end would flatten the rest.
    error.y_range = span(np.minimum(errors, 1.5 * np.nanmin(errors, initial=np.inf)))
    profile.rule(powers)
    error.rule(powers)
    for chart in (band, profile, error):
        chart.height = _HEIGHT

    marks = {"Most likely": best, "Least error": powers[np.nan_to_num(errors, nan=np.inf).argmin()]}
    slider = Slider(
        "power",
        f"Box–Cox power of {name}",
        powers,
        power,
        ("pulls in high values", "pulls in low values"),
        {label: float(value) for label, value in marks.items()} | {"Log": 0.0, "As is": 1.0},
        (-MOST_POWER, MOST_POWER),
    )
    readouts = [
        Text("Log-likelihood", numbers(likelihood, 6)),
        Text("Cross-validated RMSE of least squares", numbers(errors), AMBER),
        Text("Skewness of the residuals", numbers([each.skewness for each in at], 2), TRAINING),
    ]
    return Scene([band, profile, error], [slider], readouts, columns=(4, 3, 3))


def _against(what: str, caption: str, powers: Floats, y: Floats, color: str) -> Chart:
    chart = Chart(what, "Power", what, caption)
    chart.line(powers, y, color=color)
    return chart
