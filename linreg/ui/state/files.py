"""Where the table comes from: an example, the file that the host named, or a visitor's upload."""

import os
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from linreg.datasets import load_dataset
from linreg.design import notation
from linreg.errors import LinregError
from linreg.figures.engine.text import shorten
from linreg.support.locations import FILE_SETTING
from linreg.support.settings import Link
from linreg.support.wording import listing
from linreg.tables import Reading, Table, read_table
from linreg.ui.hosting.cache import Cache, for_hosted_file, private, shared
from linreg.ui.hosting.run import Waiting, current, notice
from linreg.ui.state import settings
from linreg.workflow import links
from linreg.workflow.analysis import Source
from linreg.workflow.corrections import surviving_corrections
from linreg.workflow.project import File, Project, read_host_file

_OF_COLUMNS = (
    links.TARGET,
    links.FEATURES,
    links.EXCEPT,
    links.POWER_OF,
    links.WEIGHTS,
    links.CLUSTERS,
)
_OF_ROWS = (links.WITHOUT.name, links.TRAIN_ROWS.name, links.TEST_ROWS.name)


@dataclass(frozen=True)
class Loaded:
    source: Source
    frame: pd.DataFrame
    cache: Cache  # keyed on the source
    table: Table | None = None  # None for an example
    file: File | None = None


@dataclass(frozen=True)
class Refused:
    """A file that could not be read with these options. It is kept so that others can be tried."""

    file: File
    options: dict[str, Any]
    message: str


@dataclass(frozen=True)
class _Use:
    """How the visitor last had a file, to come back to."""

    name: str
    layout: tuple[int, list[str]]
    reading: dict[str, Any]
    settings: Link


def load(dataset: str) -> Loaded:
    if dataset == "file" and (hosted := hosted_file()):
        return _loaded(dataset, hosted, for_hosted_file())
    if dataset == "upload":
        if not (file := upload()) or is_awaited():
            cause = "This link was made with an uploaded file, and a link carries no data."
            raise Waiting(
                f"{st.session_state.get('lost', cause)} "
                "Upload that file in the sidebar to see the same view, or choose a dataset there."
            )
        settings.chosen()[links.FILE.name] = [file.fingerprint]
        return _loaded(dataset, file, private())
    try:
        return _example(dataset)
    except LinregError as refusal:
        notice(f"{refusal} Showing ex0.")
        settings.put(links.DATASET, "ex0")
        return _example("ex0")


def upload() -> File | None:
    file: File | None = st.session_state.get("upload")
    return file


def is_awaited() -> bool:
    """Whether the settings are for an upload that the session lacks."""
    held, linked = upload(), settings.text(links.FILE)
    lacking = held is None or linked not in ("", held.fingerprint)
    return lacking and settings.text(links.DATASET) == "upload"


def hold(file: File) -> None:
    """Make it the upload, in place of any other."""
    if (held := upload()) and held.digest != file.digest:
        private()(held.digest).clear()
    st.session_state["upload"] = file


def show_upload(file: File) -> None:
    hold(file)
    settings.put(links.DATASET, "upload")
    settings.put(links.FILE, file.fingerprint)
    st.session_state["first_asked_for"] = ""
    st.session_state.pop("lost", None)


def upload_settings() -> Link:
    """Those that the upload was last seen with."""
    last = _uses().get("upload")
    return last.settings if last else {}


def restore_upload(file: File, own: Link) -> None:
    hold(file)
    _uses()["upload"] = _Use(file.name, (0, []), {}, own)


def report_lost(names: list[str]) -> None:
    """Files that the browser's copy should have had."""
    words = f"This browser could not keep {listing(names, lambda name: shorten(name, 80))}."
    if is_awaited():
        st.session_state["lost"] = words
    else:
        notice(f"{words} Upload it again.")


