from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import TimeSeriesSplit

import linreg
from linreg import METHODS, LinregError, cross_validate
from linreg.evaluation.held_out import held_out
from linreg.workflow.analysis import Split
from tests.core.cases import case
from tests.core.test_validation import VALUES


def refitted(method, X, y, splits):
    X = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
    sweeps = ((METHODS[method].sweep(X.iloc[a], y[a], VALUES[method]), b) for a, b in splits)
    return np.hstack([sweep.predict(X.iloc[held]) for sweep, held in sweeps])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("folds", [4, "loo", 0.3])
def test_predictions_are_those_of_a_refit(method, folds):
    X, y = case("plain", 0, 40, 3)
    found = held_out(method, X, y, VALUES[method], folds, shuffle=False)
    groups = [found.rows[found.folds == fold] for fold in np.unique(found.folds)]
    splits = [(np.delete(np.arange(40), held), held) for held in groups]
    assert_allclose(found.predicted, refitted(method, X, y, splits))
    pooled = cross_validate(method, X, y, VALUES[method], folds, shuffle=False)
    assert_allclose(np.mean(found.errors**2, axis=1), pooled.mse)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("powers", [None, ("t", 3)])
@pytest.mark.parametrize(("n", "size"), [(16, 2), (81, 10)])
def test_forward_folds_are_scikit_learns_time_series_split(method, powers, n, size):
    X, y = case("plain", 1, n, 2)
    frame = pd.DataFrame({"t": np.arange(n), "a": X[:, 0], "b": X[:, 1], "y": y})
    X = linreg.prepare(frame, "y", ["t", "a", "b"], powers=powers).X_train
    expected = refitted(method, X, y, TimeSeriesSplit(4, test_size=size).split(X))
    arguments = method, X, y, VALUES[method], 4
    assert_allclose(held_out(*arguments, forward=True).predicted, expected, rtol=1e-6)
    mse = np.mean((expected - y[-4 * size :]) ** 2, axis=1)
    assert_allclose(cross_validate(*arguments, forward=True).mse, mse, rtol=1e-6)
    some = held_out(*arguments, forward=True, only=np.array([0, n - 2 * size - 1, n - 1]))
    assert_array_equal(some.rows, [n - 2 * size - 1, n - 1])
    assert_allclose(some.predicted, expected[:, [2 * size - 1, -1]], rtol=1e-6)


def test_forward_folds_without_a_quick_route(monkeypatch):
    monkeypatch.setitem(METHODS, "fifth", replace(METHODS["ridge"], name="fifth", held_out=None))
    X, y = case("plain", 2, 50, 3)
    plain, quick = (held_out(name, X, y, [1, 9], forward=True) for name in ("fifth", "ridge"))
    assert_allclose(plain.errors, quick.errors)


@pytest.mark.parametrize("folds", ["loo", 0, 50])
def test_impossible_forward_folds_are_refused(folds):
    with pytest.raises(LinregError, match=r"(?i)forward folds"):
        cross_validate("ols", *case("plain", 2, 50, 3), folds=folds, forward=True)


def test_a_bandwidth_chosen_on_co2_holds_up_on_the_last_rows(reference):
    frame = pd.read_csv(reference / "analyses" / "co2.csv", parse_dates=["date"])
    frame["years"] = (frame["date"] - frame["date"].min()).dt.days / 365.25
    data = linreg.prepare(frame, "co2", ["years"], test=0.2, shuffle=False)
    folding = Split("last").folding(len(data.y_train))
    tuning = cross_validate("lwlr", data.X_train, data.y_train, **folding)
    tested = linreg.lwlr(data.X_train, data.y_train, tuning.best).score(data.X_test, data.y_test)
    assert data.time_ordered
    assert tuning.rmse.min() < tested.rmse < 1.5 * tuning.rmse.min()
