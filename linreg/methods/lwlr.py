"""Locally weighted linear regression (LWLR): a weighted least-squares line at every point."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from linreg.design.rows import Rows, encode
from linreg.errors import LinregError
from linreg.methods.fit import Fit, Recipe, interval_table, named_weights
from linreg.methods.method import INTERCEPT, Method, Option, Parameter
from linreg.methods.sweep import PREDICTED_CELLS, Sweep
from linreg.solvers.local.bandwidths import bandwidth_range
from linreg.solvers.local.sample import KERNELS, LEVERAGE, VALUE
from linreg.solvers.local.smoother import Smoother
from linreg.support.arguments import check_level
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.blocks import row_blocks
from linreg.support.folds import Errors, Folds
from linreg.support.limits import limits
from linreg.support.progress import steps
from linreg.support.results import lazy, read_only
from linreg.support.settings import OneOf

MAX_TERMS = 200
_NOISE_PAIRS = 10**8
_FEWEST_NOISE_ROWS = 500

_BANDWIDTH = Parameter(
    "k",
    "k",
    "bandwidth",
    "Kernel bandwidth k",
    ("narrow: follows every point", "wide: a straight line"),
)
_KERNEL = OneOf(
    "kernel",
    "Kernel",
    "gaussian",
    {"gaussian": "Gaussian kernel", "exponential": "Exponential kernel (tutorials)"},
    help="Gaussian weighs a row at distance d by exp(−d² / 2k²). Widely copied tutorial code "
    "leaves out the square on d; choose Exponential, exp(−d / 2k²), to get its published figures.",
)
_DISTANCE = OneOf(
    "distance",
    "Measure distance in",
    "auto",
    {
        "auto": "Own units if there is one feature, else SDs",
        "sd": "Standard deviations",
        "raw": "Each feature's own units",
    },
)


@dataclass(frozen=True, eq=False)
class LocalLines:
    """The line fitted at each query, in original units, and the weights behind it."""

    weights: Floats  # the kernel's, (queries, n): 1 at the nearest row
    slopes: Floats  # (queries, terms), 0 for a constant or redundant term
    values: Floats
    intercepts: Floats


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """Figures at some training rows, each of shape (bandwidths, rows), computed when asked for."""

    _smoother: Smoother
    _ks: Floats
    _rows: Ints

    @lazy
    def _found(self) -> Floats:
        return self._smoother.at_rows(self._rows, self._ks, fields=2)

    @property
    def fitted(self) -> Floats:
        """Predictions from all the training rows."""
        return self._found[VALUE]

    @property
    def leverage(self) -> Floats:
        """The share of a row's own y in its fitted value."""
        return self._found[LEVERAGE]

    @lazy
    def loo(self) -> Floats:
        """Predictions from all the other training rows."""
        return self._smoother.leave_one_out(self._rows, self._ks, lambda: self._found)


