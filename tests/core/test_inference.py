"""Robust standard errors, and the tests and bands that follow from them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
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
