"""Servers and files for the hosting tests."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from socket import create_connection

import numpy as np
import pytest

from tests.browser.driver import ROOT, free_port, serve

LAUNCHER = (sys.executable, "-c", "from linreg.ui.hosting.launcher import main; main()")
STREAMLIT_RUN = ("streamlit", "run", "streamlit_app.py")


def table(feature, rows=50, padding=0):
    """A CSV of one feature and a target. Padding makes it large and no slower to fit."""
    x, noise = np.random.default_rng(0).uniform(size=(2, rows)).round(4)
    lines = (f"{a},{' ' * padding}{a + b:.4f}" for a, b in zip(x, noise, strict=True))
    return "\n".join([f"{feature},y", *lines]).encode()


@dataclass
class Watched:
    url: str
    folder: Path

    def did(self, kind):
        log = (self.folder / "log").read_text().splitlines()
        return [detail for event, detail in map(json.loads, log) if event == kind]

    def holders_of(self, word):
        """The types of the objects in the server that hold the word, garbage included."""
        answer = self.folder / "answer"
        answer.unlink(missing_ok=True)
        (self.folder / "draft").write_text(word)
        (self.folder / "draft").replace(self.folder / "question")
        assert soon(answer.exists)
        return json.loads(answer.read_text())


@contextmanager
def watched(folder, *command, **env):
    """Run `linreg-explorer …` or `streamlit …` under tests/hosting/watcher.py."""
    with serve(sys.executable, "-m", "tests.hosting.watcher", folder, *command, env=env) as (
        url,
        _,
    ):
        yield Watched(url, folder)


@contextmanager
def nginx(folder, replica_ports, edit=str):
    """Runs deploy/nginx.conf with its ports changed, and then whatever `edit` changes."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not program and not os.environ.get("CI"):
        pytest.skip("nginx is not installed")
    port = free_port()
    ports = dict(zip(("8501", "8502"), replica_ports, strict=True)) | {"80": f"127.0.0.1:{port}"}
    shipped = (ROOT / "deploy/nginx.conf").read_text()
    site = re.sub(r"\b(8501|8502|80)\b", lambda found: ports[found[0]], shipped)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log errors.log warn; events {}"
        f"http {{ access_log off; {paths}\n{edit(site)} }}"
    )
    process = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "errors.log"])
    try:
        for _ in range(100):
            with suppress(OSError), create_connection(("127.0.0.1", port)):
                break
            assert process.poll() is None, (folder / "errors.log").read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/linreg"
    finally:
        process.terminate()
        process.wait()


def soon(condition):
    end = time.monotonic() + 30
    while not condition():
        if time.monotonic() > end:
            return False
        time.sleep(0.1)
    return True