@dataclass(frozen=True, eq=False, repr=False)
class LocalFit(Fit):
    """LWLR at one bandwidth. Nothing is solved until a prediction is asked for."""

    k: float
    _smoother: Smoother

    def _title(self) -> str:
        return f"LWLR, {self._smoother.kernel} kernel, k = {self.k:g}"

    @property
    def recipe(self) -> Recipe:
        names = "kernel", "standardize", "intercept"
        return Recipe("lwlr", self.k, {name: getattr(self._smoother, name) for name in names})

    def predict_terms(self, matrix: Floats) -> Floats:
        return self._smoother.estimate(matrix, np.array([self.k]))[VALUE, 0]

    @lazy
    def _training(self) -> Floats:
        return self._smoother.at_rows(slice(None), np.array([self.k]), 2)[:, 0]

    @lazy
    def fitted(self) -> Floats:
        """Predictions for the training rows."""
        return self._training[VALUE]

    @property
    def leverage(self) -> Floats:
        """The diagonal of the smoother matrix."""
        return self._training[LEVERAGE]

    @property
    def df(self) -> float:
        """The trace of the smoother matrix."""
        return float(self.leverage.sum())

    def row_table(self) -> pd.DataFrame:
        """One row for each training row."""
        return super().row_table().assign(leverage=self.leverage)

    def supported(self, X: Any) -> Bools:
        """False where too few rows carry weight to determine the prediction."""
        return self._smoother.evaluate(self.design.matrix(X), np.array([self.k]))[1][0]

    def smoother(self, X: Any) -> Floats:
        """The (queries, n) matrix whose product with y is the predictions."""
        return self._smoother.matrix(self._few_queries(X), self.k)

    def local_lines(self, X: Any) -> LocalLines:
        """The weights and the fitted line at each query."""
        queries = self._few_queries(X)
        weights, slopes, values = self._smoother.lines(queries, self.k)
        intercepts = (values - np.vecdot(slopes, queries)) * self._smoother.sample.intercept
        return LocalLines(*map(read_only, (weights, slopes, values, intercepts)))

    def _few_queries(self, X: Any) -> Floats:
        queries = self.design.matrix(X)
        if len(queries) * len(self.y) > limits().cells:
            raise LinregError(
                f"Weights for {len(queries):,} queries × {len(self.y):,} training rows are past "
                f"the limit of {limits().cells:,} cells. Ask for fewer queries at a time."
            )
        return queries

    def intervals(self, X: Any, level: float = 0.95, *, weights: Any = None) -> pd.DataFrame:
        """Pointwise confidence and prediction intervals. They allow for noise, not for bias."""
        check_level(level)
        found = self._smoother.estimate(self.design.matrix(X), np.array([self.k]), 3)
        (fit, _, variance), (sigma, df) = found[:, 0], self._noise
        noise = self.noise_variance(named_weights(weights, X), len(fit))
        return interval_table(X, fit, variance, noise, sigma * stdtrit(df, (1 + level) / 2))

    @lazy
    def _noise(self) -> tuple[float, float]:
        """The noise's standard deviation and its degrees of freedom; NaN if the fit has none."""
        n = len(self.y)
        rows, count = np.arange(n), max(_NOISE_PAIRS // n, _FEWEST_NOISE_ROWS)
        if count < n and not self._smoother.sample.one_feature:
            rows = np.random.default_rng(0).choice(n, count, replace=False)
        found = self._smoother.at_rows(rows, np.array([self.k]), 3)
        fitted, leverage, variance = found[:, 0]
        # Each term is a residual's variance, in units of the noise's.
        df = float(np.sum(1 - 2 * leverage + variance))
        if df < 0.5:
            return np.nan, np.nan
        return float(np.linalg.norm(self.rows.errors(rows, fitted)) / np.sqrt(df)), df


@dataclass(frozen=True, eq=False, repr=False)
class LocalPath(Sweep):
    """LWLR at each bandwidth in `values`."""

    _smoother: Smoother

    def _title(self) -> str:
        return f"LWLR path, {self._smoother.kernel} kernel"

    def predict_terms(self, matrix: Floats) -> Floats:
        return self._smoother.estimate(matrix, self.values)[VALUE]

    def at(self, value: float) -> LocalFit:
        """The fit at any bandwidth."""
        return LocalFit(self.rows, _BANDWIDTH.one(value), self._smoother)

    @lazy
    def df(self) -> Floats:
        """The trace of the smoother matrix at each bandwidth."""
        traces = [
            self._smoother.at_rows(slice(None), self.values[some], 2)[LEVERAGE].sum(axis=1)
            for some in row_blocks(len(self.values), len(self.y), PREDICTED_CELLS)
        ]
        return np.concatenate(traces)

    def evaluate(self, X: Any) -> tuple[Floats, Bools]:
        """Predictions and whether each is supported, both of shape (values, rows)."""
        return self._smoother.evaluate(self.design.matrix(X), self.values)

    def supported(self, X: Any) -> Bools:
        """(values, rows): false where too few rows carry weight to determine the prediction."""
        return self.evaluate(X)[1]

    def fits_and_leverages(self, positions: Ints) -> tuple[Floats, Floats]:
        """(values, rows) of each at these training rows, from one pass."""
        training = self.training(positions)
        return training.fitted, training.leverage

    def training(self, rows: Any = None) -> TrainingRows:
        """Fitted values, leverages and leave-one-out predictions at these positions, or at all."""
        positions = np.arange(len(self.y))
        try:
            chosen = positions if rows is None else positions[rows].reshape(-1)
        except IndexError:
            raise LinregError(f"rows must be positions from 0 to {len(self.y) - 1}.") from None
        return TrainingRows(self._smoother, self.values, chosen)


def _smoother(
    rows: Rows, kernel: str = "gaussian", standardize: bool | None = None, intercept: bool = True
) -> Smoother:
    if kernel not in KERNELS:
        raise LinregError(f"kernel must be 'gaussian' or 'exponential', not {kernel!r}.")
    n, terms = rows.matrix.shape
    if terms > MAX_TERMS:
        raise LinregError(
            f"LWLR takes at most {MAX_TERMS} terms, and dummy coding gives {terms:,}. "
            "Use fewer features, or ridge or LASSO."
        )
    if terms > n:
        raise LinregError(
            f"There are more columns ({terms}) than rows ({n}), so every local line would "
            "pass through every row. Use ridge or LASSO."
        )
    intercept = intercept and rows.design.intercept
    return Smoother.of(rows.matrix, rows.y, kernel, standardize, intercept, weights=rows.weights)


def lwlr(
    X: Any,
    y: Any,
    k: float,
    *,
    weights: Any = None,
    kernel: str = "gaussian",
    standardize: bool | None = None,
    intercept: bool = True,
) -> LocalFit:
    """At each point x, minimise Σ Wᵢ (yᵢ − b − xᵢᵀw)².

    Wᵢ is exp(−‖xᵢ − x‖² / 2k²) for the Gaussian kernel and exp(−‖xᵢ − x‖ / 2k²) for the other,
    times the row's own weight.
    Distance is in the feature's own units if there is one, and in standard deviations if there are
    several; `standardize` overrides that.
    """
    k, rows = _BANDWIDTH.one(k), encode(X, y, intercept, powers=False, weights=weights)
    return LocalFit(rows, k, _smoother(rows, kernel, standardize, intercept))


def lwlr_path(
    X: Any,
    y: Any,
    ks: Any = None,
    *,
    weights: Any = None,
    kernel: str = "gaussian",
    standardize: bool | None = None,
    intercept: bool = True,
) -> LocalPath:
    """LWLR at many bandwidths: by default 40 to 65, from clear overfitting to nearly a line."""
    ks, rows = _BANDWIDTH.several(ks), encode(X, y, intercept, powers=False, weights=weights)
    return _solve(rows, ks, kernel=kernel, standardize=standardize, intercept=intercept)


def _solve(rows: Rows, ks: Floats | None, **options: Any) -> LocalPath:
    smoother = _smoother(rows, **options)
    return LocalPath(rows, bandwidth_range(smoother.sample) if ks is None else ks, smoother)


def _held_out(rows: Rows, ks: Floats | None, folds: Folds, **options: Any) -> tuple[Floats, Errors]:
    path = _solve(rows, ks, **options)

    def errors() -> Errors:
        for block in row_blocks(len(folds.rows), len(path.values), PREDICTED_CELLS):
            held = folds.rows[block]
            if folds.leave_one_out:
                predicted = path.training(held).loo
            else:
                predicted = path._smoother.held_out(folds.labels, held, path.values, folds.forward)
            yield held, rows.errors(held, predicted)

    return path.values, errors()


def _smoothers(rows: Rows, queries: Floats, ks: Floats) -> Iterator[Floats]:
    smoother = _smoother(rows)
    return (smoother.matrix(queries, k) for k in steps(ks.tolist()))


def _equation(k: float, options: Mapping[str, Any]) -> str:
    distance = "d" if options.get("kernel") == "exponential" else "d²"
    return (
        "b(x) + w(x) · x: a new line at each x, where a row at distance d has weight "
        f"exp(−{distance} / (2 × {k:g}²))"
    )


METHOD = Method(
    name="lwlr",
    label="LWLR",
    objective=r"\sum_i W_i(x) \left(y_i - b - x_i^\top w\right)^2",
    parameter=_BANDWIDTH,
    options=(
        Option("kernel", _KERNEL, prominent=True),
        Option("standardize", _DISTANCE, {"auto": None, "sd": True, "raw": False}),
        INTERCEPT,
    ),
    solve=_solve,
    linear=False,
    exported=True,
    equation=_equation,
    # A step is one training row with up to ten terms. One term has routes that need no such pass.
    cost=lambda rows, terms: rows * max(terms, 10) ** 2 // 100 if terms > 1 else 0,
    most_terms=lambda rows: min(MAX_TERMS, rows),
    held_out=_held_out,
    smoothers=_smoothers,
    lab_range=lambda rows: np.geomspace(0.25 / len(rows.y), 0.5, 45),
)
