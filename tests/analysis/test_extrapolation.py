import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

import linreg
from linreg.design.matrix import Design
from linreg.workflow.extrapolation import Reach


def reach(X):
    return Reach.of(Design.learn(X), X)


def correlated(random, n, terms):
    common = random.normal(size=(n, 1))
    return pd.DataFrame(common + 0.3 * random.normal(size=(n, terms))).add_prefix("x")


@given(st.integers(0, 99), st.integers(1, 6), st.sampled_from([1e-150, 1.0, 1e150]))
def test_a_row_is_excluded_when_its_leverage_passes_the_greatest(seed, terms, unit):
    random = np.random.default_rng(seed)
    X, new = correlated(random, 40, terms), 1.5 * correlated(random, 60, terms)
    fit = sm.OLS(random.normal(size=40), sm.add_constant(X)).fit()
    leverage = fit.get_prediction(sm.add_constant(new)).var_pred_mean / fit.scale
    expected = leverage > fit.get_influence().hat_matrix_diag.max()
    assert np.array_equal(reach(X * unit).excludes(new * unit), expected)


@given(st.integers(2, 12), st.integers(1, 12), st.integers(0, 99))
def test_no_training_row_is_excluded(n, terms, seed):
    X = pd.DataFrame(np.random.default_rng(seed).integers(0, 3, (n, terms)) / 10).add_prefix("x")
    assert not reach(X).excludes(X).any()


def test_a_row_that_breaks_an_exact_relation_is_excluded():
    X = correlated(np.random.default_rng(0), 50, 2).eval("total = x0 + x1")
    new = pd.DataFrame({"x0": 0.1, "x1": 0.2, "total": [0.3, 0.31]})
    assert list(reach(X).excludes(new)) == [False, True]


def test_with_more_terms_than_rows_like_rows_pass_and_unlike_ones_do_not():
    random = np.random.default_rng(0)
    X, like = correlated(random, 40, 200), correlated(random, 200, 200)
    unlike = pd.DataFrame(random.normal(size=like.shape), columns=like.columns)
    assert reach(X).excludes(like).mean() < 0.05
    assert reach(X).excludes(unlike).all()


def test_the_typical_row_is_a_real_one_where_the_medians_cannot_go_together():
    parts = np.random.default_rng(0).dirichlet([0.3, 0.3, 0.3], size=80)
    frame = pd.DataFrame(parts, columns=list("abc")).assign(y=np.arange(80))
    shares, free = (linreg.prepare(frame, "y", list(names)) for names in ("abc", "ab"))
    assert free.typical_row().iloc[0].tolist() == frame[["a", "b"]].median().tolist()
    assert shares.typical_row().iloc[0].tolist() in parts.tolist()
    assert shares.typical_row().sum(axis=None) == pytest.approx(1)


@pytest.mark.parametrize("method", linreg.METHODS)
def test_predict_rows_marks_usual_values_that_do_not_go_together(method):
    random = np.random.default_rng(0)
    frame = correlated(random, 100, 2).assign(y=random.normal(size=100))
    problem = linreg.prepare(frame, "y", ["x0", "x1"])
    fit = linreg.METHODS[method].fit(problem.X_train, problem.y_train, 2.0)
    table = linreg.predict_rows(problem, fit, {"x0": [1.5, 1.5, None], "x1": [1.5, -1.5, 0]})
    assert not table.outside_range.any()
    assert table.impossible_combination.tolist() == [False, True, False]
    assert table.note[1] == "" and table.note[2].startswith("No training row combines")
