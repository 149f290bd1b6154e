from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import linreg
from linreg.workflow import budgets
from linreg.workflow.analysis import Split
from linreg.workflow.comparison import BASELINE
from linreg.workflow.ranges import default_values

LABELS = [method.label for method in linreg.METHODS.values()]


def problem_of(frame, **recipe):
    return linreg.prepare(frame, frame.columns[-1], list(frame.columns[:-1]), **recipe)


@pytest.fixture(scope="module")
def diabetes():
    problem = problem_of(linreg.load_dataset("diabetes"), test=0.25)
    return linreg.compare(problem, folds=5, shuffle=False)


@pytest.mark.parametrize("label", ["Least squares", "Ridge", "LASSO"])
def test_scores_folds_and_coefficients_are_scikit_learns(diabetes, label):
    data, row = diabetes.problem, diabetes.table().loc[label]

    def peer(n):
        lam = row["k or λ"]
        lasso = Lasso(lam / (2 * n), tol=1e-12, max_iter=10**5)
        models = {"Least squares": LinearRegression(), "Ridge": Ridge(lam), "LASSO": lasso}
        return make_pipeline(StandardScaler(), models[label])

    fitted = peer(len(data.y_train)).fit(data.X_train, data.y_train)
    y, predicted = data.y_test, fitted.predict(data.X_test)
    assert row["RMSE"] == pytest.approx(metrics.root_mean_squared_error(y, predicted))
    assert row["MAE"] == pytest.approx(metrics.mean_absolute_error(y, predicted))
    assert row["R²"] == pytest.approx(metrics.r2_score(y, predicted))
    assert row["correlation"] == pytest.approx(stats.pearsonr(y, predicted).statistic)
    original = fitted[-1].coef_ / fitted[0].scale_
    assert diabetes.coefficients()[label].iloc[1:].to_numpy() == pytest.approx(original, abs=1e-6)
    folds = [
        -cross_val_score(
            peer(len(fold[0])),
            data.X_train,
            data.y_train,
            cv=[fold],
            scoring="neg_root_mean_squared_error",
        )[0]
        for fold in KFold(5).split(data.X_train)
    ]
    assert diabetes.fold_rmse()[label].tolist() == pytest.approx(folds)
    assert row["SD across folds"] == pytest.approx(np.std(folds, ddof=1))


def test_the_baseline_is_the_training_mean(diabetes):
    assert diabetes.row_table()[BASELINE].to_numpy() == pytest.approx(
        diabetes.problem.y_train.mean()
    )
    assert diabetes.table().df[BASELINE] == 1


def test_overall_errors_take_each_folds_penalty_from_the_other_folds(diabetes):
    data, lams = diabetes.problem, default_values(diabetes.entries[2].model)
    X, y, folds = data.X_train.to_numpy(), data.y_train.to_numpy(), KFold(5)
    pipelines = (make_pipeline(StandardScaler(), Ridge(lam)) for lam in lams)
    errors = np.array([y - cross_val_predict(peer, X, y, cv=folds) for peer in pipelines])
    nested = [errors[(errors[:, a] ** 2).sum(axis=1).argmin(), b] for a, b in folds.split(X)]
    rows = diabetes.row_table()
    expected = np.concatenate([*nested, rows.actual - rows.Ridge])
    assert len(expected) == 442 and "all 442 rows" in diabetes.grounds
    assert diabetes.entries[2].errors[0] == pytest.approx(expected)
    assert diabetes.table()["overall RMSE"].Ridge == pytest.approx(np.mean(expected**2) ** 0.5)


def test_gaps_span_the_paired_t_intervals(diabetes):
    squares, best = {e.label: e.errors**2 for e in diabetes.entries}, diabetes.best.label
    assert best == diabetes.table()["overall RMSE"].idxmin()
    for label, gap in diabetes.gaps().drop(best).iterrows():
        pairs = product(squares[label], squares[best])
        ends = np.array([stats.ttest_rel(*pair).confidence_interval() for pair in pairs])
        assert (gap.low, gap.high) == pytest.approx((ends.min(), ends.max()))
        assert gap.gap == pytest.approx(np.mean(squares[label][0] - squares[best][0]))


def with_errors(comparison, errors):
    pairs = zip(comparison.entries, errors, strict=True)
    return replace(comparison, entries=tuple(replace(e, errors=np.array([x, x])) for e, x in pairs))


def test_a_lead_under_one_percent_is_never_real(diabetes):
    errors = np.outer([1, 1.009, 1.011, 1.5, 2], diabetes.entries[0].errors[0])
    comparison = with_errors(diabetes, errors)
    assert comparison.gaps().low.iloc[1] > 0
    assert comparison.gaps()["beyond noise"].tolist() == [False, False, True, True, True]
    assert "over LWLR is within the noise or under 1%" in comparison.verdict


def test_another_winner_on_the_test_rows_is_explained(diabetes):
    ahead = diabetes.table().RMSE.argmin()
    for best in ahead, (ahead + 1) % 4:
        errors = np.outer(2 - np.eye(5)[best], diabetes.entries[0].errors[0])
        assert ("test rows alone" in with_errors(diabetes, errors).grounds) == (best != ahead)


