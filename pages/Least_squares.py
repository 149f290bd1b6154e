import streamlit as st

from linreg.methods.registry import METHODS
from linreg.ui.controls.models import (
    choose_drawing,
    choose_level,
    choose_model,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.controls.widgets import toolbar
from linreg.ui.views import least_squares
from linreg.ui.views.box_cox import slide_power
from linreg.ui.views.checks import show_checks
from linreg.ui.views.page import page
from linreg.ui.views.sweep import show_objective
from linreg.ui.views.takeaway import takeaway

with page("Least squares", "The line with the smallest squared errors, and how far to trust it."):
    workspace = choose_data()
    with toolbar():
        level = choose_level()
        results = choose_model(workspace, METHODS["ols"], errors=True)
        drawing = choose_drawing(workspace)
    slide_power(results)
    least_squares.slide_weights(results)
    inference = least_squares.infer(results, level)
    least_squares.charts(results, inference, drawing)
    show_checks(results)
    st.header("Coefficients")
    least_squares.tables(inference)
    show_objective(results.model)
    effects = least_squares.whole_terms(results, inference)
    st.header("Leave rows out")
    least_squares.leave_rows_out(results, inference)
    code = f"print(fit.term_table({level}))", "print(fit.model_table())", *effects
    takeaway(results, 0.0, code, level)
