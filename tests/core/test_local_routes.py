"""Each numerical route of LWLR against a reference that shares no code with it."""

import tracemalloc

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from linreg import lwlr, lwlr_path
from linreg.solvers.local import smoother, sorted_rows

KERNELS = ["gaussian", "exponential"]
kernels, seeds = st.sampled_from(KERNELS), st.integers(0, 2**32 - 1)

SHAPES = {
    "uniform": lambda r, n: r.random(n),
    "skewed": lambda r, n: r.lognormal(0, 2, n) / 10,
    "gap": lambda r, n: 0.2 * r.random(n) + 0.8 * (r.random(n) < 0.5),
    "ties": lambda r, n: r.integers(0, 12, n) / 11,
    "mostly zero": lambda r, n: r.random(n) * (r.random(n) < 0.2),
    "offset": lambda r, n: 1.7e9 + r.random(n),
    "clusters": lambda r, n: r.integers(0, 5, n) / 4 + 1e-7 * r.normal(size=n),
    "stragglers": lambda r, n: np.append(1e-3 * r.random(n - 3), [0.3, 0.31, 1]),
    "two values": lambda r, n: np.append(np.zeros(n - 1), 1),
}


def exact(X, y, query, k, kernel, intercept):
    """The normal equations in raw units, with enough digits for the whole range of weights."""
    power = 1 if kernel == "gaussian" else 0.5
    widest = np.sum((X - query) ** 2, axis=1).max() ** power / (2 * k**2)
    with mpmath.workdps(60 + int(widest)):
        rows, at = mpmath.matrix(X.tolist()).tolist(), [mpmath.mpf(v) for v in query]
        size = len(at) + intercept
        gram, moment = mpmath.zeros(size), mpmath.zeros(size, 1)
        for row, target in zip(rows, y.tolist(), strict=True):
            squares = sum((a - b) ** 2 for a, b in zip(row, at, strict=True))
            weight = mpmath.exp(-(squares**power) / (2 * mpmath.mpf(k) ** 2))
            column = mpmath.matrix([1] * intercept + row)
            gram += weight * column * column.T
            moment += weight * target * column
        coef = mpmath.lu_solve(gram, moment)
        return float(mpmath.fdot([1] * intercept + at, coef)), [float(c) for c in coef][intercept:]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("kind", ["continuous", "lattice", "dummy", "collinear", "close"])
