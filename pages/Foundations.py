"""Foundations: short lessons, one at a time."""

import streamlit as st

from linreg.ui.controls import widgets
from linreg.ui.state import settings
from linreg.ui.views.lessons import LESSONS, explain, turn_page
from linreg.ui.views.page import page

with page("Foundations", "One idea at a time, each with something to move."):
    tabs = {name: lesson.tab for name, lesson in LESSONS.items()}
    name = widgets.segments("lesson", "Lesson", tabs, "1", label_visibility="collapsed")
    settings.show_in_address("lesson", name)
    picture, words = st.columns([3, 1], gap="medium")
    with words:
        explain(LESSONS[name])
        turn_page(name)
    with picture:
        LESSONS[name].draw()
