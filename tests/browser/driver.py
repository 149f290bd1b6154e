"""Starts the app and a browser, and acts as a visitor does. The benchmarks use it too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    "",
    "Data",
    "Least_squares",
    "Local_regression",
    "Ridge",
    "LASSO",
    "Compare",
    "Predict",
    "Bias_and_variance",
    "Foundations",
]
_BROWSERS = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
]
_QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
expect.set_options(timeout=30_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(*command, env=None, cwd=ROOT, base=""):
    """Run `command` (by default `streamlit run` on the checkout); yield its address and process."""
    port = (env or {}).get("STREAMLIT_SERVER_PORT") or free_port()
    command = command or (sys.executable, "-m", "streamlit", "run", "streamlit_app.py")
    settings = {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
    process = subprocess.Popen(
        command, cwd=cwd, env=os.environ | settings | (env or {}), stdout=subprocess.DEVNULL
    )
    url = f"http://127.0.0.1:{port}{base}"
    try:
        for _ in range(600):
            with suppress(OSError), urllib.request.urlopen(f"{url}/_stcore/health", timeout=5):
                break
            assert process.poll() is None, "the server stopped"
            time.sleep(0.1)
        yield url, process
    finally:
        process.kill()
        process.wait()


def launch(playwright):
    """A Chromium or Chrome already on the machine, else Playwright's own."""
    found = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if not found and not Path(playwright.chromium.executable_path).exists():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
    return playwright.chromium.launch(executable_path=found, args=_QUIET_BROWSER)


class Visitor:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.requests, self.errors = [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        expect(self.page.get_by_role("button", name="Copy link")).to_be_visible()
        return self.settle()

    def settle(self):
        """Wait until Python is idle and the charts are drawn, for longer than a release takes."""
        self.page.evaluate("window.busyAt = performance.now()")
        self.page.wait_for_function(
            """() => {
                const idle = document.querySelector('[data-test-script-state=notRunning]');
                const drawn = [...document.querySelectorAll('[class*=st-key-scene_]')]
                    .every((scene) => scene.querySelector('[aria-busy=false]'));
                if (!idle || !drawn) window.busyAt = performance.now();
                return performance.now() - window.busyAt > 500;
            }""",
            timeout=300_000,
        )
        return self

    def go(self, label):
        self.page.locator(".st-key-menu").get_by_role("link", name=label, exact=True).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(label)
        return self.settle()

    def upload(self, name, data=None):
        """Upload `data` under a name or, without it, the file at that path."""
        mime = "application/octet-stream"
        file = name if data is None else {"name": name, "mimeType": mime, "buffer": data}
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(file)
        return self.settle()

    def select(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        # A scroll shuts an open list, and its event comes a frame late.
        box.scroll_into_view_if_needed()
        self.page.evaluate(_TWO_FRAMES)
        box.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def type(self, label, text):
        box = self.page.get_by_role("textbox", name=label).first
        box.fill(text)
        box.press("Enter")
        return self.settle()

    def drag(self, name, start, end):
        """Press a slider and move along it, by shares of its track. The button stays down."""
        slider = self.page.get_by_role("slider", name=name).first
        slider.scroll_into_view_if_needed()
        track = slider.bounding_box()
        y = track["y"] + track["height"] / 2
        self.page.mouse.move(track["x"] + start * track["width"], y)
        self.page.mouse.down()
        self.page.mouse.move(track["x"] + end * track["width"], y, steps=5)

    def release(self):
        self.page.mouse.up()
        return self.settle()

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).first.click()
        return Path(download.value.path()).read_bytes()

    def readouts(self):
        """Label -> text, for the numbers and lines that follow the sliders."""
        return dict(
            self.page.locator(".linreg-live :is(.readouts, .lines) > div").evaluate_all(
                "items => items.map((item) => [...item.children].map((part) => part.textContent))"
            )
        )

    def alerts(self):
        shown = "[data-testid=stAlert], .linreg-live .complaint:not(:empty)"
        return self.page.locator(shown).all_inner_texts()

    def failures(self):
        shown = "[data-testid=stAlertContentError], [data-testid=stException]"
        return self.errors + self.page.locator(shown).all_inner_texts()

    def address(self):
        return parse_qs(urlsplit(self.page.evaluate("location.href")).query)
