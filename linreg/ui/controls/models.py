"""Choosing a method, its options, and what to draw of its fit."""

from dataclasses import replace
from typing import Any

import streamlit as st

from linreg.methods.method import Method, Option
from linreg.methods.registry import METHODS
from linreg.support.settings import OneOf
from linreg.ui.controls.weights import standard_errors
from linreg.ui.controls.widgets import control
from linreg.ui.hosting.run import current
from linreg.ui.state import settings
from linreg.ui.state.files import Loaded
from linreg.ui.state.workspace import Results, Workspace
from linreg.workflow import drawing, links
from linreg.workflow.analysis import Fitting, StandardErrors
from linreg.workflow.drawing import Drawing
from linreg.workflow.ranges import opening_method

_LEVEL = OneOf(
    "level", "Confidence level", "95", {p: f"{p}% intervals" for p in ("90", "95", "99")}
)


def choose_method(default: str) -> Method:
    labels = {name: method.label for name, method in METHODS.items()}
    setting = replace(links.METHOD, choices=labels, default=default)
    return METHODS[control(setting, buttons=True, linked=True)]


def choose_method_for(workspace: Workspace) -> Method:
    opening = workspace.cache("opening").get(lambda: opening_method(workspace.problem))
    st.session_state["opening_method"] = opening
    return choose_method(opening)


def choose_prominent(option: Option) -> object:
    labelled = not isinstance(option.setting, OneOf)  # choices speak for themselves
    return control(option.setting, labelled=labelled, linked=True, width=250)


def choose_model(workspace: Workspace, method: Method, *, errors: bool = False) -> Results:
    """Draw the method's options, and its `errors` if the page shows any.

    Meant for a horizontal container.
    """
    current.get().subject["method"] = method.name
    for option in method.options:
        if option.prominent:
            choose_prominent(option)
    if method.robust:
        standard_errors(workspace.data, draw=errors)
    with st.popover("Options"):
        for option in method.options:
            if option.prominent and option.setting.help:
                st.caption(option.setting.help)
            elif not option.prominent:
                control(option.setting)
        ends = _slider_ends(method) if method.parameter else (None, None)
    return Results(workspace, replace(fitting_as_set(workspace.data, method), ends=ends))


def fitting_as_set(data: Loaded, method: Method) -> Fitting:
    """Without its slider."""
    values = [(o, settings.get(o.setting)) for o in method.options]
    chosen = [(o.keyword, v) for o, v in values if o.prominent or v != o.setting.default]
    errors = standard_errors(data) if method.robust else StandardErrors()
    return Fitting(method.name, tuple(chosen), errors=errors)


def choose_drawing(workspace: Workspace, *, predictions: bool = False) -> Drawing | None:
    """What to draw of the fit. Meant for a horizontal container.

    `predictions` says that the page also has "Predicted against actual".
    """
    problem = workspace.problem
    along = workspace.cache("along").get(lambda: drawing.opening_feature(problem))
    if along is None or len(problem.features) == 1:
        return Drawing(along) if along else None
    if len(problem.varying_features) > 1:
        names = {name: f"Along {name}" for name in problem.varying_features}
        setting = replace(drawing.ALONG, choices=names, default=along)
        along = control(setting, then=_along_changed, labelled=False, width=170)
    with st.popover("View"):
        fixed, by = control(drawing.OTHERS_FIXED), ""
        if others := {name: name for name in problem.varying_categories if name != along}:
            by = control(replace(drawing.BY, choices={**drawing.BY.choices, **others}))
        held_out = predictions and control(drawing.HELD_OUT)
    return Drawing(along, fixed, by or None, held_out)


def _along_changed() -> None:
    settings.forget("at")
    if settings.text(drawing.BY) == settings.text(drawing.ALONG):
        settings.forget(drawing.BY)


def choose_level() -> float:
    return int(control(_LEVEL, labelled=False, width=160)) / 100


def _slider_ends(method: Method) -> tuple[float | None, float | None]:
    start, end = links.slider_ends(method)

    def below_the_end(text: str) -> float | None:
        low, high = start.meaning(text), settings.meaning(end)
        if low and high and low >= high:
            raise ValueError(f"is not below the slider's end, {high:g}")
        return low

    def above_the_start(text: str) -> float | None:
        if (high := end.meaning(text)) and low and low >= high:
            raise ValueError(f"is not above the slider's start, {low:g}")
        return high

    style: dict[str, Any] = {"placeholder": "From the data"}
    low = start.meaning(control(replace(start, meaning=below_the_end), **style))
    return low, end.meaning(control(replace(end, meaning=above_the_start), **style))
