"""Clicks, the formula box and the link edit one model, whose figures are in the target's units."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import linreg
from linreg.design.notation import parse
from linreg.workflow import term_edits
from linreg.workflow.box_cox import most_likely, sweep_box_cox
from linreg.workflow.curves import trace_curves
from linreg.workflow.drawing import Drawing
from linreg.workflow.model import Model
from linreg.workflow.second_file import read_new_rows
from linreg.workflow.sweep_summary import summarize_sweep
from tests.app.driver import problems, readout, run

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "day": pd.date_range("2020-01-01", periods=90, freq="9D"),
        "x": RANDOM.uniform(1, 5, 90).round(2),
        "g": list("pqr") * 30,
    }
).assign(y=lambda t: (t.x**2 * RANDOM.lognormal(0, 0.2, 90)).round(3))
FILE = FRAME.to_csv(index=False).encode()
FOLDING = {"folds": 5, "seed": 0, "shuffle": True}


def formula_of(app):
    assert problems(app) == []
    return app.text_area("term_formula").value


def test_clicks_and_typing_edit_one_formula():
    app = run("Data", FILE)
    assert formula_of(app) == "y ~ x + g" and "formula" not in app.query_params
    app.multiselect("term_Cross with").set_value(["g"]).run()
    app.button_group("term_Scale").set_value("Log").run()
    assert formula_of(app) == app.query_params["formula"] == "y ~ log(x) + g + log(x):g"
    app.multiselect("widget_features").set_value(["day", "x"]).run()
    assert formula_of(app) == "y ~ log(x) + day"

    app.text_area("term_formula").set_value("y ~ open(x)").run()
    assert "open" in app.warning[0].value and formula_of(app) == "y ~ open(x)"
    assert app.query_params["formula"] == "y ~ log(x) + day"
    app.text_area("term_formula").set_value("log(y) ~ ns(x, 3) + g").run()
    assert app.multiselect("widget_features").value == ["x", "g"] and not app.warning
    app.selectbox("widget_target").set_value("x").run()
    assert formula_of(app) == "x ~ g + y" and "formula" not in app.query_params


def test_a_link_with_a_degree_is_a_formula_and_a_formula_overrules_the_features():
    assert formula_of(run("Data", degree="4", power_of="x")) == "y ~ poly(x, 4)"
    app = run("Data", FILE, formula="sqrt(y) ~ x", target="x", features="g")
    assert app.selectbox("widget_target").value == "y" and "features" not in app.query_params


def test_the_script_prints_the_errors_on_screen(tmp_path, monkeypatch, capsys):
    formula = "log(y) ~ log(x) * g + day + month(day)"
    app = run("", FILE, formula=formula, method="ridge", lam="2", split="random")
    (tmp_path / "table.csv").write_bytes(FILE)
    monkeypatch.chdir(tmp_path)
    exec(app.code[0].value, {})
    printed = capsys.readouterr().out
    assert float(printed.split()[-1]) == pytest.approx(
        float(readout(app, "Cross-validated RMSE")), rel=1e-3
    )


def test_a_date_and_a_value_open_on_the_trend():
    series = FRAME[["day", "y"]].to_csv(index=False).encode()
    assert formula_of(run("Predict", series)) == "y ~ day"


def test_a_second_file_of_dates_is_predicted():
    data = linreg.prepare(FRAME, "y ~ day + month(day)")
    fit, like = linreg.ols(data.X_train, data.y_train), linreg.read_table(FILE)
    new, _ = read_new_rows(b"day\n31.03.2023\n15.08.2021\n", data, like)
    expected = fit.predict({"day": ["2023-03-31", "2021-08-15"]})
    assert_allclose(linreg.predict_rows(data, fit, new).prediction, expected)


@pytest.mark.parametrize("page", ["Ridge", "Local_regression", "Compare"])
def test_pages_take_products_dates_and_a_power_that_gives_wild_predictions(page):
    formula = "boxcox(y, -1.5) ~ poly(x, 2) * g + day"
    assert problems(run(page, FILE, formula=formula, split="random")) == []


@pytest.mark.parametrize(("method", "value"), [("ridge", 3.0), ("lwlr", 0.3)])
def test_scores_and_curves_are_in_the_targets_own_units(method, value):
    data = linreg.prepare(FRAME, "log(y) ~ log(x)", test=0.3)
    model, values = Model(data, linreg.METHODS[method]), np.array([value])
    fit, summary = model.fit(value), summarize_sweep(model, values, FOLDING)
    errors = FRAME.y.to_numpy()[data.X_test.index - 1] - np.exp(fit.predict(data.X_test))
    assert summary.test.scores["mse"][0] == pytest.approx(np.mean(errors**2))
    held = linreg.cross_validate(method, data.X_train, data.y_train, values, 5, own_units=True)
    assert_allclose(summary.validation.mse, held.mse)
    curves = trace_curves(model, values, Drawing("x"))
    assert_allclose(curves.y[0], np.exp(fit.predict(curves.layout.x)))
    assert_allclose(curves.clouds[0].y, FRAME.y[curves.clouds[0].rows - 1])


def test_box_cox_likelihood_is_scipys_where_no_feature_varies():
    data = linreg.prepare(FRAME.assign(x=1.0), "boxcox(y, 1) ~ x")
    found = sweep_box_cox(Model(data, linreg.METHODS["ols"]), FOLDING)
    assert most_likely(found) == round(stats.boxcox_normmax(FRAME.y, method="mle"), 2)
    gaps = [at.log_likelihood - stats.boxcox_llf(power, FRAME.y) for power, at in found.items()]
    assert_allclose(gaps, -len(FRAME) / 2 * (np.log(2 * np.pi) + 1))


def test_a_power_that_rounds_the_target_away_is_refused():
    with pytest.raises(linreg.LinregError, match="rounds away"):
        linreg.ols("boxcox(y, -2) ~ x", FRAME.assign(y=FRAME.y * 1e9))


def test_a_long_formula_is_written_with_a_dot():
    columns = [f"gene {j}" for j in range(500)]
    plain = term_edits.plain_formula("gene 0", columns[2:])
    formula = term_edits.with_crossings(plain, "gene 7", ["gene 9"])
    text = term_edits.written(formula, columns)
    assert text == "`gene 0` ~ . - `gene 1` + `gene 7`:`gene 9`"
    assert parse(text, columns) == formula
