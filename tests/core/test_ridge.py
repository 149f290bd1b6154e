import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge, RidgeCV

import linreg
from tests.core.cases import FOUR_CORNERS, KINDS, case, penalized, seeds, standardized


def exact_weights(Z, target, lam):
    with mpmath.workdps(80):
        Z = mpmath.matrix(Z.tolist())
        normal = Z.T * Z + lam * mpmath.eye(Z.cols)
        return np.array(list(mpmath.lu_solve(normal, Z.T * mpmath.matrix(target))), dtype=float)


@pytest.mark.parametrize("kind", KINDS)
@given(seed=seeds, standardize=st.booleans(), intercept=st.booleans())
def test_gradient_is_zero(kind, seed, standardize, intercept):
    X, y = case(kind, seed)
    path = linreg.ridge_path(X, y, standardize=standardize, intercept=intercept)
    Z, target, scales = penalized(X, y, standardize, intercept)
    w, norms = path.coefs.to_numpy() * scales, np.linalg.norm(Z, axis=0)
    gradient = (target - w @ Z.T) @ Z - path.lams[:, None] * w
    size = np.linalg.norm(target) + np.abs(w) @ norms
    blur = 1e-13 * np.linalg.norm(X / scales, axis=0).max() * np.linalg.norm(target)
    assert (np.abs(gradient) <= 1e-9 * np.outer(size, norms) + blur * (kind == "offsets")).all()


@pytest.mark.parametrize(
    ("kind", "lam", "standardize"),
    [("polynomial", 1e-10, True), ("near_collinear", 1e-9, True), ("scales", 1e-8, False)],
)
def test_hard_problems_match_eighty_digit_arithmetic(kind, lam, standardize):
    X, y = case(kind, 5, 40, 6)
    Z, target, scales = penalized(X, y, standardize, True)
    fit = linreg.ridge(X, y, lam, standardize=standardize)
    assert_allclose(fit.coef * scales, exact_weights(Z, target, lam), rtol=1e-6)


@pytest.mark.parametrize(("n", "p"), [(30, 4), (3000, 60), (40, 300), (70, 69), (70, 70)])
def test_matches_scikit_learn_behind_a_scaler(n, p):
    X, y = case("plain", 1, n, p)
    lams, Z = [100, 0.1, 3], standardized(X)
    path = linreg.ridge_path(X, y, lams)
    peer = RidgeCV(lams, store_cv_results=True).fit(Z, y)
    assert_allclose(path.loo_mse, peer.cv_results_.mean(axis=0), rtol=1e-8)
    alpha = linreg.equivalent_penalties("ridge", 3, y)["scikit-learn alpha"]
    assert_allclose(path.standardized_coefs.loc[3], Ridge(alpha).fit(Z, y).coef_, atol=1e-10)
    smoother = Z @ np.linalg.solve(Z.T @ Z + 3 * np.eye(p), Z.T)
    assert path.df[2] == pytest.approx(1 + np.trace(smoother))


@pytest.mark.parametrize("kind", ["plain", "wide", "dummies", "duplicates"])
@pytest.mark.parametrize("intercept", [True, False])
def test_loo_mse_is_a_refit_on_the_scale_of_all_rows(kind, intercept):
    X, y = case(kind, 2, 14, 6)
    lams, scaled = [0, 0.01, 5], X / penalized(X, y, True, intercept)[2]
    errors = [
        y[i]
        - linreg.ridge_path(
            np.delete(scaled, i, 0), np.delete(y, i), lams, standardize=False, intercept=intercept
        ).predict(scaled[[i]])[:, 0]
        for i in range(len(y))
    ]
    path = linreg.ridge_path(X, y, lams, intercept=intercept)
    assert_allclose(path.loo_mse, np.mean(np.square(errors), axis=0), rtol=1e-8)


def test_shrinks_slopes_and_never_the_intercept():
    X, y = FOUR_CORNERS
    for offset in 0, 1000:
        fit = linreg.ridge(X, y + offset, 1)
        assert_allclose([fit.intercept, *fit.coef], [10 + offset, 2.4, 0.8])


def test_new_rows_never_touch_the_scaling():
    assert_allclose(linreg.ridge([-1, 1], [-1, 1], 2).predict([10]), [5])


@pytest.mark.parametrize("kind", ["plain", "duplicates", "dummies", "offsets", "scales"])
@pytest.mark.parametrize("standardize", [True, False])
def test_zero_penalty_is_least_squares(kind, standardize):
    X, y = case(kind, 3, 50, 5)
    fit, plain = linreg.ridge(X, y, 0, standardize=standardize), linreg.ols(X, y)
    assert_allclose(fit.fitted, plain.fitted, atol=1e-10)
    assert fit.df == pytest.approx(plain.df)


def test_default_range_runs_from_least_squares_to_the_mean():
    X, y = case("plain", 4, 50, 5)
    assert_allclose(linreg.ridge_path(X, y).df[[0, -1]], [6, 1], atol=0.01)


def test_the_classic_abalone_trace():
    data = linreg.load_dataset("abalone")
    X, y = data.iloc[:, :-1], data.iloc[:, -1]
    path = linreg.ridge_path(X, y, np.exp(np.arange(-10, 20)))
    assert_allclose(path.coefs.iloc[0], linreg.ols(X, y).coef, rtol=1e-4)
    assert path.standardized_coefs.iloc[-1].abs().max() < 1e-4


def test_glmnet_penalties():
    y = [1, 1, 5, 5]
    assert linreg.equivalent_penalties("ridge", 6, y)["glmnet lambda"] == 3
    assert linreg.equivalent_penalties("lasso", 6, y)["glmnet lambda"] == 0.75
    with pytest.raises(linreg.LinregError, match="ridge or lasso"):
        linreg.equivalent_penalties("ols", 1, y)
