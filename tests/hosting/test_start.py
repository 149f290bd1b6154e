"""What happens as the server starts, before any visitor comes."""

import asyncio
import subprocess
import sys
from types import SimpleNamespace

import pytest
from starlette.formparsers import MultiPartParser
from streamlit import config, net_util
from streamlit.runtime import Runtime, media_file_manager, memory_media_file_storage
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager

from linreg.ui.hosting import server
from tests.browser.driver import ROOT, free_port

PATCHED = [
    (net_util, "get_external_ip"),
    (net_util, "get_internal_ip"),
    (MultiPartParser, "spool_max_size"),
    (memory_media_file_storage, "_PARTIAL_HASH_THRESHOLD"),
    (server.MediaFileMetadata, "is_marked_for_delete"),
    (media_file_manager, "MediaFileMetadata"),
    (server.SafeSessionState, "on_script_will_rerun"),
]
STORAGE = MemorySessionStorage()
RUNTIME = SimpleNamespace(
    _session_mgr=SimpleNamespace(list_sessions=list, _session_storage=STORAGE),
    media_file_mgr=media_file_manager.MediaFileManager(None),
    uploaded_file_mgr=MemoryUploadedFileManager(""),
)
USED = [(RUNTIME, "_session_mgr"), (STORAGE, "_cache"), (AppSession, "shutdown")]


@pytest.fixture
def start(monkeypatch):
    """Enters the lifespan in this process, and undoes its patches afterwards."""
    for owner, name in PATCHED:
        monkeypatch.setattr(owner, name, getattr(owner, name))
    monkeypatch.setattr(server, "protect", server.protect.__wrapped__)
    monkeypatch.setattr(Runtime, "instance", lambda: RUNTIME)
    monkeypatch.setattr("gc.freeze", lambda: None)

    async def enter():
        async with server.lifespan(None):
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()

    return lambda: asyncio.run(enter())


@pytest.mark.parametrize(("owner", "name"), PATCHED + USED, ids=[n for _, n in PATCHED + USED])
def test_a_renamed_internal_is_an_error_at_once(start, monkeypatch, owner, name):
    monkeypatch.delattr(owner, name)
    with pytest.raises(AttributeError, match=name):
        start()


def test_such_an_error_stops_streamlit_run():
    code = (
        "from streamlit.runtime import memory_media_file_storage as storage;"
        "del storage._PARTIAL_HASH_THRESHOLD; from streamlit.web.cli import main; main()"
    )
    options = ["--server.headless=true", f"--server.port={free_port()}"]
    command = [sys.executable, "-c", code, "run", "streamlit_app.py", *options]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, timeout=60)
    assert ended.returncode != 0
    assert b"_PARTIAL_HASH_THRESHOLD" in ended.stderr


@pytest.mark.parametrize(("headless", "pages"), [(False, ["http://127.0.0.1:9000"]), (True, [])])
def test_a_browser_opens_unless_headless(start, monkeypatch, headless, pages):
    options = {"server.headless": headless, "browser.serverPort": 9000}
    options["server.address"] = "127.0.0.1"
    real, opened = config.get_option, []
    monkeypatch.setattr(config, "get_option", lambda name: options.get(name, real(name)))
    monkeypatch.setattr("streamlit.cli_util.open_browser", opened.append)
    start()
    assert opened == pages


def test_a_callback_runs_to_its_end_though_its_run_is_superseded(start):
    def stop_if_asked():
        if asked:
            raise InterruptedError

    def call_back(*arguments, **keywords):
        asked.append(True)
        state["seen"] = True

    start()
    asked, inner = [], server.SessionState()
    state = server.SafeSessionState(inner, stop_if_asked)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(server.SessionState, "on_script_will_rerun", call_back)
        state.on_script_will_rerun(None)
    assert inner["seen"]
    with pytest.raises(InterruptedError):
        state["seen"] = False
