"""The visitor's rows to predict: typed cells, and a second file with its reading options."""

from typing import Any

import streamlit as st

from linreg.ui.state.files import File


def typed_cells(columns: tuple[str, ...]) -> dict[str, list[object]]:
    """Feature -> the cells last typed for a table with these columns. Change it in place."""
    if st.session_state.get("typed_last", [None])[0] != columns:
        st.session_state["typed_last"] = columns, {}
    cells: dict[str, list[object]] = st.session_state["typed_last"][1]
    return cells


def second_file() -> File | None:
    file: File | None = st.session_state.get("new_file")
    return file


def put_second_file(file: File | None) -> None:
    st.session_state["new_file"] = file
    put_reading({})


def reading() -> dict[str, Any]:
    """The options that the visitor has set for the second file."""
    options: dict[str, Any] = st.session_state.get("new_reading", {})
    return options


def put_reading(options: dict[str, Any]) -> None:
    st.session_state["new_reading"] = options
