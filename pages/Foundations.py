"""Foundations: short lessons, one at a time."""

import streamlit as st

from linreg.ui.controls.widgets import control
from linreg.ui.views.lessons import LESSON, LESSONS, explain, short_names, turn_page
from linreg.ui.views.page import page

with page("Foundations", "One idea at a time, each with something to move.", short_names):
    name = control(LESSON, buttons=True, linked=True)
    picture, words = st.columns([3, 1], gap="medium")
    with words:
        explain(LESSONS[name])
        turn_page(name)
    with picture:
        LESSONS[name].draw()
