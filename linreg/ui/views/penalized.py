"""The view that the Ridge and LASSO pages share."""

import numpy as np
import pandas as pd
import streamlit as st

from linreg.figures.charts.views import Frames, penalty_scene
from linreg.figures.engine.scene import Scene
from linreg.methods.method import Method
from linreg.methods.registry import METHODS
from linreg.support.settings import OneOf
from linreg.ui.controls.downloads import number_table
from linreg.ui.controls.models import (
    choose_drawing,
    choose_model,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.controls.widgets import control, toolbar
from linreg.ui.views.page import of_method, page
from linreg.ui.views.sweep import show_objective, show_sweep
from linreg.ui.views.takeaway import takeaway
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


def _view(method: Method) -> None:
    workspace = choose_data()
    alone = len(workspace.problem.features) == 1
    with toolbar():
        units = control(_UNITS, buttons=True)
        results = choose_model(workspace, method)
        drawing = choose_drawing(workspace, predictions=True)
        if alone and workspace.problem.varying_numbers and not workspace.problem.powers:
            st.caption(
                "One straight line leaves λ little to tame: add polynomial terms in the sidebar."
            )
    model = results.model

    def build(whole: Frames, at: Frames) -> Scene:
        knots = results.cache("knots").get(lambda: at_knots(model, results.values))
        return penalty_scene(model, whole, at, units == "standardized", knots)

    lam = show_sweep(results, method.name, drawing, build, units)
    show_objective(method)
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
