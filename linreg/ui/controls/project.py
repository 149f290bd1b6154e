"""The foot of the sidebar: save the work as a project file, or remove it."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath

import streamlit as st

from linreg.ui.state import files, work
from linreg.ui.state.files import Loaded
from linreg.workflow.project import ENDING, fits_the_limit, pack


def project_buttons(data: Loaded | None) -> None:
    """For the end of a run, when all the settings of the view are known."""
    with st.sidebar.container(key="project", horizontal=True):
        if data:
            _save_button(data)
        if files.refused() or not work.is_empty(work.held()):
            st.button(
                "Remove my data", on_click=work.remove, type="tertiary", icon=":material/delete:"
            )


def _save_button(data: Loaded) -> None:
    project = work.on_screen(data)
    if too_large := not fits_the_limit(project):
        project = replace(project, second_file=None, second_reading={})
    st.download_button(
        "Save project",
        partial(pack, project),
        PurePath(data.source.name).stem + ENDING,
        "application/octet-stream",
        key="save_project",
        on_click="ignore",
        type="tertiary",
        icon=":material/save:",
    )
    if too_large:
        st.caption("It leaves out the file of new rows: together the two exceed the upload limit.")
