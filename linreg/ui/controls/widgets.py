"""The control that suits a setting, bound to it. Labels are Markdown: pass no user's text."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from linreg.support.settings import Flag, Number, OneOf, Setting, Several, Typed, as_texts
from linreg.support.wording import quoted
from linreg.ui.hosting.run import plain
from linreg.ui.state import settings

T = TypeVar("T")


def control(
    setting: Setting[T],
    *,
    then: Callable[[], None] | None = None,
    buttons: bool = False,
    labelled: bool = True,
    linked: bool = False,
    **style: Any,
) -> T:
    """Draw it, and return the setting's value. `then` follows a change.

    `buttons` sets choices in a row; their labels are Markdown, where a list shows plain text.
    A `linked` setting stands in the address even at its default.
    """
    value, key = settings.get(setting), f"widget_{setting.name}"
    if settings.is_reading_only():
        return value
    # Even when it is unchanged: on another page the browser would show the widget's first option.
    st.session_state[key] = value
    if linked:
        settings.show_in_address({setting.name: as_texts(value)})

    def store() -> None:
        if (entered := st.session_state[key]) is None:
            return
        try:
            if isinstance(setting, Typed):
                setting.parse([entered])
        except ValueError as reason:
            st.session_state[f"complaint_{key}"] = complaint(setting.label, reason, value)
            return
        settings.put(setting, entered)
        if then:
            then()

    style |= {"key": key, "on_change": store, "help": setting.help if labelled else None}
    style["label_visibility"] = "visible" if labelled and not buttons else "collapsed"
    match setting:
        case OneOf(choices=choices) if buttons:
            st.segmented_control(
                setting.label, choices, format_func=choices.__getitem__, required=True, **style
            )
        case OneOf(choices=choices):
            st.selectbox(setting.label, choices, format_func=choices.__getitem__, **style)
        case Several():
            st.multiselect(setting.label, setting.choices or (), **style)
        case Flag():
            st.toggle(setting.label, **style)
        case Number():
            # Streamlit would show 0.072 as 0.07.
            style["format"] = "%d" if isinstance(value, int) else "%.15g"
            st.number_input(setting.label, setting.low, setting.high, step=setting.step, **style)
        case _:
            st.text_input(setting.label, **style)
            # Its place is always there, so that what follows is not drawn anew when it is filled.
            place = st.empty()
            if words := st.session_state.pop(f"complaint_{key}", None):
                place.warning(plain(words))
    return value


def complaint(label: str, reason: ValueError, kept: object) -> str:
    return f"{label}: {reason}, so it stays {quoted(kept) if kept else 'empty'}."


def toolbar() -> Any:
    return st.container(horizontal=True, vertical_alignment="center")
