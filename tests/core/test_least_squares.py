import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

import linreg
from tests.core.cases import case, seeds

FIVE_X, FIVE_Y = np.arange(1.0, 6), np.array([2, 1, 4, 3, 5])


@settings(max_examples=15)
@given(seeds, st.booleans(), st.sampled_from([15, 9000]))
def test_every_statistic_matches_statsmodels(seed, intercept, n):
    X, y = case("plain", seed, n)
    full = sm.add_constant(X) if intercept else X
    fit, peer = linreg.ols(X, y, intercept=intercept), sm.OLS(y, full).fit()
    terms = [peer.params, peer.bse, peer.tvalues, peer.pvalues, *peer.conf_int(0.1).T]
    assert_allclose(fit.term_table(0.9).iloc[:, :6].T, terms, rtol=1e-7, atol=1e-200)
    assert_allclose(fit.stderr, peer.bse[int(intercept) :])
    assert_allclose(fit.pvalues, peer.pvalues[int(intercept) :], atol=1e-200)
    model = [n, peer.rsquared, peer.rsquared_adj, peer.fvalue, peer.f_pvalue, peer.scale**0.5]
    model += [peer.df_resid, peer.llf, peer.aic, peer.bic]
    assert_allclose(fit.model_table(), model, rtol=1e-7, atol=1e-200)
    influence = peer.get_influence()
    rows = [y, peer.fittedvalues, peer.resid, influence.resid_studentized_internal]
    rows += [influence.hat_matrix_diag, influence.cooks_distance[0]]
    assert_allclose(fit.row_table().to_numpy().T, rows, atol=1e-9)
    bands = peer.get_prediction(full[:5]).summary_frame(0.2).drop(columns="mean_se")
    assert_allclose(fit.intervals(X[:5], 0.8), bands)
    if intercept:
        assert_allclose(fit.vif, [variance_inflation_factor(full, j + 1) for j in range(len(X.T))])


def test_normal_quantiles_follow_the_ranks():
    fit = linreg.ols(*case("plain", 0, 40, 2))
    ranks = stats.rankdata(fit.standardized_residuals)
    assert_allclose(fit.normal_quantiles, stats.norm.ppf((ranks - 0.5) / 40))


@pytest.mark.parametrize("unit", [1, 1e-9, 1e9, 1e-200, 1e200])
def test_inference_does_not_depend_on_units(unit):
    fit = linreg.ols(FIVE_X * unit, FIVE_Y)
    assert_allclose([fit.coef.x * unit, fit.stderr.x * unit], [0.8, 0.346410], atol=1e-6)
    assert fit.pvalues.x == pytest.approx(0.104088, abs=1e-6)
    expected = [[5.4, 1.74365, 9.05635, 0.34802, 10.45198]]
    assert_allclose(fit.intervals([6 * unit]), expected, atol=1e-5)


def test_a_small_scale_column_is_not_rank_noise():
    X = np.column_stack([np.arange(1, 7) * 1e6, [0.01, 0.03, 0.02, 0.05, 0.04, 0.06]])
    fit = linreg.ols(X, [3, 6, 6, 10, 10, 13])
    assert_allclose([fit.intercept, *fit.coef], [1, 1e-6, 100], rtol=1e-12)


def test_redundant_and_constant_columns_are_named_and_left_out():
    X = pd.DataFrame({"a": FIVE_X, "twice": 2 * FIVE_X, "flat": 0.1, "site": "north"})
    fit = linreg.ols(X, FIVE_Y)
    reasons = {"twice": "redundant (determined by 'a')", "flat": "constant", "site": "constant"}
    assert fit.dropped == reasons
    assert all(name in " ".join(fit.notes) for name in reasons)
    assert_allclose([fit.intercept, *fit.coef], [0.6, 0.8, 0, 0])
    assert fit.stderr.isna().tolist() == [False, True, True]
    assert fit.df_resid == 3


