"""Least squares on each Box–Cox power of the target: how likely it is, and how well it predicts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri

from linreg.design.response import Response
from linreg.errors import LinregError
from linreg.methods.ols import LeastSquaresFit
from linreg.support.arrays import Floats
from linreg.support.progress import steps
from linreg.support.sampling import sample_rows
from linreg.support.scores import ratio
from linreg.workflow import budgets
from linreg.workflow.model import Model

WITHIN_95 = chdtri(1, 0.05) / 2  # of the greatest log-likelihood
_WIDEST, _MOST_DRAWN = 2, 1000


@dataclass(frozen=True, eq=False)
class AtPower:
    log_likelihood: float  # of the target in its own units, so that powers compare
    held_out: float  # RMSE, in those units too
    skewness: float  # of the residuals
    fitted: Floats  # of the rows drawn, in standard deviations
    residuals: pd.Series  # standardised, by row number


def at_power(model: Model, power: float, folding: Mapping[str, Any]) -> AtPower:
    scaled = _on_power(model, power)
    fit, y = scaled.fit(0.0), scaled.problem.y_train
    assert isinstance(fit, LeastSquaresFit)
    drawn, residuals = sample_rows(len(y), _MOST_DRAWN), np.nan_to_num(fit.standardized_residuals)
    centred = residuals - residuals.mean()
    return AtPower(
        _log_likelihood(scaled, fit, power),
        float(scaled.cross_validate(np.zeros(1), **folding).rmse[0]),
        float(ratio(np.mean(centred**3), np.mean(centred**2) ** 1.5)),
        (fit.fitted[drawn] - fit.fitted.mean()) / (fit.fitted.std() or 1),
        pd.Series(residuals[drawn], y.index[drawn]),
    )


def sweep_box_cox(model: Model, folding: Mapping[str, Any]) -> dict[float, AtPower]:
    """From −2 to 2, on all the rows, with the most likely power to two decimals among them."""
    problem = model.problem
    y = pd.concat([problem.actual(side) for side in (problem.y_train, problem.y_test)])
    if (y <= 0).any():
        raise LinregError(
            f"Box–Cox powers need a target above 0, and '{problem.original_target}' is "
            f"{y.min():.10g} in row {y.idxmin()}."
        )
    each = budgets.powers_in_a_unit(model)
    grid = (np.arange(-_WIDEST * each, _WIDEST * each + 1) / each).tolist()
    sound = [p for p in grid if Response("", "boxcox", p).keeps_digits(y.to_numpy(float))]
    found = {power: at_power(model, power, folding) for power in steps(sound)}
    best = _summit(model, most_likely(found), min(sound), max(sound), 1 / each)
    return found if best in found else found | {best: at_power(model, best, folding)}


def most_likely(powers: Mapping[float, AtPower]) -> float:
    return max(powers, key=lambda power: np.nan_to_num(powers[power].log_likelihood, nan=-np.inf))


def _summit(model: Model, near: float, least: float, most: float, step: float) -> float:
    """The likelihood has one peak, so halving finds the hundredth past which it falls."""

    def height(hundredths: int) -> float:
        scaled = _on_power(model, hundredths / 100)
        return _log_likelihood(scaled, scaled.fit(0.0), hundredths / 100)

    low, high = round(100 * max(near - step, least)), round(100 * min(near + step, most))
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if height(middle + 1) > height(middle) else (low, middle)
    return low / 100


def _on_power(model: Model, power: float) -> Model:
    left = Response(model.problem.original_target, "boxcox", power)
    return replace(model, problem=model.problem.on_scale(left))


def _log_likelihood(model: Model, fit: Any, power: float) -> float:
    """That of the fit, plus the log of the transform's Jacobian."""
    y = model.problem.actual(model.problem.y_train).to_numpy(float)
    left = Response(model.problem.original_target, "boxcox", power)
    return float(fit.model_table()["log-likelihood"] + left.log_jacobian(y))
