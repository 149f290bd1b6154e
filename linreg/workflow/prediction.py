"""Predictions for new rows, with intervals, and a remark on each row that needs one."""

from typing import Any

import numpy as np
import pandas as pd

from linreg.support.arguments import check_level
from linreg.support.blocks import row_blocks
from linreg.workflow.new_rows import match_rows
from linreg.workflow.problem import Problem

INTERVALS = ["confidence_low", "confidence_high", "prediction_low", "prediction_high"]
_RESULTS = {"row", "prediction", *INTERVALS, "outside_range", "unsupported", "note"}
_BLOCK_CELLS = 2**22


def predict_rows(problem: Problem, fit: Any, new: Any, level: float = 0.95) -> pd.DataFrame:
    """A row for each new row, in order: the prediction, its marks, then the columns given.

    `fit` was made on `problem`'s training rows, and `new` is a Table, a DataFrame or a dict of
    columns. Methods that have intervals add them. All are in the target's original units. A row
    that cannot be predicted has NaN, and the reason in `note`.
    """
    check_level(level)
    rows = match_rows(problem, new)
    has_intervals, local = hasattr(fit, "intervals"), hasattr(fit, "supported")
    names = ["prediction", *INTERVALS] if has_intervals else ["prediction"]
    values, weak = np.full((len(rows.X), len(names)), np.nan), np.zeros(len(rows.X), bool)
    usable = np.flatnonzero(rows.usable)
    for block in row_blocks(len(usable), len(fit.design.terms), _BLOCK_CELLS):
        at = usable[block]
        X = rows.X.iloc[at]
        with np.errstate(over="ignore", invalid="ignore"):
            values[at] = fit.intervals(X, level) if has_intervals else fit.predict(X)[:, None]
        if local:
            weak[at] = ~fit.supported(X)

    table = pd.DataFrame(problem.unscaled(values), rows.X.index, names)
    table["outside_range"] = rows.usable & (rows.outside != "")
    if local:
        table["unsupported"] = weak
    note = ("Outside the training range: " + rows.outside + ". ").where(table["outside_range"], "")
    note = note.mask(weak, note + "Too few training rows are near.").str.rstrip()
    table["note"] = note.where(rows.usable, "Not predicted: " + rows.faults + ".")
    return pd.concat([table, _renamed(rows.given)], axis=1)


def _renamed(given: pd.DataFrame) -> pd.DataFrame:
    """The given columns, none under the name of a result."""
    taken, names = _RESULTS | set(given.columns), {}
    for name in _RESULTS.intersection(given.columns):
        names[name] = name
        while names[name] in taken:
            names[name] += " (given)"
    return given.rename(columns=names)
