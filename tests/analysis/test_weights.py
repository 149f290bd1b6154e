"""Weights that travel with a problem, inverse prediction, and the pages that offer them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import linreg
from linreg import LinregError
from linreg.figures.charts.diagnostics import band_chart
from linreg.workflow.drawing import Drawing
from linreg.workflow.model import Model
from linreg.workflow.weight_powers import sweep_powers, weight_powers
from tests.analysis.screen import numbers, select, table
from tests.app.driver import problems, run, table_with


def funnel(n=300, seed=0):
    """The noise's SD is in proportion to x."""
    random = np.random.default_rng(seed)
    x, lot = random.uniform(1, 20, n), random.choice(list("abcdefgh"), n)
    return pd.DataFrame({"x": x, "w": x**-2, "lot": lot, "y": 3 + 2 * x + random.normal(0, x / 4)})


FILE = funnel(80).to_csv(index=False).encode()


def test_a_problem_weighs_every_fit_score_and_comparison():
    frame = funnel(100)
    frame.loc[[0, 1], "w"] = 0, np.nan
    data = linreg.prepare(frame, "y ~ x", weights="w", test=range(81, 101))
    assert (data.weightless_rows, data.incomplete_rows.tolist()) == ((1,), [2])
    train, test = frame[2:80], frame[80:]
    line = np.polyfit(train.x, train.y, 1, w=train.w**0.5)
    for X, y in (data.X_train, data.y_train.to_numpy()), (data.X_train.to_numpy(), data.y_train):
        assert_allclose(linreg.ols(X, y).term_table().estimate[::-1], line)
    fits = np.polyval(line, test.x), np.average(train.y, weights=train.w)
    rmse = [np.average((test.y - fit) ** 2, weights=test.w) ** 0.5 for fit in fits]
    assert_allclose(linreg.compare(data).table()["RMSE"].iloc[[0, -1]], rmse)


@pytest.mark.parametrize(("method", "value"), [("ols", 0), ("ridge", 1e-3), ("lwlr", 5)])
@pytest.mark.parametrize("weights", [{"weights": "w"}, {"weights": "x", "weight_power": 2}])
def test_intervals_cover_at_both_ends_of_a_funnel(method, value, weights):
    data, new = linreg.prepare(funnel(1000), "y", ["x"], **weights), funnel(3000, seed=1)
    found = linreg.predict_rows(
        data, linreg.METHODS[method].fit(data.X_train, data.y_train, value), new
    )
    covered = found.y.between(found.prediction_low, found.prediction_high)
    assert covered.groupby(pd.qcut(found.x, 3), observed=True).mean().between(0.92, 0.975).all()


def test_a_new_row_without_its_weight_says_so():
    data = linreg.prepare(funnel(), "y", ["x"], weights="w")
    fit = linreg.ols(data.X_train, data.y_train)
    found = linreg.predict_rows(data, fit, {"x": [5, 5], "w": [0.04, None]})
    assert ["No weight" in note for note in found.note] == [False, True]
    assert_allclose(found.weight, [0.04, 1 / np.mean(funnel().x ** 2)])


def test_replicate_weights_come_from_the_training_rows_alone():
    frame = pd.DataFrame({"x": [0, 0, 2, 2, 1, 0], "y": [0, 2, 0, 6, 9, 99]})
    data = linreg.prepare(frame, "y", ["x"], replicates=True, test=[5, 6])
    assert_allclose(1 / data.weights, [2, 2, 18, 18])
    assert_allclose(1 / data.weights_at(data.X_test), [8, 2])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weights": "y"}, "both the target"),
        ({"weights": "lot"}, "needs numbers"),
        ({"weights": "below"}, "-1 in row 1"),
        ({"weights": "none"}, "no column"),
        ({"weight_power": 2}, "naming a column"),
        ({"replicates": True}, "same features as row 1"),
    ],
)
def test_bad_weights_are_refused(options, cause):
    with pytest.raises(LinregError, match=cause):
        linreg.prepare(funnel(9).assign(below=-1), "y", ["x"], **options)


def test_the_likeliest_power_flattens_the_funnel():
    frame = funnel(1000)
    model = Model(
        linreg.prepare(frame, "y ~ x", weights="x", weight_power=1), linreg.METHODS["ols"]
    )
    found = sweep_powers(model, weight_powers(model.problem.weighting)[::5], {"folds": 5}).figures
    assert found["log-likelihood"].idxmax() == 2
    assert found.funnel[0] > 3 and found.funnel[2] == pytest.approx(1, abs=0.15)
    theirs = sm.WLS(frame.y, sm.add_constant(frame.x), frame.x**-1.5).fit()
    assert found["log-likelihood"][1.5] == pytest.approx(theirs.llf)


def inverted(formula, frame, readings, **weights):
    data = linreg.prepare(frame, formula, **weights)
    fit = linreg.ols(data.X_train, data.y_train)
    return data, fit, linreg.inverse_predict(data, fit, readings)


