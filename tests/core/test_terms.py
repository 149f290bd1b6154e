"""A fit owns its terms: it learns them from its training rows, and applies them to raw ones."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import linreg
from linreg.design.rows import encode
from linreg.evaluation.folds import make_folds

VALUES = {"ols": [0], "lwlr": [2.0], "ridge": [0.5, 20], "lasso": [0.5, 20]}


def skewed(seed, n=24):
    random = np.random.default_rng(seed)
    x, group = random.lognormal(size=n), ["a", *random.choice(["b", "c"], n - 1)]
    return pd.DataFrame({"x": x, "g": group, "y": np.sin(x) + random.normal(size=n)})


def test_powers_reach_a_fit_to_the_prepared_rows_and_its_predictions():
    frame = linreg.load_dataset("ex0")
    data = linreg.prepare(frame, "y", ["x"], powers=("x", 3), test=0.2)
    cubic = np.polynomial.Polynomial.fit(data.X_train.x, data.y_train, 3)
    fit = linreg.ols(data.X_train, data.y_train)
    assert list(fit.coef.index) == ["x", "(x − 0.5)^2", "(x − 0.5)^3"]
    assert_allclose(fit.predict([0.1, 2]), cubic(np.array([0.1, 2])))
    assert_allclose(fit.predict(data.X_test), cubic(data.X_test.x))
    assert linreg.lwlr(data.X_train, data.y_train, 0.1).design.terms == ("x",)
    assert not frame.attrs


@pytest.mark.parametrize("method", ["ridge", "lasso"])
@given(st.integers(0, 99), st.sampled_from([4, "loo"]))
def test_each_fold_learns_its_own_centre_and_baseline(method, seed, folds):
    data = linreg.prepare(skewed(seed), "y", ["x", "g"], powers=("x", 3))
    X, y, values = data.X_train, data.y_train, VALUES[method]
    labels, squares = make_folds(len(y), folds, 0, True, None).labels, []
    for held in (labels == fold for fold in np.unique(labels)):
        sweep = linreg.METHODS[method].sweep(X[~held], y[~held], values)
        levels = sweep.design.levels["g"]
        known = X[held].assign(g=X.g[held].where(X.g[held].isin(levels), levels[0]))
        squares.append((sweep.predict(known) - y[held].to_numpy()) ** 2)
    found = linreg.cross_validate(method, X, y, values, folds)
    assert_allclose(found.mse, np.hstack(squares).mean(axis=1), rtol=1e-6)


@pytest.mark.parametrize("method", VALUES)
def test_row_weights_travel_with_the_rows(method):
    frame = skewed(1)
    counts = np.random.default_rng(0).integers(1, 4, len(frame))
    repeated, chosen = frame.loc[frame.index.repeat(counts)], linreg.METHODS[method]
    weighted = chosen.solve(
        encode(frame[["x", "g"]], frame.y, weights=counts), np.array(VALUES[method])
    )
    expected = chosen.sweep(repeated[["x", "g"]], repeated.y, VALUES[method])
    assert_allclose(weighted.predict(frame), expected.predict(frame), atol=1e-8)


def test_each_fitted_row_can_be_traced_to_the_table():
    data = linreg.prepare(skewed(0, 6).assign(x=[1, np.nan, 3, 4, np.nan, 9]), "y", ["x"])
    assert linreg.ols(data.X_train, data.y_train).row_table().index.tolist() == [1, 3, 4, 6]


@pytest.mark.parametrize("x", [[Decimal(v) for v in "1249"], np.array([1.0, 2, 4, 9], object)])
def test_numbers_of_any_type_are_numbers(x):
    data = linreg.prepare(pd.DataFrame({"x": x, "y": [3, 5, 9, 19]}), "y", ["x"])
    assert linreg.ols(data.X_train, data.y_train).coef.to_dict() == {"x": pytest.approx(2)}


def test_small_integers_do_not_overflow_the_training_range():
    x = np.int8([-80, -40, 0, 35, 70])
    data = linreg.prepare(pd.DataFrame({"x": x, "y": 2.0 * x}), "y", ["x"])
    found = linreg.predict_rows(data, linreg.ols(data.X_train, data.y_train), {"x": 10})
    assert found.prediction[1] == pytest.approx(20)