def remove_upload() -> None:
    for name in ("upload", "offered", "refused"):
        st.session_state.pop(name, None)
    _uses().pop("upload", None)
    if settings.text(links.DATASET) == "upload":
        _start_afresh()
        settings.forget(links.DATASET)


def pass_over_replaced_file() -> None:
    """Back can lead to the address of a file that has since been replaced, and so is gone.

    A link starts a new session, so only a session's first address can be asking for a file.
    """
    linked = settings.text(links.FILE)
    first = st.session_state.setdefault("first_asked_for", linked)
    if (held := upload()) and is_awaited() and linked != first:
        switch()
        show_upload(held)
        notice(f"That step was of a file that you replaced, so {shorten(held.name, 80)} stays.")


def offer(name: str, data: bytes) -> File:
    """From a widget's callback: the next run reads this file and, if it can, switches to it."""
    reread(file := File.of(name, data), None)
    return file


def reread(file: File, options: dict[str, Any] | None) -> None:
    """As `offer`, with reading options. Nothing changes unless the file can be read with them."""
    st.session_state["offered"] = file, options


def refused() -> Refused | None:
    found: Refused | None = st.session_state.get("refused")
    return found


def drop_refused() -> None:
    st.session_state.pop("refused", None)


def take_offered_file() -> None:
    if "offered" not in st.session_state:
        return
    file, options = st.session_state["offered"]
    held, linked = upload(), settings.text(links.FILE)
    uploading = settings.text(links.DATASET) == "upload"
    awaited = is_awaited() and (file.fingerprint == linked or _suits_the_link(file, options))
    hosted = options is not None and not uploading and file is hosted_file()
    in_use = hosted or (options is not None and uploading and not awaited and file == held)
    alike = _use_of_like_file(file) if options is None and not awaited else None
    if options is None:
        options = _reading_options() if awaited else alike.reading if alike else {}
    store = for_hosted_file() if hosted else private()
    last = _uses().get("file" if hosted else "upload") if in_use else None
    try:
        if last:
            again = partial(read, file, store)
            options = surviving_corrections(again, options, last.reading, last.layout[1])
        table = read(file, store, options)
    except LinregError as refusal:
        outcome = "cannot be read that way, so it stays as it was" if in_use else "was not loaded"
        message = f"{shorten(file.name, 80)} {outcome}. {refusal}"
        st.session_state["refused"] = Refused(file, options, message)
        if current.get().title != "Data":
            notice(f"{message} On the Data page you can set how it is read.")
    else:
        if in_use:
            _keep_what_applies(table, last)
        elif not awaited:
            _start_afresh()
            if alike and alike.settings.keys() - {links.FILE.name}:
                settings.chosen().update(alike.settings)
                notice(f"It has the columns of {shorten(alike.name, 80)}, so your settings stay.")
        elif linked not in ("", file.fingerprint):
            notice("This is not the file that the link was made with, so the numbers may differ.")
        drop_refused()
        settings.forget(*links.READING)
        for name, value in options.items():
            settings.put(name, value)
        if not hosted:
            show_upload(file)
    del st.session_state["offered"]


def _suits_the_link(file: File, options: dict[str, Any] | None) -> bool:
    """Whether another file can stand in for the one that the settings were made for."""
    try:
        table = read(file, private(), _reading_options() if options is None else options)
    except LinregError:
        return False
    return _has_named_columns(table)


def _has_named_columns(table: Table) -> bool:
    named = {name for setting in _OF_COLUMNS for name in settings.chosen().get(setting.name, ())}
    return named <= {"", *table.frame.columns} and _is_formula_of(list(table.frame.columns))


def _keep_what_applies(table: Table, last: _Use | None) -> None:
    """After a file is read another way, settings stay while their columns and rows do."""
    rows, columns = _layout(table)
    if not last or not _has_named_columns(table):
        _start_afresh()
        return
    if columns != last.layout[1]:
        settings.forget_fit()
    if rows != last.layout[0]:
        settings.forget(*_OF_ROWS)


