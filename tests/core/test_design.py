from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose, assert_array_equal

from linreg import LinregError, cross_validate, load_dataset, lwlr, ols, polynomial
from linreg.design.rows import encode

Y = [1, 2, 4]
FRAME = pd.DataFrame({"size": [1.0, 2, 3], "sex": ["M", "F", "I"]}, index=[9, 4, 7])


@pytest.mark.parametrize(
    "X",
    [
        [1, 0, 1],
        (1.0, 0.0, 1.0),
        [[1], [0], [1]],
        [True, False, True],
        [Decimal(1), 0, 1.0],
        np.array([1, 0, 1], dtype=np.float32),
        pd.Series([1, 0, 1], dtype="Int64"),
        pd.Series([1, 0, 1], dtype="int64[pyarrow]"),
        pd.DataFrame({"x": [1, 0, 1]}, dtype=object),
        {"x": [1, 0, 1]},
    ],
)
def test_every_container_gives_the_same_matrix(X):
    rows = encode(X, Y)
    design, matrix = rows.design, rows.matrix
    assert design.terms == ("x",)
    assert_array_equal(matrix, [[1], [0], [1]])


@pytest.mark.parametrize("dtype", ["str", object, "category", "string[pyarrow]"])
def test_text_is_dummy_coded_against_the_first_level(dtype):
    rows = encode(FRAME.astype({"sex": dtype}), Y)
    design, matrix = rows.design, rows.matrix
    assert design.terms == ("size", "sex = I", "sex = M")
    assert design.term_features == ("size", "sex", "sex")
    assert_array_equal(matrix, [[1, 0, 1], [2, 0, 0], [3, 1, 0]])


def test_a_categorical_keeps_its_order_among_the_levels_present():
    design = encode(pd.Categorical([1, 3, 2], categories=[9, 3, 2, 1]), Y).design
    assert design.levels == {"x": (3, 2, 1)}
    assert_array_equal(design.matrix([1.0, 3.0]), [[0, 1], [0, 0]])


def test_numbers_beside_text_in_a_list_stay_numbers():
    assert encode([[1, "a"], [2.5, "b"], [3, "a"]], Y).design.terms == ("x1", "x2 = b")


def test_new_rows_match_by_name_or_else_by_position():
    design = encode(FRAME, Y).design
    shuffled = pd.DataFrame({"note": [None], "sex": ["I"], "size": [8]})
    assert_array_equal(design.matrix(shuffled), [[8, 1, 0]])
    assert_array_equal(design.matrix([[8, "I"]]), [[8, 1, 0]])
    assert design.matrix(FRAME[:0]).shape == (0, 3)
    assert_array_equal(
        encode(np.eye(3), Y).design.matrix({"c": [1], "b": [2], "a": [3]}), [[1, 2, 3]]
    )


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, np.nan, 3], Y, "'x' has a missing value .* row 2"),
        ([1, None, 3], Y, "'x' has a missing value .* row 2"),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), Y, "missing value .* row 2"),
        (pd.Series([1, None, 3], dtype="Int64", name="a"), Y, "'a' has a missing value .* row 2"),
        ([[1, 1], [2, 2], [3, np.inf]], Y, "'x2' has an infinite value .* row 3"),
        (FRAME.assign(sex=["M", None, "F"]), Y, "'sex' has a missing value in row 2"),
        ([1, "<0.05", 3], Y, "'x' needs numbers, but row 2 holds '<0.05'"),
        ({"wait": pd.to_timedelta([1, 2, 3], "D")}, Y, "'wait' needs numbers"),
        ([1j, 2, 3], Y, "needs numbers"),
        ([1, 2, 3], [1, np.nan, 3], "y has a missing value .* row 2"),
        ([1, 2, 3], pd.Series(["a", "b", "c"], name="rings"), "'rings'.* needs numbers"),
        ([1, 2, 3], np.eye(3), "y must be one column"),
        ([1, 2, 3], [1e200, 1, 2], "Rescale"),
        ([1, 2], Y, "X has 2 rows, y has 3"),
        ([], [], "no rows"),
        (np.empty((3, 0)), Y, "no columns"),
        ([[1, 2], [3], [4, 5]], Y, "differ in length"),
        (np.ones((3, 1, 1)), Y, "3 dimensions"),
        (None, Y, "not NoneType"),
        (pd.DataFrame(np.eye(3), columns=["a", "b", "a"]), Y, "2 columns are named 'a'"),
        (np.ones((3, 10_001)), Y, "10,001 columns"),
    ],
)
def test_bad_training_rows_are_refused_by_name(X, y, message):
    with pytest.raises(LinregError, match=message):
        encode(X, y)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (FRAME.assign(sex=["M", "X", "F"]), "'sex' has the unseen category 'X' in row 2"),
        (FRAME[["sex"]], "no column 'size'"),
        (FRAME.assign(size=["1", "2", "3"]), "'size' needs numbers"),
        ([1, 2], "2 feature"),
    ],
)
def test_bad_new_rows_are_refused_by_name(X, message):
    with pytest.raises(LinregError, match=message):
        encode(FRAME, Y).design.matrix(X)


