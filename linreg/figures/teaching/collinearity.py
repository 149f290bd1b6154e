"""Two features slide towards each other, and their coefficients swing."""

import numpy as np

from linreg.figures.charts.readouts import parameter_slider
from linreg.figures.engine.chart import Chart
from linreg.figures.engine.palette import FIT, INK, SLATE, TRAINING
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import number, numbers
from linreg.figures.teaching.drawing import HEIGHT, add_marker
from linreg.methods.registry import METHODS
from linreg.teaching import pairs
from linreg.workflow.ranges import stops

CURES = {"none": "No cure", "drop": "Drop x₂", "ridge": "Add λI"}
SETTING = "lesson_lam"
_NINES = 1 - np.outer([0.01, 0.001], [9, 8, 7, 6, 5, 4, 3, 2.5, 2, 1.5, 1]).ravel()
_CORRELATIONS = stops([*np.arange(8) / 10, 0.75, 0.8, 0.85, 0.9, *_NINES, 0.9995, 0.9999, 1], 5)
_PENALTIES = stops(np.outer(10.0 ** np.arange(-3, 3), [1, 2, 3, 5, 7]))
_VIEW = (-2.5, 4.5)


def scene(cure: str, *typed: float) -> Scene:
    """`typed` is the correlation and λ, if the scene is for that one position."""
    correlations, lams = np.array([typed]).T if typed else (_CORRELATIONS, _PENALTIES)
    lams = lams if cure == "ridge" else np.zeros(1)
    found = pairs.swing(correlations, lams, drop=cure == "drop")
    usual = pairs.swing(np.zeros(1), np.zeros(1))

    def framed(array: np.ndarray) -> np.ndarray:
        """Only ridge has the second slider."""
        return array if cure == "ridge" else array[:, 0]

    x1, x2 = pairs.correlated(correlations, pairs.ROWS)
    caption = "On the diagonal, x₂ says nothing that x₁ has not said."
    features = Chart("The two features", "x₁", "x₂", caption, (-2, 2), (-2.5, 2.5))
    features.points(x1, framed(x2[:, None]), color=TRAINING, size=9, opacity=0.9)

    caption = (
        f"Fits to {pairs.SAMPLES} noisy samples. "
        f"On the dotted line, w₁ + w₂ = {sum(pairs.TRUE_COEF):g}."
    )
    plane = Chart("The fitted coefficients", "w₁", "w₂", caption, _VIEW, _VIEW)
    valley = sum(pairs.TRUE_COEF) - np.array(_VIEW)
    plane.line(_VIEW, valley, color=SLATE, dash="dot", width=1.5)
    w1, w2 = framed(found.coefs[..., 0]), framed(found.coefs[..., 1])
    plane.line(np.where(np.isnan(w1[..., :1]), _VIEW, np.nan), valley, color=FIT, width=6)
    plane.points(w1, w2, "Fits", FIT, size=8, opacity=0.55)
    add_marker(plane, *pairs.TRUE_COEF, INK, "Truth", "diamond")
    add_marker(plane, w1[..., 0], w2[..., 0], TRAINING, "Sample 1")
    features.height = plane.height = HEIGHT - 50

    def verdict(spread: float, gap: float) -> str:
        if np.isnan(spread):
            return "XᵀX is singular. There is no one answer: all of the thick line fits alike."
        swing, error = spread / usual.spread.item(), gap / usual.fit_error.item()
        if np.allclose([swing, error], 1):
            return "The features are unrelated, so the fits gather closely round the truth."
        times = number(swing, 3 if swing < 1.1 else 2)
        size = f"{times} times as far as" if round(swing, 2) > 1 else "no further than"
        fit = "are no worse" if round(error, 2) <= 1 else f"are {number(error, 3)} times as far off"
        return f"w₁ swings {size} it does for unrelated features, and the fitted values {fit}."

    ends = ("unrelated", "identical")
    sliders = [Slider("collinearity", "Correlation of x₁, x₂", _CORRELATIONS, 0.95, ends)]
    if cure == "ridge":
        sliders.append(parameter_slider(METHODS["ridge"], SETTING, _PENALTIES, 3, {}))
    first = np.char.add(np.char.add(numbers(w1[..., 0], 3), ", "), numbers(w2[..., 0], 3))
    return Scene(
        [features, plane],
        sliders,
        [
            Text("w₁, w₂ in sample 1", first, TRAINING),
            Text("SD of w₁", numbers(framed(found.spread), 3), FIT),
            Text("Smallest eigenvalue", numbers(framed(found.smallest_eigenvalue), 3)),
        ],
        framed(np.vectorize(verdict)(found.spread, found.fit_error)),
    )
