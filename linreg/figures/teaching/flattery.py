"""On ex0, the training correlation keeps rising after the held-out error has turned up."""

import numpy as np

from linreg.figures.charts.readouts import parameter_slider
from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import AMBER, FIT, INK, TRAINING
from linreg.figures.engine.scene import Scene, Text
from linreg.figures.engine.text import excess, number, numbers
from linreg.figures.teaching.drawing import HEIGHT, add_marker
from linreg.methods.registry import METHODS
from linreg.support.arrays import Floats
from linreg.teaching.held_out import judge
from linreg.teaching.simulation import CLOSE
from linreg.workflow.ranges import stops

SETTING = "lesson_k"
_BANDWIDTHS = stops([*np.geomspace(0.0022, 0.3, 50), 0.003, 0.02, 0.1], 2)


def scene(typed: float | None = None) -> Scene:
    ks, whole = _BANDWIDTHS if typed is None else np.array([typed]), judge(_BANDWIDTHS)
    at = whole if typed is None else judge(ks)
    correlations, errors, correlation, error = (
        whole.correlation,
        whole.error,
        at.correlation,
        at.error,
    )
    best = errors.argmin()

    fit = Chart("LWLR on ex0", "x", "y", "The fit that the other two charts judge.", height=HEIGHT)
    fit.points(at.x, at.y, color=TRAINING, size=6)
    fit.line(at.along, at.curves, color=FIT, width=2.5)

    def against_k(title: str, y_title: str, caption: str, curve: Floats, color: str) -> Chart:
        chart = Chart(title, "k (log scale)", y_title, caption, log_x=True, height=HEIGHT)
        chart.x_range, chart.y_range = span(_BANDWIDTHS, log=True), span(curve)
        chart.line(_BANDWIDTHS, curve, color=color)
        chart.rule(_BANDWIDTHS[best], color=INK, dash="dot")
        return chart

    steady = "It rises at every step" if (np.diff(correlations) < 0).all() else "It tends to rise"
    caption = f"{steady} as k shrinks."
    training = against_k("On the training rows", "Correlation", caption, correlations, TRAINING)
    add_marker(training, ks, correlation, TRAINING)
    caption = f"It is least at k = {_BANDWIDTHS[best]:g} (dotted)."
    held_out = against_k("On held-out rows", "RMSE", caption, errors, AMBER)
    held_out.y_range = span(errors[best], top := 1.15 * errors[-1])
    add_marker(held_out, ks, np.minimum(error, top), AMBER)

    def verdict(correlation: float, error: float) -> str:
        if error <= errors[best]:
            return "Held-out error is least here, though a smaller k has a higher correlation."
        ratio = error / errors[best]
        worse = f"held-out error is {excess(ratio)} its least"
        if ratio <= 1 + CLOSE:
            return f"About right: {worse}."
        if correlation > correlations[best]:
            return f"Overfitting: the correlation is higher than at the best k, yet {worse}."
        return f"Underfitting: the correlation is {number(correlation, 3)}, yet {worse}."

    marks = {"Least held-out error": _BANDWIDTHS[best]}
    slider = parameter_slider(METHODS["lwlr"], SETTING, _BANDWIDTHS, 0.1, marks)
    return Scene(
        [fit, training, held_out],
        [slider],
        [
            Text("Training correlation", numbers(correlation, 5), TRAINING),
            Text("Held-out RMSE", numbers(error), AMBER),
        ],
        [verdict(*row) for row in zip(correlation, error, strict=True)],
        columns=(4, 3, 3),
    )
