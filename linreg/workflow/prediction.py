"""Predictions for new rows, with intervals, and a remark on each row that needs one."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from linreg.evaluation.intervals import Calibration, calibrate
from linreg.methods.fit import Fit, LinearFit
from linreg.support.arguments import check_level
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks
from linreg.support.sampling import sample_rows
from linreg.workflow import budgets
from linreg.workflow.new_rows import NewRows, match_columns, match_rows
from linreg.workflow.problem import Problem

INTERVALS = ["confidence_low", "confidence_high", "prediction_low", "prediction_high"]
_RESULTS = {
    "row",
    "prediction",
    *INTERVALS,
    "interval_from",
    "outside_range",
    "impossible_combination",
    "unsupported",
    "note",
}
_BLOCK_CELLS = 2**22
_calibrations: WeakKeyDictionary[Fit, dict[tuple[float, bool], Calibration]] = WeakKeyDictionary()


def calibration_of(problem: Problem, fit: Fit, level: float) -> Calibration:
    """It takes a cross-validation, so it is kept for as long as the fit is."""
    check_level(level)
    known, key = _calibrations.setdefault(fit, {}), (float(level), problem.time_ordered)
    if key not in known:
        known[key] = calibrate(fit, level, budgets.rows_calibrated(fit), problem.time_ordered)
    return known[key]


def predict_rows(problem: Problem, fit: Any, new: Any, level: float = 0.95) -> pd.DataFrame:
    """A row for each new row, in order: the prediction, its marks, then the columns given.

    `fit` was made on `problem`'s training rows, and `new` is a Table, a DataFrame or a dict of
    columns. Every method gets a prediction interval, and `interval_from` says what it rests on.
    All are in the target's original units. A row that cannot be predicted has NaN, and the reason
    in `note`. Back from a transformed target `prediction` is the median, and `mean` follows it.
    """
    check_level(level)
    rows = match_rows(problem, new)
    calibration, local = calibration_of(problem, fit, level), hasattr(fit, "supported")
    names = ["prediction", *(INTERVALS if hasattr(fit, "intervals") else INTERVALS[2:])]
    values, weak = np.full((len(rows.X), len(names)), np.nan), np.zeros(len(rows.X), bool)
    textbook = np.full((len(rows.X), 2 * calibration.textbook_failed), np.nan)
    impossible = np.zeros(len(rows.X), bool)
    usable, known = np.flatnonzero(rows.usable), _with_weight_column(problem, rows)
    weights = problem.weights_at(known)
    unknown = (
        np.isnan(problem.weighting.of(known)) if problem.weighting else np.ones(len(known), bool)
    )
    unweighted = calibration.unweighted
    for block in row_blocks(len(usable), len(fit.design.terms), _BLOCK_CELLS):
        at = usable[block]
        X = rows.X.iloc[at]
        with np.errstate(over="ignore", invalid="ignore"):
            own = None if weights is None else weights[at]
            values[at] = calibration.intervals(fit, X, own)
            if unweighted and (some := at[unknown[at]]).size:
                values[some] = unweighted.intervals(fit, rows.X.iloc[some], np.ones(len(some)))
            if calibration.textbook_failed:
                textbook[at] = fit.intervals(X, level, weights=own)[INTERVALS[2:]]
        impossible[at] = problem.impossible(fit.design, X)
        if local:
            weak[at] = ~fit.supported(X)

    table = pd.DataFrame(problem.unscaled(values), rows.X.index, names)
    if problem.response:
        table.insert(1, "mean", problem.response.smeared(values[:, 0], _residuals(fit)))
    kinds = list(dict.fromkeys([calibration.kind, (unweighted or calibration).kind]))
    sources = np.where(table["prediction_low"].notna(), unknown * (len(kinds) - 1), -1)
    table["interval_from"] = pd.Categorical.from_codes(sources, kinds)
    if calibration.textbook_failed:
        table[["textbook_low", "textbook_high"]] = problem.unscaled(textbook)
    table["outside_range"] = rows.usable & (rows.outside != "")
    table["impossible_combination"] = impossible
    if local:
        table["unsupported"] = weak
    note = ("Outside the training range: " + rows.outside + ". ").where(table["outside_range"], "")
    note = note.mask(impossible & (note == ""), "No training row combines such values. ")
    if problem.weighting:
        table.insert(len(names), "weight", weights)
        noise = "that of rows like it" if unweighted else "average"
        note = note.mask(unknown, note + f"No weight is known, so its noise is taken as {noise}. ")
    note = note.mask(weak, note + "Too few training rows are near.").str.rstrip()
    table["note"] = note.where(rows.usable, "Not predicted: " + rows.faults + ".")
    return pd.concat([table, _renamed(rows.given, _RESULTS | set(table))], axis=1)


def _residuals(fit: Fit) -> Floats:
    """All of a linear fit's. Any other has as many as set the width of its intervals."""
    if isinstance(fit, LinearFit):
        return fit.residuals
    rows = sample_rows(len(fit.y), budgets.rows_calibrated(fit))
    return fit.y[rows] - fit.predict_terms(fit.matrix[rows])


def _with_weight_column(problem: Problem, rows: NewRows) -> pd.DataFrame:
    """The features, and the column that the weights come from if the new rows have it."""
    name = problem.weighting.column if problem.weighting else None
    if name is None or name in rows.X or not (found := match_columns([name], rows.given.columns)):
        return rows.X
    return pd.concat([rows.X, rows.given[found[name]].rename(name)], axis=1)


def _renamed(given: pd.DataFrame, results: set[str]) -> pd.DataFrame:
    """The given columns, none under the name of a result."""
    taken, names = results | set(given.columns), {}
    for name in results.intersection(given.columns):
        names[name] = name
        while names[name] in taken:
            names[name] += " (given)"
    return given.rename(columns=names)
