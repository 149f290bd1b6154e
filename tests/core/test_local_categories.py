"""LWLR sums the rows of each category apart. The answers must be those of plain least squares."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from linreg import lwlr, lwlr_path
from linreg.solvers.local import elimination, products

ROWS = 1600


def one_category(random):
    labels = random.choice(list("abc"), ROWS, p=[0.7, 0.29, 0.01])
    return {"u": random.random(ROWS), "kind": labels, "v": 1e3 + random.normal(size=ROWS)}


def two_categories(random):
    return one_category(random) | {"dose": random.choice([2.5, 40.0], ROWS)}


def only_categories(random):
    return {"a": random.choice(list("xyz"), ROWS), "b": random.choice(list("pq"), ROWS)}


def nearly_two_values(random):
    return one_category(random) | {"flag": np.where(np.arange(ROWS) == 1, 0.5, np.arange(ROWS) % 2)}


def more_flags_than_pay(random):
    return {f"flag {j}": random.integers(0, 2, ROWS) for j in range(7)}


def smoother_row(matrix, query, k, kernel, intercept):
    squares = np.sum(((matrix - query) / matrix.std(axis=0)) ** 2, axis=1)
    root = np.exp(-(squares if kernel == "gaussian" else np.sqrt(squares)) / (4 * k**2))
    if intercept:
        matrix = np.column_stack([np.ones(len(matrix)), matrix - query])
        query = np.eye(matrix.shape[1])[0]
    return query @ np.linalg.pinv(matrix * root[:, None]) * root


@pytest.mark.parametrize(("kernel", "intercept"), [("gaussian", True), ("exponential", False)])
@pytest.mark.parametrize(
    "columns",
    [one_category, two_categories, only_categories, nearly_two_values, more_flags_than_pay],
)
def test_grouped_sums_give_the_plain_fit(columns, kernel, intercept, monkeypatch):
    # Elimination would cover for any answer that this one failed to give.
    monkeypatch.setattr(elimination, "fill_in", lambda *arguments: None)
    random, k, rows = np.random.default_rng(5), 2.0, np.array([0, 1, 700, ROWS - 1])
    X, y = pd.DataFrame(columns(random)), random.normal(size=ROWS)
    fit = lwlr(X, y, k, kernel=kernel, intercept=intercept)
    assert products.Products(fit._smoother.sample).groups > 1

    matrix = fit.matrix
    shares = np.array([smoother_row(matrix, matrix[i], k, kernel, intercept) for i in rows])
    assert_allclose(fit.fitted[rows], shares @ y, atol=1e-9)
    assert_allclose(fit.leverage[rows], shares[np.arange(len(rows)), rows], rtol=1e-7)
    found = fit.intervals(X.iloc[rows])
    assert_allclose(found.fit, shares @ y, atol=1e-9)
    odds = ((found.prediction_high - found.fit) / (found.confidence_high - found.fit)) ** 2
    assert_allclose(1 / (odds - 1), np.sum(shares**2, axis=1), rtol=1e-7)

    left_out = [
        smoother_row(np.delete(matrix, i, 0), matrix[i], k, kernel, intercept) @ np.delete(y, i)
        for i in rows
    ]
    path = lwlr_path(X, y, [k], kernel=kernel, intercept=intercept)
    assert_allclose(path.training(rows).loo[0], left_out, atol=1e-9)