def test_agrees_with_high_precision_however_small_the_weights(kind, intercept, kernel):
    random = np.random.default_rng(1)
    X = random.random((33, 3))
    if kind == "lattice":
        X = np.floor(3 * X) / 2
    elif kind == "dummy":
        X[:, 0] = X[:, 0] > 0.6
    elif kind in ("collinear", "close"):
        X[:, 2] = X[:, 1] + (1e-5 if kind == "collinear" else 1e-3) * X[:, 2]
    X, queries, y, ks = X[:30], X[30:], random.normal(size=30), [2, 0.2, 0.08, 0.03]
    path = lwlr_path(X, y, ks, kernel=kernel, standardize=False, intercept=intercept)
    for k, predictions in zip(ks, path.predict(queries), strict=True):
        values, slopes = zip(*(exact(X, y, q, k, kernel, intercept) for q in queries), strict=True)
        lines = path.at(k).local_lines(queries)
        for found in (predictions, lines.values, path.at(k).smoother(queries) @ y):
            assert_allclose(found, values, rtol=1e-8, atol=1e-8)
        assert_allclose(lines.slopes, slopes, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_one_feature_routes_equal_the_smoother_matrix(shape, intercept, kernel, monkeypatch):
    monkeypatch.setattr(sorted_rows, "_BATCH", 900)
    random = np.random.default_rng(2)
    x = SHAPES[shape](random, 2000)
    y = 5 + np.sin(8 * (x - x.min())) + 0.3 * random.normal(size=len(x))
    ks = [0.3, 0.002, 0.02, 50]
    path = lwlr_path(x, y, ks, kernel=kernel, intercept=intercept)
    queries = x.min() + random.uniform(-0.3, 1.3, 2500)
    predictions, supported = path.evaluate(queries)
    rows = np.append(random.choice(len(x), 8), [x.argmin(), x.argmax(), len(x) - 2])
    training = path.training()
    assert_array_equal(supported[:, :30], path.supported(queries[:30]))
    for index, k in enumerate(ks):
        fit = path.at(k)
        expected = fit.smoother(queries[:30]) @ y
        assert_allclose(predictions[index, :30], expected, rtol=1e-8, atol=1e-9)
        smoother = fit.smoother(x[rows])
        assert_allclose(training.fitted[index, rows], smoother @ y, atol=1e-9, rtol=0)
        assert_allclose(training.leverage[index, rows], smoother[:, rows].diagonal(), atol=1e-9)
    for row in rows[-4:]:
        others = lwlr_path(
            np.delete(x, row), np.delete(y, row), ks, kernel=kernel, intercept=intercept
        )
        assert_allclose(training.loo[:, row], others.predict([x[row]])[:, 0], rtol=1e-8, atol=1e-8)


@given(seeds, kernels, st.integers(3, 40), st.integers(-4, 1), st.booleans())
def test_sorting_changes_nothing_on_small_samples(seed, kernel, n, log_k, intercept):
    random = np.random.default_rng(seed)
    x, y = np.append(random.random(n).round(seed % 3 + 1), [0.5, 2]), random.normal(size=n + 2)
    queries = random.uniform(-1, 3, 60)

    def results():
        path = lwlr_path(x, y, [10.0**log_k], kernel=kernel, intercept=intercept)
        return np.hstack([*path.evaluate(queries), path.training().loo, path.df[:, None]])

    unsorted = results()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(smoother, "FEW_PAIRS", 0)
        assert_allclose(results(), unsorted, rtol=1e-7, atol=1e-7)


@given(seeds, kernels, st.integers(1, 4), st.floats(-4, 3))
def test_planes_are_reproduced_at_any_bandwidth(seed, kernel, features, log_k):
    random = np.random.default_rng(seed)
    X, queries = random.normal(size=(2, 25, features))
    coef = random.normal(size=features)
    fit = lwlr(X, 3 + X @ coef, 10**log_k, kernel=kernel)
    assert_allclose(fit.predict(2 * queries), 3 + 2 * queries @ coef, atol=1e-8)


@given(seeds, kernels, st.integers(1, 3), st.integers(-30, 30), st.sampled_from([30, 600]))
def test_units_and_origins_do_not_matter(seed, kernel, features, exponent, n):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(n, features)), random.normal(size=n)
    scales = 10.0**exponent * 1000.0 ** np.arange(features)
    fit = lwlr(X, y, 0.5, kernel=kernel, standardize=True)
    moved = lwlr((X + 1000) * scales, (y - 70) * scales[0], 0.5, kernel=kernel, standardize=True)
    assert_allclose(moved.fitted / scales[0] + 70, fit.fitted, atol=1e-8)
    assert moved.df == pytest.approx(fit.df)


@given(seeds, kernels, st.integers(1, 3), st.sampled_from([None, True, False]), st.booleans())
def test_held_out_rows_get_what_a_refit_gives(seed, kernel, features, standardize, rare_category):
    random = np.random.default_rng(seed)
    X, y = random.lognormal(size=(16, features)), random.normal(size=16)
    if rare_category:
        X = np.column_stack([X, np.arange(16) == 3])
    ks, rows = np.array([0.3, 2]), np.array([9, 3, 0, 15])
    options = {"kernel": kernel, "standardize": standardize}
    for folds in (None, np.arange(16) % 3):
        path = lwlr_path(X, y, ks, **options)
        found = (
            path.training(rows).loo if folds is None else path._smoother.held_out(folds, rows, ks)
        )
        labels = np.arange(16) if folds is None else folds
        for row, predictions in zip(rows, found.T, strict=True):
            kept = labels != labels[row]
            expected = lwlr_path(X[kept], y[kept], ks, **options).predict(X[[row]])[:, 0]
            assert_allclose(predictions, expected, rtol=1e-7, atol=1e-7)


def test_an_outlier_does_not_hide_the_other_rows():
    random = np.random.default_rng(3)
    x, y = random.random(50), random.normal(size=50)
    with_outlier = lwlr(np.append(x, 1e12), np.append(y, 0), 0.1)
    assert_allclose(with_outlier.predict(x), lwlr(x, y, 0.1).fitted, atol=1e-9)


def test_many_terms_agree_with_weighted_least_squares():
    random = np.random.default_rng(4)
    X = pd.DataFrame(random.normal(size=(1500, 50))).assign(
        group=random.choice(40, 1500).astype(str)
    )
    y = random.normal(size=1500)
    fit = lwlr(X, y, 4)
    z = (fit.matrix - fit.matrix[0]) / fit.matrix.std(axis=0)
    root = np.exp(-np.sum(z**2, axis=1) / (4 * 4**2))
    expected = np.linalg.lstsq(np.column_stack([root, z * root[:, None]]), y * root)[0][0]
    assert fit.predict(X[:1]) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("n", "features", "k"), [(60, 1, 0.1), (900, 1, 0.05), (700, 2, 0.6)])
