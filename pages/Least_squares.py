import streamlit as st

from linreg.methods.registry import METHODS
from linreg.ui.controls.models import choose_feature, choose_model, show_objective, toolbar
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.views import least_squares
from linreg.ui.views.page import page
from linreg.ui.views.takeaway import takeaway

with page("Least squares", "The line with the smallest squared errors, and how far to trust it."):
    workspace = choose_data()
    with toolbar():
        level = least_squares.choose_level()
        choice = choose_model(workspace, METHODS["ols"])
        feature = choose_feature(workspace)
    analysis = least_squares.analyse(choice, level)
    least_squares.charts(choice, analysis, feature)
    st.header("Coefficients")
    least_squares.tables(analysis)
    show_objective(choice.model.method)
    st.header("Leave rows out")
    least_squares.leave_rows_out(choice, analysis)
    takeaway(choice, 0.0, (f"print(fit.term_table({level}))", "print(fit.model_table())"), level)
