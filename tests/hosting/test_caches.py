import gc
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from threading import Event, Semaphore

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linreg
from linreg.ui.hosting import cache
from linreg.ui.hosting.store import Store
from tests.app.driver import problems, run

MB = 10**6


def put(store, key, result):
    return store.get((key,), lambda: result, nullcontext)


def holds(store, key):
    return put(store, key, None) is not None


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 5)), max_size=30))
def test_the_bound_holds_and_the_count_returns_to_nothing(requests):
    store, arrays = Store(MB), [np.empty(size * MB // 4, np.uint8) for size in range(6)]
    for key, size in requests:
        put(store, key, [arrays[size]])
        assert 0 <= store.bytes <= MB
    store.drop(lambda key: True)
    assert store.bytes == 0


def test_the_result_used_longest_ago_goes_and_one_too_large_evicts_nothing():
    store = Store(int(2.5 * MB))
    for key in "abac":
        put(store, key, bytes(MB))
    assert len(put(store, "huge", bytes(3 * MB))) == 3 * MB
    assert [holds(store, key) for key in "acb"] == [True, True, False]


def test_a_view_weighs_as_its_base_and_a_shared_base_weighs_once():
    store, base = Store(10 * MB), np.zeros(MB, np.uint8)
    put(store, "first", base[:1])
    put(store, "second", {"closure": lambda: base[1:]})
    assert store.bytes == pytest.approx(MB, rel=0.01)
    store.drop(lambda key: key == ("first",))
    assert store.bytes == pytest.approx(MB, rel=0.01)


@pytest.mark.parametrize(
    "fit",
    [
        linreg.ols,
        lambda X, y: linreg.ridge(X, y, 1),
        lambda X, y: linreg.lasso(X, y, 1),
        lambda X, y: linreg.lwlr(X["x0"], y, 0.5),
    ],
)
def test_a_fit_weighs_what_it_allocates_as_it_grows(fit):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 5))).add_prefix("x")
    y, store = X.sum(axis=1) + np.sin(X["x0"]), Store(100 * MB)
    fit(X[:50], y[:50]).row_table()  # imports and one-off tables are not the fit's
    tracemalloc.start()
    try:
        result = put(store, "fit", fit(X.copy(), y.copy()))
        at_first = store.bytes
        result.row_table()
        gc.collect()
        allocated = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    store.weigh_again()
    assert store.bytes > at_first
    assert 0.9 * allocated < store.bytes < 1.5 * allocated


def test_waiters_share_one_computation_and_take_over_a_cancelled_one():
    class Cancelled(BaseException):
        pass

    store, started, cancel, queued, computed = Store(MB), Event(), Event(), Semaphore(0), []

    def cancelled():
        started.set()
        cancel.wait(10)
        raise Cancelled

    def compute():
        computed.append("result")
        return "result"

    @contextmanager
    def waiting():
        queued.release()
        yield

    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(store.get, ("key",), cancelled, nullcontext)
        assert started.wait(10)
        waiters = [pool.submit(store.get, ("key",), compute, waiting) for _ in range(3)]
        assert all(queued.acquire(timeout=10) for _ in waiters)
        assert put(store, "another key", "no wait") == "no wait"
        cancel.set()
        assert [waiter.result(10) for waiter in waiters] == ["result"] * 3
    assert isinstance(first.exception(), Cancelled)
    assert computed == ["result"]


def test_a_second_visitor_to_bundled_data_computes_nothing(monkeypatch):
    computed = []
    monkeypatch.setattr(
        cache, "_showing_progress", lambda doing: nullcontext(computed.append(doing))
    )
    for first in (True, False):
        computed.clear()
        assert problems(run("LASSO", dataset="diabetes", seed="271828")) == []
        assert bool(computed) == first
