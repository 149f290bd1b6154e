"""Ridge against LASSO, as one signal is shared among more and more correlated features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import toeplitz

from linreg.errors import LinregError
from linreg.methods.lasso import lasso_path
from linreg.methods.linear import PenalizedPath
from linreg.methods.ridge import ridge_path
from linreg.support.arguments import parameter_value
from linreg.support.arrays import Floats, Ints
from linreg.support.progress import steps
from linreg.teaching.simulation import FEWEST_ROWS, MOST_ROWS, check_count

FEWEST_FEATURES, MOST_FEATURES = 5, 200
REPEATS = 24


@dataclass(frozen=True)
class SparseExperiment:
    """Gaussian features of variance 1; those j places apart correlate by `correlation`^j."""

    n: int = 40
    p: int = 60
    correlation: float = 0.5
    noise: float = 0.4  # standard deviation; the signal's is 1
    seed: int = 0

    def __post_init__(self) -> None:
        check_count(self.n, "n", FEWEST_ROWS, MOST_ROWS)
        check_count(self.p, "p", FEWEST_FEATURES, MOST_FEATURES)
        check_count(self.seed, "seed", 0, 2**63)
        parameter_value(self.noise, "noise", zero_allowed=True)
        if parameter_value(self.correlation, "correlation", zero_allowed=True) >= 1:
            raise LinregError(f"correlation must be below 1, not {self.correlation}.")

    @property
    def covariance(self) -> Floats:
        return toeplitz(self.correlation ** np.arange(self.p, dtype=float))

    @property
    def counts(self) -> Ints:
        """How many features matter, from one to all."""
        return np.unique(np.geomspace(1, self.p, 11).round().astype(np.intp))

    def truth(self, count: int) -> Floats:
        """`count` coefficients of equal size and random sign, scaled to a signal of variance 1."""
        random = np.random.default_rng([self.seed, 0])
        coef = random.choice([-1.0, 1.0], self.p) * (random.permutation(self.p) < count)
        return coef / np.sqrt(coef @ self.covariance @ coef)

    def draw(self, repeats: int) -> tuple[Floats, Floats]:
        """Features (repeats, n, p) and noise (repeats, n) of the training sets."""
        draws = np.random.default_rng([self.seed, 1]).standard_normal((repeats, self.n, self.p + 1))
        return draws[..., 1:] @ np.linalg.cholesky(self.covariance).T, self.noise * draws[..., 0]


@dataclass(frozen=True, eq=False)
class Entry:
    """One method at the λ with the least mean test error. Arrays begin with an axis of counts."""

    lam: Floats
    errors: Floats  # (counts, repeats): the exact expected test error of each fit
    bias2: Floats
    variance: Floats
    kept: Floats  # the mean number of coefficients that are not 0
    first_coef: Floats  # (counts, p), of the first training set

    @property
    def test_error(self) -> Floats:
        return self.errors.mean(axis=1)


@dataclass(frozen=True, eq=False)
class Contest:
    counts: Ints
    truths: Floats  # (counts, p)
    ridge: Entry
    lasso: Entry

    @property
    def winners(self) -> list[str]:
        """For each count "ridge", "lasso", or "" if they are within two standard errors."""
        gaps = self.ridge.errors - self.lasso.errors
        gap, margin = gaps.mean(axis=1), 2 * gaps.std(axis=1, ddof=1) / np.sqrt(gaps.shape[1])
        return np.select([gap > margin, gap < -margin], ["lasso", "ridge"], "").tolist()


def contest(experiment: SparseExperiment, repeats: int = REPEATS) -> Contest:
    """Fit both methods to the same training sets, for each number of features that matter."""
    truths = np.array([experiment.truth(count) for count in experiment.counts])
    features, noise = experiment.draw(repeats)
    sigma = max(experiment.noise, 1e-3)
    methods = [
        (ridge_path, np.geomspace(sigma**2 / 1000, 1000, 61)),
        (lasso_path, np.geomspace(sigma / 100, 4 * (1 + sigma), 41)),
    ]
    entries = []
    for fit_path, lams in steps(methods):
        found = [
            _at_best(fit_path, experiment.n * lams, experiment, truth, features, noise)
            for truth in steps(list(truths))
        ]
        entries.append(Entry(*map(np.array, zip(*found, strict=True))))
    return Contest(experiment.counts, truths, *entries)


def _at_best(
    fit_path: Callable[..., PenalizedPath],
    lams: Floats,
    experiment: SparseExperiment,
    truth: Floats,
    features: Floats,
    noise: Floats,
) -> tuple[float, Floats, float, float, float, Floats]:
    repeats = len(features)
    paths = [
        fit_path(features[i], features[i] @ truth + noise[i], lams) for i in steps(range(repeats))
    ]
    intercepts = np.array([path.intercepts for path in paths])
    coefs = np.array([path.coefs for path in paths])

    def squared_gap(intercept: Floats, coef: Floats) -> Floats:
        return intercept**2 + np.vecdot(coef @ experiment.covariance, coef)

    gaps = squared_gap(intercepts, coefs - truth)
    best = gaps.mean(axis=0).argmin()
    intercept, coef, gap = intercepts[:, best], coefs[:, best], gaps[:, best]
    scatter = squared_gap(intercept - intercept.mean(), coef - coef.mean(axis=0)).sum()
    variance = min(scatter / (repeats - 1), gap.mean())
    kept = np.count_nonzero(coef) / repeats
    return lams[best], gap + experiment.noise**2, gap.mean() - variance, variance, kept, coef[0]
