"""Caches bounded in bytes: one shared by all visitors, and one each for their own uploads."""

import sys
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
import streamlit as st
from cachetools import LRUCache

from linreg import progress
from linreg.limits import limits
from linreg.ui.run import current

T = TypeVar("T")
_SHARED_BYTES = 200 * 2**20
_PRIVATE_SHARE = 8  # times the upload limit: numbers in memory outweigh their text
_REPORT_SECONDS = 0.15


class Store:
    def __init__(self, most_bytes: int) -> None:
        self._results: LRUCache[Hashable, Any] = LRUCache(most_bytes, getsizeof=_bytes_held)
        self._lock = Lock()
        self._key_locks: WeakValueDictionary[Hashable, Lock] = WeakValueDictionary()

    def get(self, key: Hashable, compute: Callable[[], T], doing: str) -> T:
        with self._lock:
            if key in self._results:
                return self._results[key]
            key_lock = self._key_locks.setdefault(key, Lock())
        # Visitors who ask for the same result wait for one computation of it.
        with _showing_progress(doing), key_lock:
            with self._lock:
                if key in self._results:
                    return self._results[key]
            result = compute()
            with self._lock, suppress(ValueError):  # larger than the whole cache
                self._results[key] = result
            return result


@dataclass(frozen=True)
class Cache:
    """A store and a key that says what the results depend on. Calling it adds to the key."""

    store: Store
    key: tuple[Hashable, ...] = ()

    def __call__(self, *key: Hashable) -> "Cache":
        return Cache(self.store, (*self.key, *key))

    def get(self, compute: Callable[[], T], doing: str = "Fitting") -> T:
        """Results are shared between runs: never change one."""
        return self.store.get(self.key, compute, doing)


def private() -> Cache:
    """This visitor's cache. It lives in their session, and goes with it."""
    if "store" not in st.session_state:
        st.session_state["store"] = Store(_PRIVATE_SHARE * limits().bytes)
    return Cache(st.session_state["store"])


@contextmanager
def _showing_progress(doing: str) -> Iterator[None]:
    """Streamlit ends a superseded run at its next drawing call, so the bar also cancels work."""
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


def _bytes_held(result: object) -> int:
    total, seen, waiting = 0, {}, [result]
    while waiting:
        item = waiting.pop()
        if id(item) in seen or callable(item):
            continue
        seen[id(item)] = item
        if isinstance(item, pd.DataFrame | pd.Series):
            total += int(np.sum(item.memory_usage(deep=True)))
        elif isinstance(item, np.ndarray):
            total += item.nbytes
        else:
            total += sys.getsizeof(item)
            if isinstance(item, Mapping):
                waiting += item.values()
            elif isinstance(item, list | tuple):
                waiting += item
            else:
                waiting += getattr(item, "__dict__", {}).values()
    return total


shared = Cache(Store(_SHARED_BYTES))
