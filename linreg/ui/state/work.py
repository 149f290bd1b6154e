"""All of a visitor's work at once: as a project, from a project, and removed."""

from dataclasses import asdict, replace
from functools import partial

import streamlit as st

from linreg.errors import LinregError
from linreg.figures.engine.text import shorten
from linreg.ui.hosting import server, turns
from linreg.ui.hosting.cache import Cache, for_hosted_file, private
from linreg.ui.hosting.handover import Handover
from linreg.ui.hosting.run import current, notice
from linreg.ui.state import files, new_rows, settings
from linreg.ui.state.files import Loaded
from linreg.workflow import links
from linreg.workflow.project import Project, as_it_was_read, is_project, unpack

NEW_ROWS = "new"  # the uploader of the second file


def on_screen(data: Loaded) -> Project:
    """At the end of a run. New rows that were given for another table are left out."""
    _read_all_options()
    run = current.get()
    project = Project(
        page=run.title,
        settings=run.in_use | settings.chosen(),
        defaults={name: v for name, v in run.defaults.items() if name not in settings.chosen()},
        table=data.file,
        read_as=asdict(data.table.options) if data.table else {},
    )
    project = new_rows.added_to(project)
    if project.typed_for != list(data.frame.columns):
        project = replace(project, typed_for=[], typed={})
    if not settings.text(links.NEW_ROWS):
        project = replace(project, second_file=None, second_reading={})
    return project


def held() -> Project:
    """What the address cannot hold: the visitor's own data, whichever dataset is on screen."""
    return new_rows.added_to(Project(settings=files.upload_settings(), table=files.upload()))


def is_empty(project: Project) -> bool:
    return not (project.files or project.typed)


def restore(project: Project) -> None:
    """The reverse of `held`. Whatever the session has got meanwhile is newer, and stays."""
    if project.table and not files.upload():
        files.restore_upload(project.table, project.settings)
    new_rows.fill_from(project)


def handover() -> Handover:
    if "handover" not in st.session_state:
        st.session_state["handover"] = Handover()
    found: Handover = st.session_state["handover"]
    return found


def offer(place: str, name: str, data: bytes) -> None:
    """From an uploader's callback: the next run opens this table or project, if it can."""
    if is_project(name, data):
        listed().pop(place, None)
        st.session_state["offered_project"] = place, name, data
    else:
        listed()[place] = files.offer(name, data).digest


def listed() -> dict[str, str]:
    """Uploader -> the digest of the table in the file that it shows; "" for an example's."""
    digests: dict[str, str] = st.session_state.setdefault("listed", {})
    return digests


def open_offered_project() -> str | None:
    """Open an uploaded project or, for a visitor who brings no link, the host's. Gives its page."""
    page = None
    if "arrived" not in st.session_state:
        if not settings.chosen() and (project := files.hosted_project()):
            saved_on = _open(project, "file", for_hosted_file())
            page = saved_on if current.get().title == Project.page else None  # not from a deep link
        st.session_state["arrived"] = True
    if "offered_project" in st.session_state:
        place, name, data = st.session_state["offered_project"]
        turns.give_way()
        try:
            project = unpack(data)
            page = _open(project, "upload", private())
            listed()[place] = project.table.digest if project.table else ""
        except (LinregError, MemoryError) as refusal:
            cause = (
                str(refusal)
                if isinstance(refusal, LinregError)
                else "The server ran out of memory."
            )
            notice(f"{shorten(name, 80)} was not opened, and nothing has changed. {cause}")
        del st.session_state["offered_project"]
    return page


def _open(project: Project, dataset: str, store: Cache) -> str:
    if table := project.table:
        project = as_it_was_read(project, partial(files.read, table, store))
    files.drop_refused()
    settings.replace_all(project.settings, project.defaults)
    if table and dataset == "upload":
        files.show_upload(table)
    elif table:
        settings.put(links.DATASET, dataset)
        settings.forget(links.FILE)
    _read_all_options()
    new_rows.clear()
    new_rows.fill_from(project)
    return project.page


def _read_all_options() -> None:
    """So that their defaults are saved and restored on a page that shows none of them."""
    for option in (*links.options(prominent=True), *links.options(prominent=False)):
        settings.get(option.setting)


def unlist(place: str) -> None:
    """An uploader's X. If its file was refused or since replaced, the data in use stays."""
    digest, upload, refused = listed().pop(place, None), files.upload(), files.refused()
    if place == NEW_ROWS:
        new_rows.put_second_file(None)
    elif digest == (upload.digest if upload else ""):
        remove()
    elif refused and refused.file.digest == digest:
        files.drop_refused()


def remove() -> None:
    """From a callback. The browser drops its copy when the run shows it that nothing is held."""
    files.remove_upload()
    new_rows.clear()
    listed().clear()
    handover().close()
    private().clear()
    server.forget_uploads()
    st.session_state["pasted"] = ""
    st.session_state["removals"] = st.session_state.get("removals", 0) + 1


def uploader_key(place: str) -> str:
    """Only a new key empties an uploader."""
    removals = st.session_state.get("removals")
    return f"uploader_{place}" + (f"-{removals}" if removals else "")
