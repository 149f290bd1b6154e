"""Pages are drawn one at a time, and fits run beside them.

Drawing holds Python's one lock. Threads that fight over it all get slower, so a class that is near
the server's limit would stall for seconds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Semaphore

_LONGEST_WAIT_SECONDS = 1.0  # then a run goes ahead, so that no page can hold the others up
_turn = Semaphore()
_held = ContextVar("held", default=False)


@contextmanager
def turn() -> Iterator[None]:
    _held.set(_turn.acquire(timeout=_LONGEST_WAIT_SECONDS))
    try:
        yield
    finally:
        give_way()


def give_way() -> None:
    """End this run's turn early, before work that may be long."""
    if _held.get():
        _held.set(False)
        _turn.release()
