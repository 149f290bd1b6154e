"""Servers and files for the hosting tests."""

import json
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.browser.driver import serve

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


def soon(condition):
    end = time.monotonic() + 30
    while not condition():
        if time.monotonic() > end:
            return False
        time.sleep(0.1)
    return True
