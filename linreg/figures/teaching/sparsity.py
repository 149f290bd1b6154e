"""When LASSO beats ridge, and when it does not."""

import numpy as np

from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import INK, SLATE
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import number, numbers, percent
from linreg.figures.teaching.drawing import (
    HEIGHT,
    LASSO,
    RIDGE,
    add_marker,
    add_named_curves,
    add_segments,
)
from linreg.teaching.sparse_truth import Entry, SparseExperiment, contest


def scene(experiment: SparseExperiment) -> Scene:
    found, p = contest(experiment), experiment.p
    counts, ridge, lasso = found.counts.astype(float), found.ridge, found.lasso

    caption = "One training set. Ridge uses every feature; LASSO's zeros are not drawn."
    title = f"{p} coefficients from {experiment.n} rows"
    coefs = Chart(title, "Feature", "Coefficient", caption, (0, p + 1), height=HEIGHT - 20)
    coefs.y_range = span(found.truths, -found.truths)
    features, size = np.arange(1, p + 1), 8 if p <= 80 else 5
    coefs.line([0, p + 1], [0, 0], color=SLATE, width=1)
    ends = (features, 0 * features), (features, found.truths)
    add_segments(coefs, *ends, INK, name="Truth", width=size / 2, opacity=0.45)
    coefs.points(features, ridge.first_coef, "Ridge", RIDGE, size=size - 1, opacity=0.9)
    kept = np.where(lasso.first_coef, lasso.first_coef, np.nan)
    coefs.points(features, kept, "LASSO", LASSO, size=size, opacity=1, symbol="diamond")

    caption = f"The mean of {ridge.errors.shape[1]} training sets, each method at its best λ."
    errors = Chart("Test error", "Features that matter (log scale)", "Mean squared error", caption)
    errors.log_x, errors.height, errors.x_range = True, HEIGHT - 20, span(counts, log=True)
    errors.y_range = 0, 1.15 * max(ridge.test_error.max(), lasso.test_error.max())
    curves = [
        ("LASSO", lasso.test_error, LASSO, "solid", 3.5),
        ("Ridge", ridge.test_error, RIDGE, "dash", 3.5),
        ("Noise", np.full(len(counts), experiment.noise**2), SLATE, "solid", 1.5),
    ]
    add_named_curves(errors, counts, curves, counts[2])
    add_marker(errors, counts, ridge.test_error, RIDGE)
    add_marker(errors, counts, lasso.test_error, LASSO, symbol="diamond")
    errors.rule(counts, color=SLATE)

    def verdict(count: float, winner: str, ridge_error: float, lasso_error: float) -> str:
        start = f"With the signal in {count:g} of {p} features,"
        if not winner:
            return f"{start} neither wins: the gap is within two standard errors."
        low, high = sorted([ridge_error, lasso_error])
        name = "LASSO" if winner == "lasso" else "ridge"
        return f"{start} {name} wins: its test error is {percent(1 - low / high)} lower."

    rows = zip(counts, found.winners, ridge.test_error, lasso.test_error, strict=True)
    track = ("sparse: a few large effects", "dense: many small effects")
    return Scene(
        [coefs, errors],
        [Slider("matter", "Features that matter", counts, counts[2], track)],
        [
            Text("LASSO test error", numbers(lasso.test_error, 3), LASSO),
            Text("Ridge test error", numbers(ridge.test_error, 3), RIDGE),
            Text("Features LASSO keeps, on average", [f"{n:.1f}" for n in lasso.kept], LASSO),
        ],
        [verdict(*row) for row in rows],
        [Text("LASSO", _details(lasso)), Text("Ridge", _details(ridge))],
    )


def _details(entry: Entry) -> list[str]:
    rows = zip(entry.lam, entry.bias2, entry.variance, strict=True)
    return [
        f"λ = {number(lam, 2)}, bias² {number(bias2, 2)}, variance {number(variance, 2)}"
        for lam, bias2, variance in rows
    ]
