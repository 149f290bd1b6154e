from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linreg import METHODS, LinregError, cross_validate
from linreg.evaluation.folds import make_folds
from linreg.support import progress
from tests.core.cases import KINDS, case, seeds

VALUES = {"ols": [0], "lwlr": [1.5, 4], "ridge": [30, 1e-3, 1], "lasso": [30, 0.05, 1]}


def refitted_errors(method, X, y, values, labels, **options):
    """Squared errors (values, rows) from the public function on each fold's training rows."""
    errors = np.empty((len(values), len(y)))
    for label in np.unique(labels):
        held = labels == label
        sweep = METHODS[method].sweep(X[~held], y[~held], values, **options)
        errors[:, held] = (sweep.predict(X[held]) - y[held]) ** 2
    return errors


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("n", [17, 90])
def test_each_fold_equals_a_fit_to_its_training_rows(method, intercept, n):
    X, y = case("plain", 0, n, 3)
    labels = np.random.default_rng(0).permutation(np.arange(n) % 7 % 5)
    errors = refitted_errors(method, X, y, VALUES[method], labels, intercept=intercept)
    result = cross_validate(method, X, y, VALUES[method], labels, intercept=intercept)
    fold_mse = np.array([errors[:, labels == fold].mean(axis=1) for fold in range(5)])
    assert_allclose(result.fold_mse, fold_mse)
    assert_allclose(result.mse, errors.mean(axis=1))
    variance = np.average((fold_mse - result.mse) ** 2, axis=0, weights=np.bincount(labels))
    assert_allclose(result.stderr, np.sqrt(variance / 4))


@pytest.mark.parametrize("method", ["ridge", "lasso"])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("ties", "dummies")])
@settings(max_examples=4)
@given(seeds, st.sampled_from([4, "loo"]), st.booleans())
def test_fast_routes_equal_refitting_on_hard_problems(method, kind, seed, folds, standardize):
    X, y = case(kind, seed, n=12 if kind == "wide" else 40)
    labels = make_folds(len(y), folds, 0, True, None).labels
    errors = refitted_errors(method, X, y, VALUES[method], labels, standardize=standardize)
    result = cross_validate(method, X, y, VALUES[method], folds, standardize=standardize)
    assert_allclose(result.mse, errors.mean(axis=1), rtol=1e-7)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("intercept", [True, False])
def test_leave_one_out_learns_the_scaling_without_the_row(method, intercept):
    X, y = case("plain", 1, 40, 3)
    X = np.column_stack([X, np.arange(40) == 7, np.full(40, 2.0)])
    X[3, 0], X[5, 1] = 6, 40
    errors = refitted_errors(method, X, y, VALUES[method], np.arange(40), intercept=intercept)
    result = cross_validate(method, X, y, VALUES[method], "loo", intercept=intercept)
    assert_allclose(result.mse, errors.mean(axis=1), rtol=1e-9)
    assert_allclose(result.stderr, errors.std(axis=1, ddof=1) / np.sqrt(40), rtol=1e-9)
    assert result.fold_mse is None


@pytest.mark.parametrize("folds", [3, "loo"])
def test_a_wild_held_out_row_leaves_no_trace_in_its_fold(folds):
    X, y = case("plain", 2, 60, 3)
    X[0, 0] = 1e12
    labels = make_folds(60, folds, 0, True, None).labels
    errors = refitted_errors("ridge", X, y, [1.0], labels)
    assert_allclose(cross_validate("ridge", X, y, [1.0], folds).mse, errors.mean(), rtol=1e-10)


def test_file_order_matches_a_scikit_learn_pipeline_on_many_rows():
    X, y = case("plain", 3, 20_003, 12)
    pipeline = make_pipeline(StandardScaler(), Ridge(500))
    peer = -cross_val_score(pipeline, X, y, cv=KFold(10), scoring="neg_mean_squared_error")
    for layout in X, pd.DataFrame(X):
        result = cross_validate("ridge", layout, y, [500], shuffle=False)
        assert_allclose(result.fold_mse[:, 0], peer, rtol=1e-10)


def test_leave_one_out_over_many_blocks_is_press():
    X, y = case("plain", 4, 5000, 3)
    fit = METHODS["ols"].fit(X, y)
    press = (fit.residuals / (1 - fit.leverage)) ** 2
    result = cross_validate("ridge", X, y, np.arange(100), "loo")
    assert_allclose(
        [result.mse[0], result.stderr[0]], [press.mean(), press.std(ddof=1) / 5000**0.5]
    )


