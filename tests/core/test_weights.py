"""Weights in fits, folds, scores and intervals."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn import linear_model, metrics

import linreg
from linreg import LinregError
from linreg.evaluation.held_out import held_out
from linreg.support.estimates import estimate_scores
from linreg.support.sampling import RowSample
from linreg.support.weights import carrying

VALUES = {"ols": [0], "ridge": [0.5, 30], "lasso": [0.5, 30], "lwlr": [1, 3]}


def table(n=60, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"a": random.normal(size=n), "b": random.uniform(1, 9, n)})
    w = random.lognormal(size=n)
    return X, 3 + X.a - X.b + random.normal(size=n) / w**0.5, w


@pytest.mark.parametrize("intercept", [True, False])
def test_least_squares_agrees_with_statsmodels(intercept):
    X, y, w = table()
    full = sm.add_constant(X) if intercept else X
    fit, theirs = linreg.ols(X, y, weights=w, intercept=intercept), sm.WLS(y, full, w).fit()
    terms = np.column_stack([theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues])
    assert_allclose(fit.term_table().iloc[:, :4], terms)
    names = ["nobs", "rsquared", "rsquared_adj", "fvalue", "f_pvalue", "scale", "df_resid"]
    names += ["llf", "aic", "bic"]
    figures = fit.model_table().to_numpy() ** np.where(np.array(names) == "scale", 2, 1)
    assert_allclose(figures, [getattr(theirs, name) for name in names])
    bands = theirs.get_prediction(full[:5], weights=w[:5]).summary_frame(0.1)
    assert_allclose(fit.intervals(X[:5], 0.9, weights=w[:5]), bands.drop(columns="mean_se"))
    influence = sm.OLS(y * w**0.5, full.mul(w**0.5, axis=0)).fit().get_influence()
    assert_allclose(fit.leverage, influence.hat_matrix_diag)
    assert_allclose(fit.standardized_residuals, influence.resid_studentized_internal)
    assert_allclose(fit.cooks_distance, influence.cooks_distance[0])


@pytest.mark.parametrize("method", VALUES)
def test_whole_weights_score_as_repeated_rows(method):
    X, y, _ = table()
    X["g"] = ["left out", *np.resize(["u", "v"], 59)]
    counts = np.append(0, np.random.default_rng(1).integers(0, 4, 59))
    again, folds, values = X.index.repeat(counts), np.arange(60) % 3, VALUES[method]
    repeated = X.loc[again], y.loc[again]
    ours = linreg.METHODS[method].sweep(X, y, values, weights=counts)
    plain = linreg.METHODS[method].sweep(*repeated, values)
    found = ours.scores(X[1:], y[1:], weights=counts[1:])
    assert_allclose(found.iloc[:, 1:], plain.scores(*repeated).iloc[:, 1:])
    fit, other = ours.at(values[0]), plain.at(values[0])
    assert_allclose([fit.rss, fit.r2, fit.correlation], [other.rss, other.r2, other.correlation])
    assert fit.row_table().index.tolist() == np.flatnonzero(counts).tolist()
    found = linreg.cross_validate(method, X, y, values, folds, weights=counts)
    expected = linreg.cross_validate(method, *repeated, values, folds[again])
    assert_allclose([found.mse, found.stderr], [expected.mse, expected.stderr])


@pytest.mark.parametrize("method", VALUES)
def test_leaving_one_out_is_a_weighted_refit(method):
    X, y, w = table(25)
    sweep, values = linreg.METHODS[method].sweep, VALUES[method]
    refits = (sweep(X.drop(i), y.drop(i), values, weights=np.delete(w, i)) for i in range(25))
    errors = np.hstack([y[i] - refit.predict(X.loc[[i]]) for i, refit in enumerate(refits)])
    found = linreg.cross_validate(method, X, y, values, "loo", weights=w)
    assert_allclose(found.mse, errors**2 @ w / w.sum())
    assert_allclose(held_out(method, X, y, values, "loo", weights=w).errors, errors)
    sample = RowSample.stratified(w, 16)
    some, stands = sample.positions, sample.weights * w[sample.positions]
    found = linreg.cross_validate(method, X, y, values, "loo", weights=w, sample=sample)
    assert_allclose(found.mse, errors[:, some] ** 2 @ stands / stands.sum())


def test_scikit_learn_agrees_on_scores_and_penalties():
    X, y, w = table()
    found = linreg.score(y, X.a, weights=w)
    measures = metrics.mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    assert_allclose(
        [found.mse, found.mae, found.r2], [f(y, X.a, sample_weight=w) for f in measures]
    )
    for name, theirs in ("ridge", linear_model.Ridge), ("lasso", linear_model.Lasso):
        alpha = linreg.equivalent_penalties(name, 40, y, weights=w)["scikit-learn alpha"]
        fit = getattr(linreg, name)(X, y, 40, weights=w, standardize=False)
        assert_allclose(fit.coef, theirs(alpha, tol=1e-12).fit(X, y, sample_weight=w).coef_)
    path = linreg.ridge_path(X, y, [3], weights=w, standardize=False)
    refitted = linreg.cross_validate("ridge", X, y, [3], "loo", weights=w, standardize=False)
    assert_allclose(path.loo_mse, refitted.mse)
    descent = linreg.gradient_descent(X, y, weights=w)
    assert_allclose(descent.coef, linreg.ols(X, y, weights=w).coef)


def test_intervals_do_not_depend_on_the_unit_of_the_weights():
    X, y, w = table()
    line, wide = linreg.ols(X, y, weights=w), linreg.lwlr(X, y, 1e6, weights=1e9 * w)
    assert_allclose(wide.intervals(X[:4]), line.intervals(X[:4]))
    assert_allclose(wide.intervals(X[:4], weights=1e9), line.intervals(X[:4], weights=1))


def test_scores_from_a_sample_are_weighted():
    X, y, w = table(4000)
    y, predicted = carrying(y, pd.Series(w)), (3 - X.b).to_numpy()
    exact, sample = linreg.score(y, predicted), RowSample.stratified(w, 2000)
    for name, found in estimate_scores(y, predicted[sample.positions], sample).items():
        assert found.value == pytest.approx(getattr(exact, name), rel=0.03)


def test_new_rows_can_name_their_weights():
    X, y, w = table()
    data = X.assign(y=y, w=w)
    fit = linreg.ols("y ~ .", data, weights="w")
    assert_allclose(
        fit.intervals(data, weights="w"), linreg.ols(X, y, weights=w).intervals(X, weights=w)
    )
    assert fit.score(data, y, weights="w").rss == pytest.approx(fit.rss)


def test_carried_weights_follow_any_part_of_the_rows():
    X, y, w = table()
    marked, some = carrying(y.rename_axis("row"), pd.Series(w).rename_axis("row")), [9, 3, 3, 7, 1]
    expected = linreg.ols(X.iloc[some], y.iloc[some], weights=w[some])
    assert_allclose(linreg.ols(X.iloc[some], marked.iloc[some]).coef, expected.coef)
    assert linreg.score(marked, X.a) == linreg.score(y, X.a, weights=w)
    with pytest.raises(LinregError, match="lost the labels"):
        linreg.ols(X[5:], marked[5:].reset_index(drop=True))


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -1, 1, 1], "row 2 has -1"),
        ([1, 1, None, 1], "row 3 has nan"),
        ([1, 1, 1], "each of 4 rows, not 3"),
        ([0, 0, 0, 0], "all be zero"),
        ([1, 1, 1, 1e-17], "ratio above 1e16"),
        ([1e200] * 4, "Rescale"),
        (list("abcd"), "a number for each row"),
        (pd.Series([1, 2, 3, 4], [3, 2, 1, 0]), "different orders"),
    ],
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(LinregError, match=cause):
        linreg.ols(pd.Series([1, 2, 3, 4]), [1, 3, 2, 5], weights=weights)


def test_a_row_left_out_moves_no_row_number():
    with pytest.raises(LinregError, match="row 4"):
        linreg.ols([1, 2, 3, np.nan], [1, 3, 2, 5], weights=[0, 1, 1, 1])


@pytest.mark.parametrize(
    ("x", "cause"), [([1, 2, 1, 3], "same features as row 2"), ([1, 1, 2, 2], "Row 3 and its")]
)
def test_replicates_that_show_no_spread_are_refused(x, cause):
    with pytest.raises(LinregError, match=cause):
        linreg.replicate_weights(x, [1, 2, 3, 3])


def test_the_calibration_line_is_that_of_r(reference):
    data = pd.read_csv(reference / "analyses/calibration.csv")
    w = linreg.replicate_weights(data.x, data.y)
    fit = linreg.ols(data.x, data.y, weights=w)
    expected = [[3.48066497, 0.503475707], [1.96315350, 0.0294307887]]
    assert_allclose(fit.term_table()[["estimate", "stderr"]], expected)
    assert fit.r2 == pytest.approx(0.993746417)
    assert_allclose(fit.intervals([0], weights=w[0]).iloc[0, 3:], [0.5823879, 6.37894204], 1e-6)
