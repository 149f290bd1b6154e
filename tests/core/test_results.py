"""What holds for every method in the table."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

import linreg
from linreg import METHODS, LinregError
from tests.core.cases import case, penalized

every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
linear_methods = pytest.mark.parametrize("name", ["ols", "ridge", "lasso"])
penalized_methods = pytest.mark.parametrize("name", ["ridge", "lasso"])
pytestmark = pytest.mark.filterwarnings("error")


@every_method
def test_a_large_offset_costs_no_digits(method):
    x = 1_700_000_000 + np.arange(5)
    fit = method.fit(x, [1, 3, 5, 7, 9], 2 if method.name == "lwlr" else 0)
    assert_allclose(fit.predict(x + 1), [3, 5, 7, 9, 11], rtol=1e-12)


@linear_methods
@pytest.mark.parametrize("n", [20, 9000])
def test_extreme_units_change_only_the_coefficients(name, n):
    X, y = case("plain", 0, n, 3)
    units = np.array([1e-200, 1, 1e200])
    for chosen in units, np.minimum(units, 1):
        fit = METHODS[name].fit(X * chosen, y * 1e100, 1e100 if name == "lasso" else 1)
        assert_allclose(fit.coef / 1e100 * chosen, METHODS[name].fit(X, y, 1).coef)


@every_method
@pytest.mark.parametrize("container", [np.array, pd.DataFrame])
def test_inputs_and_results_never_change_each_other(method, container):
    original, original_y = case("plain", 1, 20, 2)
    X, y, values = container(original), original_y.copy(), np.array([2.0, 1.0])
    fit, sweep = method.fit(X, y, 2), method.sweep(X, y, values)
    linreg.cross_validate(method.name, X, y, values)
    assert_array_equal(X, original)
    assert_array_equal(y, original_y)
    X[:], y[:], values[:] = 0, 0, 0
    expected = method.fit(original, original_y, 2).residuals
    assert_allclose(fit.residuals, expected)
    assert_allclose(original_y - sweep.predict(original)[0], expected)


@every_method
def test_results_are_immutable_and_survive_pickling(method):
    X, y = case("plain", 2, 20, 2)
    fit, sweep = method.fit(X, y, 2), method.sweep(X, y)
    for array in fit.fitted, fit.residuals, fit.y, sweep.values:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(AttributeError):
        fit.fitted = None
    assert_array_equal(pickle.loads(pickle.dumps(fit)).predict(X), fit.predict(X))
    validation = linreg.cross_validate(method.name, X, y)
    assert pickle.loads(pickle.dumps(validation)).best == validation.best


def test_editing_a_returned_table_leaves_the_result_alone():
    path = linreg.ridge_path(*case("plain", 2, 20, 2), [1])
    fit = path.at(1)
    coef, coefs = fit.coef, path.coefs
    coef[:], coefs[:] = 0, 0
    assert fit.coef.all()
    assert_array_equal(path.coefs.iloc[0], fit.coef)


@every_method
def test_printing_keeps_names_as_text(method):
    X, y = case("plain", 3, 20, 1)
    X = pd.DataFrame({"<b>x</b>": X[:, 0], "<i>flat": 1})
    results = method.fit(X, y, 1), method.sweep(X, y), linreg.cross_validate(method.name, X, y)
    for result in results:
        assert "20 rows" in repr(result)
        assert "<table" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
        assert "<i>" not in result._repr_html_()


@every_method
@pytest.mark.parametrize(("n", "p"), [(60, 3), (5000, 8)])
def test_a_sweep_is_its_fits(method, n, p):
    X, y = case("offsets", 4, n, p)
    sweep = method.sweep(X[:40], y[:40], [9, 1.5, 3, 1e9])
    table, predictions = sweep.scores(X, y), sweep.predict(X)
    for i, value in enumerate(sweep.values):
        fit = method.fit(X[:40], y[:40], value)
        scores = fit.score(X, y)
        assert_allclose(predictions[i], fit.predict(X), atol=1e-9)
        assert_allclose(sweep.at(value).fitted, fit.fitted, atol=1e-9)
        assert_allclose(table.iloc[i], [getattr(scores, name) for name in table], rtol=1e-6)
        assert sweep.df[i] == pytest.approx(fit.df)


@penalized_methods
@pytest.mark.parametrize("standardize", [True, False])
def test_objective_and_l1_norm_are_on_the_penalised_scale(name, standardize):
    X, y = case("plain", 5, 30, 4)
    path = METHODS[name].sweep(X, y, [5, 0.5], standardize=standardize)
    w = path.coefs.to_numpy() * penalized(X, y, standardize, True)[2]
    rss = ((path.intercepts[:, None] + path.coefs.to_numpy() @ X.T - y) ** 2).sum(axis=1)
    penalty = (np.abs(w) ** (2 if name == "ridge" else 1)).sum(axis=1)
    assert_allclose(path.objective, rss + path.lams * penalty)
    assert_allclose(path.l1_norm, np.abs(w).sum(axis=1))


@linear_methods
@pytest.mark.parametrize(
    ("X", "y"),
    [([3], [7]), ([1, 2, 4], [0.1] * 3), ([5, 5], [1, 3]), (["a", "a"], [1, 3]), ([0, 0], [0, 0])],
    ids=["one row", "constant y", "constant x", "one category", "zeros"],
)
def test_with_nothing_to_learn_the_fit_is_the_mean(name, X, y):
    sweep = METHODS[name].sweep(X, y)
    fit = sweep.at(0)
    assert_allclose(sweep.predict(X), np.mean(y))
    assert not fit.coef.any()
    assert np.isnan(fit.correlation)
    assert sweep.scores(X, y).correlation.isna().all()
    assert np.isnan(fit.r2) if np.ptp(y) == 0 else fit.r2 == pytest.approx(0, abs=1e-15)
    assert len(fit.row_table()) == fit.model_table()["n"] == len(y)
    assert "intercept" in repr(fit)
    if len(y) > 1:
        assert np.isfinite(linreg.cross_validate(name, X, y, folds="loo").mse).all()


@linear_methods
def test_two_rows(name):
    assert_allclose(METHODS[name].fit([1, 3], [2, 8], 0).predict([2, 5]), [5, 14])
    assert_allclose(linreg.cross_validate(name, [1, 3], [2, 8], folds="loo").mse, 36)


@penalized_methods
@pytest.mark.parametrize("lam", [-1, np.nan, np.inf, None, "big", [1, 2]])
def test_a_bad_penalty_is_refused_by_name(name, lam):
    with pytest.raises(LinregError, match="lam"):
        METHODS[name].fit([1, 2], [1, 2], lam)


def test_scores_match_scikit_learn_and_r2_may_be_negative():
    y, predicted = np.array([1, 2, 4, 3.0]), np.array([11, 13, 15, 13.0])
    scores = linreg.score(y, predicted)
    assert scores.r2 == pytest.approx(metrics.r2_score(y, predicted))
    assert scores.r2 < 0
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(y, predicted))
    assert scores.rmse == pytest.approx(metrics.root_mean_squared_error(y, predicted))
    assert scores.correlation == pytest.approx(np.corrcoef(y, predicted)[0, 1])
    assert_allclose(linreg.score(y, [predicted, y]).mse, [scores.mse, 0])


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, linreg; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"streamlit", "plotly", "sklearn", "scipy.stats"} & set(loaded)
