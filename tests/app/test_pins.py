"""Pinned models on the pages."""

import contextlib
import io

import pytest

from tests.analysis.screen import click
from tests.app.driver import problems, run, table_with

SMALL = "pin=A&of=abalone&target=rings&features=height&method=ols"
ABALONE = {"dataset": "abalone", "features": ["height", "shell_weight"]}


def pins(app):
    return app.session_state["settings"].get("pinned", [])


@pytest.mark.parametrize(
    ("page", "address"),
    [
        ("Least_squares", {"formula": "log(y) ~ poly(x, 2)", "errors": "HAC", "lags": "3"}),
        (
            "",
            {"method": "ridge", "lam": "0.37", "weighting": "power", "standardize_target": "true"},
        ),
        ("Local_regression", {"k": "0.05", "distance": "raw"}),
    ],
)
def test_a_pinned_model_comes_back_whole(page, address):
    app = click(run(page, **address), "Pin this model")
    assert len(pins(app)) == 1 and app.button(key="use_A").disabled
    other = run("Predict", pinned=pins(app), method="lasso", formula="y ~ sqrt(x + 1)")
    assert not other.button(key="use_A").disabled
    other = click(other, "Use A")
    assert other.button(key="use_A").disabled and not problems(other) and not other.warning


def test_the_code_prints_the_figures_on_screen():
    app = run("Least_squares", pinned=SMALL, split="random", **ABALONE)
    with contextlib.redirect_stdout(io.StringIO()):
        exec(app.code[-1].value, names := {})
    shown, table = table_with(app, "held-out RMSE"), names["both"].table()
    assert list(shown["held-out RMSE"]) == pytest.approx(list(table["RMSE"]), rel=1e-4)
    assert shown.loc["Pinned A", "F"] == pytest.approx(table.loc["Pinned A", "F"], rel=1e-5)


def test_pins_join_compare_on_shared_rows(tmp_path, monkeypatch):
    rows = [f"{i % 7},{'' if i % 20 == 0 else i},{i + i % 3}" for i in range(60)]
    data = "\n".join(["a,b,y", *rows]).encode()
    app = click(run("Least_squares", data, target="y", features="b"), "Pin this model")
    app = run("Compare", data, target="y", features="a", pinned=pins(app))
    assert any("without 3 rows" in caption.value for caption in app.caption)
    (tmp_path / "table.csv").write_bytes(data)
    monkeypatch.chdir(tmp_path)
    with contextlib.redirect_stdout(io.StringIO()):
        exec(app.code[-1].value, names := {})
    expected = names["comparison"].table()["overall RMSE"]
    shown = table_with(app, "overall RMSE")["overall RMSE"]
    assert dict(shown) == pytest.approx(dict(expected), rel=1e-4) and shown.idxmin() == "Pinned A"
    click(app, "Predict with Pinned A")
    assert app.session_state["settings"]["features"] == ["b"]


@pytest.mark.parametrize(
    ("pin", "word"),
    [
        (SMALL.replace("abalone", "ex0"), "data has changed"),
        (SMALL.replace("height", "depth"), "does not suit"),
        (SMALL.replace("ols", "ridge&ridge_value=-1"), "does not suit"),
        (SMALL + "&unknown=1", "does not suit"),
    ],
)
def test_a_pin_that_cannot_be_kept_goes_with_a_word(pin, word):
    app = run("Least_squares", pinned=pin, **ABALONE)
    assert word in app.warning[0].value and not pins(app) and not problems(app)


def test_only_four_can_be_pinned():
    app = run("Least_squares", pinned=[SMALL.replace("=A", f"={c}") for c in "ABCDE"], **ABALONE)
    assert app.button(key="pin").disabled and len(table_with(app, "AIC")) > 1
    assert not click(app, "Remove B").button(key="pin").disabled


def test_carseats_interactions(reference):
    data = (reference / "analyses/carseats.csv").read_bytes()
    app = click(run("Least_squares", data, formula="Sales ~ ."), "Pin this model")
    formula = "Sales ~ . + Income:Advertising + Price:Age"
    app = run("Least_squares", data, formula=formula, pinned=pins(app))
    shown = " ".join(text.value for text in app.markdown).replace("\\", "")
    assert "F = 4.21246 on 2 and 386 df, p = 0.015496" in shown
