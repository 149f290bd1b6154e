"""Row weights in the solvers, against repeated rows, statsmodels and 200-digit arithmetic."""

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from linreg.evaluation.folds import make_folds
from linreg.solvers.linear import homotopy, ordinary
from linreg.solvers.linear.leave_one_out import LeftOut
from linreg.solvers.linear.refits import Refits
from linreg.solvers.linear.spectrum import Spectrum
from linreg.solvers.linear.system import System
from linreg.solvers.local import binned, elimination
from linreg.solvers.local import smoother as routes
from linreg.solvers.local.sample import KERNELS
from linreg.solvers.local.smoother import Smoother

seeds, flags = st.integers(0, 2**32 - 1), st.booleans()
LAMS = np.array([0.3, 5, 80])
PENALISED = {
    "ridge": lambda system: Spectrum(system).lines(LAMS),
    "lasso": lambda system: homotopy.trace(system).lines(LAMS),
}


def data(seed, n, terms):
    random = np.random.default_rng(seed)
    X = 3 + random.normal(size=(n, terms)) * random.uniform(0.5, 4, terms)
    return X, X[:, 0] + random.normal(size=n), random.integers(1, 6, n).astype(float)


def repeated(weights, *arrays):
    return (array.repeat(weights.astype(int), axis=0) for array in arrays)


@given(seeds, st.sampled_from([(12, 3), (8, 20), (3000, 6)]), flags, flags)
def test_ridge_and_lasso_equal_those_of_repeated_rows(seed, shape, intercept, standardize):
    X, y, w = data(seed, *shape)
    options = {"intercept": intercept, "standardize": standardize}
    for solve in PENALISED.values():
        found = solve(System.of(X, y, weights=w, **options))
        expected = solve(System.of(*repeated(w, X, y), **options))
        assert_allclose(found.coefs, expected.coefs, atol=1e-8)
        assert_allclose(found.intercepts, expected.intercepts, atol=1e-7)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize(("n", "terms"), [(40, 3), (5000, 8), (700, 530)])
def test_least_squares_equals_statsmodels(n, terms, scale, intercept):
    X, y, w = data(1, n, terms)
    X[:, 1] = X[:, 0] + 1e-3 * X[:, 1]
    w = scale * w**3.5
    solution = ordinary.solve(System.of(X, y, intercept=intercept, weights=w))
    solution = ordinary.refine(solution, X, y, weights=w)
    columns = sm.add_constant(X) if intercept else X
    peer = sm.WLS(y, columns, w).fit(method="qr")
    assert_allclose(solution.line.coefs[0], peer.params[intercept:], rtol=1e-7, atol=1e-9)
    assert_allclose(solution.line.predict(X)[0], peer.fittedvalues, atol=1e-8)
    assert solution.residual_norm**2 / peer.ssr == pytest.approx(1)
    hat = np.sum(np.linalg.qr(columns * np.sqrt(w)[:, None])[0] ** 2, axis=1)
    assert_allclose(solution.leverage(X, weights=w), hat, rtol=1e-7)
    assert_allclose(solution.leverage(X), hat / w, rtol=1e-7)


def refitted_errors(solve, X, y, w, labels, **options):
    """Weight × squared error of each row, from repeated rows of the other folds."""
    errors = np.empty((len(LAMS), len(y)))
    for label in np.unique(labels):
        out = labels == label
        lines = solve(System.of(*repeated(w[~out], X[~out], y[~out]), **options))
        errors[:, out] = w[out] * (lines.predict(X[out]) - y[out]) ** 2
    return errors


@pytest.mark.parametrize("method", PENALISED)
@pytest.mark.parametrize(("n", "terms"), [(60, 3), (14, 9)])
@pytest.mark.parametrize("folds", [4, 14, "loo", 0.3])
def test_folds_give_weight_times_squared_error(method, n, terms, folds):
    (X, y, w), folds = data(2, n, terms), make_folds(n, folds, 0, True, None)
    expected = refitted_errors(PENALISED[method], X, y, w, folds.labels, intercept=True)
    refits, found = Refits(X, y, folds, intercept=True, weights=w), np.zeros_like(expected)
    for rows, errors in refits.errors(PENALISED[method]):
        found[:, rows] = errors**2
    for label in np.unique(folds.labels[folds.rows]):
        rows = folds.labels == label
        assert_allclose(found[:, rows].sum(axis=1), expected[:, rows].sum(axis=1), rtol=1e-7)
    assert_allclose(refits.whole().sd, next(repeated(w, X)).std(axis=0))


