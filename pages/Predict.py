import streamlit as st

from linreg.ui.controls.models import (
    choose_drawing,
    choose_level,
    choose_method_for,
    choose_model,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.controls.widgets import control, toolbar
from linreg.ui.views import inverse, pinned, predict, profiler
from linreg.ui.views.page import page
from linreg.workflow.links import NEW_ROWS

with page("Predict", "Type new rows or upload them, and get a prediction for each."):
    workspace = choose_data()
    with toolbar():
        results = choose_model(workspace, choose_method_for(workspace), errors=True)
        level = choose_level()
    pinned.offer(results)
    with toolbar():
        way = control(NEW_ROWS, buttons=True)
        drawing = choose_drawing(workspace)
        if way == "typed":
            st.caption("Double-click a cell to change it. The last line adds a row.")
    if way == "inverse":
        inverse.show(results, drawing, level)
    else:
        request = predict.ask_for_rows(results, way)
        # The answer stands under the question, but needs the value of the slider below it.
        answer = st.container()
        value = predict.slide(results, request, drawing)
        with answer:
            if way == "profile":
                profiler.show(results, request, value, level)
            table = predict.answer(results, request, value, level)
        predict.intervals(results, request, table, value, level)
        predict.code(results, request, value, level)
