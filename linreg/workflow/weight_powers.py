"""Least squares under the weights 1/xᵖ, at each power p."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.methods.ols import LeastSquaresFit
from linreg.support.arrays import Floats
from linreg.support.progress import steps
from linreg.support.sampling import sample_rows
from linreg.support.scores import ratio, score
from linreg.support.weights import LARGEST_RATIO
from linreg.workflow import budgets
from linreg.workflow.model import Model
from linreg.workflow.weighting import MOST_POWER, ByPower

_MOST_DRAWN = 1000


@dataclass(frozen=True, eq=False)
class PowerSweep:
    column: str
    rows: int  # that were fitted
    x: pd.Series  # of the rows drawn, by row number
    residuals: Floats  # standardised, (powers, rows drawn)
    figures: pd.DataFrame  # a row for each power


def weight_powers(rule: ByPower) -> Floats:
    """The slider's stops: those whose weights stay within the limit on their ratio."""
    powers = np.arange(10 * MOST_POWER + 1) / 10
    return powers[powers * np.log(rule.sizes.max() / rule.sizes.min()) < np.log(LARGEST_RATIO)]


def sweep_powers(model: Model, powers: Floats, folding: Mapping[str, Any]) -> PowerSweep:
    """The held-out RMSE counts every row alike: under different weights it would not compare."""
    problem, rule = model.problem, model.problem.weighting
    assert isinstance(rule, ByPower)
    some = sample_rows(len(problem.y_train), budgets.rows_reweighted(model))
    X, y, x = problem.X_train.iloc[some], problem.y_train.iloc[some], rule.sizes[some]
    low, high = (x <= np.quantile(x, 1 / 3)), (x >= np.quantile(x, 2 / 3))
    drawn, residuals, figures = sample_rows(len(y), _MOST_DRAWN), [], []
    for power in steps(powers.tolist()):
        options = {**model.options, "weights": (x / x.min()) ** -power}
        weighted = Model(replace(problem, X_train=X, y_train=y), model.method, options)
        fit, held = weighted.fit(0.0), weighted.held_out(np.zeros(1), **folding)
        assert isinstance(fit, LeastSquaresFit)
        standardized = np.nan_to_num(fit.standardized_residuals)
        residuals.append(standardized[drawn])
        figures.append(
            {
                "log-likelihood": fit.model_table()["log-likelihood"],
                "held-out RMSE": score(held.actual, held.predicted[0]).rmse,
                "funnel": ratio(*(np.mean(standardized[end] ** 2) for end in (high, low))) ** 0.5,
            }
        )
    shown = pd.Series(rule.x[some][drawn], y.index[drawn])
    return PowerSweep(
        rule.column, len(y), shown, np.array(residuals), pd.DataFrame(figures, powers)
    )