def _is_formula_of(columns: list[str]) -> bool:
    """Whether the formula, if one is set, names only these columns."""
    try:
        notation.parse(settings.text(links.FORMULA), columns)
    except LinregError:
        return not settings.text(links.FORMULA)
    return True


def _layout(table: Table) -> tuple[int, list[str]]:
    return len(table.frame), list(table.frame.columns)


def _uses() -> dict[str, _Use]:
    uses: dict[str, _Use] = st.session_state.setdefault("uses", {})
    return uses


def _use_of_like_file(file: File) -> _Use | None:
    """What carries over from the last upload, if this file has the same columns."""
    if not (last := _uses().get("upload")):
        return None
    # Under another name it may be saved another way, and hold other rows.
    again = file.name == last.name
    reading = {name: v for name, v in last.reading.items() if again or isinstance(v, list)}
    try:
        table = read(file, private(), reading)
    except LinregError:
        return None
    rows, columns = _layout(table)
    if columns != last.layout[1] or (table.options.header == 0 and not again):
        return None
    stale = () if again and rows == last.layout[0] else _OF_ROWS
    kept = {name: value for name, value in last.settings.items() if name not in stale}
    return replace(last, reading=reading, settings=kept)


def switch() -> None:
    _start_afresh()
    if last := _uses().get(settings.text(links.DATASET)):
        settings.chosen().update(last.settings)


def _outlasting() -> set[str]:
    """The settings that mean the same for any table."""
    general = links.DATASET, links.METHOD, links.SEED, links.FOLDS, links.FOLD_ORDER
    prominent = (option.setting.name for option in links.options(prominent=True))
    # Pinned models stay until they are dropped with a word.
    return {"scene", links.PINNED, *prominent, *(setting.name for setting in general)}


def _start_afresh() -> None:
    settings.keep_only(_outlasting())
    # A reload makes the address's defaults look chosen, and they need not suit other data.
    if settings.text(links.METHOD) == st.session_state.get("opening_method"):
        settings.forget(links.METHOD)
    drop_refused()


def _example(name: str) -> Loaded:
    example = shared("example", name)
    return Loaded(Source(name, name), example.get(lambda: load_dataset(name), "Loading"), example)


def _loaded(dataset: str, file: File, store: Cache) -> Loaded:
    options = _reading_options()
    try:
        table = read(file, store, options)
    except LinregError as refusal:
        if not options:
            st.session_state.setdefault("refused", Refused(file, {}, str(refusal)))
            raise
        notice(f"Those reading options do not suit the file, so the guesses are used. {refusal}")
        settings.forget(*links.READING)
        return _loaded(dataset, file, store)
    own = {name: v for name, v in settings.chosen().items() if name not in _outlasting()}
    _uses()[dataset] = _Use(file.name, _layout(table), options, own)
    source = Source(dataset, file.name, file.digest, Reading(**options))
    return Loaded(source, table.frame, _keyed(store, file, options), table, file)


def _keyed(store: Cache, file: File, options: dict[str, Any]) -> Cache:
    return store(file.digest, Reading(**options))


def read(file: File, store: Cache, options: dict[str, Any]) -> Table:
    return _keyed(store, file, options).get(lambda: read_table(file.data, **options), "Reading")


def _reading_options() -> dict[str, Any]:
    values = {name: (settings.get(s), s.default) for name, s in links.READING.items()}
    return {name: value for name, (value, default) in values.items() if value not in (default, [])}


def hosted_file() -> File | None:
    return _hosted()[0]


def hosted_project() -> Project | None:
    return _hosted()[1]


@cache
def _hosted() -> tuple[File | None, Project | None]:
    """Only the host's environment can name a path; nothing that a visitor sends can."""
    path = os.environ.get(FILE_SETTING)
    return read_host_file(Path(path)) if path else (None, None)
