import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linreg import LinregError
from linreg.teaching.sparse_truth import SparseExperiment, contest

WIDE = SparseExperiment()


@pytest.fixture(scope="module")
def found():
    return contest(WIDE)


def test_lasso_wins_on_a_sparse_truth_and_ridge_on_a_dense_one(found):
    assert WIDE.p > WIDE.n
    assert (found.winners[0], found.winners[-1]) == ("lasso", "ridge")
    assert np.count_nonzero(found.truths, axis=1).tolist() == found.counts.tolist()
    assert (found.ridge.kept == WIDE.p).all() and (found.lasso.kept < WIDE.n).all()


def test_neither_wins_when_noise_drowns_the_signal():
    assert "" in contest(SparseExperiment(n=10, p=5, noise=5)).winners


def test_the_draws_have_the_stated_correlation_and_signal():
    X = WIDE.draw(500)[0].reshape(-1, WIDE.p)
    assert_allclose(np.corrcoef(X.T)[10, 11:14], [0.5, 0.25, 0.125], atol=0.02)
    assert np.std(X @ WIDE.truth(12)) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("method", ["ridge", "lasso"])
def test_a_fits_error_is_what_scikit_learn_scores_on_new_rows(found, method):
    entry, truth = getattr(found, method), found.truths[3]
    (X, *_), (noise, *_) = WIDE.draw(1)
    lam = entry.lam[3]
    model = (
        Ridge(lam) if method == "ridge" else Lasso(lam / (2 * WIDE.n), tol=1e-10, max_iter=10**5)
    )
    fit = make_pipeline(StandardScaler(), model).fit(X, X @ truth + noise)
    assert_allclose(entry.first_coef[3], model.coef_ / X.std(axis=0), atol=1e-6)

    random = np.random.default_rng(9)
    new = random.multivariate_normal(np.zeros(WIDE.p), WIDE.covariance, 40_000)
    errors = fit.predict(new) - random.normal(new @ truth, WIDE.noise)
    assert entry.errors[3, 0] == pytest.approx(np.mean(errors**2), rel=0.025)
    assert_allclose(entry.bias2 + entry.variance + WIDE.noise**2, entry.test_error)


@pytest.mark.parametrize("bad", [{"p": 1}, {"n": 10**6}, {"correlation": 1}, {"noise": np.nan}])
def test_refusals_name_the_cause(bad):
    with pytest.raises(LinregError, match=f"^{next(iter(bad))} must"):
        SparseExperiment(**bad)