@pytest.mark.parametrize("method", METHODS)
def test_holdout_in_file_order_scores_the_last_rows(method):
    X, y = case("plain", 5, 40, 2)
    errors = refitted_errors(method, X, y, VALUES[method], np.arange(40) >= 30)[:, 30:]
    result = cross_validate(method, X, y, VALUES[method], 0.25, shuffle=False)
    assert result.scored_rows == 10
    assert_allclose(result.fold_mse, [errors.mean(axis=1)])
    assert_allclose(result.stderr, errors.std(axis=1, ddof=1) / np.sqrt(10))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("folds", [10, "loo", 0.5])
def test_a_scored_sample_still_trains_on_every_other_row(method, folds):
    X, y = case("plain", 6, 40, 2)
    plan = make_folds(40, folds, 3, True, 6)
    errors = refitted_errors(method, X, y, VALUES[method], plan.labels)[:, plan.rows]
    result = cross_validate(method, X, y, VALUES[method], folds, 3, max_scored=6)
    assert result.scored_rows == 6
    assert_allclose(result.mse, errors.mean(axis=1))


def test_a_method_without_a_fast_route_is_refitted(monkeypatch):
    X, y = case("plain", 7, 30, 3)
    monkeypatch.setitem(METHODS, "fifth", replace(METHODS["ridge"], held_out=None))
    assert_allclose(cross_validate("fifth", X, y).fold_mse, cross_validate("ridge", X, y).fold_mse)


def test_the_seed_alone_decides_the_folds():
    X, y = case("plain", 8, 50, 3)
    plain = cross_validate("ols", X, y, seed=1).fold_mse
    assert_allclose(cross_validate("lasso", X, y, [0], seed=1).fold_mse, plain)
    assert_array_equal(cross_validate("ols", X, y, seed=1).fold_mse, plain)
    assert not np.allclose(cross_validate("ols", X, y, seed=2).fold_mse, plain)


@pytest.mark.parametrize("method", ["ridge", "lasso", "lwlr"])
def test_best_and_one_se_on_the_default_values(method):
    X, y = case("plain", 9, 40, 8)
    result = cross_validate(method, X, y)
    assert_allclose(result.values, METHODS[method].default_values(X, y))
    best = result.mse.argmin()
    assert result.best == result.values[best]
    assert result.one_se == result.values[result.mse <= (result.mse + result.stderr)[best]].max()


def test_word_when_the_best_value_is_at_the_edge():
    X, y = case("plain", 9, 20, 8)
    y = y + 3 * np.random.default_rng(0).normal(size=20)
    best = cross_validate("ridge", X, y).best
    edges = {"low": [100, 10], "high": [0.01, 0.1], None: [0.01, 1, 100]}
    for edge, factors in edges.items():
        result = cross_validate("ridge", X, y, best * np.array(factors))
        assert result.at_edge == edge
        assert ("edge" in repr(result)) == bool(edge)


@pytest.mark.parametrize("method", ["ols", "ridge", "lasso"])
def test_a_category_missing_from_a_fold_is_predicted_as_the_baseline(method):
    result = cross_validate(method, list("aaabbbc"), [1, 1, 1, 5, 5, 5, 11], [0], "loo")
    assert_allclose(result.mse, (11 - 1) ** 2 / 7)


@pytest.mark.parametrize("method", METHODS)
def test_a_watcher_can_cancel(method):
    def cancel(done):
        if 0 < done < 1:
            raise InterruptedError

    with progress.watch(cancel), pytest.raises(InterruptedError):
        cross_validate(method, *case("plain", 0, 30, 2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "forest"}, "method must be"),
        *[({"folds": bad}, "folds must be") for bad in (1, 13, 2.5, "all", None, True)],
        ({"folds": [0, 1]}, "2 labels for 12 rows"),
        ({"folds": ["a"] * 12}, "2 different labels"),
        ({"folds": [0, None] + [1] * 10}, "row 2"),
        ({"seed": -1}, "seed"),
        ({"max_scored": 0}, "max_scored"),
        ({"values": [1, -1]}, "lam"),
        ({"values": []}, "lam"),
        ({"method": "lwlr", "values": [0]}, "k must"),
        ({"kernel": "gaussian"}, "no option 'kernel'"),
    ],
)
def test_refusals(arguments, message):
    X, y = case("plain", 0, 12, 2)
    with pytest.raises(LinregError, match=message):
        cross_validate(**{"method": "ridge", "X": X, "y": y} | arguments)
