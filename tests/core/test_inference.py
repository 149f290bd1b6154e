"""Robust standard errors, and the tests and bands that follow from them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import linreg
from linreg import LinregError
from tests.core.test_weights import table

GROUPS = np.arange(60) % 7
KINDS = {
    "classical": ({}, {}),
    "HC3": ({}, {"cov_type": "HC3"}),
    "cluster": ({"clusters": GROUPS}, {"cov_type": "cluster", "cov_kwds": {"groups": GROUPS}}),
    "HAC": ({"lags": 5}, {"cov_type": "HAC", "cov_kwds": {"maxlags": 5}}),
}


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_errors_tests_and_bands_agree_with_statsmodels(kind, weighted, intercept):
    X, y, w = table()
    X["c"], (own, settings) = X.a * X.b, KINDS[kind]
    shared = {"weights": w if weighted else None, "intercept": intercept}
    fit, full = (
        linreg.ols(X, y, errors=kind, **own, **shared),
        sm.add_constant(X) if intercept else X,
    )
    theirs = sm.WLS(y, full, w if weighted else 1).fit(use_t=True, **settings)
    expected = np.column_stack([theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int()])
    assert_allclose(fit.term_table().iloc[:, 1:6], expected)
    assert_allclose(fit.model_table()[["F", "p of F"]], [theirs.fvalue, theirs.f_pvalue])
    band = theirs.t_test(full[:4].to_numpy()).conf_int()
    assert_allclose(fit.intervals(X[:4]).iloc[:, 1:3], band)
    test, found = theirs.f_test("a = 0, c = 0"), linreg.anova(linreg.ols(X.b, y, **shared), fit)
    assert_allclose(found.iloc[-1][["F", "p"]], [test.fvalue, test.pvalue])
    assert found["sum of squares"].iloc[-1] == pytest.approx(-found.RSS.diff().iloc[-1])


def test_a_level_with_one_row_leaves_the_other_robust_errors_alone():
    X, y, _ = table()
    fit = linreg.ols(X.assign(g=["v"] + ["u"] * 59), y, errors="HC3")
    assert_allclose(fit.stderr[:2], linreg.ols(X[1:], y[1:], errors="HC3").stderr)
    assert fit.stderr["g = v"] > fit.sigma


def test_more_contrasts_than_clusters_cannot_be_tested():
    X, y, _ = table()
    assert np.isnan(linreg.ols(X, y, errors="cluster", clusters=GROUPS % 2).model_table()["F"])


def test_automatic_lags_follow_the_residuals():
    random, x = np.random.default_rng(0), np.arange(1000)
    noise = random.normal(size=1000)
    slow = pd.Series(noise).ewm(alpha=0.1).mean()
    lags = [linreg.ols(x, y, errors="HAC").inference.noise.lags for y in (noise, slow)]
    assert lags[0] < 3 < 30 < lags[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"errors": "robust"}, "errors must be"),
        ({"errors": "cluster"}, "go together"),
        ({"clusters": GROUPS}, "go together"),
        ({"lags": 2}, "goes with"),
        ({"errors": "HAC", "lags": 60}, "from 0 to 59"),
        ({"errors": "cluster", "clusters": [1] * 60}, "at least 2"),
        ({"errors": "cluster", "clusters": GROUPS[1:]}, "59 labels for 60"),
        ({"errors": "cluster", "clusters": [*GROUPS[1:], None]}, "row 60"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(LinregError, match=cause):
        linreg.ols(*table()[:2], **options)


def test_anova_refuses_what_cannot_be_compared():
    X, y, w = table()
    small, large = linreg.ols(X.a, y), linreg.ols(X, y)
    for pair, cause in {
        (small, linreg.ols(X.assign(a=X.a**2), y)): "not nested",
        (large, small): "smaller first",
        (small, linreg.ols(3 * X.a + 1, y)): "same fit",
        (small, linreg.ols(X[1:], y[1:])): "60 and 59",
        (small, linreg.ols(X, 2 * y)): "same target",
        (small, linreg.ols(X, y, weights=w)): "same weights",
        (small, linreg.ridge(X, y, 1)): "least-squares",
    }.items():
        with pytest.raises(LinregError, match=cause):
            linreg.anova(*pair)


def test_robust_errors_are_those_of_r(reference):
    ames = pd.read_csv(reference / "analyses/ames.csv")
    fit = linreg.ols(ames["Gr Liv Area"], ames.SalePrice)
    robust = fit.with_errors("HC3"), fit.with_errors("cluster", clusters=ames.Neighborhood)
    assert_allclose([each.stderr.iloc[0] for each in robust], [4.80586966, 16.1413858])
    co2 = pd.read_csv(reference / "analyses/co2.csv", parse_dates=["date"]).dropna()
    X = {"trend": (co2.date - co2.date.min()).dt.days / 365.25, "month": co2.date.dt.month_name()}
    fit = linreg.ols(X, co2.co2, errors="HAC", lags=104)
    assert fit.stderr["trend"] == pytest.approx(0.0365431274)


def factorial():
    X, y, w = table()
    random = np.random.default_rng(2)
    return X.assign(y=y, w=w, g=random.choice(list("pqr"), 60), h=random.choice(list("uv"), 60))


@pytest.mark.parametrize("errors", ["classical", "HC3"])
@pytest.mark.parametrize("formula", ["y ~ a + g + h", "y ~ a * g + b", "y ~ g * h * a"])
def test_whole_terms_agree_with_statsmodels(formula, errors):
    data = factorial()
    found = linreg.ols(formula, data, errors=errors).anova_table()
    robust = {"robust": "hc3"} if errors == "HC3" else {}
    expected = sm.stats.anova_lm(smf.ols(formula, data).fit(), typ=2, **robust).loc[found.index]
    assert_allclose(found[["df", "F", "p"]], expected[["df", "F", "PR(>F)"]], rtol=1e-6)


def test_a_term_counts_only_for_what_no_other_can_give():
    data = factorial().assign(is_q=lambda rows: 1.0 * (rows.g == "q"))
    fit = linreg.ols("y ~ g + is_q + a", data, weights="w")
    found, nested = (
        fit.anova_table(),
        linreg.anova(linreg.ols("y ~ is_q + a", data, weights="w"), fit),
    )
    assert found["df"].tolist() == [1, 0, 1] and np.isnan(found["F"]["is_q"])
    assert found["F"]["g"] == pytest.approx(nested["F"].iloc[-1])


def test_adjusted_means_average_a_balanced_grid():
    data, formula = factorial(), "y ~ g * h + g:a + {}(b)"
    theirs = smf.wls(formula.format("np.log"), data, weights=data.w).fit(cov_type="HC3", use_t=True)
    fit = linreg.ols(formula.format("log"), data, weights="w", errors="HC3")
    for level, found in fit.adjusted_means("g").iterrows():
        grid = pd.DataFrame({"g": level, "h": ["u", "v"], "a": data.a.mean(), "b": data.b.mean()})
        test = theirs.t_test(theirs._transform_predict_exog(grid)[0].mean(axis=0))
        assert_allclose(found, [test.effect.item(), test.sd.item(), *test.conf_int()[0]])
    gapped = linreg.ols("y ~ g * h", data.query("g != 'p' or h != 'v'")).adjusted_means("g")
    assert gapped["mean"].isna().tolist() == [True, False, False]
    with pytest.raises(LinregError, match="no category 'a'"):
        fit.adjusted_means("a")


def test_whole_terms_are_those_of_r(reference):
    seats = pd.read_csv(reference / "analyses/carseats.csv")
    fit = linreg.ols(seats[["Price", "ShelveLoc"]], seats.Sales)
    assert fit.anova_table()["F"]["ShelveLoc"] == pytest.approx(149.1628)
    assert fit.adjusted_means("ShelveLoc", seats)["mean"].round(2).tolist() == [5.44, 10.33, 7.30]
    formulas = "Sales ~ .", "Sales ~ . + Income:Advertising + Price:Age"
    found = linreg.anova(*(linreg.ols(formula, seats) for formula in formulas)).iloc[-1]
    assert_allclose(found[["df", "residual df", "F", "p"]], [2, 386, 4.21246, 0.015496], 3e-5)
    wage = pd.read_csv(reference / "analyses/wage.csv")
    found = linreg.anova(*(linreg.ols(f"wage ~ poly(age, {n})", wage) for n in (2, 3)))
    assert found["F"].iloc[-1] == pytest.approx(9.88013)
