"""Pinning a model, and reading the pinned ones back."""

import math
from dataclasses import replace
from typing import Any

import streamlit as st

from linreg.errors import LinregError
from linreg.figures.engine.text import shorten
from linreg.methods.registry import METHODS
from linreg.support.settings import Link, parse_number
from linreg.ui.controls.models import fitting_as_set
from linreg.ui.controls.sidebar import variables_as_set
from linreg.ui.controls.weights import choose_weights
from linreg.ui.hosting.run import notice, plain
from linreg.ui.state import pins, settings
from linreg.ui.state.workspace import Workspace
from linreg.workflow import links
from linreg.workflow.analysis import Analysis
from linreg.workflow.pins import Pin, describe, model_link


def pin_button(analysis: Analysis) -> None:
    try:
        more, words = pins.with_one_more(analysis), "Keep it, to compare with what you try next."
    except LinregError as refusal:
        more, words = [], str(refusal)
    style: dict[str, Any] = {"icon": ":material/keep:", "help": words, "key": "pin"}
    st.button("Pin this model", on_click=pins.put, args=(more,), disabled=not more, **style)


def pinned_analyses(workspace: Workspace) -> dict[str, Analysis]:
    """By name, with the workspace's table and split. One that no longer suits them is dropped."""
    found = {}
    for pin in pins.pinned():
        try:
            found[pin.name] = _read(pin, workspace)
        except (ValueError, LinregError) as reason:
            pins.remove(pin)
            notice(f"{pin.name} does not suit this table, and had to go: {reason}.")
    return found


def list_pins(workspace: Workspace, analyses: dict[str, Analysis], shown: Link) -> None:
    """Each with its buttons. `shown` is the link of the model on screen."""
    for pin in pins.pinned():
        in_use = pin.link == shown
        with st.container(horizontal=True, vertical_alignment="center", key=f"pin_{pin.letter}"):
            st.markdown(described(pin.name, analyses[pin.name]), width="stretch")
            st.button(
                "In use" if in_use else f"Use {pin.letter}",
                help="Every page then shows this model. The browser's Back button undoes that.",
                on_click=pins.restore,
                args=(workspace.analysis, analyses[pin.name]),
                disabled=in_use,
                type="tertiary",
                icon=":material/check:" if in_use else ":material/history:",
                key=f"use_{pin.letter}",
            )
            style: dict[str, Any] = {
                "icon": ":material/close:",
                "type": "tertiary",
                "key": f"remove_{pin.letter}",
            }
            st.button(f"Remove {pin.letter}", on_click=pins.remove, args=(pin,), **style)


def described(name: str, analysis: Analysis) -> str:
    method, formula = describe(analysis)
    return f"**{name}** · {plain(shorten(method, 120))} · {plain(shorten(formula, 200))}"


def _read(pin: Pin, workspace: Workspace) -> Analysis:
    data = workspace.data
    with settings.reading_only(pin.link):
        scaled = settings.get(links.STANDARDIZE_TARGET)
        variables = replace(variables_as_set(data), standardize_target=scaled)
        labels = {name: method.label for name, method in METHODS.items()}
        method = METHODS[settings.get(replace(links.METHOD, choices=labels, default="ols"))]
        weights = choose_weights(data, variables.target, list(variables.features))
        fitting = fitting_as_set(data, method)
        if method.parameter:
            value = parse_number(settings.text(links.value_name(method)), 0, math.inf)
            method.valid([value])
            fitting = replace(fitting, value=value)
    analysis = replace(workspace.analysis, variables=variables, fitting=fitting, weights=weights)
    # Nothing may be lost or filled in, or it would be another model under the same name.
    if (link := model_link(analysis)) != pin.link:
        odd = min(name for name in link | pin.link if link.get(name) != pin.link.get(name))
        raise ValueError(f"its setting {shorten(odd, 40)} cannot be kept")
    return analysis
