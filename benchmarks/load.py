"""Visitors on one two-core server, on loopback: python -m benchmarks.load [class] [heaviest]

For each scenario the server is started with --host and left until it is idle.

class: 50 visitors change page or release
a slider every few seconds, while another uploads and fits 100,000 rows, file after file. Then 500
more come and go, one in ten with a small upload, and then 500 again: caches may still be
filling during the first lot, so the second shows whether memory is level.

heaviest: one visitor uploads 3,000 rows of 5,000 columns and opens three pages on it, leaving one
that is not done in 90 s. Meanwhile 10 others act as the class does, and the health check is asked
ten times a second.
"""

import random
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from threading import Event, Thread, Timer

import numpy as np
import pandas as pd
import psutil
import requests

from benchmarks.report import print_table
from benchmarks.socket_visitor import PATIENCE, SocketVisitor
from tests.browser.driver import PAGES, serve

VISITORS, SECONDS, ARRIVAL_SECONDS, PAUSE_SECONDS = 50, 60, 10, (2, 4)
ROWS, FEATURES = 100_000, 10
WIDE_SHAPE, BYSTANDERS, MOST_PAGE_SECONDS = (3000, 5000), 10, 90
VISITS, AT_ONCE, MOST_VISITING_SECONDS = 500, 5, 400
MOST_STARTING_SECONDS = 120
GRACE_SECONDS = 12  # for which the server keeps a session that has ended; 120 by default
DATASETS = ("ex0", "abalone", "diabetes")
FITTING_PAGES = ("Least squares", "Ridge", "LASSO", "Local regression")
WIDE_PAGES = ("Ridge", "LASSO", "Compare")  # the other methods refuse so wide a table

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


def wide_table() -> bytes:
    """One digit a cell, as in a table of genotypes: 30 million bytes."""
    random = np.random.default_rng(0)
    X = random.integers(10, size=(WIDE_SHAPE[0], WIDE_SHAPE[1] - 1))
    y = (X[:, :10].sum(axis=1) + random.normal(size=len(X))).round(2)
    return pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(index=False).encode()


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


def student(tally: Tally, url: str, seed: int, over: Event) -> None:
    chance = random.Random(seed)
    time.sleep(chance.uniform(0, ARRIVAL_SECONDS))
    with closing(SocketVisitor(url)) as visitor:
        arrive(tally, visitor, chance)
        with tally.timing(visitor):
            visitor.fetch_plotly()
        while not over.wait(chance.uniform(*PAUSE_SECONDS)):
            act(tally, visitor, chance)


def analyst(tally: Tally, url: str, data: bytes, over: Event) -> None:
    """One timing for each file: its upload, and all four methods with no pause between."""
    with closing(SocketVisitor(url)) as visitor:
        visitor.open()
        while not over.is_set():
            data += data.rsplit(b"\n", 2)[1] + b"\n"  # a row more, so that nothing is cached
            with tally.timing(visitor):
                tally.errors += visitor.upload("large.csv", data).failures()
                if "dataset=upload" not in visitor.query:
                    raise RuntimeError("The upload was not taken.")
                for page in FITTING_PAGES:
                    tally.errors += visitor.go(page).failures()


def wide_analyst(tally: Tally, url: str, data: bytes) -> None:
    with closing(SocketVisitor(url)) as visitor:
        visitor.open("Data")
        with tally.timing(visitor):
            visitor.upload("wide.csv", data)
        if "dataset=upload" not in visitor.query:
            raise RuntimeError("The upload was not taken.")
        visitor.patience = MOST_PAGE_SECONDS
        for page in WIDE_PAGES:
            with tally.timing(visitor), suppress(TimeoutError):
                visitor.go(page)


def health_check(tally: Tally, url: str, over: Event) -> None:
    with requests.Session() as http:
        http.trust_env = False
        http.headers["Connection"] = "close"  # after a stall, an idle one is cut as it is reused
        while not over.wait(0.1):
            start = time.perf_counter()
            http.get(f"{url}/_stcore/health", timeout=PATIENCE).raise_for_status()
            tally.seconds.append(time.perf_counter() - start)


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


@contextmanager
def idle_server() -> Iterator[tuple[str, psutil.Process]]:
    grace = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(GRACE_SECONDS)}
    with serve(sys.executable, "-c", LAUNCH, "--host", "127.0.0.1", env=grace) as (url, started):
        server = psutil.Process(started.pid)
        for _ in range(MOST_STARTING_SECONDS):
            if server.cpu_percent(interval=1) < 10:
                break
        yield url, server


def print_figures(errors: list[str], *rows: tuple[str, str, str, bool]) -> None:
    rows = ("Errors", f"{len(errors)}", "none", not errors), *rows
    print_table(
        ["Figure", "Measured", "Target", "Result"],
        [(*cells, "met" if met else "missed") for *cells, met in rows],
    )


def heaviest_job() -> list[str]:
    others, heavy, health, over = Tally(), Tally(), Tally(), Event()
    data = wide_table()
    with idle_server() as (url, _), ThreadPoolExecutor(BYSTANDERS + 1) as pool:
        for seed in range(BYSTANDERS):
            pool.submit(others.guard, student, url, seed, over)
        try:
            time.sleep(ARRIVAL_SECONDS)
            before = len(others.seconds)
            pool.submit(health.guard, health_check, url, over)
            heavy.guard(wide_analyst, url, data)
        finally:
            over.set()

    errors = others.errors + heavy.errors + health.errors
    seconds = np.array(others.seconds[before:] or [np.inf])
    quick, stall = np.mean(seconds < 1), max(health.seconds, default=np.inf)
    print_figures(
        errors,
        (f"The others' {len(seconds):,} actions, under 1 s", f"{quick:.1%}", "95%", quick >= 0.95),
        ("The health check's longest stall", f"{stall:.2f} s", "1 s", stall <= 1),
    )
    steps = zip(("the upload", *WIDE_PAGES), heavy.seconds, strict=False)
    print(
        f"The others' slowest action took {seconds.max():.2f} s. The heavy visitor waited "
        f"{', '.join(f'{waited:.1f} s for {step}' for step, waited in steps)}.\n"
    )
    return errors


def a_class() -> list[str]:
    students, heavy, passers, over = Tally(), Tally(), Tally(), Event()
    data = table(ROWS, 0)
    with idle_server() as (url, server):
        memory = Memory(server)
        Timer(SECONDS, over.set).start()
        with ThreadPoolExecutor(VISITORS + 1) as pool:
            pool.submit(heavy.guard, analyst, url, data, over)
            for seed in range(VISITORS):
                pool.submit(students.guard, student, url, seed, over)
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
    print_figures(
        errors,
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
    )
    print(
        f"The median response took {median:.2f} s and the slowest {slowest:.2f} s. Meanwhile "
        f"{len(heavy.seconds)} files of {ROWS:,} rows and {FEATURES} features were uploaded and "
        f"fitted by all four methods. A response in the later visits cost the server "
        f"{1000 * cpu / max(len(passers.seconds), 1):.0f} ms of CPU.\n"
    )
    return errors


SCENARIOS = {"class": a_class, "heaviest": heaviest_job}


def main(*names: str) -> None:
    if set(names) - SCENARIOS.keys():
        sys.exit(f"The scenarios are {' and '.join(SCENARIOS)}.")
    errors = [error for name in names or SCENARIOS for error in SCENARIOS[name]()]
    if errors:
        sys.exit(
            "\n".join(f"{errors.count(error)} times: {error}" for error in sorted(set(errors)))
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
