"""What one run of a page shares: where notices and progress go, and what the address will hold."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx


@dataclass
class Run:
    title: str
    notices: DeltaGenerator
    status: DeltaGenerator
    aliases: dict[str, str] = field(default_factory=dict)  # setting -> its name in the address
    in_use: dict[str, list[str]] = field(default_factory=dict)  # defaults that the address shows
    subject: dict[str, str] = field(default_factory=dict)  # what its files are named for
    defaults: dict[str, list[str]] = field(default_factory=dict)  # all that the run fell back on
    sidebar_foot: Callable[[], None] | None = None  # drawn last
    busy: bool = False


# Each run has a thread of its own, so a run being cancelled cannot touch its successor's.
current: ContextVar[Run] = ContextVar("run")


class Waiting(Exception):
    """The page cannot go on until the visitor acts. The message says how."""


def session_id() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id


def went_back_or_forward() -> bool:
    """Whether the browser's history started this run."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def plain(text: object) -> str:
    """Text that Streamlit shows as typed. Use it wherever Markdown meets a user's words.

    A zero-width joiner after each mark stops what backslashes do not: bare links, :emoji: and
    arrows, which Streamlit replaces after it has removed the backslashes.
    """
    escaped = re.sub(r"[!-/:-@\[-`{-~]", lambda mark: "\\" + mark[0], " ".join(str(text).split()))
    return re.sub(
        r"(\\:|\\@|www|\\-(?=\\[->])|\\[<>~](?=\\[-=]))(?=\S)", "\\1\u2060", escaped, flags=re.I
    )


def notice(text: str) -> None:
    """Show plain text at the top of the page."""
    current.get().notices.warning(plain(text), icon=":material/info:")
