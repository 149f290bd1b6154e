"""A class on one two-core server, on loopback, in about six minutes.

The server is started with --host and left until it is idle. Then 50 visitors change page or release
a slider every few seconds, while another uploads and fits 100,000 rows, file after file. Then 500
more come and go, one in ten with a small upload, and then 500 again: caches may still be
filling during the first lot, so the second shows whether memory is level.
"""

import random
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from threading import Event, Thread

import numpy as np
import pandas as pd
import psutil

from benchmarks.report import print_table
from benchmarks.socket_visitor import SocketVisitor
from tests.browser.driver import PAGES, serve

VISITORS, SECONDS, ARRIVAL_SECONDS, PAUSE_SECONDS = 50, 60, 10, (2, 4)
ROWS, FEATURES = 100_000, 10
VISITS, AT_ONCE, MOST_VISITING_SECONDS = 500, 5, 400
MOST_STARTING_SECONDS = 120
GRACE_SECONDS = 12  # for which the server keeps a session that has ended; 120 by default
DATASETS = ("ex0", "abalone", "diabetes")
FITTING_PAGES = ("Least squares", "Ridge", "LASSO", "Local regression")

LAUNCH = """
import os
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
from linreg.ui.hosting.launcher import main
main()
"""


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @contextmanager
    def timing(self, visitor: SocketVisitor) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds.append(time.perf_counter() - start)
        self.errors += visitor.failures() if visitor.elements("heading") else ["An empty page"]

    def guard(self, visit: Callable[..., None], *arguments: object) -> None:
        try:
            visit(self, *arguments)
        except Exception as error:
            self.errors.append(repr(error))


def table(rows: int, seed: int) -> bytes:
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, FEATURES))
    y = X @ random.normal(size=FEATURES) + np.sin(3 * X[:, 0]) + random.normal(size=rows)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    return frame.to_csv(index=False, float_format="%.5f").encode()


def arrive(tally: Tally, visitor: SocketVisitor, chance: random.Random) -> None:
    with tally.timing(visitor):
        visitor.open(chance.choice(PAGES), f"dataset={chance.choice(DATASETS)}")


def act(tally: Tally, visitor: SocketVisitor, chance: random.Random) -> None:
    scenes = list(visitor.scenes().items())
    with tally.timing(visitor):
        if scenes and chance.random() < 0.5:
            scene, sliders = chance.choice(scenes)
            visitor.release(scene, [chance.choice(stops) for stops in sliders])
        else:
            visitor.go(chance.choice(visitor.elements("page_link")).label)


def student(tally: Tally, url: str, seed: int, end: float) -> None:
    chance = random.Random(seed)
    time.sleep(chance.uniform(0, ARRIVAL_SECONDS))
    with closing(SocketVisitor(url)) as visitor:
        arrive(tally, visitor, chance)
        with tally.timing(visitor):
            visitor.fetch_plotly()
        while (pause := chance.uniform(*PAUSE_SECONDS)) < end - time.monotonic():
            time.sleep(pause)
            act(tally, visitor, chance)


def analyst(tally: Tally, url: str, data: bytes, end: float) -> None:
    """One timing for each file: its upload, and all four methods with no pause between."""
    with closing(SocketVisitor(url)) as visitor:
        visitor.open()
        while time.monotonic() < end:
            data += data.rsplit(b"\n", 2)[1] + b"\n"  # a row more, so that nothing is cached
            with tally.timing(visitor):
                tally.errors += visitor.upload("large.csv", data).failures()
                if "dataset=upload" not in visitor.query:
                    raise RuntimeError("The upload was not taken.")
                for page in FITTING_PAGES:
                    tally.errors += visitor.go(page).failures()


def passer_by(tally: Tally, url: str, seed: int, end: float) -> None:
    if time.monotonic() > end:
        raise TimeoutError("There was no time left for this visit.")
    chance = random.Random(seed)
    with closing(SocketVisitor(url)) as visitor:
        arrive(tally, visitor, chance)
        act(tally, visitor, chance)
        if seed % 10 == 0:
            with tally.timing(visitor):
                visitor.go("Ridge").upload("small.csv", table(5000, seed))


class Memory:
    """The server's resident megabytes, its child processes included."""

    def __init__(self, process: psutil.Process) -> None:
        self.process, self.peak, self.done = process, 0.0, Event()
        Thread(target=self._watch, daemon=True).start()

    def now(self) -> float:
        return sum(p.memory_info().rss for p in [self.process, *self.process.children()]) / 1e6

    def at_rest(self) -> float:
        time.sleep(1.5 * GRACE_SECONDS)
        return self.now()

    def _watch(self) -> None:
        while not self.done.wait(0.1):
            with suppress(psutil.Error):
                self.peak = max(self.peak, self.now())


def main() -> None:
    students, heavy, passers = Tally(), Tally(), Tally()
    data = table(ROWS, 0)
    grace = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(GRACE_SECONDS)}
    with serve(sys.executable, "-c", LAUNCH, "--host", "127.0.0.1", env=grace) as (url, started):
        server = psutil.Process(started.pid)
        memory = Memory(server)
        for _ in range(MOST_STARTING_SECONDS):
            if server.cpu_percent(interval=1) < 10:
                break
        end = time.monotonic() + SECONDS
        with ThreadPoolExecutor(VISITORS + 1) as pool:
            pool.submit(heavy.guard, analyst, url, data, end)
            for seed in range(VISITORS):
                pool.submit(students.guard, student, url, seed, end)
        rests = [memory.at_rest()]

        end, cpu = time.monotonic() + MOST_VISITING_SECONDS, sum(server.cpu_times()[:2])
        for first in VISITORS, VISITORS + VISITS:
            with ThreadPoolExecutor(AT_ONCE) as pool:
                for seed in range(first, first + VISITS):
                    pool.submit(passers.guard, passer_by, url, seed, end)
            rests.append(memory.at_rest())
        cpu = sum(server.cpu_times()[:2]) - cpu
        memory.done.set()

    errors = students.errors + heavy.errors + passers.errors
    median, slow, slowest = np.percentile(students.seconds or [np.inf], [50, 95, 100])
    rows = [
        ("Errors", f"{len(errors)}", "none", not errors),
        (
            f"Response, 95th percentile of {len(students.seconds):,}",
            f"{slow:.2f} s",
            "1 s",
            slow <= 1,
        ),
        ("Peak memory", f"{memory.peak:.0f} MB", "under 1 GB", memory.peak < 1000),
        (
            f"Memory at rest after the class, {VISITS} more visits, and {2 * VISITS:,}",
            ", ".join(f"{rest:.0f} MB" for rest in rests),
            "the last within 5% of the one before",
            rests[2] <= 1.05 * rests[1],
        ),
    ]
    print_table(
        ["Figure", "Measured", "Target", "Result"],
        [(*cells, "met" if met else "missed") for *cells, met in rows],
    )
    print(
        f"The median response took {median:.2f} s and the slowest {slowest:.2f} s. Meanwhile "
        f"{len(heavy.seconds)} files of {ROWS:,} rows and {FEATURES} features were uploaded and "
        f"fitted by all four methods. A response in the later visits cost the server "
        f"{1000 * cpu / max(len(passers.seconds), 1):.0f} ms of CPU."
    )
    if errors:
        sys.exit(
            "\n".join(f"{errors.count(error)} times: {error}" for error in sorted(set(errors)))
        )


if __name__ == "__main__":
    main()
