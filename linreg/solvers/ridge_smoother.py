"""Ridge and least squares as a matrix that acts on y."""

import numpy as np

from linreg.support.arrays import Floats


def ridge_smoother(matrix: Floats, queries: Floats, lams: Floats) -> Floats:
    """(lams, queries, n): times any y, the predictions of standardised ridge. λ = 0 is allowed."""
    center, scale = matrix.mean(axis=0), matrix.std(axis=0)
    left, singular, right = np.linalg.svd((matrix - center) / scale, full_matrices=False)
    kept = singular > singular[0] * max(matrix.shape) * np.finfo(float).eps
    gains = singular[kept] / (singular[kept] ** 2 + lams[:, None, None])
    directions = (queries - center) / scale @ right[kept].T
    return 1 / len(matrix) + (directions * gains) @ left[:, kept].T
