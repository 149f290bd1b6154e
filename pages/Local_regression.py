from functools import partial

import streamlit as st

from linreg.figures.charts.views import local_scene
from linreg.methods.registry import METHODS
from linreg.ui.controls.models import (
    choose_drawing,
    choose_model,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.controls.widgets import toolbar
from linreg.ui.views.local import bandwidths_side_by_side, neighbourhood
from linreg.ui.views.page import of_method, page
from linreg.ui.views.sweep import show_objective, show_sweep
from linreg.ui.views.takeaway import takeaway

SUMMARY = "A new line at every point, fitted mostly to the rows near it."

with page("Local regression", SUMMARY, of_method("lwlr")):
    workspace = choose_data()
    with toolbar():
        results = choose_model(workspace, METHODS["lwlr"])
        drawing = choose_drawing(workspace, predictions=True)
    k = show_sweep(results, "local", drawing, partial(local_scene, results.model))
    show_objective(results.model)
    if drawing and workspace.problem.varying_numbers:
        st.header("Point at the curve")
        neighbourhood(results, drawing, k)
    if drawing:
        st.header("Bandwidths side by side")
        bandwidths_side_by_side(results, drawing)
    takeaway(results, k)
