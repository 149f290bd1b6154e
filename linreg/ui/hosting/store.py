"""Results kept within a number of bytes; those used longest ago go first."""

import gc
import sys
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from threading import Lock
from types import FunctionType, ModuleType
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

T = TypeVar("T")
Key = tuple[Hashable, ...]
_GROWING_SECONDS = 120  # how long after its last use a result may still fill a lazy attribute


@dataclass
class _Entry:
    result: Any
    used: float = field(default_factory=time.monotonic)
    parts: dict[int, int] = field(default_factory=dict)  # an object's id -> its bytes


class Store:
    """An array or table that several results hold is counted once, until the last of them goes."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes, self.bytes = most_bytes, 0
        self._entries: OrderedDict[Key, _Entry] = OrderedDict()
        self._holders: Counter[int] = Counter()
        self._sizes: dict[int, int] = {}
        self._lock = Lock()
        self._key_locks: WeakValueDictionary[Key, Lock] = WeakValueDictionary()

    def get(
        self, key: Key, compute: Callable[[], T], waiting: Callable[[], AbstractContextManager]
    ) -> T:
        """`waiting()` is entered only if the result is not at hand."""
        with self._lock:
            if entry := self._use(key):
                return entry.result
            key_lock = self._key_locks.setdefault(key, Lock())
        # All who want a result wait for one computation; if that is cancelled, the next takes over.
        with waiting(), key_lock:
            with self._lock:
                if entry := self._use(key):
                    return entry.result
            entry = _Entry(compute())
            parts = self._weigh(key, entry)
            if sum(parts.values()) <= self.most_bytes:
                with self._lock:
                    self._entries[key] = entry
                    self._count(entry, parts)
            return entry.result

    def __contains__(self, key: Key) -> bool:
        return key in self._entries

    def drop(self, unwanted: Callable[[Key], bool]) -> None:
        with self._lock:
            for key in [key for key in self._entries if unwanted(key)]:
                self._release(self._entries.pop(key))

    def weigh_again(self) -> None:
        """Results grow as their lazy attributes are asked for."""
        with self._lock:
            since = time.monotonic() - _GROWING_SECONDS
            recent = [(key, entry) for key, entry in self._entries.items() if entry.used > since]
        for key, entry in recent:
            parts = self._weigh(key, entry)
            with self._lock:
                if self._entries.get(key) is entry:
                    self._count(entry, parts)

    def _use(self, key: Key) -> _Entry | None:
        if entry := self._entries.get(key):
            self._entries.move_to_end(key)
            entry.used = time.monotonic()
        return entry

    def _count(self, entry: _Entry, parts: dict[int, int]) -> None:
        self._release(entry)
        entry.parts = parts
        self._holders.update(parts.keys())
        for part in parts.keys() - self._sizes.keys():
            self._sizes[part] = parts[part]
            self.bytes += parts[part]
        while self.bytes > self.most_bytes:
            self._release(self._entries.popitem(last=False)[1])

    def _release(self, entry: _Entry) -> None:
        for part in entry.parts:
            self._holders[part] -= 1
            if not self._holders[part]:
                del self._holders[part]
                self.bytes -= self._sizes.pop(part)

    def _weigh(self, key: Key, entry: _Entry) -> dict[int, int]:
        """Each array and table on its own, and all the small objects as one part."""
        parts, seen = {id(entry): 0}, set()
        waiting: list[Any] = [key, entry.result]
        while waiting:
            item = waiting.pop()
            if id(item) in seen or isinstance(item, type | ModuleType):
                continue
            seen.add(id(item))
            if isinstance(item, pd.DataFrame | pd.Series | pd.Index):
                parts[id(item)] = self._sizes.get(id(item)) or _table_bytes(item)
            elif isinstance(item, np.ndarray) and isinstance(item.base, np.ndarray):
                waiting.append(item.base)
            elif isinstance(item, np.ndarray):
                parts[id(item)] = item.nbytes
            else:
                parts[id(entry)] += sys.getsizeof(item)
                # A function holds its closure; its globals are the program's.
                is_function = isinstance(item, FunctionType)
                waiting += (item.__closure__ or ()) if is_function else gc.get_referents(item)
        return parts


def _table_bytes(table: Any) -> int:
    return int(np.sum(table.memory_usage(deep=True)))
