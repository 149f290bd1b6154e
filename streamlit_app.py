"""Explore: choose data and a method, slide, and see the fit."""

from functools import partial

from linreg.figures.charts.views import explore_scene
from linreg.ui.controls.models import (
    choose_feature,
    choose_method_for,
    choose_model,
    show_objective,
    show_unsampled,
    toolbar,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.views.page import page
from linreg.ui.views.takeaway import takeaway

with page("Explore", "Pick a method, drag the slider, and watch the fit change."):
    workspace = choose_data()
    with toolbar():
        choice = choose_model(workspace, choose_method_for(workspace))
        feature = choose_feature(workspace)
    value = choice.show("explore", feature, partial(explore_scene, choice.model))
    show_unsampled(choice, value)
    show_objective(choice.model.method)
    takeaway(choice, value)
