"""The dataset picker and the uploader."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from linreg.datasets import DATASETS
from linreg.figures.engine.text import shorten
from linreg.support.limits import limits
from linreg.ui.controls.reading import ask_questions
from linreg.ui.controls.widgets import control
from linreg.ui.hosting.run import current
from linreg.ui.state import files, settings
from linreg.ui.state.files import Loaded
from linreg.workflow.links import DATASET


def choose_table() -> Loaded:
    with st.sidebar:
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
        data = files.load(name)
        if data.table is None:
            st.caption(DATASETS[data.source.name])
    current.get().subject["data"] = Path(data.source.name).stem
    if data.file and data.table:
        with current.get().notices:
            again = partial(files.reread, data.file)
            ask_questions("loaded", data.table, data.source.reading.keywords(), again)
    return data


def uploader(place: str) -> None:
    key = f"uploader_{place}"

    def take() -> None:
        if (file := st.session_state[key]) is not None:
            files.offer(file.name, file.getvalue())

    st.file_uploader(
        "Upload a table",
        key=key,
        on_change=take,
        max_upload_size=limits().megabytes,
        label_visibility="collapsed",
    )
