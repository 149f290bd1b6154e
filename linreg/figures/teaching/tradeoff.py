"""A fan of fits to a known curve, beside the parts of their error."""

import math
from collections.abc import Iterable

import numpy as np

from linreg.figures.charts.readouts import parameter_slider
from linreg.figures.engine.chart import Chart, joined, span
from linreg.figures.engine.palette import FIT, HELD_OUT, INK, SLATE, TRAINING
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import excess, number
from linreg.figures.teaching.drawing import HEIGHT, add_marker, add_named_curves
from linreg.methods.registry import METHODS
from linreg.teaching.simulation import CLOSE, GRID, SHOWN_FITS, Decomposition, Experiment

DEGREE_SETTING = "lab_degree"
_CAUSES = {
    ("underfitting", "bias"): "The mean fit misses the truth",
    ("underfitting", "variance"): "The fits are stiffer, yet differ more",
    ("overfitting", "variance"): "The fits follow the noise",
    ("overfitting", "bias"): "The fits keep to the points, and miss the truth between them",
}


def setting(method: str) -> str:
    return f"lab_{method}" if METHODS[method].parameter else DEGREE_SETTING


def scene(experiment: Experiment, whole: Decomposition, at: Decomposition) -> Scene:
    """`at` is `whole`, or the figures at one typed value."""
    method, marks = METHODS[whole.method], {"Least test error": whole.best}
    if method.parameter:
        slider = parameter_slider(method, setting(method.name), whole.values, whole.best, marks)
        axis = f"{method.parameter.label.capitalize()} {method.parameter.symbol} (log scale)"
    else:
        axis, ends = "Polynomial degree", ("stiff: a straight line", "supple")
        slider = Slider(setting(method.name), axis, whole.values, whole.best, ends, marks)
    # The same decimals for all, so that they can be seen to add up.
    decimals = max(2 - math.floor(math.log10(whole.test_error.min())), 4)

    def written(errors: Iterable[float]) -> list[str]:
        return [f"{error:.{decimals}f}" if error < 100 else number(error, 3) for error in errors]

    return Scene(
        [_fan(experiment, at), _parts(whole, at, axis)],
        [slider],
        [
            Text("Bias²", written(at.bias2), INK),
            Text("+ variance", written(at.variance), FIT),
            Text("+ noise", written([at.noise])[0], SLATE),
            Text("= test error", written(at.test_error), HELD_OUT),
            Text("Training error", written(at.training_error), TRAINING),
        ],
        _verdicts(whole, at),
    )


def _fan(experiment: Experiment, at: Decomposition) -> Chart:
    truth, sample = experiment.curve(GRID), experiment.draw(1)[0]
    caption = (
        "Bias is the grey gap between the truth and the mean fit. Variance is the width of the "
        "fan. The points are one of the training sets."
    )
    chart = Chart(f"Fits to {SHOWN_FITS} training sets", "x", "y", caption, height=HEIGHT - 20)
    reach = 2.5 * experiment.noise
    chart.x_range, chart.y_range = (-0.01, 1.01), span(truth - reach, truth + reach, sample)
    chart.points(
        experiment.x, sample, color=TRAINING, size=7 if experiment.n < 100 else 5, opacity=0.9
    )
    chart.band(GRID, np.broadcast_to(truth, at.mean_fit.shape), at.mean_fit, opacity=0.2)
    across = joined(np.tile(GRID, (SHOWN_FITS, 1)))
    chart.line(across, joined(at.fits), "Each fit", FIT, width=1, opacity=0.45)
    chart.line(GRID, at.mean_fit, "Mean fit", FIT, width=4)
    chart.line(GRID, truth, "Truth", INK, dash="dash", width=2.5)
    return chart


def _parts(whole: Decomposition, at: Decomposition, axis: str) -> Chart:
    route = "Exact, from the smoother matrix."
    if whole.repeats:
        route = f"Estimated from {whole.repeats} training sets."
    caption = f"Test error, on new rows, is the sum of bias², variance and noise. {route}"
    log_x = METHODS[whole.method].parameter is not None
    chart = Chart("Where the error comes from", axis, "Mean squared error", caption, log_x=log_x)
    # Either end can be vast, and would flatten the valley.
    top = min(1.1 * whole.test_error.max(), 3 * whole.test_error.min())
    chart.x_range, chart.y_range = span(whole.values, log=log_x, pad=0.02), (-0.03 * top, top)
    chart.height = HEIGHT - 20
    curves = [
        ("Test error", whole.test_error, HELD_OUT, "solid", 4.5),
        ("Noise", np.full(len(whole.values), whole.noise), SLATE, "solid", 1.5),
        ("Training", whole.training_error, TRAINING, "dot", 3),
        ("Bias²", whole.bias2, INK, "dash", 2.5),
        ("Variance", whole.variance, FIT, "solid", 2.5),
    ]
    add_named_curves(chart, whole.values, curves, whole.best)
    add_marker(chart, at.values, np.minimum(at.test_error, top), HELD_OUT)
    chart.rule(at.values, color=SLATE)
    return chart


def _verdicts(whole: Decomposition, at: Decomposition) -> list[str]:
    best, verdicts = whole.test_error.argmin(), []
    for i, fault in enumerate(at.diagnose(whole)):
        size = excess(at.test_error[i] / whole.test_error[best])
        biased = at.bias2[i] - whole.bias2[best] > at.variance[i] - whole.variance[best]
        part = "bias" if biased else "variance"
        verdicts.append(
            f"{fault.capitalize()}: test error is {size} its least, because {part} has grown. "
            f"{_CAUSES[fault, part]}."
            if fault != "balanced"
            else f"Balanced: test error is within {CLOSE:.0%} of its least."
        )
    return verdicts
