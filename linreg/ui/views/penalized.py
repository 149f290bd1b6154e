"""The view that the Ridge and LASSO pages share."""

import numpy as np
import pandas as pd
import streamlit as st

from linreg.figures.charts.views import Frames, penalty_scene
from linreg.figures.engine.scene import Scene
from linreg.methods.registry import Method
from linreg.ui.controls import widgets
from linreg.ui.controls.downloads import number_table
from linreg.ui.controls.models import choose_feature, choose_model, show_objective, toolbar
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.views.takeaway import takeaway
from linreg.workflow import survey

_UNITS = {"standardized": "Standardised units", "original": "Original units"}


def penalized_view(method: Method) -> None:
    workspace = choose_data()
    alone = len(workspace.problem.features) == 1
    with toolbar():
        units = widgets.segments(
            "units", "Units", _UNITS, "standardized", label_visibility="collapsed"
        )
        choice = choose_model(workspace, method)
        feature = choose_feature(workspace) if alone else None
        if feature and not workspace.problem.powers:
            st.caption(
                "One straight line leaves λ little to tame: add polynomial terms in the sidebar."
            )
    model = choice.model

    def build(whole: Frames, at: Frames) -> Scene:
        knots = choice.cache("knots").get(lambda: survey.at_knots(model, choice.values))
        return penalty_scene(model, whole, at, units == "standardized", knots)

    lam = choice.show(method.name, feature, build, units)
    show_objective(method)
    at, index = choice.survey_at(lam)
    linear = at.coefficients
    assert linear
    with st.expander(f"Coefficients at λ = {lam:g}"):
        columns = {
            "original units": [linear.intercepts[index], *linear.original[index]],
            "per SD of the term": [np.nan, *linear.standardized[index]],
        }
        number_table(pd.DataFrame(columns, index=["(intercept)", *linear.terms]), 8)
    takeaway(choice, lam)
