"""One module and one entry in the table are enough for every page that offers the methods."""

import ast
import re
from dataclasses import replace

import numpy as np
import pytest

import linreg
from linreg.teaching.simulation import GRID
from tests.analysis import screen
from tests.app import kernel_mean
from tests.app.driver import ROOT, problems, run, table_with
from tests.teaching.test_pages import on_screen

TABLE = b"x,z,y\n" + b"".join(b"%g,%d,%g\n" % (i * 0.7, i % 7, i + i % 3) for i in range(40))
LINK = {"method": "kernel_mean", "reach": "0.03", "power": "2.5"}
X, Y = linreg.load_dataset("ex0").to_numpy().T


def by_hand(queries, reach=0.03, power=2.5, x=X, y=Y):
    return np.array(
        [np.average(y, weights=1 / (1 + (abs(x - q) / reach) ** power)) for q in queries]
    )


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(linreg.METHODS, "kernel_mean", kernel_mean.METHOD)
    copy = replace(linreg.METHODS["ridge"], name="fifth", label="Fifth", held_out=None)
    monkeypatch.setitem(linreg.METHODS, "fifth", copy)


def test_a_copy_of_ridge_is_fitted_and_cross_validated_as_ridge_is():
    ours, ridge = (table_with(run("", TABLE, method=m, lam="3"), "RSS") for m in ("fifth", "ridge"))
    assert list(ours.loc["RMSE"]) == pytest.approx(list(ridge.loc["RMSE"]))


def test_explore_takes_its_link_and_its_code_gives_the_same_figures(capsys):
    app = run("", **LINK)
    assert (problems(app), len(app.warning)) == ([], 0)
    assert {name: app.query_params[name] for name in LINK} == LINK
    assert "the mean of the rows within about 0.03" in on_screen(app)
    shown = table_with(app, "RSS").loc["RMSE"]
    assert shown["training"] == pytest.approx(np.sqrt(np.mean((by_hand(X) - Y) ** 2)))
    exec(app.code[0].value, {})
    printed = re.findall(r"(?:rmse=|RMSE: )([-\d.e]+)", capsys.readouterr().out)
    assert list(map(float, printed)) == pytest.approx(shown.tolist(), rel=1e-9)


def test_its_option_gets_a_control_and_a_check():
    app = run("", **LINK).number_input(key="widget_power").set_value(3).run()
    assert app.query_params["power"] == "3"
    rss = np.sum((by_hand(X, power=3) - Y) ** 2)
    assert table_with(app, "RSS").training["RSS"] == pytest.approx(rss)
    assert "above 8" in run("", **LINK | {"power": "9"}).warning[0].value


def test_compare_tunes_and_scores_it():
    row = table_with(run("Compare", split="last"), "test RMSE").loc["Kernel mean"]
    errors = by_hand(X[160:], row["k or λ"], 4, X[:160], Y[:160]) - Y[160:]
    assert row["test RMSE"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-3)


def test_predict_uses_it():
    app = run("Predict", **LINK)
    predicted = screen.numbers(screen.table(app, "prediction").prediction)
    assert predicted == pytest.approx(by_hand([np.median(X)]), rel=1e-5)


def test_the_lab_gives_it_the_plain_feature():
    lab = linreg.Experiment()
    bias2 = np.mean((by_hand(GRID, 0.03, 4, lab.x, lab.curve(lab.x)) - lab.curve(GRID)) ** 2)
    found = linreg.bias_variance("kernel_mean", 0.03, repeats=2000)
    assert found.bias2[0] == pytest.approx(bias2, rel=0.15)
    for scene in ("curve", "data"):
        app = run("Bias_and_variance", scene=scene, method="kernel_mean", reach="0.4")
        assert problems(app) == [] and on_screen(app).startswith("Underfitting")
        assert app.query_params["reach"] == "0.4"


def test_no_code_compares_a_name_with_a_methods():
    def names_one(node):
        return any(
            isinstance(n, ast.Constant) and n.value in linreg.METHODS for n in ast.walk(node)
        )

    sources = [*(ROOT / "linreg").rglob("*.py"), *(ROOT / "pages").glob("*.py")]
    branches = [
        f"{path.name}:{node.lineno}"
        for path in sources
        if path.stem not in ("collinearity", "sparsity")  # lessons about ridge and LASSO themselves
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Compare | ast.MatchValue) and names_one(node)
    ]
    assert branches == []
