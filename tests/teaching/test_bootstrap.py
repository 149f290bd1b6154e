import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal

import linreg
from linreg.teaching.bootstrap import bootstrap_fan
from linreg.workflow.drawing import Drawing
from linreg.workflow.model import Model


def model(frame, method, **options):
    problem = linreg.prepare(frame, frame.columns[-1], list(frame.columns[:-1]), **options)
    return Model(problem, linreg.METHODS[method])


def test_the_fans_width_is_the_robust_standard_error():
    random = np.random.default_rng(0)
    x = random.exponential(size=400)
    y = x + random.normal(size=400) * (1 + x)
    fan = bootstrap_fan(
        model(pd.DataFrame({"x": x, "y": y}), "ols"), np.zeros(1), Drawing("x"), 0, 1000
    )
    reference = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC0")
    along = reference.get_prediction(sm.add_constant(fan.x))
    assert_allclose(fan.fit[0], along.predicted_mean)
    assert_allclose(fan.refits[0].std(axis=0), along.se_mean, rtol=0.1)
    at_rows = np.sqrt(np.mean(reference.get_prediction().se_mean ** 2))
    assert fan.spread[0] == pytest.approx(at_rows, rel=0.1)


def test_it_shows_variance_and_is_blind_to_bias():
    lwlr = model(linreg.load_dataset("ex0"), "lwlr")
    fan = bootstrap_fan(lwlr, np.array([0.007, 1.0]), Drawing("x"))
    missed = np.std(fan.fit - linreg.datasets.ex0_curve(fan.x), axis=1)
    assert fan.spread[1] < fan.spread[0] and missed[1] > 3 * missed[0]
    assert_array_equal(bootstrap_fan(lwlr, fan.values, Drawing("x")).refits, fan.refits)
    assert not np.allclose(bootstrap_fan(lwlr, fan.values, Drawing("x"), seed=1).refits, fan.refits)


@pytest.mark.parametrize("method", linreg.METHODS)
def test_the_middle_curve_is_the_models_fit_though_resamples_lack_a_category(method):
    x = np.arange(12.0)
    frame = pd.DataFrame({"x": x, "site": ["rare", *"ababababbbb"], "y": np.sin(x)})
    fitted = model(frame, method, powers=("x", 3))
    fan = bootstrap_fan(fitted, np.ones(1), Drawing("x", others_fixed=True))
    rows = pd.DataFrame({"x": fan.x, "site": "b"})
    assert_allclose(fan.fit[0], fitted.fit(1.0).predict(rows), atol=1e-9)
    assert np.isfinite(fan.refits).all()
