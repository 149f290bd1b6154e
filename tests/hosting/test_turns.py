"""Pages take turns, but neither a fit nor a failure keeps the others waiting."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from linreg.ui.hosting import turns
from linreg.ui.hosting.cache import Cache
from linreg.ui.hosting.store import Store


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_WAIT_SECONDS", 0)


def another_gets_the_turn():
    def visit():
        with turns.turn():
            return turns._held.get()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(visit).result()


def test_a_page_keeps_its_turn_until_it_has_to_compute():
    cache = Cache(Store(10**6))
    cache("known").get(lambda: 1)
    with turns.turn():
        cache("known").get(lambda: 1)
        assert not another_gets_the_turn()
        assert not another_gets_the_turn()  # one who went ahead had no turn to give back
        assert cache("new").get(another_gets_the_turn)


def test_a_page_that_fails_gives_up_its_turn():
    with pytest.raises(KeyError), turns.turn():
        raise KeyError
    assert another_gets_the_turn()
