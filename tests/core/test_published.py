"""Other people's data, with certified or published answers."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import linreg

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NIST += [f"Wampler{number}" for number in range(1, 6)]
DIGITS = 8 if np.finfo(np.longdouble).eps < 1e-18 else 5
INFERENCE = ["estimate", "stderr", "t", "p"]


def expected(reference, name):
    return pd.read_csv(reference / "expected" / f"{name}.csv", index_col=0)


@pytest.mark.parametrize("name", NIST)
def test_nist_certified_values(reference, name):
    certified = json.loads((reference / "nist/certified.json").read_text())[name]
    data = pd.read_csv(reference / f"nist/{name}.csv")
    X = data.drop(columns="y")
    if X.shape[1] == 1:
        X = linreg.polynomial(X, degree=certified["degree"])
    fit = linreg.ols(X, data.y, intercept=certified["intercept"])
    table, tolerance = fit.term_table(), 1e-7 if name == "Filip" else 10**-DIGITS
    assert_allclose(table.estimate, certified["coef"], rtol=tolerance)
    assert_allclose(table.stderr, certified["se"], rtol=tolerance)
    assert_allclose([fit.sigma, fit.r2], [certified["residual_sd"], certified["r2"]], tolerance)


def test_ex0_with_its_column_of_ones(reference):
    data = np.loadtxt(reference / "ex0.txt")
    fit = linreg.ols(data[:, :2], data[:, 2])
    assert_allclose([fit.intercept, *fit.coef], [3.00774324, 0, 1.69532264], atol=1e-8)
    bare = linreg.ols(data[:, :2], data[:, 2], intercept=False)
    assert_allclose(bare.coef, [3.00774324, 1.69532264], atol=1e-8)


def test_abalone_with_sex_as_a_number(reference):
    data = np.loadtxt(reference / "abalone.txt")
    assert linreg.ols(data[:, :-1], data[:, -1]).correlation == pytest.approx(0.7265610337, 1e-9)


@pytest.mark.parametrize("name", ["abalone", "diabetes"])
def test_coefficient_tables_match_r(reference, name):
    data = linreg.load_dataset(name)
    table = linreg.ols(data.iloc[:, :-1], data.iloc[:, -1]).term_table()
    assert_allclose(table[INFERENCE], expected(reference, f"{name}_ols"), rtol=1e-9)


def test_prostate(reference):
    data = pd.read_csv(reference / "prostate.csv")
    features = data.iloc[:, :8]
    X, y = ((features - features.mean()) / features.std())[data.train], data.lpsa[data.train]
    table = linreg.ols(X, y).term_table()
    assert_allclose(table[INFERENCE], expected(reference, "prostate_ols_table3_2"), rtol=1e-9)
    ridge = linreg.ridge(X, y, 23.998908, standardize=False)
    lasso = linreg.lasso(X, y, 2 * len(y) * 0.209, standardize=False)
    found = np.column_stack([ridge.term_table().estimate, lasso.term_table().estimate])
    assert_allclose(found, expected(reference, "prostate_ridge_lasso"), atol=1e-6)
    assert ridge.df == pytest.approx(6)