def test_ten_seeds_agree_that_salaries_can_be_predicted(reference):
    frame = pd.read_csv(reference / "analyses" / "hitters.csv")
    for seed in range(10):
        data = linreg.prepare(frame, "Salary", frame.columns.drop("Salary"), test=0.2, seed=seed)
        assert linreg.compare(data, seed=seed).gaps()["beyond noise"].iloc[-1]


def test_linear_data_seldom_gives_a_real_lead_among_the_methods():
    leads = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(100, 5))).add_prefix("x")
        frame["y"] = frame @ random.normal(size=5) + random.normal(size=100)
        comparison = linreg.compare(problem_of(frame, test=0.2, seed=seed), seed=seed)
        leads += comparison.gaps()["beyond noise"].iloc[:-1].any()
    assert leads <= 2


def test_rows_in_time_order_are_judged_from_earlier_rows_only():
    t = np.arange(250.0)
    frame = pd.DataFrame({"t": t, "y": np.random.default_rng(0).normal(size=250).cumsum()})
    first, changed = (
        linreg.compare(problem_of(table, test=0.2, shuffle=False))
        for table in (frame, frame.assign(y=frame.y + 30 * np.sin(t) * (t >= 160)))
    )
    assert "the last 140 rows" in first.grounds
    for before, after in zip(first.entries, changed.entries, strict=True):
        if before.label != "LASSO":  # the range of λ that it tries follows y
            assert after.errors[0, :50] == pytest.approx(before.errors[0, :50])
    squares = np.array([entry.errors[0] for entry in first.entries]) ** 2
    runs = squares.reshape(5, 10, 14).mean(axis=2)
    plain = with_errors(first, np.sqrt(squares))
    worst, best = runs.sum(axis=1).argmax(), runs.sum(axis=1).argmin()
    expected = stats.ttest_rel(runs[worst], runs[best]).confidence_interval()
    assert plain.gaps()[["low", "high"]].iloc[worst].tolist() == pytest.approx(tuple(expected))


@pytest.mark.parametrize("folds", ["loo", 0.2])
def test_one_fold_or_a_fold_a_row_is_still_judged_on_all_rows(folds):
    problem = problem_of(linreg.load_dataset("ex0"), test=0.2)
    own, usual = (linreg.compare(problem, f).entries[1].errors[0, :160] for f in (folds, 10))
    assert own == pytest.approx(usual)


@pytest.mark.parametrize("rows", [3, 4, 7])
@pytest.mark.parametrize("shuffle", [True, False])
def test_a_tiny_table_has_no_clear_winner(rows, shuffle):
    frame = pd.DataFrame({"x": range(rows), "y": [2, 1, 4, 3, 5, 1, 4][:rows]})
    problem = problem_of(frame, test=1 / rows, shuffle=shuffle)
    comparison = linreg.compare(problem, **Split("random" if shuffle else "last").folding(rows - 1))
    assert "is more than noise" not in comparison.verdict
    assert np.isfinite(comparison.table()["overall RMSE"]).all()


def test_test_rows_take_no_part_in_tuning(diabetes):
    problem = diabetes.problem
    other = replace(problem, X_test=problem.X_test * 3, y_test=-problem.y_test)
    learnt = ["k or λ", "df", "CV RMSE"]
    again = linreg.compare(other, folds=5, shuffle=False)
    pd.testing.assert_frame_equal(again.table()[learnt], diabetes.table()[learnt])


def share_of_clear_winners(comparison, own_errors, runs):
    """Predictions whose errors have a heavy-tailed part in common and a part of their own."""
    random, rows, wins = np.random.default_rng(0), len(comparison.trial.sample), 0
    for _ in range(runs):
        common = random.standard_t(4, rows)
        errors = [common + random.normal(0, sd, rows) for sd in own_errors]
        wins += with_errors(comparison, errors).gaps()["beyond noise"].sum() == len(errors) - 1
    return wins / runs


def test_equal_methods_rarely_give_a_clear_winner_and_a_better_one_usually_does(diabetes):
    assert 0.02 < share_of_clear_winners(diabetes, [0.5, 0.5, 3, 3, 5], 600) < 0.075
    assert share_of_clear_winners(diabetes, [0.5, 0.5, 0.5, 0.5, 5], 200) < 0.05
    assert share_of_clear_winners(diabetes, [0.2, 1.5, 1.5, 1.5, 5], 100) > 0.9


def test_a_logged_target_is_judged_in_its_own_units():
    frame = linreg.load_dataset("ex0")
    data = linreg.prepare(frame, "log(y) ~ x", test=0.2)
    comparison, (X, y) = linreg.compare(data, shuffle=False), (data.X_train, data.y_train)
    rows, peer = comparison.row_table(), LinearRegression().fit(X, y)
    assert rows.actual.to_numpy() == pytest.approx(frame.y.iloc[rows.index - 1].to_numpy())
    assert rows[BASELINE].to_numpy() == pytest.approx(np.exp(y).mean())
    logs = np.append(cross_val_predict(peer, X, y, cv=10), peer.predict(data.X_test))
    expected = metrics.root_mean_squared_error(np.exp(np.append(y, data.y_test)), np.exp(logs))
    assert comparison.table()["overall RMSE"].iloc[0] == pytest.approx(expected)


