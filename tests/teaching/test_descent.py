import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import linreg
from linreg import LinregError, gradient_descent

X, Y = [1, 2, 3, 4, 5], [2, 1, 4, 3, 5]


@settings(max_examples=30)
@given(seed=st.integers(0, 999), terms=st.integers(1, 5), standardize=st.booleans())
def test_it_reaches_the_closed_form(seed, terms, standardize):
    random = np.random.default_rng(seed)
    X, y = random.normal(1, 1, (40, terms)), random.normal(size=40)
    columns = np.column_stack([np.ones(40), X])
    closed = np.linalg.solve(columns.T @ columns, columns.T @ y)
    descent = gradient_descent(X, y, standardize=standardize)
    assert descent.converged
    assert_allclose([descent.intercept, *descent.coef], closed, atol=1e-9)
    assert_allclose(descent.predict(X), columns @ closed, atol=1e-9)
    assert descent.df == pytest.approx(terms + 1)
    assert (np.diff(descent.losses) < 1e-14).all()


def test_each_step_is_the_textbook_update():
    descent = gradient_descent(X, Y, 0.05, 7, standardize=False)
    columns, theta = np.column_stack([np.ones(5), X]), np.zeros(2)
    assert len(descent.track) == 8 and not descent.converged and not descent.diverged
    for point, loss in zip(descent.track, descent.losses, strict=True):
        errors = columns @ theta - Y
        assert_allclose([*point, loss], [*theta, np.mean(errors**2)], atol=1e-13)
        theta = theta - 0.05 * 2 / 5 * columns.T @ errors


def test_the_rate_limit_divides_convergence_from_divergence():
    limit = gradient_descent(X, Y, standardize=False).rate_limit
    assert gradient_descent(X, Y, 0.99 * limit, standardize=False).coef.item() == pytest.approx(0.8)
    wild = gradient_descent(X, Y, 1.01 * limit, 10_000, standardize=False)
    assert wild.diverged and wild.losses[-1] > 1e20 and np.isfinite(wild.track).all()
    assert "diverged" in repr(wild)


def test_one_standardised_feature_needs_one_step():
    descent = gradient_descent(1_700_000_000 + np.arange(5), [1, 3, 5, 7, 9])
    assert len(descent.track) == 2 and descent.coef.item() == pytest.approx(2)


def test_a_large_offset_in_y_does_not_end_it_early():
    X = np.column_stack([np.arange(6), [1, 3, 2, 5, 4, 6]])
    assert_allclose(gradient_descent(X, 1e8 + X @ [1, 2]).coef, [1, 2], rtol=1e-4)


def test_abalone_with_its_category_and_a_constant_column():
    frame = linreg.load_dataset("abalone")
    X, y = frame.drop(columns="rings"), frame["rings"]
    descent = gradient_descent(X.assign(constant=0.1), y)
    assert_allclose(descent.coef, [*linreg.ols(X, y).coef, 0], atol=1e-6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rate": 0}, "rate"),
        ({"rate": np.nan}, "rate"),
        ({"steps": -1}, "steps"),
        ({"steps": 2.5}, "steps"),
        ({"rate": 1.5}, "diverges: rate must be below 1"),
        ({"rate": 1e-9}, "has not converged"),
    ],
)
def test_refusals_name_the_cause(options, cause):
    with pytest.raises(LinregError, match=cause):
        gradient_descent(X, Y, **options)
