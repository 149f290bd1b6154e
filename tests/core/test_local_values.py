"""LWLR against published values, and the small cases that are easy to get wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from statsmodels.nonparametric.kernel_regression import KernelReg

import linreg
from linreg import LinregError, lwlr, lwlr_path
from linreg.methods.lwlr import MAX_TERMS
from linreg.support.progress import watch

KERNELS = ["gaussian", "exponential"]


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        ("exponential", [0.9869292425, 0.9978904026, 0.9998256820]),
        ("gaussian", [0.9865124448, 0.9883910084, 0.9981187751]),
    ],
)
@pytest.mark.parametrize(("columns", "intercept"), [(1, True), ([0, 1], True), ([0, 1], False)])
def test_ex0_correlations_with_or_without_its_ones(reference, kernel, expected, columns, intercept):
    data = np.loadtxt(reference / "ex0.txt")
    X, y = data[:, columns], data[:, 2]
    fits = [lwlr(X, y, k, kernel=kernel, intercept=intercept) for k in (0.5, 0.1, 0.02)]
    assert_allclose([fit.correlation for fit in fits], expected, atol=1e-10, rtol=0)
    assert fits[1].supported(X).all()


def test_ex0_leave_one_out(reference):
    _, x, y = np.loadtxt(reference / "ex0.txt").T
    result = linreg.cross_validate("lwlr", x, y, [0.5, 0.1, 0.02, 0.003], folds="loo")
    assert_allclose(result.mse, [0.00691690, 0.00613806, 0.00119366, 0.00316740], atol=5e-9, rtol=0)


def test_abalone_in_raw_units_without_an_intercept(reference):
    data = np.loadtxt(reference / "abalone.txt")
    X, y = data[:, :-1], data[:, -1]
    path = lwlr_path(X[:99], y[:99], [10, 1, 0.1], standardize=False, intercept=False)
    rss = path.scores(X[100:199], y[100:199])["rss"]
    assert_allclose(rss, [517.571191, 573.526144, 53680.930608], atol=1e-6, rtol=0)


def test_mcycle(reference):
    x, y = pd.read_csv(reference / "mcycle.csv").to_numpy().T
    expected = pd.read_csv(reference / "expected" / "mcycle_lwlr.csv", index_col="times")
    assert_allclose(
        lwlr_path(x, y, [1, 2, 5]).predict(expected.index.to_numpy()).T, expected, 1e-10
    )

    def mse(k):
        return np.mean((lwlr_path(x, y, [k]).training().loo - y) ** 2)

    best = minimize_scalar(mse, bounds=(1, 2), method="bounded")
    assert (best.x, best.fun) == pytest.approx((1.4758, 561.3395), abs=1e-4)
    for kernel in KERNELS:
        assert 8 < np.argmin(linreg.cross_validate("lwlr", x, y, kernel=kernel).mse) < 32


@pytest.mark.parametrize("features", [1, 3])
def test_agrees_with_statsmodels(features):
    random = np.random.default_rng(features)
    X, queries = random.normal(size=(2, 80, features)) * [1, 30, 0.1][:features]
    y = np.sin(X[:, 0]) + random.normal(size=80)
    bandwidths = 0.9 * (X.std(axis=0) if features > 1 else np.ones(1))
    model = KernelReg(y, X, "c" * features, bw=bandwidths, rng=0)
    expected, slopes = model.fit(queries)
    fit = lwlr(X, y, 0.9)
    assert_allclose(fit.predict(queries), expected, atol=1e-8)
    assert_allclose(fit.local_lines(queries).slopes, slopes, atol=1e-7)


@pytest.mark.parametrize("kernel", KERNELS)
class TestSmallCases:
    def test_a_gap_is_bridged_and_marked(self, kernel):
        path = lwlr_path([0, 1, 2, 10], [1, 3, 5, 21], [5, 0.1, 0.001, 1e-300], kernel=kernel)
        predictions, supported = path.evaluate([5])
        assert_allclose(predictions, 11, rtol=1e-12)
        assert supported[:, 0].tolist() == [True, False, False, False]

    def test_ties(self, kernel):
        fit = lwlr([1, 1, 1, 2, 2, 2, 3, 3, 3], range(1, 10), 0.05, kernel=kernel)
        assert_allclose(fit.predict([1, 1.5, 2]), [2, 3.5, 5], rtol=1e-12)
        assert fit.supported([1, 1.2, 1.5]).tolist() == [True, False, True]

    def test_a_lone_row_supports_nothing(self, kernel):
        fit = lwlr([0, 0.1, 0.2, 10], [1, 2, 4, 7], 0.3, kernel=kernel)
        assert fit.supported([0.1, 10]).tolist() == [True, False]

    def test_a_large_offset(self, kernel):
        x = 1_700_000_000 + np.arange(5)
        fit = lwlr(x, [1, 3, 5, 7, 9], 1, kernel=kernel)
        assert_allclose(fit.local_lines(x).slopes, 2, rtol=1e-12)
        assert_allclose(fit.predict([x[-1] + 1]), 11, rtol=1e-12)

    def test_a_small_scale_column_is_not_rank_noise(self, kernel):
        X = np.column_stack([np.arange(1, 7) * 1e6, [0.01, 0.03, 0.02, 0.05, 0.04, 0.06]])
        lines = lwlr(X, [3, 6, 6, 10, 10, 13], 1, kernel=kernel).local_lines(X)
        assert_allclose(lines.slopes, [[1e-6, 100]] * 6, rtol=1e-9)
        assert_allclose(lines.intercepts, 1, rtol=1e-9)

    def test_constant_and_redundant_columns_are_not_features(self, kernel):
        x, y = np.arange(1.0, 6), [2, 1, 4, 3, 5]
        X = np.column_stack([np.full(5, 7), x, 0.1 * x + 3])
        fit = lwlr(X, y, 0.8, kernel=kernel)
        assert_allclose(fit.fitted, lwlr(x, y, 0.8, kernel=kernel).fitted, rtol=1e-12)
        assert fit.supported(X).all()
        assert not fit.local_lines(X).slopes[:, [0, 2]].any()

    def test_a_redundant_column_among_several_leaves_points_supported(self, kernel):
        X = np.random.default_rng(0).normal(size=(50, 2))
        X = np.column_stack([X, X.sum(axis=1)])
        fit = lwlr(X, X[:, 0] - 1, 1, kernel=kernel)
        assert fit.supported(X / 2).all()
        assert_allclose(fit.predict(X / 2), X[:, 0] / 2 - 1, atol=1e-12)

    def test_a_category_without_weight_does_not_matter(self, kernel):
        random = np.random.default_rng(0)
        X = pd.DataFrame({"x": random.random(300), "group": random.choice(list("abc"), 300)})
        y, own = random.normal(size=300), X.group == "b"
        fit = lwlr(X, y, 0.08, kernel=kernel, standardize=False)
        queries = pd.DataFrame({"x": [0.2, 0.5], "group": "b"})
        alone = lwlr(X.x[own], y[own], 0.08, kernel=kernel)
        assert_allclose(fit.predict(queries), alone.predict(queries.x), atol=1e-10)
        assert fit.supported(queries).all()

    def test_no_feature_varies(self, kernel):
        path = lwlr_path([2, 2, 2], [1, 2, 6], kernel=kernel)
        assert_allclose(path.predict([2, 9]), 3)
        assert_allclose(path.training().loo[0], [4, 3.5, 1.5])
        through_origin = lwlr([0, 0], [1, 2], 1, kernel=kernel, intercept=False)
        assert not through_origin.fitted.any()
        assert not through_origin.smoother([0]).any()

    def test_a_huge_bandwidth_is_least_squares(self, kernel):
        fit = lwlr([1, 2, 3, 4, 5], [2, 1, 4, 3, 5], 1e300, kernel=kernel)
        assert fit.df == pytest.approx(2)
        expected = [5.4, 1.74365, 9.05635, 0.34802, 10.45198]
        assert_allclose(fit.intervals([6]).iloc[0], expected, atol=1e-5)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("name", ["ex0", "diabetes", "abalone"])
def test_the_default_range_runs_from_overfitting_to_the_line(name, kernel):
    data = linreg.load_dataset(name)[:1200]
    X, y = data.iloc[:, :-1], data.iloc[:, -1].to_numpy()
    path = lwlr_path(X, y, kernel=kernel)
    assert_array_equal(path.values, linreg.METHODS["lwlr"].default_values(X, y, kernel=kernel))
    assert 40 <= len(path.values) <= 65
    assert_allclose(np.diff(np.log(path.values), 2), 0, atol=1e-12)
    mse = np.mean((path.training(range(200)).loo - y[:200]) ** 2, axis=1)
    assert 8 < mse.argmin() < len(mse) - 8
    assert mse[0] > 1.3 * mse.min()
    assert np.std(path.at(path.values[-1]).fitted - linreg.ols(X, y).fitted) < 0.05 * y.std()


@pytest.mark.parametrize("k", [0, -1, np.nan, np.inf, "wide", None])
def test_a_bad_bandwidth_is_refused_by_name(k):
    with pytest.raises(LinregError, match=r"^k must"):
        lwlr([1, 2, 3], [1, 2, 3], k)
    with pytest.raises(LinregError, match=r"^k must"):
        lwlr_path([1, 2, 3], [1, 2, 3], [1, k])


def test_other_refusals(monkeypatch):
    x = np.arange(600.0)
    with pytest.raises(LinregError, match="kernel"):
        lwlr(x, x, 1, kernel="box")
    with pytest.raises(LinregError, match=f"at most {MAX_TERMS} terms"):
        lwlr(np.eye(MAX_TERMS + 1), np.ones(MAX_TERMS + 1), 1)
    with pytest.raises(LinregError, match=r"more columns \(3\) than rows \(2\)"):
        lwlr([[1, 2, 3], [2, 1, 0]], [1, 2], 1)
    with pytest.raises(LinregError, match="rows must be positions"):
        lwlr_path(x, x).training([600])
    with pytest.raises(LinregError, match="at least 2 rows"):
        _ = lwlr_path([1], [1]).training().loo
    with pytest.raises(LinregError, match="level"):
        lwlr(x, x, 1).intervals(x, 95)
    monkeypatch.setenv("LINREG_MAX_MB", "1")
    with pytest.raises(LinregError, match="600 queries × 600 training rows"):
        lwlr(x, x, 1).smoother(x)


def test_results_do_not_change_with_the_inputs():
    x, y = np.arange(5.0), np.arange(5.0) * 2
    fit = lwlr(x, y, 1)
    x[:] = y[:] = 0
    assert_allclose(fit.fitted, [0, 2, 4, 6, 8], atol=1e-12)
    assert not fit.fitted.flags.writeable
    assert not fit.leverage.flags.writeable
    assert "gaussian kernel, k = 1" in repr(fit)


@pytest.mark.parametrize(
    ("features", "kernel"), [(1, KERNELS[0]), (1, KERNELS[1]), (2, KERNELS[0])]
)
def test_a_sweep_can_be_cancelled_part_way(features, kernel):
    X = np.random.default_rng(0).random((20_000 if features == 1 else 400, features))
    path = lwlr_path(X, X[:, 0], kernel=kernel)

    def cancel(share):
        if 0.3 < share < 1:
            raise InterruptedError

    with pytest.raises(InterruptedError), watch(cancel):
        path.predict(X)
