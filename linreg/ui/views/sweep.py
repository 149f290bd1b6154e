"""A method live on the visitor's data: what the pages with its slider share."""

from collections.abc import Callable, Hashable
from contextlib import nullcontext

import numpy as np
import streamlit as st

from linreg.figures.charts.provisional import provisional_scene
from linreg.figures.charts.views import Frames
from linreg.figures.engine.scene import Scene
from linreg.ui.controls import live
from linreg.ui.hosting.run import current
from linreg.ui.state.workspace import Results
from linreg.workflow.drawing import Drawing
from linreg.workflow.links import value_name
from linreg.workflow.model import Model


def show_sweep(
    results: Results,
    name: str,
    drawing: Drawing | None,
    build: Callable[[Frames, Frames], Scene],
    *key: Hashable,
    secret: bool = False,
) -> float:
    """Draw `build(whole, at)` with the method's slider, and return the slider's value.

    A `secret` scene holds the visitor's own rows, so it stays out of the shared cache.
    """
    place = None
    if drawing and results.keeps_waiting:
        with (place := st.empty()):
            _show_provisional(results, drawing)
    whole = results.frames(drawing, results.values)  # first, so that each step shows its progress

    def scene(*typed: float) -> Scene:
        return build(whole, results.frames(drawing, np.array(typed)) if typed else whole)

    cache = (results.cache.privately() if secret else results.cache)(drawing, *key)
    with place or nullcontext():
        return next(iter(live.show(name, cache, scene, scene)), 0.0)


def _show_provisional(results: Results, drawing: Drawing) -> None:
    model, values = results.model, results.values
    whole = results.curves(drawing, values)

    def scene(*typed: float) -> Scene:
        at = results.curves(drawing, np.array(typed)) if typed else whole
        return provisional_scene(model, values, whole, at)

    live.show("provisional", results.cache(drawing), scene, scene)
    # Its slider starts at an arbitrary value, which must not reach the address.
    current.get().in_use.pop(value_name(model.method), None)


def show_objective(model: Model) -> None:
    objective, note = model.method.objective, ""
    if model.problem.weighting:
        objective, note = (
            objective.replace(r"\sum_i", r"\sum_i v_i"),
            r"\qquad v_i = \text{the row's weight}",
        )
    st.latex(rf"\min_{{b,\,w}}\; {objective}{note}")
