"""A view's figures are those of all the rows; past 10,000 rows, close to them or a range."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import linreg
from linreg.figures.charts.readouts import estimated
from linreg.support import progress
from linreg.support.estimates import Estimate, estimate_mse
from linreg.support.sampling import RowSample
from linreg.ui.state import workspace
from linreg.workflow import budgets
from linreg.workflow.model import Model
from linreg.workflow.ranges import slider_values
from linreg.workflow.sweep_summary import summarize_sweep
from tests.app.driver import problems, readout, run, scenes, table_with

FOLDING = {"folds": 10, "seed": 0}


def skewed(n, seed=0):
    random = np.random.default_rng(seed)
    area, lot = random.lognormal(7, 0.45, n), random.lognormal(9, 1, n)
    town = random.choice(4, n, p=[0.7, 0.285, 0.012, 0.003])
    price = (900 * area**0.8 + 300 * lot**0.5 + 2e4 * town) * random.lognormal(0, 0.08, n)
    towns = np.array(list("abcd"))[town]
    return pd.DataFrame({"area": area, "lot": lot, "town": towns, "price": price})


def local(frame, **split):
    problem = linreg.prepare(frame, frame.columns[-1], frame.columns[:-1], **split)
    return Model(problem, linreg.METHODS["lwlr"])


@pytest.fixture
def sampling(monkeypatch):
    """Sample a table of a few thousand rows as one of a few hundred thousand is."""
    monkeypatch.setattr(budgets, "ALWAYS_SCORED", 0)
    monkeypatch.setattr(budgets, "_SCORED", (0, 400))


@pytest.mark.parametrize("folds", [10, "loo", 0.2])
def test_the_summary_is_that_of_plain_fits_to_every_row(folds):
    model, ks = local(skewed(1500), test=0.2), np.array([0.4, 2.0])
    data, summary = model.problem, summarize_sweep(model, ks, {"folds": folds, "seed": 0})
    assert budgets.rows_in_a_piece(model, 1200) < 1200
    cv = linreg.cross_validate("lwlr", data.X_train, data.y_train, ks, folds)
    assert_allclose([summary.validation.mse, summary.validation.stderr], [cv.mse, cv.stderr], 1e-6)
    for i, k in enumerate(ks):
        fit, shown = linreg.lwlr(data.X_train, data.y_train, k), summary.only(ks[[i]]).figures(0)
        assert summary.df[i] == pytest.approx(fit.df)
        assert shown.training["r2"] == pytest.approx(fit.score(data.X_train, data.y_train).r2)
        assert shown.test["rmse"] == pytest.approx(fit.score(data.X_test, data.y_test).rmse)
        assert shown["cross-validated"]["mse"] == pytest.approx(cv.mse[i])


def test_houses_are_not_flattered(reference):
    model = local(linreg.read_table(reference / "analyses" / "houses.csv").frame)
    ks = slider_values(model)[[3, -2]]
    rmse = summarize_sweep(model, ks, FOLDING).validation.rmse
    assert rmse[0] > model.problem.y_train.std() > 50_000 > rmse[1]


def test_many_terms_thin_the_values_and_never_the_rows():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(10_000, 61))).add_prefix("c")
    model = local(frame, test=0.2)
    assert all(side.complete for side in linreg.scored_rows(model.problem))
    assert 4 <= len(slider_values(model)) <= 5 and len(slider_values(model, 1, 9)) == 5


def test_one_feature_is_scored_on_every_row_of_a_longer_table():
    problem = local(skewed(100_000)[["area", "price"]]).problem
    assert linreg.scored_rows(problem).training.complete


def test_a_long_tables_sample_holds_its_isolated_rows_and_its_rarest_category():
    frame = skewed(30_000)
    sample = linreg.scored_rows(local(frame).problem).training
    certain = set(sample.positions[sample.weights == 1])
    assert len(sample) < 10_000 and sample.weights.sum() == pytest.approx(30_000)
    assert {*frame.lot.nlargest(30).index, *np.flatnonzero(frame.town == "d")} <= certain


@pytest.mark.parametrize("seed", range(3))
def test_an_estimate_is_within_3_percent_of_the_truth_or_its_range_holds_it(seed, request):
    model, ks = local(skewed(3000, seed), test=0.3), np.array([0.1, 0.3, 1.0, 3.0, 10.0])

    def figures():
        at = summarize_sweep(model, ks, FOLDING)
        sides = [side.estimates[name] for side in (at.train, at.test) for name in ("rmse", "r2")]
        others = at.train.estimates["correlation"], at.validation.estimate.root(), at.freedom
        return at.train.scored, Estimate(*np.stack([*sides, *others], axis=1))

    everything, truth = figures()
    request.getfixturevalue("sampling")
    count, found = figures()
    assert count <= 400 < everything == 2100 and 0 < found.close.mean() < 1
    assert_allclose(found.value[found.close], truth.value[found.close], rtol=0.03)
    assert ((found.low <= truth.value) & (truth.value <= found.high))[~found.close].all()


def test_a_stratified_mean_is_unbiased_and_has_the_standard_error_it_claims():
    sizes = np.random.default_rng(0).pareto(1.2, 2000) + 1
    values = sizes * np.random.default_rng(1).exponential(size=2000)
    samples = [RowSample.stratified(sizes, 200, seed) for seed in range(400)]
    means, claimed = np.transpose(
        [(s.mean(values[s.positions]), s.stderr(values[s.positions])) for s in samples]
    )
    assert means.mean() == pytest.approx(values.mean(), abs=4 * means.std() / 20)
    assert np.sqrt(np.mean(claimed**2)) == pytest.approx(means.std(), rel=0.12)


def test_a_wild_row_opens_the_top_of_the_range_and_leaves_it_a_floor():
    sample, errors = RowSample.stratified(np.ones(10_000), 400), np.ones(400)
    errors[7] = 1000
    found = estimate_mse(np.zeros(10_000), errors, sample)
    assert found.low == pytest.approx(1 + 1000**2 / 10_000, rel=0.01) and found.high == np.inf


def test_a_figure_in_doubt_reads_as_a_range():
    parts = [[100, 100, 100, 0.5], [99, 90, 95, -np.inf], [102, 104, np.inf, 0.6]]
    expected = ["100.0", "90 to 104", "95 or more", "0.6 or less"]
    assert estimated(Estimate(*np.array(parts))).tolist() == expected


def test_the_code_prints_the_estimates_on_screen(sampling, tmp_path, monkeypatch, capsys):
    (tmp_path / "table.csv").write_bytes(data := skewed(1200).to_csv(index=False).encode())
    monkeypatch.chdir(tmp_path)
    app = run("", data, k="2", lwlr_from="2", lwlr_to="2.01", split="random", test="40", seed="5")
    exec(app.code[0].value, {})
    pattern = r"(?:'rmse'|RMSE): (\S+) \(from (\S+) to (\S+?)\)"
    printed = np.array(re.findall(pattern, capsys.readouterr().out), dtype=float)
    assert_allclose(printed.ravel(), table_with(app, "RMSE").loc["RMSE"], rtol=1e-8)
    assert readout(app, "Cross-validated RMSE") == estimated(Estimate(*printed[2, :, None]))[0]


@pytest.mark.parametrize("page", ["", "Local_regression", "Predict", "Bias_and_variance"])
def test_interrupted_scoring_leaves_a_curve_with_no_judgement(page, monkeypatch):
    def interrupted(*arguments):
        raise linreg.LinregError("Interrupted")

    monkeypatch.setattr(budgets, "_QUICK_STEPS", 0)
    monkeypatch.setattr(workspace, "summarize_sweep", interrupted)
    app = run(page, skewed(80).to_csv(index=False).encode(), method="lwlr", scene="data")
    [(scene, _)] = scenes(app)
    assert scene["verdict"]["flat"][0].startswith("Provisional")
    assert not scene["readouts"] and not scene["sliders"][0]["marks"]
    assert not {"k", "lwlr_value"} & {*app.query_params, *app.session_state["settings"]}


def test_the_provisional_scene_gives_way_to_the_best_k_of_all_the_rows(monkeypatch):
    monkeypatch.setattr(budgets, "_QUICK_STEPS", 0)
    model = local(frame := skewed(150))
    app = run("Local_regression", frame.to_csv(index=False).encode())
    cv = model.cross_validate(slider_values(model), **FOLDING)
    assert problems(app) == [] and float(app.query_params["k"]) == cv.best
    (first, _), _, (beside, _) = scenes(app)
    assert "Provisional" not in str(first)
    for chart in beside["charts"]:
        [rmse] = cv.rmse[cv.values == float(chart["title"].removeprefix("k = "))]
        assert f"cross-validated RMSE {rmse:,.0f}." in chart["caption"]


def test_cancelled_scoring_resumes_where_it_stopped():
    model, ks, kept, computed = local(skewed(1200)), np.array([1.0]), {}, []

    def keep(name, compute):
        if name not in kept:
            kept[name] = compute()
            computed.append(name)
        return kept[name]

    def cancel(share):
        if len(kept) > 5:
            raise InterruptedError

    with pytest.raises(InterruptedError), progress.watch(cancel):
        summarize_sweep(model, ks, FOLDING, keep)
    assert len(computed) == 6
    resumed, plain = (summarize_sweep(model, ks, FOLDING, *k).figures(0) for k in ([keep], []))
    assert len(computed) == len(set(computed)) > 6 and resumed.equals(plain)


@pytest.mark.parametrize(
    ("address", "method"),
    [
        ({"dataset": "diabetes"}, "ols"),
        ({"dataset": "diabetes", "k": "2.5"}, "lwlr"),
        ({"dataset": "diabetes", "lam": "7"}, "ridge"),
        ({"dataset": "diabetes", "lam": "7", "method": "lasso"}, "lasso"),
        ({"dataset": "ex0"}, "lwlr"),
    ],
)
def test_a_link_opens_the_method_that_it_implies(address, method):
    app = run("", **address).run()
    assert problems(app) == [] and app.query_params["method"] == method
    assert all(float(app.query_params[n]) == float(address[n]) for n in {"k", "lam"} & {*address})
