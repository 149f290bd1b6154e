"""Least squares by gradient descent, with every step kept."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from linreg.design.rows import encode
from linreg.errors import LinregError
from linreg.methods.fit import Fit
from linreg.support import progress
from linreg.support.arguments import parameter_value
from linreg.support.arrays import Floats
from linreg.support.limits import limits
from linreg.support.scores import ROUNDING, centered, mean_of, sd_of, weighted
from linreg.support.weights import total_weight

_MOST_STEPS = 200_000
_TOLERANCE = 1e-12  # of the spread of y
_RUNAWAY = 1e30  # times the first loss: stop well before overflow


@dataclass(frozen=True, eq=False, repr=False)
class Descent(Fit):
    """Where the descent stopped. It is the least-squares fit only if `converged`."""

    rate: float
    track: Floats  # (steps taken + 1, 1 + terms): intercept and slopes, on the scale descended
    losses: Floats  # RSS/n at each point of the track
    converged: bool
    _curvatures: Floats
    _center: Floats
    _scale: Floats

    @property
    def rate_limit(self) -> float:
        """Any higher rate diverges."""
        return float(2 / self._curvatures[0])

    @property
    def diverged(self) -> bool:
        """Whether the steps grow for ever, even if the loss has not yet begun to rise."""
        return not self.converged and self.rate > self.rate_limit

    @property
    def coef(self) -> pd.Series:
        """The slopes, in original units."""
        return pd.Series(self.track[-1, 1:] / self._scale, self.design.terms, name="coef")

    @property
    def intercept(self) -> float:
        """The intercept, in original units."""
        return float(self.track[-1, 0] - self._center @ self.coef.to_numpy())

    @property
    def df(self) -> float:
        """The trace of the smoother matrix. Stopping early shrinks the fit, as a penalty does."""
        return float(np.sum(1 - (1 - self.rate * self._curvatures) ** (len(self.track) - 1)))

    def predict_terms(self, matrix: Floats) -> Floats:
        return self.track[-1, 0] + (matrix - self._center) @ self.coef.to_numpy()

    def _title(self) -> str:
        outcome = "converged" if self.converged else "diverged" if self.diverged else "unfinished"
        return f"Gradient descent, rate {self.rate:.4g}, {outcome} at step {len(self.track) - 1:,}"

    def _summary(self) -> pd.DataFrame:
        terms = ["(intercept)", *self.design.terms]
        return pd.DataFrame({"estimate": [self.intercept, *self.coef]}, terms)


def gradient_descent(
    X: Any,
    y: Any,
    rate: float | None = None,
    steps: int | None = None,
    *,
    weights: Any = None,
    standardize: bool = True,
) -> Descent:
    """Minimise RSS/n: from all zeros, step against the gradient, times `rate`.

    The default rate is half of the highest that converges. Given `steps`, the result is wherever
    that many lead. Otherwise it is the least-squares fit, or an error if that is out of reach.
    """
    rows = encode(X, y, weights=weights)
    if not rows.design.intercept:
        raise LinregError("Gradient descent always fits an intercept, so leave out the 0.")
    matrix, target, w = rows.matrix, rows.y, rows.weights
    n, terms = matrix.shape
    if not (steps is None or (isinstance(steps, Integral) and steps >= 0)):
        raise LinregError(f"steps must be a whole number of 0 or more, not {steps!r}.")
    center, scale, columns = np.zeros(terms), np.ones(terms), matrix
    if standardize:
        deviations = centered(matrix.T, w).T
        center, scale = mean_of(matrix.T, w), sd_of(deviations.T, w)
        scale[scale == 0] = 1
        columns = deviations / scale

    # The triangle of a QR decomposition has the rows' loss, so a step's cost is free of n.
    data = weighted(np.column_stack([np.ones(n), columns, target]).T, w).T
    triangle = np.linalg.qr(data, mode="r") / np.sqrt(total_weight(w, n))
    A, b = triangle[:, :-1], triangle[:, -1]
    curvatures = 2 * np.linalg.svd(A, compute_uv=False) ** 2
    rate = parameter_value(1 / curvatures[0] if rate is None else rate, "rate", zero_allowed=False)
    unexplained = _TOLERANCE * target.std() + 10 * ROUNDING * np.abs(target).max()
    flat = 2 * np.linalg.norm(A, axis=0) * unexplained
    found = _descend(A, b, rate, _MOST_STEPS if steps is None else steps, flat)
    descent = Descent(rows, rate, *found, curvatures, center, scale)
    if steps is None and descent.diverged:
        raise LinregError(f"Descent diverges: rate must be below {descent.rate_limit:.4g}.")
    if steps is None and not descent.converged:
        raise LinregError(
            f"Descent has not converged in {_MOST_STEPS:,} steps: the rate is too low, or the "
            "terms are badly scaled or nearly collinear. Give `steps` to see its track, or use ols."
        )
    return descent


def _descend(
    A: Floats, b: Floats, rate: float, steps: int, flat: Floats
) -> tuple[Floats, Floats, bool]:
    track, losses = [np.zeros(A.shape[1])], []
    most_cells = limits().cells
    for step in progress.steps(range(steps + 1)):
        errors = A @ track[-1] - b
        losses.append(errors @ errors)
        gradient = 2 * errors @ A
        converged = bool((np.abs(gradient) <= flat).all())
        if converged or step == steps or losses[-1] > _RUNAWAY * losses[0]:
            break
        if len(track) * len(gradient) > most_cells:
            raise LinregError(f"The track is past {most_cells:,} cells. Ask for fewer steps.")
        track.append(track[-1] - rate * gradient)
    return np.array(track), np.array(losses), converged