@pytest.mark.parametrize("left", ["y", "log(y)"])
def test_weights_count_in_every_figure(left):
    frame = linreg.load_dataset("ex0").assign(w=lambda table: 0.1 + 9 * table.x**2)
    data = linreg.prepare(frame, f"{left} ~ x", test=0.2, weights="w")
    comparison = linreg.compare(data)
    rows, table = comparison.row_table(), comparison.table()
    training, tested = (frame.iloc[y.index - 1] for y in (data.y_train, data.y_test))
    assert rows[BASELINE].iloc[0] == pytest.approx(np.average(training.y, weights=training.w))
    for name, peer in (
        ("RMSE", metrics.root_mean_squared_error),
        ("MAE", metrics.mean_absolute_error),
    ):
        expected = peer(rows.actual, rows.Ridge, sample_weight=tested.w)
        assert table[name].Ridge == pytest.approx(expected)
    totals = training.w.sum(), tested.w.sum()
    pooled = np.average(table[["CV RMSE", "RMSE"]] ** 2, axis=1, weights=totals)
    assert table["overall RMSE"].iloc[[0, -1]].tolist() == pytest.approx(pooled[[0, -1]] ** 0.5)
    assert comparison.gaps().gap.iloc[-1] == pytest.approx(np.ptp(table["overall RMSE"] ** 2))


def test_lwlr_wins_clearly_on_a_wave():
    verdict = linreg.compare(problem_of(linreg.load_dataset("ex0"), test=0.2)).verdict
    assert verdict.startswith("LWLR did best") and verdict.endswith("is more than noise.")


def test_rounding_makes_no_winner_on_an_exact_line():
    x = np.linspace(0.1, 7, 60)
    comparison = linreg.compare(problem_of(pd.DataFrame({"x": x, "y": 0.3 * x + 1}), test=0.3))
    assert not comparison.gaps()["beyond noise"][["Least squares", "LWLR"]].any()
    assert "within the noise" in comparison.verdict


def test_a_constant_target_has_no_winner():
    frame = pd.DataFrame({"x": np.arange(30.0), "y": 0.7})
    assert linreg.compare(problem_of(frame, test=0.3)).verdict.startswith("No method did better")


def test_methods_that_refuse_give_their_reason_and_the_rest_go_on():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(25, 41))).add_prefix("c")
    comparison = linreg.compare(problem_of(frame, test=0.2))
    assert list(comparison.table().index) == ["Ridge", "LASSO", BASELINE]
    assert all("ridge" in comparison.refusals[label] for label in ("Least squares", "LWLR"))


def test_a_fifth_method_appears_by_itself(monkeypatch):
    fifth = replace(linreg.METHODS["ridge"], name="fifth", label="Fifth", held_out=None)
    monkeypatch.setitem(linreg.METHODS, "fifth", fifth)
    table = linreg.compare(problem_of(linreg.load_dataset("ex0"), test=0.2)).table()
    assert list(table.index) == [*LABELS, "Fifth", BASELINE]
    assert table.loc["Fifth"].tolist() == pytest.approx(table.loc["Ridge"].tolist())


def test_a_sample_for_lwlr_is_the_sample_for_all(monkeypatch):
    problem = problem_of(linreg.load_dataset("diabetes"), test=0.25)
    exact = linreg.compare(problem).table()
    monkeypatch.setattr(budgets, "rows_scored_by_all", lambda problem: 80)
    comparison = linreg.compare(problem)
    (sizes,) = {(len(e.predicted), e.validation.scored_rows) for e in comparison.entries}
    assert max(sizes) <= 80
    assert f"all 442 rows, by a weighted sample of {sum(sizes)}" in comparison.grounds
    for name in "RMSE", "MAE", "CV RMSE", "overall RMSE":
        value, low, high = comparison.estimates[name].at(0)
        assert 0.7 * value < low < exact[name].iloc[0] < high
        assert value == pytest.approx(exact[name].iloc[0], rel=0.1)
    rows = comparison.row_table()
    fit = linreg.lwlr(problem.X_train, problem.y_train, comparison.table()["k or λ"]["LWLR"])
    assert rows.LWLR.to_numpy() == pytest.approx(fit.predict(problem.X_test.loc[rows.index]))
    assert rows.actual.equals(problem.y_test[rows.index])


@pytest.mark.parametrize(
    ("test", "keywords", "cause"),
    [(0.0, {}, "no test rows"), (0.2, {"folds": 1}, "^folds"), (0.2, {"kernal": ""}, "kernal")],
)
def test_refusals_name_the_cause(test, keywords, cause):
    with pytest.raises(linreg.LinregError, match=cause):
        linreg.compare(problem_of(linreg.load_dataset("ex0"), test=test), **keywords)
