"""How much work each view may do. A step is one training row's part in one local prediction."""

import numpy as np

from linreg.methods.fit import Fit
from linreg.methods.registry import METHODS
from linreg.workflow.model import Model
from linreg.workflow.problem import Problem

# Each pair is (steps allowed, the fewest rows or points even so).
_SCORED = 10**8, 400
_LANDMARKS = 10**8, 100
_SWEEP = 2_100_000, 100
_PREDICTED_AT_ONCE = 10**8, 50
_PREDICTED_AT_ALL = 2 * 10**10, 50
_PROFILED, _CELLS_PROFILED = (2 * 10**7, 40), 10**6
_CALIBRATED = 3 * 10**8, 500
_MOST_CALIBRATED, _CELLS_CALIBRATED = 20_000, 4 * 10**6
_IN_A_FILE = 10**9, 1  # a download shows no progress and cannot be cancelled
_POINTED_AT, _STEPS_POINTED_AT = (7, 101), 5_000_000
_ALL_VALUES = 25 * 10**8, 5
_QUICK_STEPS, _PIECES = 6 * 10**7, 10
# Rows, for a local method that sorts them and needs no pass for each prediction.
_QUICK_IN_ORDER, _ALWAYS_SCORED_IN_ORDER = 5000, 100_000
_MOST_SCORED_LOCALLY = 20_000
_NEW_ROWS_DRAWN = 200
_CURVE_POINTS = 400
_REWEIGHTED = 10**6, 2 * 10**4  # rows × terms², and rows
_POWERS_IN_A_UNIT = (10**6, 20), (10**7, 10), (10**8, 4)  # by rows × terms²
_FAN_POINTS = {"straight": 25, "polynomial": 65, "local": 121}
MOST_TERMS_TRACED = 200
ROWS_CHECKED = 10_000  # for a bend or a changing spread
ROWS_SMOOTHED = 50_000
MOST_TERMS_CHECKED, MOST_BENDS_TRIED = 500, 20
ALWAYS_SCORED = 10_000  # rows


def cost(model: Model) -> int:
    """The steps of one prediction; 0 if it needs no pass over the training rows."""
    return model.method.cost(len(model.problem.y_train), len(model.design.terms))


def rows_scored_by_all(problem: Problem) -> int:
    """How many training rows, and as many test rows, the slowest method can be scored on."""
    n, total = len(problem.y_train), len(problem.y_train) + len(problem.y_test)
    if total <= ALWAYS_SCORED:
        return total
    models = (Model(problem, method) for method in METHODS.values() if not method.linear)
    able = (m for m in models if len(m.design.terms) <= m.method.most_terms(n))
    wanted = total if total <= _ALWAYS_SCORED_IN_ORDER else _MOST_SCORED_LOCALLY
    return min((_within(_SCORED, model, wanted) for model in able), default=total)


def can_score(model: Model, rows: int) -> bool:
    """At one value, on rows that were chosen for other models."""
    return cost(model) * rows <= _ALL_VALUES[0] or rows <= _SCORED[1]


def values_scored(model: Model, wanted: int) -> int:
    """How many values of its parameter a model is scored at. Values give way, and rows do not."""
    steps, fewest = _ALL_VALUES
    return min(wanted, max(steps // max(_steps_to_score(model), 1), fewest))


def scoring_is_slow(model: Model, values: int) -> bool:
    """Whether scoring so many values takes over about a second."""
    if model.method.linear:
        return False
    if not cost(model):
        return len(model.problem.y_train) > _QUICK_IN_ORDER
    return values * _steps_to_score(model) > _QUICK_STEPS


def rows_in_a_piece(model: Model, scored: int) -> int:
    """Scoring is kept in pieces, so that a click loses little of it. A piece is about a fold."""
    return -(-scored // _PIECES) if _steps_to_score(model) > _QUICK_STEPS // 50 else scored


def _steps_to_score(model: Model) -> int:
    """Of one pass over the scored rows, at one value."""
    problem = model.problem
    if not (each := cost(model)):
        return 0
    total = sum(sides := (len(problem.y_train), len(problem.y_test)))
    most = total if total <= ALWAYS_SCORED else _within(_SCORED, model, total)
    return each * sum(min(side, most) for side in sides)


def landmarks(rows: int) -> int:
    """How many rows each of so many is measured against, to tell how isolated it is."""
    return max(_LANDMARKS[0] // rows, _LANDMARKS[1])


def rows_predicted(model: Model, rows: int) -> tuple[int, int]:
    """How many of these new rows are predicted at once, and how many on request."""
    return _within(_PREDICTED_AT_ONCE, model, rows), _within(_PREDICTED_AT_ALL, model, rows)


def rows_profiled(model: Model) -> int:
    """How many rows the profiler predicts at each release of a slider."""
    width = max(len(model.design.terms), len(model.problem.features))
    wanted = _CELLS_PROFILED // width if model.method.linear or cost(model) else _CURVE_POINTS
    return _within(_PROFILED, model, wanted)


def rows_calibrated(fit: Fit) -> int:
    """How many training rows' errors set the width of a fit's prediction intervals."""
    (rows, terms), (steps, fewest) = fit.matrix.shape, _CALIBRATED
    each = METHODS[fit.recipe.method].cost(rows, terms) if fit.recipe else 0
    most = min(steps // max(each, 1), _CELLS_CALIBRATED // max(terms, 1), _MOST_CALIBRATED)
    return max(most, fewest)


def rows_in_a_file(model: Model, rows: int) -> int:
    return _within(_IN_A_FILE, model, rows)


def new_rows_drawn(model: Model) -> int:
    return _within(_SWEEP, model, _NEW_ROWS_DRAWN)


def powers_in_a_unit(model: Model) -> int:
    """How close the stops of the Box–Cox slider are. Each fits and cross-validates every row."""
    work = len(model.problem.y_train) * max(len(model.design.terms), 10) ** 2
    return next((count for most, count in _POWERS_IN_A_UNIT if work <= most), 2)


def rows_reweighted(model: Model) -> int:
    """Rows that are fitted and cross-validated again at each power of the weights."""
    (steps, most), terms = _REWEIGHTED, max(len(model.design.terms), 1)
    return max(min(steps // terms**2, most), 10 * terms)


def curve_points(model: Model) -> int:
    return _within(_SWEEP, model, 4 * _CURVE_POINTS) // 4


def moving_points(model: Model) -> int:
    """Rows that are drawn at their own prediction for each value of the slider."""
    return _within(_SWEEP, model, 2000)


def fan_points(model: Model) -> int:
    if model.method.linear:
        return _FAN_POINTS["polynomial" if model.problem.powers else "straight"]
    return _FAN_POINTS["straight" if cost(model) else "local"]


def points_pointed_at(model: Model) -> int:
    """Each takes a weight for every training row."""
    return int(
        np.clip(_STEPS_POINTED_AT // max(cost(model), len(model.problem.y_train)), *_POINTED_AT)
    )


def _within(budget: tuple[int, int], model: Model, wanted: int) -> int:
    steps, fewest = budget
    return min(wanted, max(steps // each, fewest)) if (each := cost(model)) else wanted
