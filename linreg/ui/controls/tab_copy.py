"""The copy of a visitor's work that their browser keeps for one tab (ui/web/copy.js).

A new session, after a reload or a lost connection, gets its settings from the address and the rest
from this copy.
"""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from linreg.errors import LinregError
from linreg.ui.hosting import replay, server, turns
from linreg.ui.hosting.handover import Copy, Handover
from linreg.ui.hosting.run import current
from linreg.ui.state import files, work
from linreg.workflow.project import FILE_PARTS, Project, parse

_WEB = Path(__file__).parents[1] / "web"
_COPY_JS, _HELD_JS = ((_WEB / name).read_text(encoding="utf-8") for name in ("copy.js", "held.js"))
_KEY = "tab_copy"
_LONGEST_SILENCE = 5  # seconds; then the page is drawn, and drawn again if the copy does come


def restore() -> Callable[[], None]:
    """Call before a page's controls. Call what it returns after them, to finish the run."""
    handover, place = work.handover(), st.container(key="unseen")
    resuming = st.session_state.setdefault("resuming", bool(replay.unheard()))
    with place:
        state = st.components.v2.component("linreg_copy", js=_COPY_JS, isolate_styles=False)(
            key=_KEY,
            data={"address": handover.address},
            on_reconnected_change=lambda: None,
            on_refused_change=lambda: None,
            on_returned_change=lambda: None,
            on_unlisted_change=lambda: work.unlist(st.session_state[_KEY]["unlisted"]),
        )
    reconnected = state.get("reconnected") or {}
    if (resuming or files.is_awaited()) and server.is_serving():
        _wait_for(handover)
    whole = _take(handover)
    is_new = partial(_is_later_release, reconnected.get("answered", 0))
    actions = replay.set_aside(is_new) if resuming else []

    def finish() -> None:
        st.session_state["resuming"] = False
        if actions and whole and not files.is_awaited():
            replay.run_again_with(actions)
        with place:
            _hand_over(handover, reconnected.get("at"))

    return finish


def warn_if_refused() -> None:
    if _is_refused():
        st.warning(
            "This browser would not keep a copy of your data, so a reload will lose it. "
            "Use *Save project*, below, to keep your work."
        )


def _is_refused() -> bool:
    return bool(st.session_state.get(_KEY, {}).get("refused"))


def _wait_for(handover: Handover) -> None:
    """What is on screen stays there meanwhile, where a page without its data would wipe it."""
    turns.give_way()
    status, handover.awaited = current.get().status, True
    try:
        while handover.record is None and not handover.closed:
            if time.monotonic() - handover.heard > _LONGEST_SILENCE:
                break
            status.progress(0, "Restoring your work…")  # also lets a newer run end this one
            time.sleep(0.05)
    finally:
        handover.awaited = False
    status.empty()


def _take(handover: Handover) -> bool:
    """Restore what the browser has sent back. False if it turned out to be incomplete."""
    if (text := handover.record) is None:
        return True
    copies = {hashlib.sha256(copy.data).hexdigest(): copy for copy in handover.returned.values()}
    try:
        lost = _restore(parse(text), copies) if text else []
    except (LinregError, KeyError, TypeError, AttributeError):
        lost = ["your data"]
    if lost:
        files.report_lost(lost)
    handover.copies = copies | handover.copies
    handover.close()
    return not lost


def _restore(record: dict[str, Any], copies: dict[str, Copy]) -> list[str]:
    """Returns the names of the files that did not come back."""
    manifest = record["project"]
    lost = [
        part for part in FILE_PARTS if manifest[part] and manifest[part]["sha256"] not in copies
    ]
    work.restore(Project.of(manifest | dict.fromkeys(lost), lambda digest: copies[digest].data))
    work.listed().update(record["listed"] | work.listed())
    return [manifest[part]["name"] for part in lost]


def _hand_over(handover: Handover, reconnected: object) -> None:
    """Tell the browser what to keep. It fetches only the files that it lacks."""
    project = work.held()
    handover.copies = {d: handover.copies.get(d) or Copy(data) for d, data in project.files.items()}
    record = {"project": project.manifest(), "listed": work.listed()}
    st.components.v2.component("linreg_held", js=_HELD_JS, isolate_styles=False)(
        key="held",
        data={
            "address": handover.address,
            "restored": handover.closed,
            "refused": _is_refused(),
            "reconnected": reconnected,  # so that the browser hears of this run's end
            "record": "" if work.is_empty(project) else json.dumps(record),
            "keys": [[copy.name, copy.key] for copy in handover.copies.values()],
        },
    )


def _is_later_release(answered: float, state: str) -> bool:
    with suppress(KeyError, TypeError, ValueError):
        return bool(json.loads(state)["released"]["serial"] > answered)
    return False
