import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, lars_path

import linreg
from tests.core.cases import FOUR_CORNERS, KINDS, case, penalized, seeds, standardized


def assert_optimal(X, y, standardize, intercept):
    """At the knots, between them and on the default grid, to rounding in the sums involved."""
    options = {"standardize": standardize, "intercept": intercept}
    path = linreg.lasso_path(X, y, **options)
    lams = np.concatenate([path.lams, path.knots, (path.knots[1:] + path.knots[:-1]) / 2])
    Z, target, scales = penalized(X, y, standardize, intercept)
    w = linreg.lasso_path(X, y, lams, **options).coefs.to_numpy() * scales
    slopes = 2 * (target - w @ Z.T) @ Z
    excess = np.abs(slopes - lams[:, None] * np.sign(w)) - lams[:, None] * (w == 0)
    norms = np.linalg.norm(Z, axis=0)
    # A column is only known to the last digit of its offset.
    blur = 1e-13 * np.linalg.norm(X / scales, axis=0) * np.linalg.norm(target)
    size = np.linalg.norm(target) + np.abs(w) @ norms
    assert (excess <= 1e-11 * np.outer(size, norms) + blur).all()


@pytest.mark.parametrize("kind", KINDS)
@given(seed=seeds, standardize=st.booleans(), intercept=st.booleans())
def test_optimality_conditions(kind, seed, standardize, intercept):
    assert_optimal(*case(kind, seed), standardize, intercept)


@pytest.mark.parametrize(("n", "p"), [(3000, 30), (80, 3000), (120, 120)])
@pytest.mark.parametrize("standardize", [True, False])
def test_optimality_conditions_on_larger_data(n, p, standardize):
    X, y = case("plain", 1, n, p)
    assert_optimal(X * np.linspace(1, 3, p), y, standardize, True)


def test_optimality_conditions_on_wide_data_full_of_ties():
    rng = np.random.default_rng(0)
    assert_optimal(rng.integers(2, size=(25, 9000)) * 1.0, rng.integers(3, size=25), True, True)


@pytest.mark.parametrize("kind", ["plain", "wide"])
def test_matches_coordinate_descent_at_the_equivalent_alpha(kind):
    X, y = case(kind, 2, 40, 6)
    for lam in 3, 20:
        alpha = linreg.equivalent_penalties("lasso", lam, y)["scikit-learn alpha"]
        peer = Lasso(alpha, tol=1e-13, max_iter=100_000).fit(standardized(X), y)
        fit = linreg.lasso(X, y, lam)
        assert_allclose(fit.standardized_coef, peer.coef_, atol=1e-8)
        assert_allclose(fit.fitted, peer.predict(standardized(X)), atol=1e-8)
        assert fit.df == 1 + np.count_nonzero(peer.coef_)


@given(seeds)
def test_knots_match_lars(seed):
    X, y = case("plain", seed, n=30)
    alphas, _, _ = lars_path(standardized(X), y - y.mean(), method="lasso")
    assert_allclose(linreg.lasso_path(X, y).knots, 2 * len(y) * alphas, atol=1e-8)


@pytest.mark.parametrize(("lam", "slopes"), [(1, [2.875, 0.875]), (8, [2, 0]), (24, [0, 0])])
def test_soft_thresholding_with_exact_zeros(lam, slopes):
    X, y = FOUR_CORNERS
    for offset in 0, 1000:
        fit = linreg.lasso(X, y + offset, lam)
        assert_allclose(fit.coef, slopes, rtol=1e-12)
        assert fit.intercept == pytest.approx(10 + offset)


def test_default_range_moves_with_y():
    X, y = FOUR_CORNERS
    assert_allclose(linreg.lasso_path(X, y).lams[[0, -1]], [0.024, 24])
    assert_allclose(linreg.lasso_path(X, y * 1e6).lams, linreg.lasso_path(X, y).lams * 1e6)


@pytest.mark.parametrize("path", [linreg.lasso_path, linreg.ridge_path])
def test_default_range_reaches_the_high_powers(path):
    data = linreg.load_dataset("ex0")
    X = linreg.polynomial(data[["x"]], degree=20, center=0.5, scale=0.5)
    assert path(X, data.y).df[0] > 18


def test_zero_penalty_is_least_squares_on_nearly_equal_columns():
    X = np.column_stack([np.arange(1, 7), [1.01, 1.99, 3.02, 3.98, 5.01, 6]])
    fit = linreg.lasso(X, [1.99, 3.01, 3.98, 5.02, 5.99, 7], 0)
    assert_allclose([fit.intercept, *fit.coef], [1, 2, -1], rtol=1e-10)


def test_zero_penalty_is_least_squares_on_polynomial_terms():
    X, y = case("polynomial", 0, n=100)
    X = X[:, :13]
    assert_allclose(linreg.lasso(X, y, 0).fitted, linreg.ols(X, y).fitted, atol=1e-5)


def test_the_first_of_two_equal_columns_takes_the_coefficient():
    X, y = case("plain", 3, 30, 2)
    doubled = linreg.lasso(np.column_stack([X, X]), y, 0.5)
    assert_allclose(doubled.coef, [*linreg.lasso(X, y, 0.5).coef, 0, 0])


def test_at_is_exact_below_the_range_that_was_traced():
    X, y = case("plain", 4, 30, 8)
    short = linreg.lasso_path(X, y, [linreg.lasso_path(X, y).knots[1]])
    assert_allclose(short.at(0).coef, linreg.ols(X, y).coef)
    assert short.knots[-1] == 0


def test_diabetes_s3_leaves_and_returns_with_the_other_sign():
    data = linreg.load_dataset("diabetes")
    path = linreg.lasso_path(data.iloc[:, :-1], data.iloc[:, -1])
    names = [term.lower() for term in path.events.term]
    assert names == ["bmi", "s5", "bp", "s3", "sex", "s6", "s1", "s4", "s2", "age", "s3", "s3"]
    assert list(path.events.event) == ["enters"] * 10 + ["leaves", "enters"]
    assert_allclose(path.events.lam, path.knots[:-1])
    assert path.at(path.knots[5]).coef.iloc[6] < 0 < path.at(0).coef.iloc[6]


def test_diabetes_knots(reference):
    data = pd.read_csv(reference / "diabetes.csv")
    expected = pd.read_csv(reference / "expected/diabetes_lasso_knots.csv").to_numpy()
    X, root_n = data.drop(columns="Y"), np.sqrt(len(data))
    knots = linreg.lasso_path(X, data.Y).knots
    assert_allclose(knots / (2 * root_n), expected[:, 0], rtol=1e-9)
    coefs = linreg.lasso_path(X, data.Y, knots).standardized_coefs
    assert_allclose(coefs * root_n, expected[:, 1:], rtol=1e-8)


def test_abalone_standardized_keeps_height_and_shell_weight(reference):
    data = standardized(np.loadtxt(reference / "abalone.txt"))
    fit = linreg.lasso(data[:, :-1], data[:, -1], 1000)
    assert_allclose(fit.coef, [0, 0, 0, 0.06826752, 0, 0, 0, 0.45207327], rtol=1e-7)
