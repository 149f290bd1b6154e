"""The view that the Ridge and LASSO pages share."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from linreg.figures.charts.views import Frames, penalty_scene
from linreg.figures.engine.scene import Scene
from linreg.methods.method import Method
from linreg.methods.registry import METHODS, equivalent_penalties
from linreg.support.settings import OneOf, Typed, parse_number
from linreg.ui.controls.downloads import number_table
from linreg.ui.controls.models import (
    choose_drawing,
    choose_model,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.controls.widgets import control, toolbar
from linreg.ui.state import settings
from linreg.ui.state.workspace import Results
from linreg.ui.views.page import of_method, page
from linreg.ui.views.sweep import show_objective, show_sweep
from linreg.ui.views.takeaway import takeaway
from linreg.workflow import links
from linreg.workflow.sweep_summary import at_knots

_UNITS = OneOf(
    "units",
    "Units",
    "standardized",
    {"standardized": "Standardised units", "original": "Original units"},
)


def penalized_page(name: str, summary: str) -> None:
    with page(METHODS[name].label, summary, of_method(name)):
        _view(METHODS[name])


def _type_on_another_scale(results: Results) -> None:
    """What is typed moves the slider and is not kept: the link holds λ on our own scale."""
    method, y = results.model.method, results.model.problem.y_train
    per_unit = equivalent_penalties(method.name, 1, y)
    with st.popover("λ from another library"):
        for library, unit in per_unit.items():
            if not unit:  # glmnet's ridge has no scale for a constant target
                continue
            largest = method.parameter.limits[1] * unit if method.parameter else 0
            setting = Typed(library.split()[0], library, "", partial(_penalty, unit, largest))
            control(
                setting, then=partial(_move_slider, method, setting), placeholder="Type, then Enter"
            )
        st.caption("Both are taken to act on standardised features, unless Options says otherwise.")


def _penalty(unit: float, largest: float, text: str) -> float | None:
    return parse_number(text, 0, largest) / unit if text.strip() else None


def _move_slider(method: Method, typed: Typed) -> None:
    if (lam := settings.meaning(typed)) is not None:
        settings.put(links.value_name(method), float(f"{lam:.12g}"))
    settings.forget(typed)


def _view(method: Method) -> None:
    workspace = choose_data()
    alone = len(workspace.problem.features) == 1
    with toolbar():
        units = control(_UNITS, buttons=True)
        results = choose_model(workspace, method)
        drawing = choose_drawing(workspace, predictions=True)
        if method.equivalents:
            _type_on_another_scale(results)
        if alone and workspace.problem.varying_numbers and not workspace.problem.powers:
            st.caption(
                "One straight line leaves λ little to tame: add powers under Terms in the sidebar."
            )
    model = results.model

    def build(whole: Frames, at: Frames) -> Scene:
        knots = results.cache("knots").get(lambda: at_knots(model, results.values))
        return penalty_scene(model, whole, at, units == "standardized", knots)

    lam = show_sweep(results, method.name, drawing, build, units)
    show_objective(model)
    at, index = results.summary_at(lam)
    linear = at.coefficients
    assert linear
    with st.expander("Coefficients at the slider's λ"):  # a label that changed would shut it
        columns = {
            "original units": [linear.intercepts[index], *linear.original[index]],
            "per SD of the term": [np.nan, *linear.standardized[index]],
        }
        number_table(pd.DataFrame(columns, index=["(intercept)", *linear.terms]), 8)
    takeaway(results, lam)
