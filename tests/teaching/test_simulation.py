import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LassoLars, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linreg import Experiment, LinregError, bias_variance
from linreg.teaching.simulation import GRID, TRUTHS

LAB = Experiment(degree=8)
VALUES = {"ols": [2, 9], "lwlr": [0.02, 0.2], "ridge": [0.001, 5], "lasso": [0.05, 5]}


def reference_fits(method, value, x, samples):
    """(samples, grid and then x), by code that shares nothing with linreg."""
    queries = np.concatenate([GRID, x])
    if method == "ols":
        return np.polynomial.polynomial.polyval(queries, np.polyfit(x, samples.T, value)[::-1])
    if method == "lwlr":
        roots = np.exp(-((x - queries[:, None]) ** 2) / (4 * value**2))
        lines = [np.polyfit(x - q, samples.T, 1, w=w) for q, w in zip(queries, roots, strict=True)]
        return np.array(lines)[:, 1].T
    terms = (queries[:, None] - 0.5) ** np.arange(1, LAB.degree + 1)
    model = Ridge(value) if method == "ridge" else LassoLars(value / (2 * len(x)))
    return (
        make_pipeline(StandardScaler(), model).fit(terms[len(GRID) :], samples.T).predict(terms).T
    )


@pytest.mark.parametrize("method", ["ols", "lwlr", "ridge"])
def test_the_smoother_matrix_and_simulation_agree(method):
    exact = bias_variance(method, VALUES[method], LAB)
    simulated = bias_variance(method, VALUES[method], LAB, repeats=800)
    assert exact.repeats is None
    assert_allclose(simulated.fits, exact.fits, atol=1e-8)
    assert_allclose(simulated.variance, exact.variance, rtol=0.1)
    assert_allclose(simulated.bias2, exact.bias2, rtol=0.03, atol=1e-4)
    assert_allclose(simulated.training_error, exact.training_error, rtol=0.04)


@pytest.mark.parametrize("method", VALUES)
def test_the_parts_add_up_to_an_independently_simulated_test_error(method):
    found = bias_variance(method, VALUES[method], LAB, repeats=600 if method == "lasso" else None)
    random = np.random.default_rng(12345)
    for i, value in enumerate(VALUES[method]):
        samples = random.normal(LAB.curve(LAB.x), LAB.noise, (800, LAB.n))
        fresh = random.normal(LAB.curve(GRID), LAB.noise, (800, len(GRID)))
        fits, fitted = np.split(reference_fits(method, value, LAB.x, samples), [len(GRID)], axis=1)
        total = found.bias2[i] + found.variance[i] + found.noise
        assert found.test_error[i] == total == pytest.approx(np.mean((fits - fresh) ** 2), rel=0.02)
        assert found.training_error[i] == pytest.approx(np.mean((fitted - samples) ** 2), rel=0.05)


def test_a_line_fitted_to_a_line_has_the_textbook_figures():
    lab = Experiment("line", noise=0.5, n=20)
    found = bias_variance("ols", 1, lab)
    leverage = 1 / 20 + np.mean((GRID - 0.5) ** 2) / np.sum((lab.x - 0.5) ** 2)
    figures = [found.bias2[0], found.variance[0], found.training_error[0]]
    assert_allclose(figures, [0, 0.25 * leverage, 0.25 * 18 / 20], atol=1e-15)


def test_simulation_does_not_mistake_variance_for_bias():
    runs = [bias_variance("ols", 9, Experiment("line", seed=s), repeats=20) for s in range(10)]
    assert np.mean([run.bias2 / run.variance for run in runs]) < 0.5 / 20


@settings(max_examples=20)
@given(
    st.sampled_from(list(TRUTHS)), st.sampled_from(["ols", "ridge", "lwlr"]), st.integers(10, 60)
)
def test_noise_scales_the_variance_and_leaves_the_bias(truth, method, n):
    quiet, loud = (bias_variance(method, None, Experiment(truth, s, n)) for s in (0.1, 0.3))
    assert_allclose(loud.variance, 9 * quiet.variance)
    assert_array_equal(loud.bias2, quiet.bias2)


@pytest.mark.parametrize("method", VALUES)
def test_the_default_range_runs_from_one_fault_to_the_other(method):
    found = bias_variance(method)
    faults = found.diagnose(found)[:: -1 if method == "ols" else 1]
    assert (faults[0], faults[-1]) == ("overfitting", "underfitting")
    assert bias_variance(method, found.best).diagnose(found) == ["balanced"]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.sampled_from(list(VALUES)),
    st.sampled_from(list(TRUTHS)),
    st.sampled_from([0.01, 0.05, 0.25, 2]),
    st.integers(10, 40),
)
@example("ridge", "step", 0.25, 10)
@example("ols", "step", 0.05, 30)
def test_overfitting_is_closer_to_the_training_rows_than_the_best_fit(method, truth, noise, n):
    repeats = 20 if method == "lasso" else None
    found = bias_variance(method, None, Experiment(truth, noise, n), repeats=repeats)
    faults, best = np.array(found.diagnose(found)), found.test_error.argmin()
    closer = found.training_error < found.training_error[best]
    assert closer[faults == "overfitting"].all() and not closer[faults == "underfitting"].any()


def test_the_seed_changes_the_samples_but_no_exact_figure():
    first, again, other = (bias_variance("ridge", 1, Experiment(seed=s)) for s in (0, 0, 1))
    assert_array_equal(first.fits, again.fits)
    assert not np.allclose(first.fits, other.fits)
    assert first.test_error == other.test_error
    assert "Ridge, exact" in repr(first)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: bias_variance("forest"), "method"),
        (lambda: bias_variance("lwlr", 0), "k"),
        (lambda: bias_variance("ridge", -1), "lam"),
        (lambda: bias_variance("ols", 2.5), "degree"),
        (lambda: bias_variance("ols", 10, Experiment(n=10)), "degree .* to 9"),
        (lambda: bias_variance("lasso", repeats=1), "repeats"),
        (lambda: Experiment("wave"), "truth"),
        (lambda: Experiment(noise=-1), "noise"),
        (lambda: Experiment(n=3), "n must"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(LinregError, match=cause):
        call()