@given(seeds, st.sampled_from([(40, 3), (20, 24)]), flags, flags)
def test_ridge_leaves_one_out_as_a_refit_does(seed, shape, intercept, standardize):
    X, y, w = data(seed, *shape)
    options, rows = {"intercept": intercept, "standardize": standardize}, np.arange(len(y))
    left_out = LeftOut(Spectrum(System.of(X, y, weights=w, **options)), X, y, rows, weights=w)
    served, errors = left_out.fold_errors(LAMS)
    expected = refitted_errors(PENALISED["ridge"], X, y, w, rows, **options)
    assert len(served) > len(y) / 4
    assert_allclose(errors**2, expected[:, served], rtol=1e-6, atol=1e-9)
    if not standardize:
        assert_allclose(left_out.sum_of_squares(LAMS), expected.sum(axis=1), rtol=1e-6)


@given(seeds, st.sampled_from([(40, 3), (8, 20), (900, 6)]), flags, flags)
def test_the_ridge_smoother_gives_the_predictions(seed, shape, intercept, standardize):
    X, y, w = data(seed, *shape)
    spectrum = Spectrum(System.of(X, y, intercept=intercept, standardize=standardize, weights=w))
    lams, queries = np.append(0, LAMS), X[:5] + 1
    found = spectrum.smoother(X, queries, lams, weights=w) @ y
    assert_allclose(found, spectrum.lines(lams).predict(queries), atol=1e-8)


def test_the_smoother_of_a_high_degree_is_the_projection():
    x = np.sort(np.random.default_rng(3).uniform(-1, 1, 30))
    powers = np.vander(x, 21, increasing=True)[:, 1:]
    found = Spectrum(System.of(powers, x, intercept=True)).smoother(powers, powers, np.zeros(1))
    q = np.linalg.qr(np.polynomial.legendre.legvander(x, 20))[0]
    assert_allclose(found[0], q @ q.T, atol=1e-6)


def local_data(n, features, kind="plain"):
    random = np.random.default_rng(4)
    X = random.random((n, features))
    if kind == "ties":
        X = X.round(2)
    elif kind == "category":
        X[:, 0] = X[:, 0] > 0.4
    return X, np.sin(5 * X[:, -1]) + random.normal(size=n), random.integers(1, 6, n).astype(float)


# From normal equations, elimination, grouped sums, windows, and thinned, interpolated windows.
LOCAL = [(60, 1), (40, 3), (600, 3, "category"), (500, 1), (900, 1, "ties"), (5000, 1)]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", LOCAL, ids=str)
def test_lwlr_equals_that_of_repeated_rows(shape, intercept, kernel):
    (X, y, w), ks = local_data(*shape), np.array([0.02, 0.1, 0.2, 1])
    weighted = Smoother.of(X, y, kernel, None, intercept, weights=w)
    plain = Smoother.of(*repeated(w, X, y), kernel, None, intercept)
    expected = plain.estimate(X, ks, 3)
    assert_allclose(weighted.estimate(X, ks, 3), expected, rtol=1e-6, atol=1e-8)
    expected[1:] *= w
    assert_allclose(weighted.at_rows(slice(None), ks, 3), expected, rtol=1e-6, atol=1e-8)
    for index, k in enumerate(ks):
        matrix = weighted.matrix(X[:4], k)
        assert_allclose(matrix @ y, expected[0, index, :4], atol=1e-8)
        assert_allclose(matrix.diagonal(), expected[1, index, :4], atol=1e-8)
    assert_allclose(weighted.lines(X[:4], 0.2)[1], plain.lines(X[:4], 0.2)[1], atol=1e-7)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("shape", LOCAL, ids=str)
