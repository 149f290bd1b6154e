import numpy as np
import pytest

import linreg
from linreg.support import progress

X = np.random.default_rng(0).normal(size=(400, 3))


def tune():
    return linreg.cross_validate("lwlr", X, X[:, 0] ** 2, [0.5, 1, 2])


def test_nested_loops_share_one_rising_scale():
    shares = []
    with progress.watch(shares.append):
        for _ in progress.steps("ab"):
            list(progress.steps("cd"))
    assert shares == [0, 0, 0.25, 0.5, 0.5, 0.75]


def test_a_watcher_that_raises_cancels_a_fit_midway():
    def cancel(share):
        if share > 0.3:
            raise InterruptedError(share)

    with pytest.raises(InterruptedError) as stopped, progress.watch(cancel):
        tune()
    assert stopped.value.args[0] < 0.6
    assert np.isfinite(tune().mse).all()
