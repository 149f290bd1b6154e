"""Why LASSO gives zeros: the contours of the RSS meet a diamond and a circle."""

import numpy as np

from linreg.figures.engine.chart import Chart
from linreg.figures.engine.palette import INK, TRAINING
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import numbers
from linreg.figures.teaching.drawing import (
    HEIGHT,
    LASSO,
    RIDGE,
    add_contours,
    add_marker,
    add_segments,
)
from linreg.support.arrays import Floats
from linreg.teaching import l1_budget as budget
from linreg.teaching.bowl import circle
from linreg.workflow.ranges import stops


def scene() -> Scene:
    budgets = stops(np.arange(2, 61) / 20)
    (lasso, lasso_lams), (ridge, ridge_lams) = (
        budget.lasso_within(budgets),
        budget.ridge_within(budgets),
    )
    lasso, ridge = np.round(lasso, 9), np.round(ridge, 9)
    caption = "The diamond's corners lie on the axes, where a coefficient is exactly 0."
    diamond = _chart("LASSO: |w₁| + |w₂| ≤ t", caption, circle(5), budgets, lasso, LASSO)
    caption = "The circle has no corners, so nothing draws the answer to an axis."
    disc = _chart("Ridge: √(w₁² + w₂²) ≤ t", caption, circle(121), budgets, ridge, RIDGE)

    def outcome(coef: Floats, lam: float) -> str:
        if not lam:
            return "can afford least squares"
        zeros = [name for name, w in zip(("w₁", "w₂"), coef, strict=True) if not w]
        return f"sets {zeros[0]} to exactly 0" if zeros else "shrinks both and keeps both"

    rows = zip(lasso, lasso_lams, ridge, ridge_lams, strict=True)
    return Scene(
        [diamond, disc],
        [Slider("t", "Budget t", budgets, 1, ("tight: a large λ", "loose: λ = 0"))],
        [
            Text("LASSO w₁, w₂", [", ".join(row) for row in numbers(lasso, 3)], LASSO),
            Text("LASSO λ", numbers(lasso_lams, 3), LASSO),
            Text("Ridge w₁, w₂", [", ".join(row) for row in numbers(ridge, 3)], RIDGE),
            Text("Ridge λ", numbers(ridge_lams, 3), RIDGE),
        ],
        [f"LASSO {outcome(*row[:2])}. Ridge {outcome(*row[2:])}." for row in rows],
    )


def _chart(
    title: str, caption: str, shape: Floats, budgets: Floats, coefs: Floats, color: str
) -> Chart:
    bowl, (w1, w2) = budget.bowl(), coefs.T
    chart = Chart(title, "w₁", "w₂", caption, (-2.9, 3.5), (-1.2, 3.3), equal_axes=True)
    chart.height = HEIGHT
    add_segments(chart, ([0, -9], [-9, 0]), ([0, 9], [9, 0]), INK, width=1)
    add_contours(chart, bowl.rings([0, 0], 4))
    chart.line(w1, w2, color=INK, dash="dot", width=2)
    across, up = budgets[:, None] * shape[:, None]
    chart.area(across, up, color=color, opacity=0.25)
    chart.line(across, up, color=color, width=2)
    touching = bowl.contours(bowl.rss(coefs))
    chart.line(touching[0], touching[1], color=TRAINING, width=2.5)
    add_marker(chart, bowl.bottom[0], bowl.bottom[1], name="Least squares", symbol="diamond")
    add_marker(chart, w1, w2, TRAINING, "Best within the budget")
    return chart
