"""The one way that rows are sampled, so that figures made from samples can be compared."""

import numpy as np

from linreg.support.arrays import Ints


def sample_rows(n: int, most: int, seed: int = 0) -> Ints:
    """Positions of all n rows, or of a seeded random `most` of them, in order."""
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(seed).choice(n, most, replace=False))
