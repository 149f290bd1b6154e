"""The profiler shows what `predict_rows` gives for the same row."""

import numpy as np
import pandas as pd
import pytest

import linreg
from linreg.figures.charts.profiles import profile_scene
from linreg.methods.registry import METHODS
from linreg.workflow import budgets
from linreg.workflow.model import Model
from linreg.workflow.profiles import choose_stops, leading_features, profile


@pytest.fixture(scope="module")
def problem():
    random = np.random.default_rng(0)
    a, count, kind = random.normal(size=90), random.integers(1, 6, 90), list("pqr") * 30
    frame = pd.DataFrame({"a": a, "b": a + 0.1 * random.normal(size=90), "n": count, "k": kind})
    frame["y"] = np.exp(0.1 * a * count + 0.2 * random.normal(size=90))
    return linreg.prepare(frame.assign(same=1.0), "log(y) ~ a * n + b + k + same")


def profiled(problem, method="ols", value=0.0, **changes):
    model, typical = Model(problem, METHODS[method]), problem.typical_row()
    row, fit = typical.assign(**changes), model.fit(value)
    stops = choose_stops(model, row, typical, ["a", "b", "n", "k"])
    return profile(model, fit, row, stops, 0.9), fit, row


@pytest.mark.parametrize(("method", "value"), [("ols", 0), ("lasso", 0.1), ("lwlr", 3)])
def test_every_curve_is_that_of_the_row_at_its_position(problem, method, value):
    found, fit, row = profiled(problem, method, value, a=0.123)
    for moved, at, drawn in [("a", 3, "n"), ("k", 2, "a"), ("n", 0, "b"), ("b", 7, "b")]:
        stops = found.stops[drawn]
        rows = row.assign(**{moved: found.stops[moved][at]}).iloc[[0] * len(stops)]
        expected = linreg.predict_rows(problem, fit, rows.assign(**{drawn: stops}), 0.9)
        shown = found.table.iloc[found.curves[drawn][found.positions(moved)][at]]
        for column in ("prediction", "prediction_low", "prediction_high"):
            np.testing.assert_allclose(shown[column], expected[column], rtol=1e-9)
        assert list(shown["note"]) == list(expected["note"])


def test_stops_span_the_range_and_hold_the_row(problem):
    found, _, _ = profiled(problem, a=40.0)
    assert found.stops["a"][[0, -1]].tolist() == [problem.X_train["a"].min(), 40]
    assert found.stops["a"][found.present["a"]] == 40
    assert found.stops["n"].tolist() == [1, 2, 3, 4, 5]
    assert found.stops["k"].tolist() == ["p", "q", "r"]
    assert leading_features(problem)[2:] in (["n", "k"], ["k", "n"])


def test_an_impossible_combination_is_marked(problem):
    found, _, _ = profiled(problem)
    names = {name: list(map(str, stops)) for name, stops in found.stops.items()}
    verdict = profile_scene(problem, found, names, 0.9).verdict
    assert verdict[0].startswith("Extrapolation. No training row combines")
    assert "Extrapolation" not in verdict[found.present["a"]]


def test_past_the_budget_other_curves_are_blank_and_never_stale(problem, monkeypatch):
    monkeypatch.setattr(budgets, "rows_profiled", lambda model: 40)
    found, _, _ = profiled(problem)
    assert len(found.table) <= 40
    traced = (found.curves["b"][found.positions("a")] >= 0).all(axis=1)
    assert np.flatnonzero(traced).tolist() == [found.present["a"]]


@pytest.mark.parametrize(("step", "zone"), [("3D", None), ("7h", "Europe/Paris")])
def test_a_date_slides_over_its_range(step, zone):
    when = pd.date_range("2020-01-01", periods=400, freq=step, tz=zone)
    problem = linreg.prepare(pd.DataFrame({"when": when, "y": np.arange(400.0)}), "y ~ when")
    model, row = Model(problem, METHODS["ols"]), problem.typical_row()
    found = profile(model, model.fit(0), row, choose_stops(model, row, row, ["when"]), 0.9)
    expected = (found.stops["when"] - when[0]) / pd.Timedelta(step)
    np.testing.assert_allclose(found.table["prediction"], expected, atol=1e-6)
    assert expected[[0, -1]].tolist() == [0, 399] and leading_features(problem) == ["when"]


def test_one_wild_row_does_not_make_everything_possible():
    problem = linreg.prepare(linreg.load_dataset("abalone"), "rings ~ .")
    fit = linreg.ols(problem.X_train, problem.y_train)
    more_meat_than_abalone = problem.typical_row().assign(shucked_weight=1.3)
    marked = linreg.predict_rows(problem, fit, more_meat_than_abalone)["impossible_combination"]
    assert marked.item() and not problem.impossible(fit.design, problem.X_train).any()
