"""Two variables with a chosen correlation: their covariance, and collinearity in a fit."""

from dataclasses import dataclass

import numpy as np

from linreg.solvers.linear.spectrum import Spectrum
from linreg.solvers.linear.system import System
from linreg.support.arrays import Floats

TRUE_COEF = (1.0, 1.0)
ROWS, SAMPLES, NOISE = 30, 60, 1.0


def correlated(correlations: Floats, n: int) -> tuple[Floats, Floats]:
    """Ascending u (n,) and v (correlations, n): mean 0, SD 1, and exactly so correlated."""
    draws = np.column_stack([np.arange(n), np.random.default_rng(0).permutation(n)])
    basis, triangle = np.linalg.qr(draws - draws.mean(axis=0))
    u, other = np.sqrt(n) * (basis * np.sign(np.diag(triangle))).T
    r = correlations[:, None]
    return u, r * u + np.sqrt(1 - r**2) * other


@dataclass(frozen=True, eq=False)
class Covariation:
    products: Floats  # (..., n), of the deviations from the means
    covariance: Floats
    spreads: Floats  # the product of the standard deviations

    @property
    def correlation(self) -> Floats:
        return self.covariance / self.spreads


def covariation(x: Floats, y: Floats) -> Covariation:
    """Along the last axis, with divisor n."""
    products = (x - x.mean(axis=-1, keepdims=True)) * (y - y.mean(axis=-1, keepdims=True))
    return Covariation(products, products.mean(axis=-1), x.std(axis=-1) * y.std(axis=-1))


@dataclass(frozen=True, eq=False)
class Swing:
    """Fits of y = x₁ + x₂ + noise. Arrays begin (correlations, lams); NaN is no unique answer."""

    coefs: Floats  # (..., SAMPLES, 2)
    spread: Floats  # the exact standard deviation of w₁
    fit_error: Floats  # the exact root mean square gap between the fitted values and the truth
    smallest_eigenvalue: Floats  # of the matrix that is inverted


def noise() -> Floats:
    """(ROWS, SAMPLES): the same at every correlation, so that only collinearity moves the fits."""
    return NOISE * np.random.default_rng(3).standard_normal((ROWS, SAMPLES))


def swing(correlations: Floats, lams: Floats, *, drop: bool = False) -> Swing:
    """Ridge, or least squares at λ = 0, on both features or with x₂ dropped."""
    x1, seconds = correlated(correlations, ROWS)
    errors, used, found = noise(), 1 if drop else 2, []
    for x2 in seconds:
        both = np.column_stack([x1, x2])
        matrix, signal = both[:, :used], both @ TRUE_COEF
        # The features have mean 0, so a slope is the prediction at a unit step, less the mean of y.
        spectrum = Spectrum(System.of(matrix, signal, intercept=True))
        smoother = spectrum.smoother(matrix, np.vstack([np.eye(2, used), matrix]), lams)
        to_coefs, to_fitted = smoother[:, :2] - 1 / ROWS, smoother[:, 2:]
        eigenvalue = np.round(np.linalg.eigvalsh(matrix.T @ matrix)[0], 10) + lams
        to_coefs[:, used:] = 0  # and not rounding error
        to_coefs[eigenvalue == 0] = np.nan
        squares = np.sum((to_fitted @ signal - signal) ** 2, axis=1)
        squares += NOISE**2 * np.sum(to_fitted**2, axis=(1, 2))
        coefs = (to_coefs @ (signal[:, None] + errors)).mT
        spread = NOISE * np.linalg.norm(to_coefs[:, 0], axis=1)
        found.append((coefs, spread, np.sqrt(squares / ROWS), eigenvalue))
    return Swing(*map(np.array, zip(*found, strict=True)))
