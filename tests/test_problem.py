import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linreg
from linreg import LinregError, prepare
from linreg.workflow.ranges import opening_method


def table(n=20):
    random = np.random.default_rng(1)
    return pd.DataFrame({"a": random.normal(size=n), "b": random.normal(size=n), "y": range(n)})


@given(st.integers(4, 60), st.floats(0, 0.7), st.integers(0, 99), st.booleans())
def test_a_split_puts_each_row_on_one_side(n, share, seed, shuffle):
    data = prepare(table(n), "y", ["a"], test=share, seed=seed, shuffle=shuffle)
    assert sorted([*data.y_train.index, *data.y_test.index]) == list(range(1, n + 1))
    assert len(data.y_test) == round(share * n)
    assert (data.y_train == data.X_train.index - 1).all()


def test_leaving_rows_out_moves_no_other_row_across_the_split():
    whole = prepare(table(), "y", ["a"], test=0.3)
    fewer = prepare(table(), "y", ["a"], test=0.3, without=[1, 2, 3])
    assert set(fewer.y_test.index) == set(whole.y_test.index) - {1, 2, 3}
    assert set(fewer.y_train.index) == set(whole.y_train.index) - {1, 2, 3}


def test_unshuffled_test_rows_are_the_last():
    assert list(prepare(table(), "y", ["a"], test=0.1, shuffle=False).y_test.index) == [19, 20]


def test_only_the_columns_in_use_lose_rows():
    frame = table()
    frame.loc[4, "a"] = frame.loc[7, "b"] = np.nan
    before = frame.copy()
    assert list(prepare(frame, "y", ["a"]).incomplete_rows) == [5]
    assert list(prepare(frame, "y", ["a", "b"], categories=["b"]).incomplete_rows) == [5, 8]
    assert frame.equals(before)


def test_a_test_row_with_an_unseen_category_is_counted_and_the_rest_can_be_predicted():
    frame = table(6).assign(b=list("ppqqpz"))
    data = prepare(frame, "y", ["a", "b"], test=[5, 6])
    assert list(data.unseen_rows) == [6]
    assert len(linreg.ols(data.X_train, data.y_train).predict(data.X_test)) == 1


def test_the_target_is_standardised_on_training_rows_alone():
    data = prepare(table(3).assign(y=[0, 2, 100]), "y", ["a"], test=[3], standardize_target=True)
    assert (list(data.y_train), list(data.y_test)) == ([-1, 1], [99])


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1.7e9, 1e6), (5, 1e-5)])
def test_degree_20_loses_no_term_whatever_the_units(offset, unit):
    ex0 = linreg.load_dataset("ex0")
    data = prepare(ex0.assign(x=offset + unit * ex0.x), "y", ["x"], powers=("x", 20))
    fit = linreg.ols(data.X_train, data.y_train)
    assert fit.dropped == {}
    np.testing.assert_allclose(
        fit.fitted, np.polynomial.Chebyshev.fit(ex0.x, ex0.y, 20)(ex0.x), atol=1e-6
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"features": []}, "at least one feature"),
        ({"features": ["y"]}, "both the target"),
        ({"features": ["c"]}, "no column 'c'"),
        ({"categories": ["y"]}, "must be a column of numbers"),
        ({"without": [21]}, "no row 21"),
        ({"train": [1, 2], "test": [2]}, "Row 2 is both"),
        ({"test": 1.5}, "test must be"),
        ({"without": range(1, 21)}, "No training rows"),
    ],
)
def test_refusals_name_the_cause(arguments, message):
    with pytest.raises(LinregError, match=message):
        prepare(table(), "y", **{"features": ["a"]} | arguments)


@pytest.mark.parametrize(
    ("rows", "features", "method"),
    [(50, 3, "ols"), (200_000, 1, "lwlr"), (12, 10, "ols"), (11, 10, "ridge"), (20, 201, "ridge")],
)
def test_several_features_open_on_least_squares_if_rows_are_spare(rows, features, method):
    frame = pd.DataFrame(np.random.default_rng(0).random((rows, features + 1))).add_prefix("c")
    assert opening_method(prepare(frame, "c0", frame.columns[1:])) == method


@pytest.mark.parametrize(
    ("cells", "method"),
    [(pd.date_range("2020", periods=12), "ols"), (list("abc") * 4, "ols"), ([1.0] * 12, "ols")],
)
def test_a_date_opens_on_its_trend_and_labels_on_their_means(cells, method):
    frame = pd.DataFrame({"x": cells, "y": np.arange(12.0)})
    assert opening_method(prepare(frame, "y", ["x"])) == method


def test_rows_may_be_a_mask_or_one_number_and_a_category_one_name():
    frame = linreg.load_dataset("diabetes")
    data = prepare(frame, "progression", ["sex"], test=frame.bmi > 30, without=5, categories="sex")
    assert data.y_test.index.tolist() == (np.flatnonzero(frame.bmi > 30) + 1).tolist()
    assert 5 not in data.y_train.index
    assert data.X_train.sex.dtype == "category"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"features": ["bmi", "bmi"]}, "named 'bmi'"),
        ({"test": 0.2, "seed": -1}, "seed"),
        ({"test": [True, False]}, "442 values"),
        ({"without": [1.5]}, "whole numbers"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(LinregError, match=cause):
        prepare(linreg.load_dataset("diabetes"), "progression", **{"features": "bmi"} | arguments)
