"""Bias and variance of a method, measured on many training sets from a known curve."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from linreg.datasets import ex0_curve
from linreg.design.frames import ask_for_powers
from linreg.design.rows import Rows
from linreg.design.terms import MAX_DEGREE
from linreg.errors import LinregError
from linreg.methods.method import Method
from linreg.methods.registry import METHODS, find_method
from linreg.support.arguments import parameter_value, parameter_values
from linreg.support.arrays import Floats
from linreg.support.progress import steps
from linreg.support.results import Result, read_only

TRUTHS: dict[str, Callable[[Floats], Floats]] = {
    "ex0": ex0_curve,
    "line": lambda x: 0.2 + 0.8 * x,
    "step": lambda x: np.where(x < 0.503, 0.0, 1.0),  # the jump falls between points of the grid
    "peak": lambda x: np.exp(-(((x - 0.4) / 0.1) ** 2) / 2),
}
GRID = read_only(np.linspace(0, 1, 151))  # where fits are drawn and errors averaged
FEWEST_ROWS, MOST_ROWS = 10, 300
REPEATS = 100
SHOWN_FITS = 20
CLOSE = 0.02  # an error within this share of the least counts as balanced


def check_count(value: Any, name: str, low: int, high: int) -> None:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        raise LinregError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")


@dataclass(frozen=True)
class Experiment:
    """Training sets that share n evenly spaced x from 0 to 1, and differ in their noise."""

    truth: str = "peak"
    noise: float = 0.25  # standard deviation
    n: int = 30
    degree: int = 18  # of the polynomial that a penalty shrinks
    seed: int = 0

    def __post_init__(self) -> None:
        if self.truth not in TRUTHS:
            raise LinregError(f"truth must be one of {', '.join(TRUTHS)}, not {self.truth!r}.")
        parameter_value(self.noise, "noise", zero_allowed=True)
        check_count(self.n, "n", FEWEST_ROWS, MOST_ROWS)
        check_count(self.degree, "degree", 1, MAX_DEGREE)
        check_count(self.seed, "seed", 0, 2**63)

    @property
    def x(self) -> Floats:
        return np.linspace(0, 1, self.n)

    def curve(self, x: Floats) -> Floats:
        return TRUTHS[self.truth](x)

    def draw(self, count: int) -> Floats:
        """(count, n): the y of each training set. A larger count begins with the same sets."""
        noise = np.random.default_rng(self.seed).standard_normal((count, self.n))
        return self.curve(self.x) + self.noise * noise

    def rows(self, method: Method, degree: float | None = None) -> Rows:
        """The first training set, with the polynomial terms that a linear method gets."""
        X = ask_for_powers(pd.DataFrame({"x": self.x}), "x", int(degree or self.degree))
        return method.encode(X, self.draw(1)[0], {})

    def default_values(self, method: str) -> Floats:
        """Degrees, k or λ, from clear overfitting to clear underfitting or the reverse."""
        chosen = find_method(method)
        if not chosen.parameter:
            return np.arange(1.0, min(MAX_DEGREE, self.n - 1) + 1)
        rows = self.rows(chosen)
        return chosen.lab_range(rows) if chosen.lab_range else chosen.solve(rows, None).values


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(Result):
    """The parts of the expected squared error at a new x, averaged over `GRID`, for each value."""

    method: str
    values: Floats
    bias2: Floats
    variance: Floats
    noise: float
    training_error: Floats
    mean_fit: Floats  # (values, GRID)
    fits: Floats  # (values, SHOWN_FITS, GRID), of the first training sets
    repeats: int | None  # None where the figures are exact

    @property
    def test_error(self) -> Floats:
        return self.bias2 + self.variance + self.noise

    @property
    def best(self) -> float:
        """The value with the least test error."""
        return float(self.values[self.test_error.argmin()])

    def diagnose(self, sweep: "Decomposition") -> list[str]:
        """For each value "balanced", "underfitting" or "overfitting", beside a sweep's best.

        A fit that is suppler than the best overfits, whichever part of its error has grown: a
        polynomial through every point can miss the truth between them, and that is bias.
        """
        # A higher degree is suppler, and a higher k or λ stiffer.
        stiffer = (self.values > sweep.best) == (METHODS[self.method].parameter is not None)
        close = self.test_error <= (1 + CLOSE) * sweep.test_error.min()
        return np.select([close, stiffer], ["balanced", "underfitting"], "overfitting").tolist()

    def _heading(self) -> str:
        route = f"from {self.repeats:,} training sets" if self.repeats else "exact"
        return f"Bias and variance of {METHODS[self.method].label}, {route}"

    def _summary(self) -> pd.DataFrame:
        names = ("bias2", "variance", "noise", "test_error", "training_error")
        columns = {name: getattr(self, name) for name in names}
        return pd.DataFrame(columns, pd.Index(self.values, name="value"))


def bias_variance(
    method: str,
    values: Any = None,
    experiment: Experiment | None = None,
    *,
    repeats: int | None = None,
) -> Decomposition:
    """Split the test error into bias², variance and noise, at each k, λ or ("ols") degree.

    A fit that is linear in y has exact figures, from its smoother matrix. LASSO, and any method
    given `repeats`, is refitted to that many training sets.
    """
    chosen, experiment = find_method(method), experiment or Experiment()
    values = experiment.default_values(method) if values is None else values
    if chosen.parameter:
        values = chosen.valid(values)
        sweeps = [(experiment.rows(chosen), values)]
    else:
        values = parameter_values(values, "degree", zero_allowed=False)
        for degree in values.tolist():
            whole = int(degree) if degree.is_integer() else degree
            check_count(whole, "degree", 1, min(MAX_DEGREE, experiment.n - 1))
        sweeps = [(experiment.rows(chosen, degree), np.zeros(1)) for degree in values]
    # Each sweep predicts on the grid, and then at the training x.
    queries = np.concatenate([GRID, experiment.x])
    plans = [(rows, rows.design.matrix(queries), at) for rows, at in sweeps]
    if repeats is None and chosen.smoothers:
        smoothers = (matrix for plan in steps(plans) for matrix in chosen.smoothers(*plan))
        return _exact(method, values, experiment, smoothers)
    repeats = REPEATS if repeats is None else repeats
    check_count(repeats, "repeats", SHOWN_FITS, 10**6)

    def refit(y: Floats) -> Floats:
        fits = [chosen.solve(replace(r, y=y), at).predict_terms(terms) for r, terms, at in plans]
        return np.concatenate(fits)

    return _simulated(method, values, experiment, refit, repeats)


def _exact(
    method: str, values: Floats, experiment: Experiment, smoothers: Iterator[Floats]
) -> Decomposition:
    signal, samples = experiment.curve(experiment.x), experiment.draw(SHOWN_FITS)
    noise, n = experiment.noise**2, experiment.n
    means, variance, training, fits = [], [], [], []
    for smoother in smoothers:
        on_grid, to_residuals = smoother[: len(GRID)], np.eye(n) - smoother[len(GRID) :]
        means.append(on_grid @ signal)
        variance.append(noise * np.sum(on_grid**2) / len(GRID))
        training.append(
            (np.sum((to_residuals @ signal) ** 2) + noise * np.sum(to_residuals**2)) / n
        )
        fits.append(samples @ on_grid.T)
    bias2 = np.mean((np.array(means) - experiment.curve(GRID)) ** 2, axis=1)
    return Decomposition(
        method, values, bias2, np.array(variance), noise, np.array(training), np.array(means),
        np.array(fits), None,
    )  # fmt: skip


def _simulated(
    method: str,
    values: Floats,
    experiment: Experiment,
    refit: Callable[[Floats], Floats],
    repeats: int,
) -> Decomposition:
    truth = experiment.curve(GRID)
    mean = np.zeros((len(values), len(GRID)))
    scatter, training = np.zeros((2, len(values)))
    fits, samples = [], experiment.draw(repeats)
    for done in steps(range(repeats)):
        fit, fitted = np.split(refit(samples[done]), [len(GRID)], axis=1)
        scatter += np.mean((fit - mean) ** 2, axis=1) * done / (done + 1)  # Welford's update
        mean += (fit - mean) / (done + 1)
        training += np.mean((fitted - samples[done]) ** 2, axis=1) / repeats
        if done < SHOWN_FITS:
            fits.append(fit)
    variance = scatter / (repeats - 1)
    # The mean of finitely many fits still varies, and that would pass for bias.
    bias2 = np.maximum(np.mean((mean - truth) ** 2, axis=1) - variance / repeats, 0)
    return Decomposition(
        method, values, bias2, variance, experiment.noise**2, training, mean,
        np.stack(fits, axis=1), repeats,
    )  # fmt: skip
