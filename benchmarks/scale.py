"""A million-row upload, taken through every page in Chromium."""

import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

from linreg.tables import to_csv
from tests.browser.driver import PAGES, Visitor, launch, serve

ROWS = 1_000_000
SETTLING_SECONDS = 0.5  # that `Visitor.settle` waits after the page is done


def skewed_with_a_gap(random):
    x = np.exp(random.normal(size=ROWS))
    x += 3 * (x > 2)
    return pd.DataFrame({"x": x, "y": np.sin(x) + random.normal(0, 0.3, ROWS)})


def ten_mixed_columns(random):
    frame = pd.DataFrame(random.normal(size=(ROWS, 7))).add_prefix("x")
    frame["twin"] = frame.x0 + random.normal(0, 1e-3, ROWS)
    frame["tied"] = random.integers(0, 5, ROWS)
    frame["group"] = random.choice(list("abcde"), ROWS)
    return frame.assign(y=frame.x0 + frame.x1**2 + frame.tied + random.normal(size=ROWS))


def tour(browser, file):
    """Seconds until each page is complete, and the server's peak memory."""
    figures, peak, done = {}, [0], threading.Event()
    with serve() as (url, server):

        def watch():
            while not done.wait(0.05):
                peak[0] = max(peak[0], psutil.Process(server.pid).memory_info().rss)

        watcher = threading.Thread(target=watch)
        watcher.start()
        visitor = Visitor(browser.new_page(viewport={"width": 1366, "height": 768}), url).open(
            "Data"
        )

        def timed(label, action, *arguments):
            start = time.perf_counter()
            action(*arguments)
            seconds = time.perf_counter() - start - SETTLING_SECONDS
            figures[label] = "**failed**" if visitor.failures() else f"{seconds:.1f} s"

        try:
            timed("Upload, and Data", visitor.upload, file)
            for label in (path.replace("_", " ") or "Explore" for path in PAGES):
                if label != "Data":
                    timed(label, visitor.go, label)
            timed("Explore again", visitor.go, "Explore")
        finally:
            done.set()
            watcher.join()
            visitor.page.close()
    return figures | {
        "File": f"{file.stat().st_size / 2**20:.0f} MB",
        "Server's peak memory": f"{peak[0] / 2**20:,.0f} MB",
    }


def main():
    shapes = {
        "One skewed feature with a gap": skewed_with_a_gap,
        "Ten mixed features": ten_mixed_columns,
    }
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser, file, tours = launch(playwright), Path(folder) / "million.csv", []
        for make in shapes.values():
            file.write_bytes(to_csv(make(np.random.default_rng(0)).round(5)))
            tours.append(tour(browser, file))
    print(f"| A million rows | {' | '.join(shapes)} |\n|---|--:|--:|")
    for label in tours[0]:
        print(f"| {label} | {' | '.join(figures[label] for figures in tours)} |")


if __name__ == "__main__":
    main()
