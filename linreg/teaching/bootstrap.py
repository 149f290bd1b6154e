"""How far a fit moves when its training rows are resampled. That shows variance, never bias."""

from dataclasses import dataclass, replace

import numpy as np

from linreg.support.arrays import Floats, Ints
from linreg.support.progress import steps
from linreg.support.sampling import sample_rows
from linreg.workflow import budgets
from linreg.workflow.model import Model

RESAMPLES = 20


@dataclass(frozen=True, eq=False)
class Fan:
    """Fits along one feature, with the others at typical values."""

    feature: str
    values: Floats
    x: Floats
    fit: Floats  # (values, points), from the rows as they are
    refits: Floats  # (values, resamples, points)
    crowding: Ints  # how many training rows are nearest to each x

    @property
    def departures(self) -> Floats:
        """Each refit less the fit."""
        return self.refits - self.fit[:, None]

    @property
    def spread(self) -> Floats:
        """For each value, the root of the refits' variance, averaged over where the rows lie."""
        return np.sqrt(np.average(self.refits.var(axis=1, ddof=1), axis=1, weights=self.crowding))


def affordable(model: Model) -> Model:
    """The model itself or, where refits to all the rows would be slow, that of a sample of them.

    A smaller sample needs a wider k, so tune the returned model, not the given one.
    """
    problem = model.problem
    if (most := budgets.rows_resampled(model)) == len(problem.y_train):
        return model
    rows = sample_rows(len(problem.y_train), most)
    X, y = problem.X_train.iloc[rows], problem.y_train.iloc[rows]
    sample = replace(problem, X_train=X, y_train=y, X_test=X.iloc[:0], y_test=y.iloc[:0])
    return replace(model, problem=sample)


def bootstrap_fan(
    model: Model, values: Floats, feature: str, seed: int = 0, resamples: int = RESAMPLES
) -> Fan:
    """Refit to sets of rows drawn with replacement, each as large as the original."""
    problem = model.problem
    along = problem.along(feature, budgets.fan_points(model))
    # Encoded once, so that a resample which lacks a category still has its column.
    rows, n = model.encode(), len(problem.y_train)
    queries, random, fits = rows.design.matrix(along), np.random.default_rng(seed), []
    for resample in steps(range(resamples + 1)):
        drawn = rows.take(np.sort(random.choice(n, n))) if resample else rows
        fits.append(model.method.solve(drawn, values, **model.options).predict_terms(queries))
    x = along[feature].to_numpy()
    nearest = np.searchsorted((x[:-1] + x[1:]) / 2, problem.X_train[feature])
    crowding = np.bincount(nearest, minlength=len(x))
    return Fan(feature, values, x, fits[0], np.stack(fits[1:], axis=1), crowding)
