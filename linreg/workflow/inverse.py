"""Inverse prediction: the x that a measured y points to, as in calibration."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import inputs
from linreg.errors import LinregError
from linreg.methods.fit import Fit
from linreg.support.arrays import Bools, Floats
from linreg.support.progress import steps
from linreg.support.wording import listed
from linreg.workflow.prediction import calibration_of
from linreg.workflow.problem import Problem

MOST_READINGS = 1000
_POINTS = 401
_BEYOND = np.geomspace(0.01, 1000, 40)  # training ranges
_HALVINGS = 45

Band = Callable[[Floats], Floats]  # x -> the fit, and its lower and upper prediction limits


def inverse_predict(
    problem: Problem, fit: Fit, measured: Any, feature: str | None = None, level: float = 0.95
) -> pd.DataFrame:
    """For each reading of the target, the value of `feature` at which the fit gives it.

    `low` to `high` is the stretch around it over which the prediction interval holds the reading;
    an end that the data do not bound is infinite. Other features stay at their typical values. A
    curve that meets the reading several times in the training range gives a row for each.
    """
    readings = inputs.target(measured)
    if len(readings) > MOST_READINGS:
        raise LinregError(f"Give at most {MOST_READINGS:,} readings at a time.")
    if not (numbers := problem.varying_numbers):
        raise LinregError("Inverse prediction needs a number feature that varies.")
    if (feature := problem.leading_number if feature is None else feature) not in numbers:
        raise LinregError(f"feature must be a number that varies: {listed(numbers)}.")
    band = band_along(problem, fit, feature, level)
    first, last = float(problem.X_train[feature].min()), float(problem.X_train[feature].max())
    grid = _grid(band, first, last)
    curve = band(grid)
    beyond = np.maximum(np.maximum(first - grid[:-1], grid[1:] - last), 0)
    crossings = [_crossings(curve[0] - reading, beyond) for reading in readings]
    counts = np.array([len(found) for found in crossings])
    y, cells = readings.repeat(counts), np.concatenate(crossings)

    side = np.sign(curve[0, cells] - y)
    found = _bisect(lambda x: side * (band(x)[0] - y) > 0, grid[cells], grid[cells + 1])
    estimates = np.where(cells < 0, np.nan, found)
    outside = (curve[1] > y[:, None]) | (curve[2] < y[:, None])
    table = pd.DataFrame({"measured": y, "estimate": estimates})
    for name, way in ("low", -1), ("high", 1):
        past = (outside & (way * (grid - found[:, None]) > 0))[:, ::way]
        end = _bisect(lambda x: _holds(band(x), y), found, grid[::way][past.argmax(axis=1)])
        known = (cells >= 0) & np.isfinite(curve[1, cells])
        table[name] = np.where(known, np.where(past.any(axis=1), end, way * np.inf), np.nan)
    remarks = {
        "The fit never gives this value.": cells < 0,
        "The fit gives this value more than once.": counts.repeat(counts) > 1,
        "Outside the training range.": (estimates < first) | (estimates > last),
        "The fit is too flat or too uncertain to bound it.": np.isinf(table.high - table.low),
    }
    marked = np.column_stack(list(remarks.values()))
    return table.assign(note=[" ".join(np.array(list(remarks))[row]) for row in marked])


def band_along(problem: Problem, fit: Fit, feature: str, level: float) -> Band:
    """In the target's own units, with the other features at their typical values."""
    calibration, typical = calibration_of(problem, fit, level), problem.typical_row()

    def band(x: Floats) -> Floats:
        rows = typical.iloc[np.zeros(len(x), int)].reset_index(drop=True)
        rows[feature] = x
        with np.errstate(over="ignore", invalid="ignore"):
            table = calibration.intervals(fit, rows, problem.weights_at(rows))
        return problem.unscaled(table[["fit", "prediction_low", "prediction_high"]].to_numpy().T)

    return band


def _grid(band: Band, first: float, last: float) -> Floats:
    """The training range, and as far to each side as the terms exist: a log stops short of 0."""
    parts, reach = [np.linspace(first, last, _POINTS)], (last - first) * _BEYOND
    towards_zero = first * np.geomspace(1e-12, 0.99, len(reach) * (first > 0))
    for beyond in first - reach, towards_zero, last + reach:
        with suppress(LinregError):
            band(beyond)
            parts.append(beyond)
    return np.unique(np.concatenate(parts))


def _crossings(gaps: Floats, beyond: Floats) -> np.ndarray:
    """The cells of the grid where the gap passes 0: those in range, or else the nearest, or −1."""
    cells = np.flatnonzero(np.isfinite(np.diff(gaps)) & np.diff(gaps > 0))
    return cells[beyond[cells] == beyond[cells].min()] if len(cells) else np.array([-1])


def _holds(band: Floats, y: Floats) -> Bools:
    return (band[1] <= y) & (y <= band[2])


def _bisect(holds: Callable[[Floats], Bools], inner: Floats, outer: Floats) -> Floats:
    """Where a condition stops holding, on each way from `inner` to `outer`."""
    for _ in steps(range(_HALVINGS)):
        middle = (inner + outer) / 2
        held = holds(middle)
        inner, outer = np.where(held, middle, inner), np.where(held, outer, middle)
    return (inner + outer) / 2
