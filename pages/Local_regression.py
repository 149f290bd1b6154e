from functools import partial

import streamlit as st

from linreg.figures.charts.views import local_scene
from linreg.methods.registry import METHODS
from linreg.ui.controls.models import (
    choose_feature,
    choose_model,
    show_objective,
    show_unsampled,
    toolbar,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.views.local import bandwidths_side_by_side, neighbourhood
from linreg.ui.views.page import page
from linreg.ui.views.takeaway import takeaway

with page("Local regression", "A new line at every point, fitted mostly to the rows near it."):
    workspace = choose_data()
    with toolbar():
        choice = choose_model(workspace, METHODS["lwlr"])
        feature = choose_feature(workspace)
    k = choice.show("local", feature, partial(local_scene, choice.model))
    show_unsampled(choice, k)
    show_objective(choice.model.method)
    if feature:
        st.header("Point at the curve")
        neighbourhood(choice, feature, k)
        st.header("Bandwidths side by side")
        bandwidths_side_by_side(choice, feature)
    takeaway(choice, k)
