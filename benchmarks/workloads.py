"""What the memory benchmark runs in a fresh process, which loads nothing but linreg."""

import pickle
import resource
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import linreg
from linreg.support.arrays import Floats


class Work(NamedTuple):
    X: Any
    y: Floats
    points: Any
    lams: Floats
    k: float
    queries: int  # rows that LWLR predicts


def ols(work: Work) -> tuple[linreg.Fit, Any]:
    fit = linreg.ols(work.X, work.y)
    return fit, fit.stderr


def ridge(work: Work) -> tuple[linreg.Fit, Any]:
    path = linreg.ridge_path(work.X, work.y)
    return path.at(len(work.y)), (path.coefs, path.loo_mse)


def lasso(work: Work) -> tuple[linreg.Fit, Any]:
    errors = linreg.cross_validate("lasso", work.X, work.y, work.lams).mse
    path = linreg.lasso_path(work.X, work.y, work.lams)
    return path.at(np.median(work.lams)), (path.coefs, errors)


def lwlr(work: Work) -> tuple[linreg.Fit, Any]:
    fit = linreg.lwlr(work.X, work.y, work.k)
    return fit, fit.fitted if work.queries == len(work.y) else fit.predict(work.X[: work.queries])


def measure(method: str, file: Path) -> tuple[float, int, float, Floats]:
    """Seconds, the process's peak bytes, the fit's λ or k, and its predictions at the points."""
    with file.open("rb") as stream:
        work = pickle.load(stream)
    start = time.perf_counter()
    fit, _ = {"ols": ols, "ridge": ridge, "lasso": lasso, "lwlr": lwlr}[method](work)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    value = getattr(fit, "lam", work.k)
    return (
        seconds,
        peak * (1 if sys.platform == "darwin" else 1024),
        value,
        fit.predict(work.points),
    )
