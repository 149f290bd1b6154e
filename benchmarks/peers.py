"""The Python peers, each set up for speed. They return the same numbers as linreg's calls."""

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from sklearn import linear_model
from sklearn.model_selection import PredefinedSplit
from statsmodels.nonparametric.kernel_regression import KernelReg

from benchmarks.inputs import standardized
from linreg.support.arrays import Floats, Ints

# The duality gap at which coordinate descent is about as accurate as glmnet at 1e-10.
DESCENT_TOLERANCE = 1e-6
MAX_STEPS = 100_000


def statsmodels_ols(with_ones: Floats, y: Floats, method: str) -> tuple[Floats, Floats]:
    fit = sm.OLS(y, with_ones, hasconst=True).fit(method=method)
    return fit.params[1:], fit.bse[1:]


def glum_ols(X: Floats, y: Floats) -> tuple[Floats, Floats]:
    model = GeneralizedLinearRegressor(
        alpha=0, robust=False, expected_information=True, check_input=False, copy_X=False
    )
    model.fit(X, y, store_covariance_matrix=True)
    # glum applies the correction n / (n − p) twice.
    return model.coef_, model.std_errors()[1:] * np.sqrt(1 - (X.shape[1] + 1) / len(X))


def ridge_cv(X: Floats, y: Floats, lams: Floats, mode: str) -> Floats:
    model = linear_model.RidgeCV(lams, store_cv_results=True, gcv_mode=mode)
    return model.fit(standardized(X), y).cv_results_.mean(axis=0)


def lars_path(X: Floats, y: Floats, alphas: Floats) -> Floats:
    Z, centred = standardized(X), y - y.mean()
    gram = Z.T @ Z if len(X) > X.shape[1] else None
    knots, _, coefs = linear_model.lars_path(
        Z, centred, Gram=gram, alpha_min=alphas[-1], method="lasso", max_iter=MAX_STEPS,
        copy_X=False,
    )  # fmt: skip
    return _between_knots(knots, coefs, alphas)


def lars_path_gram(X: Floats, y: Floats, alphas: Floats) -> Floats:
    """Standardises the Gram matrix instead of X, so X is neither copied nor checked."""
    n = len(X)
    means = np.ones(n) @ X / n
    gram = X.T @ X - n * np.outer(means, means)
    spread = np.sqrt(gram.diagonal() / n)
    knots, _, coefs = linear_model.lars_path_gram(
        (y - y.mean()) @ X / spread,
        gram / np.outer(spread, spread),
        n_samples=n,
        alpha_min=alphas[-1],
        method="lasso",
        max_iter=MAX_STEPS,
    )
    return _between_knots(knots, coefs, alphas)


def _between_knots(knots: Floats, coefs: Floats, alphas: Floats) -> Floats:
    place = np.interp(-alphas, -knots, np.arange(len(knots)))
    before = np.minimum(place.astype(int), len(knots) - 2)
    share = (place - before)[:, None]
    return coefs.T[before] * (1 - share) + coefs.T[before + 1] * share


def descent_path(X: Floats, y: Floats, alphas: Floats) -> Floats:
    return linear_model.lasso_path(
        standardized(X), y - y.mean(), alphas=alphas, tol=DESCENT_TOLERANCE, max_iter=MAX_STEPS,
        copy_X=False,
    )[1].T  # fmt: skip


def lars_cv(Z: Floats, y: Floats, folds: Ints) -> tuple[Floats, Floats]:
    """Values of its own choosing, and the error at each."""
    model = linear_model.LassoLarsCV(cv=PredefinedSplit(folds)).fit(Z, y)
    return model.cv_alphas_, _pooled(model.mse_path_, folds)


def descent_cv(Z: Floats, y: Floats, alphas: Floats, folds: Ints) -> Floats:
    model = linear_model.LassoCV(
        alphas=alphas, cv=PredefinedSplit(folds), tol=DESCENT_TOLERANCE, max_iter=MAX_STEPS
    )
    return _pooled(model.fit(Z, y).mse_path_, folds)


def _pooled(fold_mse: Floats, folds: Ints) -> Floats:
    return np.average(fold_mse, axis=1, weights=np.bincount(folds))


def kernel_reg(X: Floats, y: Floats, k: float, points: Floats) -> Floats:
    features = X[0].size
    return KernelReg(y, X, "c" * features, bw=[k] * features, rng=0).fit(points)[0]


def kernel_reg_loo(X: Floats, y: Floats, ks: Floats, rows: Ints) -> Floats:
    """The loop of `KernelReg.cv_loo`, which itself gives only the mean over every row."""
    X = X.reshape(len(X), -1)
    local_line = KernelReg(y, X, "c" * X.shape[1], bw=np.ones(X.shape[1]), rng=0).est["ll"]
    found = np.empty((len(ks), len(rows)))
    for place, row in enumerate(rows):
        others = np.delete(y, row)[:, None], np.delete(X, row, axis=0)
        for index, k in enumerate(ks):
            found[index, place] = local_line(np.full(X.shape[1], k), *others, X[row])[0].item()
    return found
