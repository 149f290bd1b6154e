"""The classic files, uploaded as they are, give their published values on the page."""

import pytest

import linreg
from tests.app.driver import readout, run, table_with


def test_ex0_least_squares(reference):
    app = run("Least_squares", (reference / "ex0.txt").read_bytes())
    assert list(table_with(app, "estimate").estimate) == pytest.approx(
        [3.007743, 1.695323], abs=1e-9
    )


@pytest.mark.parametrize(
    ("kernel", "k", "correlation"),
    [
        ("exponential", "0.5", 0.9869292425),
        ("exponential", "0.02", 0.9998256820),
        ("gaussian", "0.1", 0.9883910084),
    ],
)
def test_ex0_correlations(reference, kernel, k, correlation):
    app = run("", (reference / "ex0.txt").read_bytes(), kernel=kernel, k=k)
    assert table_with(app, "RSS").training["correlation"] == pytest.approx(correlation, abs=1e-10)


def test_ex0_leave_one_out(reference):
    app = run("Local_regression", (reference / "ex0.txt").read_bytes(), k="0.003", folds="loo")
    assert table_with(app, "RSS")["cross-validated"]["MSE"] == pytest.approx(0.00316740, abs=1e-8)


def test_abalone_txt_least_squares(reference):
    app = run("", (reference / "abalone.txt").read_bytes(), method="ols")
    assert table_with(app, "RSS").training["correlation"] == pytest.approx(0.7265610337, abs=1e-10)


def test_abalone_txt_lasso(reference):
    app = run(
        "LASSO", (reference / "abalone.txt").read_bytes(), lam="1000", standardize_target="true"
    )
    slopes = table_with(app, "original units")["per SD of the term"].dropna()
    assert list(slopes) == pytest.approx([0, 0, 0, 0.06826752, 0, 0, 0, 0.45207327], abs=2e-8)


@pytest.mark.parametrize(("k", "rss"), [("10", 517.571191), ("0.1", 53680.930608)])
def test_abalone_txt_test_rss(reference, k, rss):
    rows = {"split": "rows", "train_rows": "1-99", "test_rows": "101-199"}
    app = run(
        "", (reference / "abalone.txt").read_bytes(), k=k, distance="raw", intercept="false", **rows
    )
    assert table_with(app, "RSS").test["RSS"] == pytest.approx(rss, rel=1e-7)


def test_leaving_out_abalones_row_2052_doubles_the_height_slope():
    app = run("Least_squares", dataset="abalone")
    assert table_with(app, "AIC").value["R²"] == 0.537884403
    next(
        b for b in app.button if b.label == "Leave out row 2052 (Cook's distance 4.65)"
    ).click().run()
    height = table_with(app, "without them").loc["height"]
    assert list(height.round(2))[:2] == [10.76, 21.21]


def test_lwlr_on_abalone_is_scored_on_every_row_at_the_chosen_k():
    address = {"dataset": "abalone", "k": "1.5", "lwlr_from": "1.5", "lwlr_to": "1.51"}
    app, frame = run("", **address), linreg.load_dataset("abalone")
    y = frame.pop("rings")
    error = linreg.cross_validate("lwlr", frame, y, [1.5]).rmse[0]
    assert table_with(app, "RSS")["cross-validated"]["RMSE"] == pytest.approx(error)
    assert readout(app, "Cross-validated RMSE") == f"{error:.3f}"


def test_tables_give_the_least_p_values_as_a_bound():
    tables = [table.value for table in run("Least_squares", dataset="abalone").dataframe]
    model = next(table for table in tables if "p of F" in table.index)
    assert model.loc["p of F", "value"] == "< 1e-300"