def test_redundancy_is_seen_through_the_rounding_of_large_numbers():
    rng = np.random.default_rng(0)
    start, duration = 1.7e9 + 1e6 * rng.random(50), rng.random(50)
    X = {"start": start, "end": start + duration, "duration": duration, "other": rng.random(50)}
    assert list(linreg.ols(X, rng.random(50)).dropped) == ["duration"]


def test_a_constant_with_rounding_error_is_constant():
    X = {"x": FIVE_X, "c": [0.3, 0.1 + 0.2, 0.3, 0.3, 0.1 + 0.2]}
    assert linreg.ols(X, FIVE_Y).dropped == {"c": "constant"}


def test_a_column_after_ill_conditioned_ones_is_kept():
    rng = np.random.default_rng(1)
    X = linreg.polynomial(rng.uniform(1, 2, 200), degree=20).assign(z=rng.normal(size=200))
    fit = linreg.ols(X, 3 * X.z + np.sin(5 * X.x))
    assert fit.coef.z == pytest.approx(3, abs=1e-3)


def test_more_columns_than_rows_points_to_ridge_and_lasso():
    with pytest.raises(linreg.LinregError, match=r"more columns than rows.*ridge or LASSO"):
        linreg.ols(*case("wide", 0))


def test_as_many_coefficients_as_rows_leaves_errors_undefined():
    fit = linreg.ols([1, 2], [3, 7])
    assert_allclose(fit.term_table().estimate, [-1, 4])
    assert fit.term_table()[["stderr", "t", "p", "low", "high"]].isna().all(axis=None)
    assert np.isnan(fit.cooks_distance).all()
    assert "cannot be estimated" in fit.notes[0]


def test_an_exact_fit_does_not_call_rounding_error_significant():
    X = case("plain", 1, 20, 2)[0]
    fit = linreg.ols(X, 1 + 2 * X[:, 0])
    assert fit.r2 == 1
    assert_allclose(fit.pvalues, [0, np.nan])


def test_a_lone_category_has_leverage_one_and_no_cooks_distance():
    fit = linreg.ols({"x": FIVE_X, "g": list("aaaab")}, FIVE_Y)
    assert fit.leverage[-1] == pytest.approx(1)
    assert np.isnan(fit.cooks_distance).tolist() == [False] * 4 + [True]


def test_without_an_intercept_r2_is_labelled_uncentred():
    assert "uncentred R²" in linreg.ols(FIVE_X, FIVE_Y, intercept=False).model_table()


@pytest.mark.parametrize("gap", [1e-1, 1e-3, 1e-6])
def test_many_rows_keep_the_accuracy_of_qr(gap):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(40_000, 1)) + gap * rng.normal(size=(40_000, 4))
    X[:, 0] = np.sort(X[:, 0]) if gap == 1e-1 else X[:, 0]
    y = X.sum(axis=1) + gap * rng.normal(size=40_000)
    expected = np.linalg.lstsq(sm.add_constant(X), y)[0][1:]
    assert_allclose(linreg.ols(X, y).coef, expected, rtol=1e-13 / gap)


def test_abalone_and_its_outlier():
    data = linreg.load_dataset("abalone")
    X, y = data.iloc[:, :-1], data.iloc[:, -1]
    fit = linreg.ols(X, y)
    assert fit.r2 == pytest.approx(0.537884403, abs=1e-9)
    assert fit.cooks_distance[2051] == pytest.approx(4.65, abs=0.005)
    assert fit.coef.height == pytest.approx(10.76, abs=0.005)
    assert linreg.ols(X.drop(2051), y.drop(2051)).coef.height == pytest.approx(21.21, abs=0.005)


@pytest.mark.parametrize("level", [0, 1, 95, np.nan, "0.9"])
def test_level_must_be_a_probability(level):
    with pytest.raises(linreg.LinregError, match="level"):
        linreg.ols(FIVE_X, FIVE_Y).intervals([1], level)