@pytest.mark.parametrize("formula", ["y ~ x", "log(y) ~ log(x)", "y ~ sqrt(x) + lot"])
def test_an_inverse_interval_ends_where_the_band_meets_the_reading(formula):
    data, fit, found = inverted(formula, funnel(), [12, 60], weights="x", weight_power=0.5)
    for end, limit in ("low", "prediction_high"), ("high", "prediction_low"):
        new = data.typical_row().iloc[[0, 0]].assign(x=found[end].to_numpy())
        assert_allclose(linreg.predict_rows(data, fit, new)[limit], [12, 60])
    assert found.note.tolist() == ["", "Outside the training range."]


def test_a_flat_or_turning_fit_says_what_it_cannot_tell():
    x, noise = np.linspace(-2, 2, 41), np.random.default_rng(0).normal(0, 0.05, 41)
    found = inverted("y ~ poly(x, 2)", pd.DataFrame({"x": x, "y": x**2 + noise}), [1, -5])[2]
    assert_allclose(found.estimate, [-1, 1, np.nan], atol=0.02)
    assert "more than once" in found.note[0] and "never" in found.note[2]
    flat = inverted("y ~ x", pd.DataFrame({"x": x, "y": np.resize([1, -1], 41) + x / 50}), [0])[2]
    assert (flat.low[0], flat.high[0]) == (-np.inf, np.inf)


def test_inverse_prediction_is_that_of_r(reference):
    found = inverted("y ~ x", pd.read_csv(reference / "analyses/calibration.csv"), [15])[2]
    assert_allclose(found.iloc[0, 1:4].astype(float), [6.09381007, 2.84084896, 9.30475096])


def execute(app, folder, monkeypatch):
    assert problems(app) == []
    (folder / "table.csv").write_bytes(FILE)
    monkeypatch.chdir(folder)
    exec(app.code[0].value, variables := {})
    return variables


@pytest.mark.parametrize(
    ("address", "options"),
    [
        ({"weights": "w", "errors": "cluster", "clusters": "lot"}, {"clusters": "lot"}),
        ({"weighting": "power", "weights": "x", "errors": "HAC", "lags": "3"}, {"lags": 3}),
    ],
)
def test_the_link_the_table_and_the_script_agree(address, options, tmp_path, monkeypatch):
    app = run("Least_squares", FILE, features="x", **address)
    fit = linreg.ols("y ~ x", funnel(80), weights="w", errors=address["errors"], **options)
    assert_allclose(execute(app, tmp_path, monkeypatch)["fit"].stderr, fit.stderr)
    assert_allclose(table_with(app, "VIF")["standard error"], fit.term_table().stderr, 1e-6)


def test_the_script_gives_the_inverse_prediction(tmp_path, monkeypatch):
    app = run("Predict", FILE, method="ridge", rows="inverse", measured="20, 30,5", weights="w")
    found = execute(app, tmp_path, monkeypatch)["found"]
    assert found.measured.tolist() == [20, 30.5]
    assert_allclose(numbers(table(app, "estimate")), found.iloc[:, :4], rtol=1e-5)


def test_a_typed_row_can_have_a_weight():
    app = run("Predict", FILE, method="ols", features="x", weights="w")
    assert list(table(app, "w").columns[:2]) == ["x", "w"] and "'w': [None]" in app.code[0].value


def test_the_drawn_band_widens_with_the_funnel():
    data = linreg.prepare(funnel(), "y ~ x", weights="x", weight_power=2)
    model = Model(data, linreg.METHODS["ols"])
    chart = band_chart(model, model.fit(0), Drawing("x"), 0.95, None)
    edge = next(trace["y"] for trace in chart.traces if trace["name"] == "95% prediction")
    low, high = np.split(edge[np.isfinite(edge)], 2)
    widths = high[::-1] - low
    assert widths[-1] > 10 * widths[0] > 0


def test_a_dot_leaves_out_the_weights(tmp_path, monkeypatch):
    app = run("Least_squares", FILE, formula="log(y) ~ .", weights="w")
    assert execute(app, tmp_path, monkeypatch)["fit"].design.features == ("x", "lot")
    assert app.multiselect(key="widget_features").value == ["x", "lot"]


def test_choosing_a_weight_column_takes_it_out_of_the_features():
    app = run("", FILE, method="ols", features=["x", "w"], weighting="column")
    select(app, "The column of weights").select("w").run()
    assert_allclose(
        table_with(app, "RMSE").training.RSS, linreg.ols("y ~ x", funnel(80), weights="w").rss
    )


@pytest.mark.parametrize(
    "page", ["Data", "Local_regression", "LASSO", "Compare", "Predict", "Bias_and_variance"]
)
def test_every_page_takes_weights(page):
    assert problems(run(page, FILE, weights="w", split="random", scene="data")) == []
