"""The visitor's rows to predict: typed cells, and a second file with its reading options."""

import secrets
from dataclasses import replace
from typing import Any

import streamlit as st

from linreg.workflow.project import File, Project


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


def edition() -> str:
    """It changes when the typed cells are replaced. An editor would apply its edits to them too."""
    return str(st.session_state.get("typed_edition", ""))


def added_to(project: Project) -> Project:
    columns, typed = st.session_state.get("typed_last", ((), {}))
    texts = {name: [c if isinstance(c, str) else "" for c in typed[name]] for name in typed}
    return replace(
        project,
        second_file=second_file(),
        second_reading=reading(),
        typed_for=list(columns) if texts else [],
        typed=texts,
    )


def fill_from(project: Project) -> None:
    """Only where the session has nothing."""
    if project.second_file and not second_file():
        put_second_file(project.second_file)
        put_reading(project.second_reading)
    if project.typed and not added_to(Project()).typed:
        cells = {name: [text or None for text in texts] for name, texts in project.typed.items()}
        _put_typed(tuple(project.typed_for), cells)


def clear() -> None:
    put_second_file(None)
    _put_typed((), {})
    st.session_state.pop("typed_start", None)


def _put_typed(columns: tuple[str, ...], cells: dict[str, list[Any]]) -> None:
    st.session_state["typed_last"] = columns, cells
    st.session_state["typed_edition"] = secrets.token_hex(8)
