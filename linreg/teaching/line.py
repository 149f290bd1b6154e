"""Nine points, and the ways to judge a line through them: squares, likelihood, other powers."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from linreg.methods.descent import Descent, gradient_descent
from linreg.methods.ols import ols
from linreg.support.arrays import Floats
from linreg.support.results import read_only
from linreg.teaching.bowl import Bowl

# Chosen so that the best line has round coefficients, which a slider can reach.
X = read_only(np.arange(1, 10) / 2)
Y = read_only(np.array([2.5, 1.8, 3.2, 2.3, 3.9, 3.3, 3.6, 4.8, 4.3]))
OUTLIER = 7  # the point that is moved


def heights(intercept: ArrayLike, slope: ArrayLike, x: ArrayLike = X) -> Floats:
    """Lines at x, along a new last axis."""
    return np.asarray(intercept)[..., None] + np.asarray(slope)[..., None] * np.asarray(x)


def rss(intercept: ArrayLike, slope: ArrayLike) -> Floats:
    return np.sum((Y - heights(intercept, slope)) ** 2, axis=-1)


def bowl(*, standardize: bool = False) -> Bowl:
    """The RSS over intercept and slope. Its bottom is the closed-form answer."""
    x = (X - X.mean()) / X.std() if standardize else X
    fit, columns = ols(x, Y), np.column_stack([np.ones_like(x), x])
    return Bowl(np.array([fit.intercept, fit.coef.iloc[0]]), columns.T @ columns, fit.rss)


def descents(rates: Floats, steps: int, *, standardize: bool) -> list[Descent]:
    return [gradient_descent(X, Y, rate, steps, standardize=standardize) for rate in rates]


def best_intercept(slope: ArrayLike) -> Floats:
    """The intercept that takes a line of this slope through the mean point."""
    return Y.mean() - np.asarray(slope) * X.mean()


def density(residuals: ArrayLike, sigma: float) -> Floats:
    """The Gaussian's height."""
    return np.exp(-((np.asarray(residuals) / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi))


def log_likelihood(intercept: ArrayLike, slope: ArrayLike, sigma: float) -> Floats:
    return np.log(density(Y - heights(intercept, slope), sigma)).sum(axis=-1)


def with_outlier(shifts: Floats) -> Floats:
    """(shifts, points): y, with one point raised by each shift."""
    return Y + shifts[:, None] * (np.arange(len(Y)) == OUTLIER)


def power_line(x: Floats, y: Floats, power: int) -> Floats:
    """The intercept and slope that minimise Σ |residual|^power."""
    if power == 1:
        # Some best line passes through two of the points.
        i, j = np.array([(i, j) for i, j in combinations(range(len(x)), 2) if x[i] != x[j]]).T
        slopes = (y[j] - y[i]) / (x[j] - x[i])
        lines = np.stack([y[i] - slopes * x[i], slopes])
        return lines[:, np.abs(y - heights(lines[0], lines[1], x)).sum(axis=1).argmin()]
    fit = ols(x, y)
    start, columns = np.array([fit.intercept, fit.coef.iloc[0]]), np.vander(x, 2, increasing=True)
    if power == 2:
        return start

    def loss(line: Floats) -> tuple[float, Floats]:
        errors = columns @ line - y
        pulls = errors * np.abs(errors) ** (power - 2)
        return pulls @ errors, power * pulls @ columns

    return minimize(loss, start, jac=True, method="SLSQP", tol=1e-12).x
