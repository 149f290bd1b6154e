"""What stands in for a view while its rows are scored: the curve, with no figure or verdict."""

from linreg.figures.charts.fits import fit_chart
from linreg.figures.charts.readouts import parameter_slider
from linreg.figures.engine.scene import Scene
from linreg.support.arrays import Floats
from linreg.workflow.curves import Curves
from linreg.workflow.links import value_name
from linreg.workflow.model import Model


def provisional_scene(model: Model, values: Floats, whole: Curves, at: Curves) -> Scene:
    """`whole` is traced at `values`, and `at` there too or at one typed value."""
    method, middle = model.method, len(values) // 2
    chart = fit_chart(model, whole, at, middle)
    chart.title = f"Provisional: {chart.title}"
    words, sliders = "Provisional: the rows are being scored, and the figures follow.", []
    if method.parameter:
        words += f" No {method.parameter.symbol} has been judged yet."
        sliders.append(parameter_slider(method, value_name(method), values, values[middle], {}))
    return Scene([chart], sliders, verdict=words)
