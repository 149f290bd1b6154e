"""Progress of long loops. A watcher may raise, which cancels the work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass
class _Watcher:
    report: Callable[[float], None]
    start: float = 0.0
    width: float = 1.0


_watcher: ContextVar[_Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watch(report: Callable[[float], None]) -> Iterator[None]:
    """Call `report` with the share done, 0 to 1, of each outermost loop inside the block."""
    token = _watcher.set(_Watcher(report))
    try:
        yield
    finally:
        _watcher.reset(token)


def steps(items: Sequence[T]) -> Iterator[T]:
    """Iterate, reporting before each item. An inner loop fills its item's share of the outer."""
    watcher = _watcher.get()
    if watcher is None:
        yield from items
        return
    start, width = watcher.start, watcher.width
    try:
        for done, item in enumerate(items):
            watcher.width = width / len(items)
            watcher.start = start + done * watcher.width
            watcher.report(watcher.start)
            yield item
    finally:
        watcher.start, watcher.width = start, width
