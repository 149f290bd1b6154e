"""A formula gives R's terms and values, for every method, and each fold learns its own."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import linreg
from linreg import LinregError
from linreg.design.response import Response
from linreg.evaluation.folds import make_folds

VALUES = {"ols": [0], "lwlr": [2.0], "ridge": [0.5, 20], "lasso": [0.5, 20]}


def table(seed=0, n=60):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.lognormal(size=n), "b": random.integers(1, 9, n) * 1.0})
    frame["g"] = random.permutation(np.resize(list("pqr"), n))
    frame["h"] = random.permutation(np.resize(list("uv"), n))
    return frame.assign(y=np.exp(np.sin(frame.a) + 0.1 * frame.b + random.normal(0, 0.3, n)))


@pytest.fixture(scope="module")
def analysis(reference):
    return lambda name: linreg.read_table(reference / "analyses" / f"{name}.csv").frame


def test_carseats_as_in_r(analysis):
    frame = analysis("carseats")
    fit = linreg.ols("Sales ~ . + Income:Advertising + Price:Age", frame)
    found = fit.term_table().loc["Income:Advertising", ["estimate", "stderr"]]
    assert_allclose([fit.r2, *found], [0.876117235, 0.00075103921, 0.000278409206], rtol=1e-8)
    medium = linreg.ols('Sales ~ Price + C(ShelveLoc, ref="Medium")', frame).coef
    assert_allclose(medium[["ShelveLoc = Bad", "ShelveLoc = Good"]], [-1.86202243, 3.03382549])


def test_wage_as_in_r(analysis):
    frame = analysis("wage")
    raw = linreg.ols("wage ~ poly(age, 4, raw=TRUE)", frame)
    printed = [-184.154180, 21.2455205, -0.563859313, 0.00681068771, -3.20383037e-5]
    assert_allclose(raw.term_table().estimate, printed, rtol=1e-8)
    assert_allclose(linreg.ols("wage ~ poly(age, 4)", frame).fitted, raw.fitted)
    spline = linreg.ols("wage ~ ns(age, df=4)", frame).predict([25, 50, 75])
    assert_allclose(spline, [86.7392071, 119.6341445, 101.5806149], rtol=1e-8)


def test_ames_and_co2_as_in_r(analysis):
    data = linreg.prepare(analysis("ames"), "log(SalePrice) ~ log(`Gr Liv Area`)")
    fit = linreg.ols(data.X_train, data.y_train)
    assert_allclose(fit.term_table().estimate, [5.430186, 0.907805346])
    found = linreg.predict_rows(data, fit, {"Gr Liv Area": 1500}).loc[1]
    assert_allclose([found["prediction"], found["mean"]], [174410.425, 181044.668])
    limits = found[["textbook_low", "textbook_high"]].astype(float)
    assert_allclose(limits, [100408.134, 302953.508])

    fit = linreg.ols("co2 ~ date + month(date)", analysis("co2"))
    trend = fit.term_table().loc["trend(date)", ["estimate", "stderr"]]
    assert_allclose([len(fit.y), fit.r2, *trend], [2225, 0.987932165, 1.34415889, 0.00317941972])


@pytest.mark.parametrize(
    ("right", "terms"),
    [
        ("a * g", ["a", "g = q", "g = r", "a:g = q", "a:g = r"]),
        ("a:g", ["a:g = p", "a:g = q", "a:g = r"]),
        ("g / a", ["g = q", "g = r", "g = p:a", "g = q:a", "g = r:a"]),
        ("0 + h + g", ["h = u", "h = v", "g = q", "g = r"]),
        ("h + h:g", ["h = v", "h = u:g = q", "h = v:g = q", "h = u:g = r", "h = v:g = r"]),
        ("(a + b + h)^2 - a:b", ["a", "b", "h = v", "a:h = v", "b:h = v"]),
        (". - g + log(a) - 1", ["a", "b", "h = u", "h = v", "log(a)"]),
        ("I(-a^2 / (b - 1e1)) + sqrt(b):exp(-a)", ["I(-a^2 / (b - 10))", "sqrt(b):exp(-a)"]),
        ("1", []),
    ],
)
def test_terms_are_coded_as_in_r_and_fit_as_in_statsmodels(right, terms):
    frame = table()
    fit = linreg.ols(f"y ~ {right}", frame)
    assert list(fit.design.terms) == terms
    theirs = right.replace("^", "**").replace(". ", "a + b + g + h ")
    for name in "log", "sqrt", "exp":
        theirs = theirs.replace(name, f"np.{name}")
    expected = smf.ols(f"y ~ {theirs}", frame).fit()
    assert_allclose(fit.predict(frame), expected.fittedvalues, atol=1e-9)
    assert_allclose(np.sort(fit.term_table().estimate), np.sort(expected.params), atol=1e-9)
    assert linreg.ols(fit.design.formula.text, frame).design.terms == fit.design.terms


def test_whole_terms_name_their_columns_and_features():
    terms = linreg.ols("y ~ poly(log(a), 2) * g + b", table()).design.whole_terms
    assert {name: (list(t.columns), t.features) for name, t in terms.items()} == {
        "poly(log(a), 2)": ([0, 1], ("a",)),
        "g": ([2, 3], ("g",)),
        "b": ([4], ("b",)),
        "poly(log(a), 2):g": ([5, 6, 7, 8], ("a", "g")),
    }
    crossed = terms["poly(log(a), 2):g"]
    assert [crossed.contains(term) for term in terms.values()] == [True, True, False, False]


def test_a_spline_is_natural_and_straight_beyond_its_rows():
    frame, new = table(), pd.DataFrame({"a": [-5, 0, 0.7, 2, 30, 60]})
    knots = np.quantile(frame.a, [1 / 3, 2 / 3])
    basis = patsy.dmatrix("0 + cr(a, knots=knots)", {"a": frame.a, "knots": knots})
    coefs = np.linalg.lstsq(basis, frame.y)[0]
    (wanted,) = patsy.build_design_matrices([basis.design_info], {"a": new.a, "knots": knots})
    assert_allclose(linreg.ols("y ~ ns(a, 3)", frame).predict(new), wanted @ coefs)


@pytest.mark.parametrize("method", VALUES)
@pytest.mark.parametrize("intercept", [True, False])
def test_every_method_fits_a_formula_as_it_would_its_columns(method, intercept):
    frame, chosen = table(), linreg.METHODS[method]
    X = pd.DataFrame({"log": np.log(frame.a), "b": frame.b, "both": np.log(frame.a) * frame.b})
    formula = f"sqrt(y) ~ {int(intercept)} + log(a) * b"
    expected = chosen.sweep(X, frame.y**0.5, VALUES[method], intercept=intercept).predict(X)
    assert_allclose(chosen.sweep(formula, frame, VALUES[method]).predict(frame), expected)
    errors = linreg.cross_validate(method, X, frame.y**0.5, VALUES[method], intercept=intercept)
    assert_allclose(linreg.cross_validate(method, formula, frame, VALUES[method]).mse, errors.mse)


def test_a_local_fit_takes_no_polynomial_or_spline():
    fit = linreg.lwlr("y ~ poly(log(a), 3) + ns(b, 3) + b", table(), 1)
    assert fit.design.terms == ("log(a)", "b")


@pytest.mark.parametrize(("method", "folds"), [("ols", 4), ("ols", "loo"), ("ridge", 3)])
@pytest.mark.parametrize("seed", range(3))
def test_each_fold_learns_its_own_knots_and_errors_come_back_in_own_units(method, folds, seed):
    frame, formula = table(seed, 25 + seed), "log(y) ~ ns(a, 3) + ns(b, 2) + h"
    labels, squares = make_folds(len(frame), folds, 0, True, None).labels, []
    for held in (labels == fold for fold in np.unique(labels)):
        sweep = linreg.METHODS[method].sweep(formula, frame[~held], VALUES[method])
        squares.append((np.exp(sweep.predict(frame[held])) - frame.y[held].to_numpy()) ** 2)
    found = linreg.cross_validate(method, formula, frame, VALUES[method], folds, own_units=True)
    assert_allclose(found.mse, np.hstack(squares).mean(axis=1), rtol=1e-6)


def test_incomplete_rows_are_left_out_and_can_be_traced():
    frame = table(n=12).assign(w=2.0, unused=np.nan).set_axis(list("ABCDEFGHIJKL"))
    frame.loc["B", "a"] = frame.loc["E", "g"] = frame.loc["F", "y"] = frame.loc["H", "w"] = None
    whole, groups = frame.drop(list("BEFH")), np.arange(12) % 3
    fit = linreg.ols("y ~ a + g", frame, weights="w")
    assert list(fit.row_table().index) == list(whole.index)
    assert fit.notes[0] == "Left out for a missing value or a weight of 0: rows 2, 5, 6 and 8."
    assert_allclose(fit.coef, linreg.ols(whole[["a", "g"]], whole.y).coef)
    assert fit.rows.beside("b", "clusters").tolist() == whole.b.tolist()
    assert "w" not in linreg.ols("y ~ . - unused", frame, weights="w").design.features
    found = linreg.cross_validate("ols", "y ~ a + g", frame, folds=groups, weights="w")
    kept = groups[fit.rows.positions]
    assert_allclose(found.mse, linreg.cross_validate("ols", "y ~ a + g", whole, folds=kept).mse)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ log(b)", r"log\(b\) has no finite value in row 7, where column 'b' is 0"),
        ("y ~ I(a / b)", "row 7, where column 'a' is .* and column 'b' is 0"),
        ("log(b) ~ a", r"log\(b\) has no finite value in row 7, where column 'b' is 0"),
        ("y ~ log(g)", "Column 'g' needs numbers"),
        ("y ~ month(g)", "Column 'g' needs dates"),
        ("y ~ C(g, ref='z')", "reference level 'z'. Its levels are 'p', 'q', 'r'"),
    ],
)
def test_a_row_without_a_value_is_named_as_the_table_counts_it(formula, message):
    frame = table()
    frame.loc[1, ["a", "y"]], frame.loc[6, "b"] = np.nan, 0
    with pytest.raises(LinregError, match=message):
        linreg.ols(formula, frame)
    with pytest.raises(LinregError, match=message):
        data = linreg.prepare(frame, formula, test=[7, 8])
        linreg.ols(data.X_train, data.y_train)


def test_prepared_rows_ask_for_the_terms_and_new_rows_get_remarks():
    frame, formula = table(), "log(y) ~ log(a) * C(b, ref=3)"
    data = linreg.prepare(frame, formula)
    fit = linreg.ridge(data.X_train, data.y_train, 1)
    assert fit.coef.equals(linreg.ridge(formula, frame, 1).coef)
    assert fit.design.levels["b"][:2] == (3, 1)
    assert fit.score(frame, frame.y).rss == pytest.approx(fit.rss)
    found = linreg.predict_rows(data, fit, {"a": [1, 0, 1], "b": [2, 2, 99]})
    assert found.prediction[1] == pytest.approx(np.exp(fit.predict({"a": 1, "b": 2})[0]))
    assert found.note[2] == "Not predicted: log(a) has no finite value."
    assert found.note[3].startswith("Not predicted: no training row has b “99”")


DAYS = [date(2020, 1, 1) + timedelta(5 * i) for i in range(150)]


@pytest.mark.parametrize(
    "days",
    [DAYS, pd.to_datetime(DAYS), pd.to_datetime(DAYS).tz_localize("Asia/Tokyo")],
    ids=["objects", "timestamps", "zoned"],
)
def test_dates_give_a_trend_and_calendar_order(days):
    frame = pd.DataFrame({"day": days, "y": [2 * (d - DAYS[0]).days / 365.25 for d in DAYS]})
    data = linreg.prepare(frame, "y", ["day"])
    fit = linreg.ols(data.X_train, data.y_train)
    assert fit.coef.to_dict() == {"trend(day)": pytest.approx(2)}
    found = linreg.predict_rows(data, fit, {"day": ["2024-01-01", "soon"]})
    assert found.prediction[1] == pytest.approx(8)
    assert "day is after 2022-01-15" in found.note[1] and "not a date" in found.note[2]

    frame["y"] = [d.month + 100 * d.weekday() for d in DAYS]
    fit = linreg.ols("y ~ month(day) + weekday(day)", frame)
    assert_allclose(fit.coef, [*range(1, 12), *range(100, 700, 100)])
    assert fit.design.terms[10:12] == ("month(day) = Dec", "weekday(day) = Tue")
    if zone := fit.design.zones["day"]:
        instant = pd.Timestamp("2021-03-01", tz=zone).tz_convert("UTC")
        assert fit.predict({"day": instant}) == pytest.approx(3)


@given(st.sampled_from([-1, -0.3, 0, 0.19, 0.5, 2]), st.sampled_from([5, 3000]))
def test_box_cox_goes_there_and_back_and_smearing_is_duans(power, count):
    left, random = Response("y", "boxcox", power), np.random.default_rng(0)
    y, residuals = random.uniform(1, 3, count), random.normal(0, 0.03, 50)
    z = left.transform(y)
    assert_allclose(z, stats.boxcox(y, power))
    assert_allclose(left.restore(z), y)
    shifted = z[:, None] + residuals
    restored = (1 + power * shifted) ** (1 / power) if power else np.exp(shifted)
    assert_allclose(left.smeared(z, residuals), restored.mean(axis=1), rtol=1e-6)
