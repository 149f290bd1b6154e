"""LWLR on ex0, judged on its training rows and on held-out ones."""

from dataclasses import dataclass

import numpy as np

from linreg.datasets import load_dataset
from linreg.evaluation.cross_validation import cross_validate
from linreg.methods.lwlr import METHOD, lwlr_path
from linreg.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Judged:
    """The last three have a row for each bandwidth."""

    x: Floats
    y: Floats
    along: Floats
    curves: Floats
    correlation: Floats  # on the training rows
    error: Floats  # leave-one-out RMSE


def judge(ks: Floats) -> Judged:
    x, y = load_dataset("ex0").to_numpy().T
    path, along = lwlr_path(x, y, ks), np.linspace(x.min(), x.max(), 600)
    correlation = path.scores(x, y)["correlation"].to_numpy()
    error = cross_validate(METHOD.name, x, y, ks, folds="loo").rmse
    return Judged(x, y, along, path.predict(along), correlation, error)
