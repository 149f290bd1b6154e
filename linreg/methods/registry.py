"""The table of methods, from which the app and cross-validation work."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from linreg.design import inputs
from linreg.design.matrix import Design
from linreg.errors import LinregError
from linreg.methods import lasso as lasso_regression
from linreg.methods import lwlr as local_regression
from linreg.methods import ols as least_squares
from linreg.methods import ridge as ridge_regression
from linreg.methods.fit import Fit
from linreg.methods.linear import check_lam
from linreg.methods.sweep import PREDICTED_CELLS, Sweep
from linreg.support.arguments import parameter_values
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks
from linreg.support.folds import Errors, Folds, fold_bounds
from linreg.support.progress import steps


@dataclass(frozen=True)
class Parameter:
    """The number that a method's slider moves. A larger value gives a smoother fit."""

    name: str
    symbol: str
    label: str


@dataclass(frozen=True)
class Method:
    """One method. Each of its functions takes the keywords in `options`.

    `fit(X, y, value)`, `sweep(X, y, values=None)` and `default_values(X, y)` take data as users
    give it. `quadratic(design)` says whether scoring every row costs n². A method may bring a fast
    route for cross-validation, `held_out(matrix, y, values or None, folds) -> (values, errors)`.
    """

    name: str
    label: str
    parameter: Parameter | None
    options: tuple[str, ...]
    objective: str
    fit: Callable[..., Fit]
    sweep: Callable[..., Sweep]
    default_values: Callable[..., Floats]
    held_out: Callable[..., tuple[Floats, Errors]] | None = None
    quadratic: Callable[[Design], bool] = lambda design: False
    linear: bool = True  # has coefficients, and takes polynomial terms
    piecewise: bool = False  # its path is straight between `knots`

    def errors(
        self, matrix: Floats, y: Floats, values: Any, folds: Folds, **options: Any
    ) -> tuple[Floats, Errors]:
        """The values tried and their held-out errors, by the fast route or by refitting."""
        for option in options:
            if option not in self.options:
                raise LinregError(f"{self.label} has no option '{option}'.")
        if self.held_out:
            return self.held_out(matrix, y, values, folds, **options)
        if values is None:
            values = self.default_values(matrix, y, **options)
        values = parameter_values(values, "values", zero_allowed=True)

        def refit() -> Errors:
            for start, end in steps(list(pairwise(fold_bounds(folds.labels, folds.rows)))):
                rows = folds.rows[start:end]
                train = folds.labels != folds.labels[rows[0]]
                sweep = self.sweep(matrix[train], y[train], values, **options)
                yield rows, (sweep.predict(matrix[rows]) - y[rows]) ** 2

        return values, refit()


def _lwlr_held_out(
    matrix: Floats, y: Floats, values: Any, folds: Folds, **options: Any
) -> tuple[Floats, Errors]:
    if values is None:
        values = local_regression.default_bandwidths(matrix, y, **options)
    ks = parameter_values(values, "k", zero_allowed=False)
    labels = None if folds.leave_one_out else folds.labels

    def errors() -> Errors:
        for block in row_blocks(len(folds.rows), len(ks), PREDICTED_CELLS):
            rows = folds.rows[block]
            fits = local_regression.held_out_predictions(matrix, y, ks, labels, rows, **options)
            yield rows, (fits - y[rows]) ** 2

    return ks, errors()


_RSS = r"\sum_i \left(y_i - b - x_i^\top w\right)^2"
_PENALTY = Parameter("lam", "λ", "penalty")

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        Method(
            name="ols",
            label="Least squares",
            parameter=None,
            options=("intercept",),
            objective=_RSS,
            fit=lambda X, y, value=None, **options: least_squares.ols(X, y, **options),
            sweep=least_squares.ols_sweep,
            default_values=lambda X, y, **options: np.zeros(1),
            held_out=least_squares.held_out,
        ),
        Method(
            name="lwlr",
            label="LWLR",
            parameter=Parameter("k", "k", "bandwidth"),
            options=("kernel", "standardize", "intercept"),
            objective=r"\sum_i W_i(x) \left(y_i - b - x_i^\top w\right)^2",
            fit=local_regression.lwlr,
            sweep=local_regression.lwlr_path,
            default_values=local_regression.default_bandwidths,
            held_out=_lwlr_held_out,
            quadratic=lambda design: len(design.terms) > 1,
            linear=False,
        ),
        Method(
            name="ridge",
            label="Ridge",
            parameter=_PENALTY,
            options=("standardize", "intercept"),
            objective=_RSS + r" + \lambda \sum_j w_j^2",
            fit=ridge_regression.ridge,
            sweep=ridge_regression.ridge_path,
            default_values=ridge_regression.default_lams,
            held_out=ridge_regression.held_out,
        ),
        Method(
            name="lasso",
            label="LASSO",
            parameter=_PENALTY,
            options=("standardize", "intercept"),
            objective=_RSS + r" + \lambda \sum_j \lvert w_j \rvert",
            fit=lasso_regression.lasso,
            sweep=lasso_regression.lasso_path,
            default_values=lasso_regression.default_lams,
            held_out=lasso_regression.held_out,
            piecewise=True,
        ),
    )
}


def find_method(name: str) -> Method:
    """The method of this name."""
    if not isinstance(name, str) or name not in METHODS:
        raise LinregError(f"method must be one of {', '.join(METHODS)}, not {name!r}.")
    return METHODS[name]


def equivalent_penalties(method: str, lam: float, y: Any) -> dict[str, float]:
    """The penalty that gives the same fit in other libraries, on standardised features.

    y is the training target: the conversions depend on its length and its standard deviation.
    """
    if method not in ("ridge", "lasso"):
        raise LinregError(f"method must be ridge or lasso, not {method!r}.")
    lam, y = check_lam(lam), inputs.target(y)
    if method == "lasso":
        return dict.fromkeys(("scikit-learn alpha", "glmnet lambda"), lam / (2 * len(y)))
    return {"scikit-learn alpha": lam, "glmnet lambda": lam * float(y.std()) / len(y)}
