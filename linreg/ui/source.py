"""Where the table comes from: an example, the file that the host named, or a visitor's upload."""

import hashlib
import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from linreg.datasets import DATASETS, load_dataset
from linreg.errors import LinregError
from linreg.figures.text import shorten
from linreg.launcher import FILE_SETTING
from linreg.limits import limits
from linreg.tables import Table, read_table
from linreg.ui import settings, widgets
from linreg.ui.cache import Cache, private, shared
from linreg.ui.page import Waiting
from linreg.ui.run import notice

READING_SETTINGS = ("encoding", "separator", "decimal", "header", "sheet")
READING_LISTS = ("missing", "numbers", "categories")
_OUTLAST_THE_DATA = ("dataset", "method", "kernel", "seed", "folds", "fold_order")


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)
    digest: str

    @classmethod
    def of(cls, name: str, data: bytes) -> "File":
        return cls(name, data, hashlib.sha256(data).hexdigest())

    @property
    def fingerprint(self) -> str:
        """Enough for a link to know its file again."""
        return self.digest[:10]


@dataclass(frozen=True)
class Source:
    name: str  # of the example or the file
    frame: pd.DataFrame
    cache: Cache  # keyed on the table
    table: Table | None = None  # None for an example
    reading: dict[str, Any] = field(default_factory=dict)  # the visitor's keywords to read_table


def choose_source() -> Source:
    """Draw the dataset picker and the uploader, and load what is chosen."""
    _take_offered_file()
    hosted, upload = _hosted_file(), st.session_state.get("upload")
    options = {name: name for name in DATASETS}
    if hosted:
        options = {"file": hosted.name} | options
    if upload or settings.chosen().get("dataset") == ["upload"]:
        options["upload"] = f"Yours: {shorten(upload.name, 40)}" if upload else "Your file"
    name = widgets.select("dataset", "Dataset", options, next(iter(options)), then=_start_afresh)
    settings.show_in_address("dataset", name)
    uploader("sidebar")

    if hosted and name == "file":
        return _read(hosted, shared)
    if name == "upload":
        if not upload or settings.read("file", upload.fingerprint, str) != upload.fingerprint:
            raise Waiting(
                "This link was made with an uploaded file, and a link carries no data. "
                "Upload that file in the sidebar to see the same view, or choose a dataset there."
            )
        settings.chosen()["file"] = [upload.fingerprint]
        return _read(upload, private())
    try:
        return _example(name)
    except LinregError as refusal:
        notice(f"{refusal} Showing ex0.")
        settings.put("dataset", "ex0")
        return _example("ex0")


def uploader(place: str) -> None:
    key = f"uploader_{place}"

    def take() -> None:
        if (file := st.session_state[key]) is not None:
            offer(file.name, file.getvalue())

    st.file_uploader(
        "Upload a table",
        key=key,
        on_change=take,
        max_upload_size=limits().megabytes,
        label_visibility="collapsed",
    )


def offer(name: str, data: bytes) -> None:
    """From a widget's callback: the next run reads this file and, if it can, switches to it."""
    st.session_state["offered"] = File.of(name, data)


def _take_offered_file() -> None:
    file: File | None = st.session_state.get("offered")
    if file is None:
        return
    held = st.session_state.get("upload")
    linked = settings.chosen().get("file", [None])[0]
    awaited = settings.chosen().get("dataset") == ["upload"] and (
        held is None or held.fingerprint != linked
    )
    try:
        _table(file, private(), _reading_options() if awaited else {})
    except LinregError as refusal:
        notice(f"{file.name} was not loaded. {refusal}")
    else:
        st.session_state["upload"] = file
        if not awaited:
            _start_afresh()
        elif linked not in (None, file.fingerprint):
            notice("This is not the file that the link was made with, so the numbers may differ.")
        settings.put("dataset", "upload")
        settings.put("file", file.fingerprint)
    del st.session_state["offered"]


def _start_afresh() -> None:
    settings.keep_only(_OUTLAST_THE_DATA)


def _example(name: str) -> Source:
    example = shared("example", name)
    return Source(name, example.get(lambda: load_dataset(name), "Loading"), example)


def _read(file: File, store: Cache) -> Source:
    options = _reading_options()
    try:
        table = _table(file, store, options)
    except LinregError as refusal:
        if not options:
            raise
        notice(f"Those reading options do not suit the file, so the guesses are used. {refusal}")
        settings.forget(*READING_SETTINGS, *READING_LISTS)
        return _read(file, store)
    return Source(file.name, table.frame, store(file.digest, repr(options)), table, options)


def _table(file: File, store: Cache, options: dict[str, Any]) -> Table:
    return store(file.digest, repr(options)).get(
        lambda: read_table(file.data, **options), "Reading"
    )


def _reading_options() -> dict[str, Any]:
    options: dict[str, Any] = {name: settings.read(name, "", str) for name in READING_SETTINGS}
    options |= {name: settings.several(name, None) for name in READING_LISTS}
    options = {name: value for name, value in options.items() if value}
    if "header" in options and (row := settings.integer("header", -1, 0, 10_000)) >= 0:
        return options | {"header": row}
    options.pop("header", None)
    return options


@cache
def _hosted_file() -> File | None:
    """Only the host's environment can name a path; nothing that a visitor sends can."""
    path = os.environ.get(FILE_SETTING)
    return File.of(Path(path).name, Path(path).read_bytes()) if path else None
