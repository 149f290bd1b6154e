"""Streamlit's widgets, each bound to a setting. Labels are Markdown: pass no user's text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from linreg.ui.state import settings

Then = Callable[[], None] | None


def _bound(name: str, value: object, then: Then) -> dict[str, Any]:
    key = f"widget_{name}"
    # Even when it is unchanged: on another page the browser would show the widget's first option.
    st.session_state[key] = value

    def store() -> None:
        if st.session_state[key] is not None:
            settings.put(name, st.session_state[key])
            if then:
                then()

    return {"key": key, "on_change": store}


def select(
    name: str,
    label: str,
    options: Mapping[str, str] | Sequence[str],
    default: str,
    *,
    then: Then = None,
    **style: Any,
) -> str:
    """A drop-down list of values, or of value -> label. It shows its options as plain text."""
    labels = options if isinstance(options, Mapping) else {option: option for option in options}
    value = settings.choice(name, labels, default)
    st.selectbox(
        label, labels, format_func=labels.__getitem__, **_bound(name, value, then), **style
    )
    return value


def segments(
    name: str,
    label: str,
    options: Mapping[str, str],
    default: str,
    *,
    then: Then = None,
    **style: Any,
) -> str:
    """A row of buttons. Their labels are Markdown."""
    value = settings.choice(name, options, default)
    bound = _bound(name, value, then)
    st.segmented_control(
        label, options, format_func=options.__getitem__, required=True, **bound, **style
    )
    return value


def multiselect(
    name: str,
    label: str,
    options: Sequence[str],
    default: Sequence[str] = (),
    *,
    then: Then = None,
    **style: Any,
) -> list[str]:
    values = settings.several(name, options, default)
    st.multiselect(label, options, **_bound(name, values, then), **style)
    return values


def toggle(name: str, label: str, default: bool, *, then: Then = None, **style: Any) -> bool:
    value = settings.flag(name, default)
    st.toggle(label, **_bound(name, value, then), **style)
    return value


def integer(
    name: str, label: str, default: int, low: int, high: int, *, then: Then = None, **style: Any
) -> int:
    value = settings.integer(name, default, low, high)
    st.number_input(label, low, high, **_bound(name, value, then), **style)
    return value


def number(
    name: str,
    label: str,
    default: float,
    low: float,
    high: float,
    *,
    then: Then = None,
    **style: Any,
) -> float:
    value = float(settings.number(name, default, low, high))
    st.number_input(label, float(low), float(high), **_bound(name, value, then), **style)
    return value


def text(
    name: str,
    label: str,
    default: str,
    check: Callable[[str], object] = str,
    *,
    then: Then = None,
    **style: Any,
) -> str:
    """`check` raises ValueError, as for `settings.read`, if the text will not do."""

    def checked(typed: str) -> str:
        check(typed)
        return typed

    value = settings.read(name, default, checked)
    st.text_input(label, **_bound(name, value, then), **style)
    return value
