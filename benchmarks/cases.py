"""The rows of the speed table: linreg's call and its peers' on each input."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import linreg
from benchmarks import inputs, peers
from benchmarks.contest import Entrant, Run, extrapolated, timed
from benchmarks.r_session import RSession
from benchmarks.report import difference
from linreg.support.arrays import Floats, Ints

Entrants = Iterator[Entrant]  # linreg first

# Coordinate descent stops short of the exact LASSO.
DESCENT = 1e-2
# Peers scale λ by each fold's rows, and their solvers' errors reach the held-out error too.
FOLDS = 1e-3
# The peers solve LWLR's normal equations, which cancel where few rows carry weight.
NORMAL_EQUATIONS = 1e-6


def least_squares(X: Floats, y: Floats, r: RSession | None) -> Entrants:
    def ours() -> tuple[Floats, Floats]:
        fit = linreg.ols(X, y)
        return fit.coef, fit.stderr

    yield Entrant("linreg", timed(ours))
    with_ones = np.asfortranarray(np.column_stack([np.ones(len(y)), X]))
    for method in "pinv", "qr":
        yield Entrant(f"statsmodels ({method})", timed(peers.statsmodels_ols, with_ones, y, method))
    yield Entrant("glum", timed(peers.glum_ols, with_ones[:, 1:], y))
    if r:
        r.put(X=with_ones, y=y)
        yield Entrant("R `.lm.fit`", partial(r.time, "least_squares(X, y)"))


def ridge_loo(X: Floats, y: Floats, r: RSession | None) -> Entrants:
    lams = inputs.ridge_lams(X)
    yield Entrant("linreg", timed(lambda: linreg.ridge_path(X, y, lams).loo_mse))
    by_column = np.asfortranarray(X)
    for mode in "auto", "svd":
        yield Entrant(f"`RidgeCV` ({mode})", timed(peers.ridge_cv, by_column, y, lams, mode))


def lasso_path(X: Floats, y: Floats, r: RSession | None) -> Entrants:
    lams = inputs.lasso_lams(X, y)
    alphas, spread = lams / (2 * len(y)), X.std(axis=0)
    by_column = np.asfortranarray(X)

    def scikit_learn(name: str, path: Callable[..., Floats], tolerance: float) -> Entrant:
        run = timed(path, by_column, y, alphas)
        return Entrant(name, run, tolerance, lambda theirs, ours: difference(theirs / spread, ours))

    yield Entrant("linreg", timed(lambda: linreg.lasso_path(X, y, lams).coefs))
    yield scikit_learn("`lars_path`", peers.lars_path, 1e-9)
    if len(X) > X.shape[1]:
        yield scikit_learn("`lars_path_gram`", peers.lars_path_gram, 1e-9)
    yield scikit_learn("`lasso_path`", peers.descent_path, DESCENT)
    if r and r.has("glmnet"):
        r.put(X=X, y=y, alphas=alphas)
        yield Entrant("glmnet", partial(r.time, "lasso_path(X, y, alphas)"), DESCENT)


def lasso_cv(X: Floats, y: Floats, r: RSession | None) -> Entrants:
    # scikit-learn cannot standardise within each fold, so nobody does.
    Z, lams = inputs.standardized(X), inputs.lasso_lams(X, y)
    lam_per_alpha = 2 * 0.9 * len(y)
    alphas = lams / lam_per_alpha
    folds = np.random.default_rng(0).permutation(len(y)) % 10
    by_column = np.asfortranarray(Z)

    def ours(lams: Floats) -> Floats:
        return linreg.cross_validate("lasso", Z, y, lams, folds, standardize=False).mse

    def at_its_values(theirs: tuple[Floats, Floats], _: Floats) -> float:
        knots, mse = theirs
        shared = knots >= alphas[-1]
        return difference(mse[shared], ours(lam_per_alpha * knots[shared]))

    yield Entrant("linreg", timed(ours, lams))
    yield Entrant("`LassoLarsCV`", timed(peers.lars_cv, by_column, y, folds), FOLDS, at_its_values)
    yield Entrant("`LassoCV`", timed(peers.descent_cv, by_column, y, alphas, folds), FOLDS)
    if r and r.has("glmnet"):
        r.put(X=Z, y=y, alphas=alphas, folds=folds)
        yield Entrant("`cv.glmnet`", partial(r.time, "lasso_cv(X, y, alphas, folds)"), FOLDS)


def at_points(
    name: str, run_at: Callable[[Ints], Run], points: int, most: int, tolerance: float
) -> Entrant:
    """A peer that solves one point at a time. Past `most` points, its time is extrapolated."""
    if points <= most:
        return Entrant(name, run_at(np.arange(points)), tolerance)
    sample = np.linspace(0, points - 1, most).astype(int)

    def compare(theirs: Floats, ours: Floats) -> float:
        return difference(theirs, ours[..., sample])

    return Entrant(
        name, extrapolated(run_at, sample, points), tolerance, compare, extrapolated=True
    )


def local_peers(
    X: Floats, y: Floats, r: RSession | None, k: float, points: Floats, most: int, tolerance: float
) -> Entrants:
    by_column = np.asfortranarray(X)

    def kernel_reg(some: Ints) -> Run:
        return timed(peers.kernel_reg, by_column, y, k, points[some])

    yield at_points("`KernelReg`", kernel_reg, len(points), most, tolerance)
    if r and r.has("locfit"):
        r.put(X=X, y=y, k=k)

        def locfit(some: Ints) -> Run:
            r.put(at=points[some].ravel())
            return partial(r.time, "local_lines(X, y, k, at)")

        yield at_points("locfit", locfit, len(points), most, tolerance)


def lwlr_rows(k: float, X: Floats, y: Floats, r: RSession | None) -> Entrants:
    yield Entrant("linreg", timed(lambda: linreg.lwlr(X, y, k, standardize=False).fitted))
    yield from local_peers(X, y, r, k, X, len(y), NORMAL_EQUATIONS)


def lwlr_sparse_rows(X: Floats, y: Floats, r: RSession | None) -> Entrants:
    """locfit breaks down at this bandwidth. Its difference is shown, and KernelReg is the check."""
    for entrant in lwlr_rows(0.1, X, y, r):
        if entrant.name == "locfit":
            yield replace(entrant, name="locfit (breaks down)", tolerance=np.inf, approximate=True)
        else:
            yield entrant


def lwlr_loo(ks: Floats, X: Floats, y: Floats, r: RSession | None) -> Entrants:
    by_column = np.asfortranarray(X)

    def kernel_reg(rows: Ints) -> Run:
        return timed(peers.kernel_reg_loo, by_column, y, ks, rows)

    def ours() -> Floats:
        return linreg.lwlr_path(X, y, ks, standardize=False).training().loo

    yield Entrant("linreg", timed(ours))
    most = len(y) if X.ndim == 1 else 40
    yield at_points("`KernelReg`", kernel_reg, len(y), most, NORMAL_EQUATIONS)
    if r and r.has("locfit"):
        some = slice(None) if X.ndim == 1 else slice(-1, None)
        r.put(X=X, y=y, ks=ks[some])

        def locfit() -> tuple[float, Floats]:
            seconds, found = r.time("left_out(X, y, ks)")
            return seconds * len(ks) / len(ks[some]), found

        def compare(theirs: Floats, ours: Floats) -> float:
            return difference(theirs, ours[some])

        yield Entrant("locfit", locfit, NORMAL_EQUATIONS, compare, extrapolated=X.ndim > 1)


def lwlr_curve(x: Floats, y: Floats, r: RSession | None) -> Entrants:
    k, points = 0.01, np.linspace(0, 1, 500)
    yield Entrant("linreg", timed(lambda: linreg.lwlr(x, y, k).predict(points)))
    yield from local_peers(x, y, r, k, points, 20, 1e-9 / np.abs(y).max())
    if r and r.has("KernSmooth"):
        r.put(X=x, y=y, k=k, grid=points)
        run = partial(r.time, "binned_curve(X, y, k, grid)")
        yield Entrant("`locpoly` (binned, approximate)", run, 1e-2, approximate=True)


@dataclass(frozen=True)
class Case:
    work: str
    input: str
    data: Callable[[], inputs.Data]
    entrants: Callable[[Floats, Floats, RSession | None], Entrants]
    target: int | None


_OLS = "Least squares with standard errors"
_RIDGE = "Ridge, 100 λ with leave-one-out"
_PATH, _CV = "LASSO path", "LASSO, 10-fold CV"
_ROWS, _LOO = "LWLR at every row", "LWLR leave-one-out, 30 k"
_ABALONE = "abalone", inputs.abalone
_SCALED = "abalone", inputs.standardized_abalone
_EX0 = "ex0", inputs.ex0
_CORRELATED = "1e5 × 100", inputs.correlated
_WIDE = "200 × 5000", inputs.wide

CASES = [
    Case(_OLS, *_ABALONE, least_squares, 2),
    Case(_OLS, "1e6 × 20", inputs.tall, least_squares, 2),
    Case(_RIDGE, *_ABALONE, ridge_loo, 10),
    Case(_RIDGE, *_CORRELATED, ridge_loo, 20),
    Case(_RIDGE, *_WIDE, ridge_loo, 2),
    Case(_PATH, *_ABALONE, lasso_path, 2),
    Case(_PATH, *_CORRELATED, lasso_path, 1),
    Case(_PATH, *_WIDE, lasso_path, 2),
    Case(_CV, *_ABALONE, lasso_cv, 4),
    Case(_CV, *_CORRELATED, lasso_cv, 20),
    Case(_CV, *_WIDE, lasso_cv, 2),
    Case(f"{_ROWS}, k = 0.01", *_EX0, partial(lwlr_rows, 0.01), 5),
    Case(f"{_ROWS}, k = 1", *_SCALED, partial(lwlr_rows, 1.0), 20),
    Case(f"{_ROWS}, k = 0.1", *_SCALED, lwlr_sparse_rows, None),
    Case(_LOO, *_EX0, partial(lwlr_loo, 0.005 * 2 ** (np.arange(30) / 4)), 10),
    Case(_LOO, *_SCALED, partial(lwlr_loo, 0.5 * 2 ** (np.arange(30) / 8)), 30),
    Case("LWLR, 500-point curve, k = 0.01", "1e6 × 1", inputs.curve, lwlr_curve, 500),
]
