"""The benchmarks' data, as arrays. Generated sets are seeded."""

import numpy as np
import pandas as pd

import linreg
from linreg.datasets import ex0_curve
from linreg.support.arrays import Floats

Data = tuple[Floats, Floats]
NON_ZERO = 20


def abalone() -> Data:
    """4,177 × 9: sex becomes two dummy columns."""
    frame = pd.get_dummies(linreg.load_dataset("abalone"), drop_first=True)
    y = frame.pop("rings").to_numpy(float)
    return np.array(frame, float, order="C"), y


def standardized_abalone() -> Data:
    X, y = abalone()
    return standardized(X), y


def ex0() -> Data:
    frame = linreg.load_dataset("ex0")
    return frame.x.to_numpy(copy=True), frame.y.to_numpy(copy=True)


def gaussian(rows: int, columns: int, correlation: float = 0.0) -> Data:
    """Standard normal features, all pairs equally correlated; 20 of them matter; unit noise."""
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, columns))
    if correlation:
        X *= np.sqrt(1 - correlation)
        X += np.sqrt(correlation) * random.standard_normal((rows, 1))
    coefs = np.zeros(columns)
    coefs[:NON_ZERO] = random.standard_normal(min(NON_ZERO, columns))
    return X, X @ coefs + random.standard_normal(rows)


def tall(rows: int = 10**6) -> Data:
    return gaussian(rows, 20)


def correlated(rows: int = 10**5) -> Data:
    return gaussian(rows, 100, 0.5)


def wide(rows: int = 200) -> Data:
    return gaussian(rows, 5000)


def curve(rows: int = 10**6) -> Data:
    """Uniform x on ex0's curve."""
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, rows)
    return x, ex0_curve(x) + random.normal(0, 0.03, rows)


def abalone_times_ten() -> Data:
    """Ten copies of each row, jittered so that none are tied."""
    X, y = (np.repeat(part, 10, axis=0) for part in abalone())
    X[:, :-2] *= np.random.default_rng(0).normal(1, 0.02, X[:, :-2].shape)
    return X, y


def _wave(x: Floats) -> Data:
    return x, x + np.sin(3 * x) + np.random.default_rng(1).normal(0, 0.3, len(x))


def skewed() -> Data:
    return _wave(np.random.default_rng(0).lognormal(0, 1.5, 10**6))


def gaps() -> Data:
    """Four clusters, each 1 wide, with nothing in the 2 between one and the next."""
    random = np.random.default_rng(0)
    return _wave(random.uniform(0, 1, 10**6) + 3 * random.integers(0, 4, 10**6))


def ties() -> Data:
    return _wave(np.random.default_rng(0).integers(0, 10, 10**6).astype(float))


def categories() -> tuple[pd.DataFrame, Floats]:
    random = np.random.default_rng(0)
    x, y = _wave(random.standard_normal(10**5))
    levels = random.integers(0, 150, len(x))
    frame = pd.DataFrame({"x": x, "group": [f"group {level}" for level in levels]})
    return frame, y + random.standard_normal(150)[levels]


def collinear() -> Data:
    """Columns that differ by a millionth of their spread."""
    return gaussian(10**6, 10, 1 - 1e-12)


def standardized(X: Floats) -> Floats:
    """Mean 0 and standard deviation 1, several times faster than scikit-learn's scaler."""
    Z = X - X.mean(axis=0)
    Z /= np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(Z))
    return Z


def ridge_lams(X: Floats) -> Floats:
    return len(X) * np.logspace(-5, 2, 100)


def lasso_lams(X: Floats, y: Floats) -> Floats:
    """100 values, descending from the largest useful λ to 1e-3 of it, or 1e-2 if X is wide."""
    spread = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X) - X.mean(axis=0) ** 2)
    largest = 2 * np.abs((y - y.mean()) @ X / spread).max()
    return largest * np.logspace(0, -2 if X.shape[1] > len(X) else -3, 100)
