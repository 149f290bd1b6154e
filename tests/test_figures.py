import base64
import json
import re

import numpy as np
import pandas as pd
import pytest

import linreg
from linreg.figures.charts import readouts
from linreg.figures.charts.fits import fit_chart
from linreg.figures.charts.views import Frames, penalty_scene
from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.payload import pack
from linreg.figures.engine.scene import Scene
from linreg.figures.engine.text import shorten
from linreg.figures.notebook import explore
from linreg.workflow.curves import trace_curves
from linreg.workflow.drawing import Drawing
from linreg.workflow.model import Model
from linreg.workflow.sweep_summary import summarize_sweep

FOLDING = {"folds": 5, "seed": 0}


def model(dataset, method, features=None):
    frame = linreg.load_dataset(dataset)
    problem = linreg.prepare(frame, frame.columns[-1], features or list(frame.columns[:-1]))
    return Model(problem, linreg.METHODS[method])


def summarize(model, values):
    return summarize_sweep(model, values, FOLDING)


def test_a_chart_becomes_a_plotly_figure_at_any_slider_position():
    local, ks = model("ex0", "lwlr"), np.array([0.02, 0.5])
    curves = trace_curves(local, ks, Drawing("x"))
    line = fit_chart(local, curves, curves).figure(1).data[1]
    np.testing.assert_allclose(line.y, local.fit(0.5).predict(line.x))


def test_a_gap_in_the_data_is_drawn_as_unsupported():
    frame = linreg.load_dataset("ex0").query("x < 0.3 or x > 0.7")
    local = Model(linreg.prepare(frame, "y", ["x"]), linreg.METHODS["lwlr"])
    curves = trace_curves(local, np.array([0.005]), Drawing("x"))
    _, solid, dotted = fit_chart(local, curves, curves).figure().data
    gap = abs(abs(solid.x - 0.5) - 0.075) < 0.025
    assert np.isnan(solid.y[gap]).all()
    assert np.isfinite(dotted.y[gap]).all()


def test_the_verdict_follows_the_cross_validated_error():
    local = model("ex0", "lwlr")
    whole = summarize(local, np.array([0.002, 0.014, 0.5]))
    words = [sentence.split()[0] for sentence in readouts.verdicts(local, whole, whole)]
    assert words == ["Overfitting:", "Cross-validated", "Underfitting:"]


def test_a_fit_that_loses_half_of_a_weak_signal_is_not_about_right():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 1500)
    frame = pd.DataFrame({"x": x, "y": 0.5 * x - x**2 + rng.standard_t(3, len(x))})
    local = Model(linreg.prepare(frame, "y", ["x"]), linreg.METHODS["lwlr"])
    whole = summarize(local, np.array([0.3, 0.35, 10]))
    assert whole.validation.one_se == 10
    *close, straight = readouts.verdicts(local, whole, whole)
    assert sorted(sentence.split()[0] for sentence in close) == ["About", "Cross-validated"]
    assert straight.startswith("Underfitting: within one standard error")


def test_a_feature_keeps_its_colour_when_others_are_dropped():
    def color(method, features):
        penalized = model("diabetes", method, features)
        frames = Frames(summarize(penalized, np.array([1.0, 10])), None)
        paths = penalty_scene(penalized, frames, frames, True, None).charts[0]
        return {trace["name"]: trace.get("line", {}).get("color") for trace in paths.traces}

    everything, two = color("ridge", None), color("lasso", ["bmi", "s5"])
    assert everything["s5"] == two["s5"] != two["bmi"] == everything["bmi"]


@pytest.mark.parametrize("x", [[1700000000, 1700000001], [1e-50, 2e-50], [0.25, 1e200], [0.5, 3]])
def test_the_browser_gets_points_where_they_belong(x):
    chart = Chart("", "", "", "")
    chart.line(x, [0, 1])
    sent = json.loads(pack(Scene([chart])).json)["charts"][0]["traces"][0]["x"]
    assert (
        list(np.frombuffer(base64.b64decode(sent["base64"]), "<f4" if sent["single"] else "<f8"))
        == x
    )


def test_an_axis_does_not_magnify_rounding_error():
    assert span([1 / 3, 1 / 3 + 1e-15]) == pytest.approx(span([1 / 3]))
    assert np.ptp(span([1.7e9, 1.7e9 + 4])) < 5


def test_shortened_names_keep_the_end_that_tells_them_apart():
    assert [shorten(f"city = District {n}", 11) for n in (7, 12)] == ["city …ict 7", "city …ct 12"]


@pytest.mark.parametrize("method", linreg.METHODS)
def test_a_notebook_gets_the_whole_view_in_one_frame(method):
    view = explore(model("ex0", method).problem, method)
    assert view.charts[0].figure().data[1].name == "Fit"
    assert view._repr_html_().count("<") == 2


@pytest.mark.parametrize("offset", [0, 2000, 1.7e9])
def test_the_written_equation_gives_the_fit(offset):
    x = offset + np.arange(30.0)
    frame = pd.DataFrame({"t": x, "y": 20 + (x - offset) / 7 + np.sin(np.arange(30))})
    line = Model(linreg.prepare(frame, "y", ["t"]), linreg.METHODS["ols"])
    [text] = readouts.lines(line, summarize(line, np.zeros(1)))[0].texts
    intercept, slope = re.findall(r"-?[\d.]+", text.replace("−", "-").replace(",", ""))
    assert float(intercept) + float(slope) * x == pytest.approx(line.fit(0).fitted, abs=0.01)
