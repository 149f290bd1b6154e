"""The sentences that follow the sliders say what the figures do."""

import numpy as np
import pytest

from linreg import Experiment, bias_variance
from linreg.figures.engine.payload import pack
from linreg.figures.teaching import (
    by_hand,
    collinearity,
    covariance,
    downhill,
    flattery,
    likelihood,
    outlier,
    tradeoff,
    zeros,
)

SAYINGS = [
    (by_hand.scene, (0.6, 1.8), "That is the least-squares line"),
    (by_hand.scene, (1, 1.8), "The best line has a lower slope."),
    (by_hand.scene, (0, 3), "a higher slope and a lower intercept"),
    (downhill.scene, (0.004,), "Standardised, it has not arrived"),
    (downhill.scene, (0.5,), "descent diverges. Standardised, it arrives in 1 step."),
    (downhill.scene, (1.2,), "Standardised, it diverges"),
    (likelihood.scene, (0.6,), "peaks here, at 0.6. The RSS is least at 0.6"),
    (likelihood.scene, (0.2,), "122 times as likely"),
    (outlier.scene, (0,), "With no outlier"),
    (outlier.scene, (5,), "under power 4, and not at all under power 1"),
    (covariance.scene, (0,), "the areas cancel"),
    (covariance.scene, (-1,), "0 of the 14 rectangles are positive. The negative area"),
    (flattery.scene, (0.003,), "Overfitting: the correlation is higher"),
    (flattery.scene, (0.1,), "Underfitting"),
    (lambda: collinearity.scene("none"), (1,), "singular"),
    (lambda: collinearity.scene("none"), (0.99,), "7.1 times as far"),
    (lambda: collinearity.scene("none"), (0.3,), "1.05 times as far"),
    (lambda: collinearity.scene("drop"), (0,), "times as far off"),
    (lambda: collinearity.scene("drop"), (1,), "no further"),
    (lambda: collinearity.scene("ridge"), (1, 3), "no further"),
    (zeros.scene, (1.2,), "LASSO sets w₁ to exactly 0. Ridge shrinks both"),
    (zeros.scene, (1.25,), "LASSO shrinks both"),
    (zeros.scene, (2.5,), "Ridge can afford least squares"),
]


@pytest.mark.parametrize(("build", "values", "words"), SAYINGS)
def test_a_lessons_verdict(build, values, words):
    scene = build()
    position = [list(s.values).index(v) for s, v in zip(scene.sliders, values, strict=True)]
    assert words in np.asarray(scene.verdict)[tuple(position)]
    assert all(slider.start in slider.values for slider in scene.sliders)
    assert len(pack(scene).json) < 1.5e6


def test_the_squares_drawn_have_the_rss_for_their_area():
    scene = by_hand.scene()
    squares = scene.charts[0].figure(3, 7).data[0]
    x, y = (np.reshape(corners, (9, 5))[:, :4] for corners in (squares.x, squares.y))
    assert np.ptp(x, axis=1) == pytest.approx(np.ptp(y, axis=1))
    assert np.sum(np.ptp(x, axis=1) ** 2) == pytest.approx(
        float(scene.readouts[0].texts[3, 7]), 1e-3
    )


def test_on_ex0_correlation_keeps_rising_while_held_out_error_turns_up():
    _, training, held_out = flattery.scene().charts
    correlation, error = training.traces[0]["y"], held_out.traces[0]["y"]
    assert (np.diff(correlation) < 0).all()
    assert min(error[0], error[-1]) > 2 * error.min()


def test_the_labs_readouts_add_up_and_a_typed_value_is_judged_against_the_sweep():
    lab = Experiment()
    scene = tradeoff.scene(lab, bias_variance("lwlr"), bias_variance("lwlr", 0.0123))
    bias2, variance, noise, total, _ = (float(np.ravel(text.texts)[0]) for text in scene.readouts)
    assert bias2 + variance + noise == pytest.approx(total, abs=2e-4)
    assert scene.verdict[0].startswith("Overfitting")


def test_a_dropped_feature_has_no_coefficient():
    assert all(text.endswith(", 0.00") for text in collinearity.scene("drop").readouts[0].texts)
