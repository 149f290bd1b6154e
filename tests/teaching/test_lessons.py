import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

import linreg
from linreg.teaching import l1_budget as budget
from linreg.teaching import line, pairs


def test_the_best_line_is_within_the_sliders_reach():
    assert_allclose(line.bowl().bottom, np.polyfit(line.X, line.Y, 1)[::-1])
    assert_allclose(line.bowl().bottom, [1.8, 0.6])


@given(st.floats(2.3, 100))
def test_a_contour_joins_lines_of_one_rss(level):
    intercepts, slopes = line.bowl().contours(level)
    assert_allclose(line.rss(intercepts, slopes), level)


def test_standardising_rounds_the_bowl_and_keeps_the_line():
    raw, scaled = line.bowl(), line.bowl(standardize=True)
    assert raw.elongation == pytest.approx(np.linalg.cond(np.vander(line.X, 2)))
    assert scaled.elongation == pytest.approx(1) and scaled.least == pytest.approx(raw.least)
    assert_allclose(scaled.bottom, [line.Y.mean(), raw.bottom[1] * line.X.std()])


def test_the_likelihood_is_gaussian_and_peaks_at_the_least_rss():
    slopes = np.linspace(0, 1, 51)
    intercepts = line.best_intercept(slopes)
    found = line.log_likelihood(intercepts, slopes, 0.5)
    means = intercepts[:, None] + np.outer(slopes, line.X)
    assert_allclose(found, stats.norm(means, 0.5).logpdf(line.Y).sum(axis=1))
    assert found.argmax() == line.rss(intercepts, slopes).argmin() == 30


@settings(max_examples=40)
@given(st.floats(0, 8), st.integers(1, 4))
def test_no_line_does_better_under_its_power(shift, power):
    y = line.with_outlier(np.array([shift]))[0]

    def loss(coefs):
        return np.sum(np.abs(y - coefs[0] - coefs[1] * line.X) ** power)

    rival = optimize.minimize(loss, [2, 0.5], method="Nelder-Mead", tol=1e-10)
    assert loss(line.power_line(line.X, y, power)) <= rival.fun * (1 + 1e-9)


def test_a_higher_power_follows_the_outlier_further():
    clean, wild = line.with_outlier(np.array([0.0, 6.0]))
    moves = [
        (line.power_line(line.X, wild, p) - line.power_line(line.X, clean, p))[1]
        for p in (1, 2, 3, 4)
    ]
    assert moves[0] == 0 and (np.diff(moves) > 0).all()


@given(st.floats(-1, 1), st.integers(5, 40))
def test_pairs_have_the_correlation_asked_for(r, n):
    u, (v,) = pairs.correlated(np.array([r]), n)
    found = pairs.covariation(3 * u + 1, 2 * v)
    assert found.covariance == pytest.approx(np.cov(3 * u, 2 * v, ddof=0)[0, 1], abs=1e-12)
    assert_allclose([found.correlation, np.corrcoef(u, v)[0, 1]], r, atol=1e-12)


@pytest.mark.parametrize(("lam", "drop"), [(0, False), (3, False), (0, True)])
def test_the_swinging_coefficients_are_the_librarys_fits(lam, drop):
    r = np.array([0.99])
    x1, (x2,) = pairs.correlated(r, pairs.ROWS)
    X = np.column_stack([x1] if drop else [x1, x2])
    samples = x1 + x2 + pairs.noise().T
    fits = [linreg.ridge(X, y, lam) for y in samples]
    found = pairs.swing(r, np.array([lam]), drop=drop)
    assert_allclose(found.coefs[0, 0, :, : X.shape[1]], [fit.coef for fit in fits])
    assert found.spread.item() == pytest.approx(found.coefs[..., 0].std(), rel=0.2)
    gaps = [fit.fitted - x1 - x2 for fit in fits]
    assert found.fit_error.item() == pytest.approx(np.sqrt(np.mean(np.square(gaps))), rel=0.15)


def test_collinearity_inflates_the_spread_until_only_a_cure_gives_an_answer():
    r = np.array([0, 0.9, 0.9999, 1])
    found = pairs.swing(r, np.array([0.0, 1.0]))
    assert_allclose(found.spread[:3, 0], 1 / np.sqrt(pairs.ROWS * (1 - r[:3] ** 2)))
    assert_allclose(found.smallest_eigenvalue, np.add.outer(pairs.ROWS * (1 - r), [0, 1]))
    assert np.isnan(found.coefs[3, 0]).all() and np.isfinite(found.coefs[3, 1]).all()
    assert np.isfinite(pairs.swing(r, np.zeros(1), drop=True).coefs).all()


@pytest.mark.parametrize(("method", "norm"), [("lasso", 1), ("ridge", 2)])
def test_a_budget_gives_the_constrained_minimum_and_its_penalty(method, norm):
    budgets, (X, y) = np.array([0.1, 0.9, 1.5, 2.1, 3]), budget.data()
    grid = np.stack(np.meshgrid(*2 * [np.linspace(-3, 3, 301)]), axis=-1).reshape(-1, 2)
    rss, sizes = budget.bowl().rss(grid), np.linalg.norm(grid, norm, axis=1)
    for t, coef, lam in zip(budgets, *getattr(budget, f"{method}_within")(budgets), strict=True):
        assert np.linalg.norm(coef, norm) <= t + 1e-9
        assert np.sum((y - y.mean() - X @ coef) ** 2) <= rss[sizes <= t].min() + 1e-9
        assert_allclose(getattr(linreg, method)(X, y, lam).coef, coef, atol=1e-9)
        assert (coef[0] == 0) == (method == "lasso" and t < 1.2)
