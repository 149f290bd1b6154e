"""Two caches, bounded in bytes: one for the bundled data, and one for people's own files."""

import time
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from linreg.support import progress
from linreg.support.limits import limits
from linreg.ui.hosting import turns
from linreg.ui.hosting.run import current, session_id
from linreg.ui.hosting.store import Key, Store

T = TypeVar("T")
_SHARED_BYTES = 64 * 2**20
_FILES_SHARE = 8  # times the upload limit: numbers in memory outweigh their text
_FEWEST_FILES_BYTES = 64 * 2**20  # charts take their room however small the file
_REPORT_SECONDS = 0.15
_HOST = "host"


@dataclass(frozen=True)
class Cache:
    """A store and a key that says what the results depend on. Calling it adds to the key."""

    store: Store
    key: Key = ()

    def __call__(self, *key: Hashable) -> "Cache":
        return Cache(self.store, (*self.key, *key))

    def get(self, compute: Callable[[], T], doing: str = "Fitting") -> T:
        """Results are shared between runs: never change one."""
        return self.store.get(self.key, compute, lambda: _showing_progress(doing))

    @property
    def ready(self) -> bool:
        """Whether the result is at hand."""
        return self.key in self.store

    def privately(self) -> "Cache":
        """The same key, for results that also depend on something of this visitor's own."""
        own = private()
        return self if self.key[:1] == own.key else own(*self.key)

    def clear(self) -> None:
        """Drop every result whose key starts with this one."""
        self.store.drop(lambda key: key[: len(self.key)] == self.key)


shared = Cache(Store(_SHARED_BYTES))


def private() -> Cache:
    """Results that only this visitor can reach."""
    return Cache(_files(), (session_id(),))


def for_hosted_file() -> Cache:
    return Cache(_files(), (_HOST,))


def keep_results_of(sessions: Collection[str]) -> None:
    """Drop the results of all visitors but these."""
    _files().drop(lambda key: key[0] != _HOST and key[0] not in sessions)


def weigh_again() -> None:
    """Hold both caches to their bounds."""
    _files().weigh_again()
    shared.store.weigh_again()


@cache
def _files() -> Store:
    return Store(max(_FILES_SHARE * limits().bytes, _FEWEST_FILES_BYTES))


@contextmanager
def _showing_progress(doing: str) -> Iterator[None]:
    """Streamlit ends a superseded run at its next drawing call, so the bar also cancels work."""
    turns.give_way()
    run = current.get(None)
    if run is None or run.busy:
        yield
        return
    reported = -_REPORT_SECONDS

    def report(share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported >= _REPORT_SECONDS:
            reported = time.monotonic()
            run.status.progress(min(share, 1.0), f"{doing}…")

    report(0)
    run.busy = True
    try:
        with progress.watch(report):
            yield
    finally:
        run.busy = False
    run.status.empty()