def test_lwlr_holds_out_as_a_refit_does(shape, kernel):
    (X, y, w), ks = local_data(*shape), np.array([0.03, 0.3])
    w[:2], rows = [20_000, 300], np.arange(len(y))
    fit = Smoother.of(X, y, kernel, None, True, weights=w)
    left_out = fit.leave_one_out(rows, ks, lambda: fit.at_rows(rows, ks, 2))
    for labels, found in (rows, left_out), (rows % 3, fit.held_out(rows % 3, rows, ks)):
        for row in range(3):
            kept = labels != labels[row]
            refit = Smoother.of(*repeated(w[kept], X[kept], y[kept]), kernel, None, True)
            assert_allclose(found[:, row], refit.estimate(X[[row]], ks)[0, :, 0], atol=1e-6)


def test_a_binned_curve_equals_statsmodels():
    (X, y, w), queries = local_data(40_000, 1), np.array([[0], [0.4], [1]])
    found = binned.curve(Smoother.of(X, y, "gaussian", None, True, weights=w).sample, queries, 0.1)
    for value, query in zip(found, queries, strict=True):
        kernel = np.exp(-0.5 * ((X[:, 0] - query) / 0.1) ** 2)
        peer = sm.WLS(y, sm.add_constant(X - query), w * kernel).fit()
        assert value == pytest.approx(peer.params[0], abs=1e-10)


def exact_line(x, y, w, query, k, power):
    with mpmath.workdps(200):
        u = [mpmath.mpf(value) - query for value in x]
        both = [b * mpmath.exp(-(abs(a) ** power) / (2 * k**2)) for a, b in zip(u, w, strict=True)]
        moved = [a * b for a, b in zip(u, both, strict=True)]
        s0, s1, s2 = sum(both), sum(moved), mpmath.fdot(moved, u)
        return float((s2 * mpmath.fdot(both, y) - s1 * mpmath.fdot(moved, y)) / (s0 * s2 - s1**2))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("few_pairs", [0, routes.FEW_PAIRS])
@pytest.mark.parametrize("decades", [3, 20])
def test_lwlr_is_right_however_uneven_the_weights(decades, few_pairs, kernel, monkeypatch):
    monkeypatch.setattr(routes, "FEW_PAIRS", few_pairs)
    random = np.random.default_rng(5)
    x, y, w = random.random(50), random.normal(size=50), 10 ** random.uniform(-decades, decades, 50)
    queries, ks = np.linspace(-0.1, 1.1, 13), np.array([0.02, 0.1, 1])
    found = Smoother.of(x[:, None], y, kernel, None, True, weights=w).estimate(queries[:, None], ks)
    power = 2 if kernel == "gaussian" else 1
    expected = [[exact_line(x, y, w, q, mpmath.mpf(k), power) for q in queries] for k in ks]
    assert_allclose(found[0], expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("shape", LOCAL[:4], ids=str)
def test_the_unit_of_the_weights_changes_neither_predictions_nor_support(shape):
    (X, y, w), ks = local_data(*shape), np.array([0.01, 1])
    (values, supported), (scaled_values, scaled_supported) = (
        Smoother.of(X, y, "gaussian", None, True, weights=w * unit).evaluate(1.3 * X, ks)
        for unit in (1, 2.0**-300)
    )
    assert 0 < supported.mean() < 1
    assert_array_equal(scaled_supported, supported)
    assert_allclose(scaled_values, values)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("shape", LOCAL[2:], ids=str)
def test_the_quick_routes_need_no_help_with_ordinary_weights(shape, kernel, monkeypatch):
    monkeypatch.setattr(elimination, "fill_in", lambda *arguments: None)
    X, y, w = local_data(*shape)
    found = Smoother.of(X, y, kernel, None, True, weights=w).estimate(X, np.array([1.0, 2]), 3)
    assert np.isfinite(found).all()


def test_distant_heavy_rows_count_in_full_among_crowded_ones():
    (X, y, w), k = local_data(4000, 1), 0.0626
    w[X[:, 0] < 0.29] *= 1e16
    fit, queries = Smoother.of(X, y, "gaussian", None, True, weights=w), np.linspace(0.6, 1, 40)
    found = fit.estimate(queries[:, None], np.array([k]))[0, 0]
    assert_allclose(found, fit.matrix(queries[:, None], k) @ y, rtol=1e-8)
