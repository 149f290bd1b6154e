"""Training rows as predicted by the cross-validation fits that did not see them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from linreg.support.arrays import Floats
from linreg.workflow import budgets
from linreg.workflow.model import Model


@dataclass(frozen=True, eq=False)
class UnseenRows:
    actual: pd.Series  # by row number
    predicted: Floats  # (values, rows)


def predict_unseen(model: Model, values: Floats, folding: Mapping[str, Any]) -> UnseenRows:
    """As many rows as can follow a slider."""
    held = model.held_out(values, **folding, max_scored=budgets.moving_points(model))
    return UnseenRows(model.problem.actual(model.problem.y_train.iloc[held.rows]), held.predicted)