def test_intervals_follow_from_the_smoother_matrix(kernel, n, features, k):
    random = np.random.default_rng(5)
    X, queries = random.random((2, n, features))
    y = random.normal(size=n)
    fit = lwlr(X, y, k, kernel=kernel)
    df = np.sum((np.eye(n) - fit.smoother(X)) ** 2)
    scale = np.sqrt(fit.rss / df) * stats.t.ppf(0.95, df)
    variance = np.sum(fit.smoother(queries) ** 2, axis=1)
    bands = fit.intervals(queries, 0.9)
    assert_allclose(bands.confidence_high - bands.fit, scale * np.sqrt(variance), rtol=1e-7)
    assert_allclose(bands.fit - bands.prediction_low, scale * np.sqrt(1 + variance), rtol=1e-7)


def test_intervals_cover_as_often_as_they_claim():
    random = np.random.default_rng(6)
    x, queries = random.random(60), np.linspace(0.05, 0.95, 10)
    truth, new, covered = 1 + 2 * queries, [], []
    for _ in range(300):
        bands = lwlr(x, 1 + 2 * x + random.normal(size=60), 0.1).intervals(queries, 0.9)
        observed = truth + random.normal(size=10)
        covered.append((bands.confidence_low < truth) & (truth < bands.confidence_high))
        new.append((bands.prediction_low < observed) & (observed < bands.prediction_high))
    assert (np.mean(covered), np.mean(new)) == pytest.approx((0.9, 0.9), abs=0.025)


def test_a_fit_through_every_row_has_no_intervals():
    bands = lwlr([1, 2, 3, 4], [1, 3, 2, 5], 0.01).intervals([2])
    assert bands.fit[0] == pytest.approx(3)
    assert bands.drop(columns="fit").isna().all(axis=None)


@pytest.mark.parametrize(
    ("features", "kernel"), [(1, KERNELS[0]), (1, KERNELS[1]), (3, KERNELS[0])]
)
def test_a_large_fit_finds_the_noise_in_little_memory(features, kernel):
    random = np.random.default_rng(7)
    X = random.random((50_000, features))
    y = X[:, 0] + 2 * random.normal(size=len(X))
    tracemalloc.start()
    bands = lwlr(X, y, 0.5, kernel=kernel).intervals(X[:5])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert_allclose(bands.prediction_high - bands.fit, 1.96 * 2, rtol=0.05)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("k", [0.02, 0.3, 3])
def test_every_row_with_several_features_equals_the_smoother_matrix(kernel, k):
    random = np.random.default_rng(9)
    X, y = random.lognormal(size=(700, 3)).round(1), random.normal(size=700)
    fit, rows = lwlr(X, y, k, kernel=kernel), np.arange(0, 700, 23)
    smoother = fit.smoother(X[rows])
    assert_allclose(fit.fitted[rows], smoother @ y, atol=1e-9, rtol=0)
    assert_allclose(fit.leverage[rows], smoother[:, rows].diagonal(), atol=1e-7, rtol=0)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("shape", "k"), [("uniform", 0.01), ("uniform", 0.4), ("skewed", 0.05)])
def test_many_rows_are_fitted_in_batches_and_little_memory(kernel, shape, k):
    random = np.random.default_rng(10)
    x = SHAPES[shape](random, 300_000)
    y = np.sin(8 * x) + random.normal(size=len(x))
    fit = lwlr(x, y, k, kernel=kernel)
    tracemalloc.start()
    fitted = fit.fitted
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6
    rows = x.argsort()[[0, 2**15 - 1, 2**15, 2**16, 200_000, -50]]
    assert_allclose(fitted[rows], fit.smoother(x[rows]) @ y, atol=1e-9, rtol=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_curve_through_many_unsorted_rows(shape):
    random = np.random.default_rng(8)
    x = SHAPES[shape](random, 100_000)
    y = 5 + np.sin(8 * (x - x.min())) + random.normal(size=len(x))
    fit = lwlr(x, y, 0.05)
    for queries in x.min() + np.array([[0.01, 0.07, 0.19], [0, 0.5, 3]]):
        assert_allclose(fit.predict(queries), fit.smoother(queries) @ y, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("per_octave", [1, 5, 6])
def test_a_grid_of_bandwidths_gives_what_each_gives_alone(kernel, per_octave):
    random = np.random.default_rng(11)
    X, y = random.lognormal(size=(300, 3)), random.normal(size=300)
    ks = random.permutation(0.08 * 2 ** (np.arange(7 * per_octave + 1) / per_octave))
    alone = [lwlr(X, y, k, kernel=kernel).predict(X[:20] + 0.1) for k in ks]
    assert_allclose(lwlr_path(X, y, ks, kernel=kernel).predict(X[:20] + 0.1), alone, atol=1e-8)
