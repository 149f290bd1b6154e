from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import linreg
from linreg.workflow import budgets
from linreg.workflow.comparison import BASELINE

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


def test_gaps_are_paired_t_intervals(diabetes):
    rows, best = diabetes.row_table(), diabetes.best.label
    squares = rows.drop(columns="actual").sub(rows.actual, axis=0) ** 2
    assert best == squares.mean().idxmin()
    for label, gap in diabetes.gaps().drop(best).iterrows():
        test = stats.ttest_rel(squares[label], squares[best])
        assert (gap.low, gap.high) == pytest.approx(tuple(test.confidence_interval()))
        assert gap["beyond noise"] == (test.pvalue < 0.05)


def test_test_rows_take_no_part_in_tuning(diabetes):
    problem = diabetes.problem
    other = replace(problem, X_test=problem.X_test * 3, y_test=-problem.y_test)
    learnt = ["k or λ", "df", "CV RMSE"]
    again = linreg.compare(other, folds=5, shuffle=False)
    pd.testing.assert_frame_equal(again.table()[learnt], diabetes.table()[learnt])


def share_of_clear_winners(comparison, own_errors, runs):
    """Predictions whose errors have a heavy-tailed part in common and a part of their own."""
    random, actual, wins = np.random.default_rng(0), comparison.actual.to_numpy(), 0
    for _ in range(runs):
        common = random.standard_t(4, len(actual))
        entries = tuple(
            replace(entry, predicted=actual + common + random.normal(0, sd, len(actual)))
            for entry, sd in zip(comparison.entries, own_errors, strict=True)
        )
        wins += "is more than noise" in replace(comparison, entries=entries).verdict
    return wins / runs


def test_equal_methods_rarely_give_a_clear_winner_and_a_better_one_usually_does(diabetes):
    assert 0.02 < share_of_clear_winners(diabetes, [0.5, 0.5, 3, 3, 5], 600) < 0.075
    assert share_of_clear_winners(diabetes, [0.5, 0.5, 0.5, 0.5, 5], 200) < 0.05
    assert share_of_clear_winners(diabetes, [0.2, 1.5, 1.5, 1.5, 5], 100) > 0.9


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
    monkeypatch.setattr(budgets, "_COMPARED_TESTS", (1, 40))
    monkeypatch.setattr(budgets, "_COMPARED_FOLDS", (1, 70))
    problem = problem_of(linreg.load_dataset("diabetes"), test=0.25)
    comparison = linreg.compare(problem)
    assert {(len(e.predicted), e.validation.scored_rows) for e in comparison.entries} == {(40, 70)}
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
