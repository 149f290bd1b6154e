"""The scenes of the Explore, Ridge, LASSO and Local regression pages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from linreg.figures.charts import readouts
from linreg.figures.charts.fits import error_chart, fit_chart, parameter_title, predicted_chart
from linreg.figures.charts.paths import Paths
from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import INK
from linreg.figures.engine.scene import Scene, Text
from linreg.figures.engine.text import number, numbers, shorten
from linreg.methods.registry import equivalent_penalties
from linreg.support.wording import listing
from linreg.workflow.curves import Curves
from linreg.workflow.model import Model
from linreg.workflow.sweep_summary import Coefficients, SweepSummary
from linreg.workflow.unseen import UnseenRows

_MOST_NAMED = 25


@dataclass(frozen=True)
class Frames:
    """A model's results at some values. `curves` is None if no feature varies."""

    summary: SweepSummary
    curves: Curves | None
    unseen: UnseenRows | None = None

    @property
    def best(self) -> int:
        """The position of the least cross-validated error."""
        return int(np.nanargmin(self.summary.validation.mse))


def explore_scene(model: Model, whole: Frames, at: Frames) -> Scene:
    fit = _fit(model, whole, at)
    if at.curves and len(model.problem.features) > 1:
        return _scene(model, whole, at, [predicted_chart(model, at.summary, at.unseen), fit])
    if not model.method.parameter:
        return _scene(model, whole, at, [fit])
    charts = [fit, error_chart(model, whole.summary, at.summary)]
    return replace(_scene(model, whole, at, charts), columns=(3, 2))


def local_scene(model: Model, whole: Frames, at: Frames) -> Scene:
    values, caption = whole.summary.values, "How many coefficients' worth of freedom the curve has."
    freedom = Chart(
        "Effective degrees of freedom", parameter_title(model), "Degrees of freedom", caption
    )
    freedom.log_x = freedom.log_y = True
    freedom.x_range = span(values, log=True, pad=0.01)
    freedom.line(values, whole.summary.df, color=INK)
    freedom.rule(at.summary.values)
    charts = [_fit(model, whole, at), error_chart(model, whole.summary, at.summary)]
    return _scene(
        model, whole, at, [*charts, freedom, predicted_chart(model, at.summary, at.unseen)]
    )


def penalty_scene(
    model: Model, whole: Frames, at: Frames, standardized: bool, knots: Coefficients | None
) -> Scene:
    """Of a penalised method. `knots` are its coefficients where its path bends, if it does."""
    linear = at.summary.coefficients
    assert linear and whole.summary.coefficients
    assert linear.objective is not None and linear.l1_norm is not None
    paths = Paths(model, whole.summary.coefficients, standardized)
    charts = [paths.against_penalty(linear), error_chart(model, whole.summary, at.summary)]
    if len(model.problem.features) == 1:
        charts.insert(0, _fit(model, whole, at))
    else:
        charts += [_fit(model, whole, at)] if at.curves else []
        charts.append(predicted_chart(model, at.summary, at.unseen))
    charts.append(paths.against_budget(knots, linear) if knots else paths.bars(linear))

    lines = _selection(whole.summary.coefficients, linear) if knots else []
    lines.append(Text("Objective", numbers(linear.objective, 7)))
    if model.method.equivalents:
        others = [
            equivalent_penalties(model.method.name, lam, model.problem.y_train).items()
            for lam in linear.values
        ]
        same = [";  ".join(f"{call} = {number(v, 7)}" for call, v in row) for row in others]
        if model.options.get("standardize", True):
            same = [f"{text}  (on standardised features)" for text in same]
        lines.append(Text("The same λ in", same))
    return _scene(model, whole, at, charts, lines)


def _selection(whole: Coefficients, at: Coefficients) -> list[Text]:
    assert whole.events is not None and at.l1_norm is not None
    inside = [[at.terms[j] for j in np.flatnonzero(row)] for row in at.original]
    counted = [f"{len(names)} of {len(at.terms):,}: {_listed(names, ', ')}" for names in inside]
    moves = zip(whole.events["term"], whole.events["event"], strict=True)
    order = [term if event == "enters" else f"({term} leaves)" for term, event in moves]
    return [
        Text("In the model", counted),
        Text("Order of entry", _listed(order, " → ")),
        Text("Budget t = Σ|w|", numbers(at.l1_norm, 5)),
    ]


def _listed(names: Sequence[str], between: str) -> str:
    short = partial(shorten, length=40)
    return listing(names, short, most=_MOST_NAMED, between=between, last=between) or "none"


def _fit(model: Model, whole: Frames, at: Frames) -> Chart:
    if whole.curves and at.curves:
        return fit_chart(model, whole.curves, at.curves, whole.best)
    return predicted_chart(model, at.summary, at.unseen)


def _scene(
    model: Model, whole: Frames, at: Frames, charts: list[Chart], lines: Sequence[Text] = ()
) -> Scene:
    return Scene(
        charts,
        readouts.sliders(model, whole.summary),
        readouts.scores(at.summary),
        readouts.verdicts(model, whole.summary, at.summary),
        [*readouts.lines(model, at.summary), *lines],
    )
