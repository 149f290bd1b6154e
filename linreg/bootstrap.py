"""How far a fit moves when its training rows are resampled. That shows variance, never bias."""

from dataclasses import dataclass

import numpy as np

from linreg.arrays import Floats
from linreg.design import encode
from linreg.model import Model
from linreg.problem import sample_rows
from linreg.progress import steps

RESAMPLES = 20
_POINTS = 121
# Where each prediction costs a pass over the rows, there are fewer of both.
_QUADRATIC_POINTS = 25
_QUADRATIC_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Fan:
    """Fits along one feature, with the others at typical values."""

    feature: str
    values: Floats
    x: Floats
    fit: Floats  # (values, points), from the rows as they are
    refits: Floats  # (values, resamples, points)
    rows: int  # how many rows each fit used

    @property
    def spread(self) -> Floats:
        """For each value, the root of the refits' variance, averaged along the curve."""
        return np.sqrt(self.refits.var(axis=1, ddof=1).mean(axis=1))


def bootstrap_fan(
    model: Model, values: Floats, feature: str, seed: int = 0, resamples: int = RESAMPLES
) -> Fan:
    """Refit to sets of rows drawn with replacement, each as large as the original."""
    problem = model.problem
    along = problem.along(feature, _QUADRATIC_POINTS if model.quadratic else _POINTS)
    # Encoded once, so that a resample which lacks a category still has its column.
    design, matrix, y = encode(model.inputs(problem.X_train), problem.y_train)
    queries = design.matrix(model.inputs(along))
    pool = sample_rows(len(y), _QUADRATIC_ROWS if model.quadratic else len(y))
    random, fits = np.random.default_rng(seed), []
    for resample in steps(range(resamples + 1)):
        rows = np.sort(random.choice(pool, len(pool))) if resample else pool
        sweep = model.method.sweep(matrix[rows], y[rows], values, **model.options)
        fits.append(sweep.predict(queries))
    x = along[feature].to_numpy()
    return Fan(feature, values, x, fits[0], np.stack(fits[1:], axis=1), len(pool))
