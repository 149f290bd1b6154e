"""Sets right what Streamlit's server does that a host cannot configure.

It reaches into Streamlit's internals, which is why requirements.txt holds Streamlit to one minor
version. tests/hosting shows each change at work.
"""

import asyncio
import ctypes
import gc
import platform
import sys
import time
from collections.abc import Coroutine
from functools import cache

import pyarrow
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be limited)
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import config, net_util
from streamlit.runtime import Runtime, media_file_manager, memory_media_file_storage
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.state import SessionState
from threadpoolctl import ThreadpoolController

from linreg.support.limits import limits
from linreg.ui.hosting import cache as caches
from linreg.ui.hosting import plotly_script
from linreg.ui.hosting.run import session_id

_M_ARENA_MAX = -8  # from malloc.h
_WEIGHING_SECONDS = 10
_own_address = net_util.get_internal_ip


@cache
def protect() -> None:
    """The launcher calls this before the server starts; `streamlit run`, on the first page."""
    # A websocket from a strange origin, or a wildcard address, would have it ask Amazon for its IP.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    net_util.get_internal_ip = _address_for_the_class
    # An upload over 1 MB would pass through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # Downloads over 1 MB would be told apart by a sample, and one visitor get another's file.
    memory_media_file_storage._PARTIAL_HASH_THRESHOLD = sys.maxsize  # type: ignore[misc]
    media_file_manager.MediaFileMetadata = _Download  # type: ignore[assignment, misc]
    plotly_script.compress_once()
    # A heavy fit leaves half the cores to the others.
    for library in ThreadpoolController().select(user_api="blas").lib_controllers:
        library.set_num_threads(max(library.num_threads // 2, 1))
    # Each run has a new thread, and glibc would keep what they free in up to eight heaps a core.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def attend(page: str) -> None:
    """Call at the start of every run."""
    protect()
    if config.get_option("server.maxUploadSize") > limits().megabytes:
        config.set_option("server.maxUploadSize", limits().megabytes)
    runtime = Runtime.instance()
    if type(runtime) is not Runtime:  # AppTest has no server
        return
    _start_tidying(runtime)
    # A page switch empties the uploaders, yet Streamlit keeps their files.
    if st.session_state.setdefault("page", page) != page:
        st.session_state["page"] = page
        runtime.uploaded_file_mgr.remove_session_files(session_id())


def on_event_loop(work: Coroutine[None, None, None]) -> None:
    """Start work on the only thread that may touch sessions."""
    task = asyncio.run_coroutine_threadsafe(work, Runtime.instance()._get_async_objs().eventloop)
    task.add_done_callback(lambda task: task.cancelled() or task.result())  # logs a failure


def _address_for_the_class() -> str | None:
    """Read from the routing table, with no packet sent; of use only on a wildcard address."""
    return _own_address() if config.get_option("server.address") in ("0.0.0.0", "::") else None


def _grace() -> float:
    """Seconds for which a visitor who is cut off can come back to their upload."""
    return config.get_option("server.disconnectedSessionTTL")


class _Download(media_file_manager.MediaFileMetadata):
    """Kept for a time. Streamlit keeps it for two runs by anyone, which in a class is no time."""

    def __init__(self, kind: MediaFileKind) -> None:
        super().__init__(kind)
        self._made = time.monotonic()

    @property
    def is_marked_for_delete(self) -> bool:
        return time.monotonic() - self._made > _grace() / 4


@cache
def _start_tidying(runtime: Runtime) -> None:
    on_event_loop(_tidy(runtime))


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