def test_the_cell_limit_is_checked_before_dummy_coding():
    X = pd.DataFrame({"id": np.arange(100_000).astype(str)})
    with pytest.raises(LinregError, match=r"limit.*'id' has 100,000 levels"):
        encode(X, np.zeros(100_000))


def test_polynomial_terms_follow_their_feature():
    X = polynomial(FRAME, "size", 3, center=1, scale=2)
    assert list(X) == ["size", "((size − 1)/2)^2", "((size − 1)/2)^3", "sex"]
    assert X[list(FRAME)].equals(FRAME)
    assert_allclose(X.iloc[:, 2], [0, 0.125, 1])
    assert list(polynomial([1, 2], degree=2, center=-0.5)) == ["x", "(x + 0.5)^2"]
    assert polynomial([1, 2], degree=20)["x^20"].tolist() == [1, 2**20]
    assert polynomial(FRAME, "size", 1).equals(FRAME)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"degree": 21}, "degree"),
        ({"degree": 2.5}, "degree"),
        ({"feature": "age"}, "'age'"),
        ({"feature": "sex"}, "needs numbers"),
        ({"scale": 0}, "scale"),
        ({"scale": 1e-200}, "overflows"),
    ],
)
def test_polynomial_refusals(arguments, message):
    with pytest.raises(LinregError, match=message):
        polynomial(FRAME, **{"feature": "size", "degree": 2} | arguments)


def test_x_sorted_without_its_y_is_refused():
    frame = pd.DataFrame({"x": [3.0, 1.0, 2.0], "y": [6.0, 2.0, 4.0]})
    X = frame[["x"]].sort_values("x")
    with pytest.raises(LinregError, match="different orders"):
        ols(X, frame.y)
    assert ols(X, frame.y.loc[X.index]).coef["x"] == pytest.approx(2)


def test_one_row_may_be_a_series_or_a_dict_and_intervals_keep_row_labels():
    frame = pd.DataFrame({"a": [1.0, 2, 4, 7, 8], "g": list("ppqqp")}, index=[9, 4, 7, 3, 5])
    fit = ols(frame, [1, 3, 2, 6, 9])
    assert_allclose(fit.predict(frame.iloc[2]), fit.fitted[2:3])
    assert_allclose(fit.predict({"g": "q", "a": 4}), fit.fitted[2:3])
    assert list(fit.intervals(frame.iloc[1:3]).index) == [4, 7]


def test_without_an_intercept_the_first_category_keeps_every_level():
    frame = load_dataset("abalone").assign(big=lambda t: np.where(t.length > 0.5, "y", "n"))
    X, y = frame[["sex", "big", "height"]], frame.rings
    fit = ols(X, y, intercept=False)
    expected = smf.ols("rings ~ 0 + sex + big + height", frame).fit()
    assert fit.coef.to_numpy() == pytest.approx(expected.params.to_numpy())
    assert fit.predict(X[:3]) == pytest.approx(expected.fittedvalues[:3].to_numpy())
    held_out = cross_validate("ols", X, y, intercept=False).mse
    assert held_out == pytest.approx(cross_validate("ols", X, y).mse)
    local = lwlr(X[:300], y[:300], 1, intercept=False)
    assert "sex = F" in local.design.terms


def test_a_series_of_another_name_is_not_the_feature():
    frame = load_dataset("diabetes")
    fit = ols(frame.bmi, frame.progression)
    assert fit.predict(frame.bmi.rename(None)) == pytest.approx(fit.fitted)
    with pytest.raises(LinregError, match="no column 'bmi'"):
        fit.predict(frame.bp)
