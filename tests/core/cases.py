"""Seeded regression problems, each kind hard in its own way."""

import numpy as np
from hypothesis import strategies as st


def _plain(rng, n, p):
    return rng.normal(size=(n, p)) + rng.normal(size=(n, 1))


def _duplicates(rng, n, p):
    X = _plain(rng, n, p)
    copies = X[:, rng.integers(p, size=p)] * rng.choice([1, -1, 2], size=p)
    return rng.permutation(np.column_stack([X, copies, X[:, 0] + X[:, -1], np.ones(n)]), axis=1)


def _ties(rng, n, p):
    return rng.integers(-1, 2, size=(min(n, 10), 2 * p)).astype(float)


def _wide(rng, n, p):
    return _plain(rng, n, n + 5 * p)


def _dummies(rng, n, p):
    labels = rng.integers(p + 1, size=n)
    return np.column_stack([np.eye(p + 1)[labels], labels % 2, rng.integers(2, size=n)])


def _polynomial(rng, n, p):
    return rng.uniform(rng.choice([-1, 0]), 1, size=(n, 1)) ** np.arange(1, 21)


def _near_collinear(rng, n, p):
    return rng.normal(size=(n, 1)) + rng.normal(size=(n, p)) * 10 ** rng.uniform(-13, -2, size=p)


def _offsets(rng, n, p):
    return _plain(rng, n, p) + 10 ** rng.uniform(0, 10, size=p)


def _scales(rng, n, p):
    return _plain(rng, n, p) * 10 ** rng.uniform(-12, 12, size=p)


KINDS = {
    make.__name__[1:]: make
    for make in (
        *(_plain, _duplicates, _ties, _wide, _dummies),
        *(_polynomial, _near_collinear, _offsets, _scales),
    )
}
seeds = st.integers(0, 2**32 - 1)


def case(kind, seed, n=None, p=None):
    rng = np.random.default_rng(seed)
    X = KINDS[kind](rng, n or int(rng.integers(3, 60)), p or int(rng.integers(1, 9)))
    if kind in ("ties", "dummies"):
        return X, rng.integers(-2, 3, size=len(X)).astype(float)
    signal = standardized(X) @ (rng.normal(size=X.shape[1]) * rng.integers(2, size=X.shape[1]))
    return X, 3 + signal + rng.normal(size=len(X))


def centered(values):
    shifted = values - values[0]
    return shifted - shifted.mean(axis=0)


def standardized(X):
    sd = centered(X).std(axis=0)
    return centered(X) / np.where(sd > 0, sd, 1)


def penalized(X, y, standardize, intercept):
    """(Z, target, scales): the problem as the objective states it, with w = coef × scales."""
    sd = centered(X).std(axis=0)
    scales = np.where(sd > 0, sd, np.abs(X[0])) if standardize else np.ones(X.shape[1])
    scales = np.where(scales > 0, scales, 1)
    return (centered(X) / scales, centered(y), scales) if intercept else (X / scales, y, scales)


FOUR_CORNERS = [[-1, -1], [-1, 1], [1, -1], [1, 1]], np.array([6, 8, 12, 14])
