"""Sets right what Streamlit's server does that a host cannot configure.

It reaches into Streamlit's internals, which is why requirements.txt holds Streamlit to one minor
version. Each patch fails at start if its target is gone, and tests/hosting shows each at work.
"""

import asyncio
import ctypes
import gc
import platform
import sys
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import cache
from operator import attrgetter
from typing import Any

import pyarrow
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be limited)
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import cli_util, config, net_util
from streamlit.runtime import Runtime, media_file_manager, memory_media_file_storage
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.media_file_manager import MediaFileMetadata
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.state import SafeSessionState, SessionState
from streamlit.web.server import server_util
from threadpoolctl import ThreadpoolController

from linreg.support.limits import limits
from linreg.ui.hosting import cache as caches
from linreg.ui.hosting.run import session_id

_M_ARENA_MAX = -8  # from malloc.h
_WEIGHING_SECONDS = 10
_own_address = net_util.get_internal_ip
_call_back = SafeSessionState.on_script_will_rerun
extra_jobs: list[Callable[[Runtime], Coroutine[None, None, None]]] = []  # begun with the server


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    """Entered before the first request, on the only thread that may touch sessions."""
    protect()
    runtime = Runtime.instance()
    # What the tidying uses later is looked up now, so that a renamed part stops the start.
    attrgetter("list_sessions", "_session_storage._cache.expire")(runtime._session_mgr)
    attrgetter("media_file_mgr.remove_orphaned_files", "uploaded_file_mgr.remove_session_files")(
        runtime
    )
    attrgetter("shutdown", "session_state")(AppSession)
    tasks = [asyncio.create_task(job(runtime)) for job in (_tidy, *extra_jobs)]
    for task in tasks:
        task.add_done_callback(lambda task: task.cancelled() or task.result())  # logs a failure
    gc.freeze()  # or every full collection would halt the server to walk the imported modules
    if not config.get_option("server.headless"):  # Streamlit opens no browser for an st.App
        host = server_util.get_display_address(config.get_option("server.address") or "localhost")
        cli_util.open_browser(server_util.get_url(host))
    yield


@cache
def protect() -> None:
    """The launcher calls this early, as Streamlit announces its address before `lifespan`."""
    # A websocket from a strange origin, or a wildcard address, would have it ask Amazon for its IP.
    _patch(net_util, "get_external_ip", lambda: None)
    _patch(net_util, "get_internal_ip", _address_for_the_class)
    # An upload over 1 MB would pass through a temporary file.
    _patch(MultiPartParser, "spool_max_size", sys.maxsize)
    # Downloads over 1 MB would be told apart by a sample, and one visitor get another's file.
    _patch(memory_media_file_storage, "_PARTIAL_HASH_THRESHOLD", sys.maxsize)
    attrgetter("is_marked_for_delete")(MediaFileMetadata)  # which _Download overrides
    _patch(media_file_manager, "MediaFileMetadata", _Download)
    # A second action could stop the callback of the first halfway, and the first would be lost.
    attrgetter("_yield_callback")(SafeSessionState(SessionState(), lambda: None))
    _patch(SafeSessionState, "on_script_will_rerun", _call_back_to_the_end)
    # A heavy fit leaves half the cores to the others.
    for library in ThreadpoolController().select(user_api="blas").lib_controllers:
        library.set_num_threads(max(library.num_threads // 2, 1))
    # Each run has a new thread, and glibc would keep what they free in up to eight heaps a core.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def attend(page: str) -> None:
    """Call at the start of every run. It sets options, which a changed config file resets."""
    if config.get_option("server.maxUploadSize") > limits().megabytes:
        config.set_option("server.maxUploadSize", limits().megabytes)
    # Community Cloud forces the old value false, which hides the message but shows the traceback.
    if str(st.get_option("client.showErrorDetails")).lower() == "false":
        st.set_option("client.showErrorDetails", "none")
    # A page switch empties the uploaders, yet Streamlit keeps their files.
    if st.session_state.setdefault("page", page) != page:
        st.session_state["page"] = page
        forget_uploads()


def is_serving() -> bool:
    """AppTest has no server."""
    return type(Runtime.instance()) is Runtime


def forget_uploads() -> None:
    """Free Streamlit's own copies of what this visitor has uploaded."""
    if is_serving():
        Runtime.instance().uploaded_file_mgr.remove_session_files(session_id())


def _patch(owner: object, name: str, value: object) -> None:
    getattr(owner, name)  # assigning to a name that is gone would succeed, and protect nothing
    setattr(owner, name, value)


def _call_back_to_the_end(state: SafeSessionState, *arguments: Any, **keywords: Any) -> None:
    """Streamlit may end a superseded run wherever it touches the session's state."""
    may_stop = state._yield_callback
    may_stop()
    object.__setattr__(state, "_yield_callback", lambda: None)
    try:
        _call_back(state, *arguments, **keywords)
    finally:
        object.__setattr__(state, "_yield_callback", may_stop)


def _address_for_the_class() -> str | None:
    """Read from the routing table, with no packet sent; of use only on a wildcard address."""
    return _own_address() if config.get_option("server.address") in ("0.0.0.0", "::") else None


def _grace() -> float:
    """Seconds for which a visitor who is cut off can come back to their upload."""
    return config.get_option("server.disconnectedSessionTTL")


class _Download(MediaFileMetadata):
    """Kept for a time. Streamlit keeps it for two runs by anyone, which in a class is no time."""

    def __init__(self, kind: MediaFileKind) -> None:
        super().__init__(kind)
        self._made = time.monotonic()

    @property
    def is_marked_for_delete(self) -> bool:
        return time.monotonic() - self._made > _grace() / 4


async def _tidy(runtime: Runtime) -> None:
    """Streamlit drops an expired session only when a later one ends, and never shuts it down."""
    manager = runtime._session_mgr
    known: dict[str, AppSession] = {}
    weighed = time.monotonic()
    while True:
        present = {info.session.id: info.session for info in manager.list_sessions()}
        left = known.keys() - present.keys()
        for gone in left:
            known[gone].shutdown()
            # Emptied in place, callbacks and all: Streamlit's loop still points at the last one.
            SessionState.__init__(known[gone].session_state)
        known = present
        manager._session_storage._cache.expire()  # type: ignore[attr-defined]
        runtime.media_file_mgr.remove_orphaned_files()
        await asyncio.to_thread(caches.keep_results_of, present.keys())
        if time.monotonic() - weighed > _WEIGHING_SECONDS:
            await asyncio.to_thread(caches.weigh_again)
            weighed = time.monotonic()
        if left:
            await asyncio.to_thread(_give_back_memory)
        await asyncio.sleep(_grace() / 12)


def _give_back_memory() -> None:
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    pyarrow.system_memory_pool().release_unused()  # trims malloc, which NumPy uses
