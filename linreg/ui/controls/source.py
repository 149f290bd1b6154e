"""The dataset picker and the uploader."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import streamlit as st

from linreg.datasets import DATASETS
from linreg.figures.engine.text import shorten
from linreg.support.limits import limits
from linreg.ui.controls import tab_copy
from linreg.ui.controls.project import project_buttons
from linreg.ui.controls.reading import ask_questions
from linreg.ui.controls.widgets import control
from linreg.ui.hosting.run import current
from linreg.ui.state import files, pins, settings, work
from linreg.ui.state.files import Loaded
from linreg.workflow.links import DATASET


def choose_table() -> Loaded:
    current.get().sidebar_foot = partial(project_buttons, None)
    with st.sidebar:
        files.pass_over_replaced_file()
        files.take_offered_file()
        hosted, upload = files.hosted_file(), files.upload()
        choices = {name: name for name in DATASETS}
        if hosted:
            choices = {"file": hosted.name} | choices
        if upload or settings.text(DATASET) == "upload":
            choices["upload"] = f"Yours: {shorten(upload.name, 40)}" if upload else "Your file"
        dataset = replace(DATASET, choices=choices, default=next(iter(choices)))
        name = control(dataset, then=files.switch, linked=True)
        uploader("sidebar")
        tab_copy.warn_if_refused()
        data = files.load(name)
        pins.drop_those_of_other_tables(data)
        if data.table is None:
            st.caption(DATASETS[data.source.name])
    current.get().sidebar_foot = partial(project_buttons, data)
    current.get().subject["data"] = Path(data.source.name).stem
    if data.file and data.table:
        with current.get().notices:
            again = partial(files.reread, data.file)
            ask_questions("loaded", data.table, data.source.reading.keywords(), again)
    return data


def uploader(place: str) -> None:
    take = partial(work.offer, place)
    file_uploader("Upload a table or a project", place, take, label_visibility="collapsed")


def file_uploader(label: str, place: str, then: Callable[[str, bytes], None], **style: Any) -> None:
    """`then` gets a new file's name and bytes. A click on its X reaches `work.unlist`."""
    key = work.uploader_key(place)

    def take() -> None:
        # After a restart the browser still lists a file that the server no longer has.
        if isinstance(file := st.session_state[key], BytesIO):
            then(file.name, file.getvalue())

    st.file_uploader(label, key=key, on_change=take, max_upload_size=limits().megabytes, **style)
