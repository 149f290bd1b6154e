"""Explore: choose data and a method, slide, and see the fit."""

from functools import partial

import streamlit as st

from linreg.figures.charts.views import explore_scene
from linreg.ui.controls.models import (
    choose_drawing,
    choose_method_for,
    choose_model,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.controls.widgets import toolbar
from linreg.ui.hosting import handover, plotly_script, server
from linreg.ui.views.box_cox import slide_power
from linreg.ui.views.checks import show_checks
from linreg.ui.views.page import page
from linreg.ui.views.sweep import show_objective, show_sweep
from linreg.ui.views.takeaway import takeaway

if __name__ != "__main__":  # Streamlit imports this file once to start, then runs it as a page
    app = st.App(__file__, routes=[plotly_script.ROUTE, handover.ROUTE], lifespan=server.lifespan)
else:
    with page("Explore", "Pick a method, drag the slider, and watch the fit change."):
        workspace = choose_data()
        with toolbar():
            results = choose_model(workspace, choose_method_for(workspace))
            drawing = choose_drawing(workspace, predictions=True)
        slide_power(results)
        value = show_sweep(results, "explore", drawing, partial(explore_scene, results.model))
        show_objective(results.model)
        show_checks(results)
        takeaway(results, value)
