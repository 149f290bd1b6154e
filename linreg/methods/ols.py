"""Least squares: the fit, and the figures that describe it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from linreg.design.rows import Rows, encode
from linreg.errors import LinregError
from linreg.methods import effects
from linreg.methods.covariance import NO_SLACK, Noise, automatic_lags
from linreg.methods.fit import LinearFit, Recipe, interval_table, named_weights
from linreg.methods.inference import Inference
from linreg.methods.linear import RSS, LinearSweep, refits_of, ridge_smoothers, system_of
from linreg.methods.method import INTERCEPT, Method
from linreg.solvers.linear import ordinary
from linreg.solvers.linear.leave_one_out import NEAR_ONE
from linreg.solvers.linear.system import Lines
from linreg.support.arrays import Floats
from linreg.support.folds import Errors, Folds
from linreg.support.results import lazy
from linreg.support.scores import ROUNDING, ratio, weighted
from linreg.support.wording import listed


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresFit(LinearFit):
    """A least-squares fit. A statistic that the data do not determine is NaN."""

    _solution: ordinary.Solution
    _noise: Noise = Noise()  # noqa: RUF009 - it is immutable

    def with_errors(
        self, errors: str, *, clusters: Any = None, lags: int | None = None
    ) -> "LeastSquaresFit":
        """The same fit, with standard errors of another kind. The arguments are those of `ols`."""
        labels = None if clusters is None else self.rows.beside(clusters, "clusters")
        noise = Noise.checked(errors, labels, lags, len(self.y))
        if errors == "HAC" and lags is None:
            noise = replace(noise, lags=automatic_lags(weighted(self.residuals, self.weights)))
        return replace(self, _noise=noise)

    @lazy
    def inference(self) -> Inference:
        """What every standard error, test and band comes from."""
        df = self._noise.df(self.df_resid)
        return Inference(self.rows, self._solution, self._noise, self.sigma, df)

    def _title(self) -> str:
        return "Least squares" + ("" if self._system.intercept else " through the origin")

    @property
    def recipe(self) -> Recipe:
        return Recipe("ols", 0.0, {"intercept": self._system.intercept})

    @property
    def df(self) -> float:
        """The number of coefficients fitted."""
        return float(len(self._solution.kept) + self._system.intercept)

    @property
    def df_resid(self) -> int:
        """Residual degrees of freedom."""
        return len(self.y) - int(self.df)

    @property
    def rss(self) -> float:
        """The weighted sum of squared residuals; 0 if they are only rounding error."""
        norm = self._solution.residual_norm
        return norm**2 if self.df_resid and norm > self._rounding else 0.0

    @property
    def _rounding(self) -> float:
        return 4 * ROUNDING * self._system.target_norm

    @property
    def r2(self) -> float:
        """1 − RSS/TSS. Without an intercept TSS is Σy², which makes this the uncentred R²."""
        return float(1 - ratio(self.rss, self._system.target_norm**2))

    @property
    def sigma(self) -> float:
        """The residual standard deviation at weight 1, √(RSS / residual df)."""
        return (self.rss / self.df_resid) ** 0.5 if self.df_resid else np.nan

    def _where_kept(self, values: Floats) -> Floats:
        out = np.full(len(self._system.norms), np.nan)
        out[self._solution.kept] = values
        return out

    @lazy
    def _inflation(self) -> Floats:
        inverse = self._solution.inverse
        return self._where_kept(np.einsum("ij,ij->i", inverse, inverse))

    @lazy
    def _spread(self) -> Floats:
        return self._where_kept(np.sqrt(self.inference.slope_variance()))

    @lazy
    def _stderr(self) -> Floats:
        return self.sigma * self._spread / self._system.norms

    @lazy
    def _t(self) -> Floats:
        return self._t_ratio(self._solution.scaled_coefs, self._spread)

    def _t_ratio(self, estimate: Any, spread: Any) -> Any:
        if self.sigma == 0:  # an exact fit says nothing about a coefficient that is rounding error
            real = np.abs(estimate) > 16 * self._rounding * spread
            return np.where(real, np.copysign(np.inf, estimate), np.nan)
        return ratio(estimate, self.sigma * spread)

    def _p(self, t: Any) -> Any:
        return self.inference.p_of_f(np.square(t), 1)

    @property
    def stderr(self) -> pd.Series:
        """Standard errors, aligned with `coef`."""
        return self._by_term(self._stderr, "stderr")

    @property
    def pvalues(self) -> pd.Series:
        """Two-sided p-values, aligned with `coef`."""
        return self._by_term(self._p(self._t), "p")

    @property
    def vif(self) -> pd.Series:
        """Variance inflation factors, aligned with `coef`; uncentred without an intercept."""
        return self._by_term(self._inflation, "vif")

    @lazy
    def leverage(self) -> Floats:
        """The diagonal of the hat matrix."""
        return np.minimum(self._solution.leverage(self.matrix, weights=self.weights), 1)

    @lazy
    def standardized_residuals(self) -> Floats:
        """√weight × residual over σ√(1 − leverage); NaN where the fit must pass through the row."""
        slack = np.where(self.leverage < 1 - NO_SLACK, 1 - self.leverage, 0)
        return ratio(weighted(self.residuals, self.weights), self.sigma * np.sqrt(slack))

    @lazy
    def cooks_distance(self) -> Floats:
        """How far each row moves the fit."""
        return ratio(self.standardized_residuals**2 * self.leverage, self.df * (1 - self.leverage))

    @lazy
    def normal_quantiles(self) -> Floats:
        """Each row's position on a Q-Q plot of the standardised residuals, as in R's qqnorm."""
        count = int(np.isfinite(self.standardized_residuals).sum())
        offset = 3 / 8 if count <= 10 else 1 / 2
        quantiles = np.full(len(self.y), np.nan)
        shares = (np.arange(1, count + 1) - offset) / (count + 1 - 2 * offset)
        quantiles[np.argsort(self.standardized_residuals)[:count]] = special.ndtri(shares)
        return quantiles

    @property
    def dropped(self) -> dict[str, str]:
        """The terms that were left out, each with the reason."""
        kept, inverse, terms = self._solution.kept, self._solution.inverse, self.design.terms
        redundant = np.setdiff1d(np.flatnonzero(self._system.live), kept)
        reasons = super().dropped
        if len(redundant):
            basis = self._system.columns[:, kept] @ inverse
            recipes = np.abs(inverse @ (basis.T @ self._system.columns[:, redundant]))
            for j, recipe in zip(redundant, recipes.T, strict=True):
                sources = [terms[i] for i in kept[(recipe > 1e-6 * recipe.max()) & (kept < j)]]
                reasons[terms[j]] = f"redundant (determined by {listed(sources, 4)})"
        return reasons

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what the reader of this fit should know."""
        notes = super().notes
        if not self.df_resid:
            notes += ("There are as many coefficients as rows, so errors cannot be estimated.",)
        elif not self.rss:
            notes += ("The fit is exact, so its standard errors are 0.",)
        elif self._noise.kind != "classical":
            notes += (f"Standard errors are {self._noise.description}.",)
        if not self._system.intercept:
            notes += ("There is no intercept, so R² is uncentred: it compares the fit with 0.",)
        return notes

    def intervals(self, X: Any, level: float = 0.95, *, weights: Any = None) -> pd.DataFrame:
        """The fit at new rows, with intervals for the mean and for a new row of that weight."""
        width, matrix = self.inference.quantile(level) * self.sigma, self.design.matrix(X)
        variances = (
            self.inference.fit_variance(matrix),
            self.noise_variance(named_weights(weights, X), len(matrix)),
        )
        return interval_table(X, self.predict_terms(matrix), *variances, width)

    def term_table(self, level: float = 0.95) -> pd.DataFrame:
        """Estimate, standard error, t, p, confidence interval and VIF of each coefficient."""
        spread = np.sqrt(self.inference.fit_variance(np.zeros((1, len(self._stderr))))[0])
        table = self._term_frame(
            estimate=(self.intercept, self._line.coefs[0]),
            stderr=(self.sigma * spread, self._stderr),
            t=(self._t_ratio(self.intercept, spread), self._t),
            vif=(np.nan, self._inflation),
        )
        margin = self.inference.quantile(level) * table.stderr
        table = table.assign(
            p=self._p(table.t), low=table.estimate - margin, high=table.estimate + margin
        )
        return table[["estimate", "stderr", "t", "p", "low", "high", "vif"]]

    def anova_table(self) -> pd.DataFrame:
        """The type II F test of each whole term, such as all of a category's dummies."""
        return effects.term_tests(self.inference)

    def adjusted_means(self, category: str, X: Any = None, level: float = 0.95) -> pd.DataFrame:
        """The fit at each level, with numbers at their means and other categories balanced.

        X holds the training rows. A fit to a formula has its own.
        """
        if X is None and self.rows.data is None:
            raise LinregError("adjusted_means needs X, the training rows, to take their means.")
        rows = self.rows.table(X) if X is None else X
        return effects.adjusted_means(self.inference, category, rows, level)

    def model_table(self) -> pd.Series:
        """The figures of the whole fit. AIC and BIC count the coefficients, as statsmodels does."""
        n, slopes, intercept = len(self.y), len(self._solution.kept), self._system.intercept
        explained = ratio(max(self._system.target_norm**2 - self.rss, 0), slopes)
        with np.errstate(divide="ignore", invalid="ignore"):
            f = explained / np.float64(self.sigma**2)
            log_likelihood = -n / 2 * (np.log(2 * np.pi * self.rss / n) + 1)
        if self.weights is not None:
            log_likelihood += np.log(self.weights).sum() / 2
        if self._noise.kind != "classical":
            f = self.inference.test(self.inference.owed_to(range(len(self._stderr))))["F"]
        r2 = "R²" if intercept else "uncentred R²"
        figures = {
            "n": n,
            r2: self.r2,
            f"adjusted {r2}": 1 - (1 - self.r2) * ratio(n - intercept, self.df_resid),
            "F": f,
            "p of F": self.inference.p_of_f(f, slopes),
            "residual SD": self.sigma,
            "residual df": self.df_resid,
            "log-likelihood": log_likelihood,
            "AIC": 2 * self.df - 2 * log_likelihood,
            "BIC": np.log(n) * self.df - 2 * log_likelihood,
        }
        return pd.Series(figures, name="value", dtype=float)

    def row_table(self) -> pd.DataFrame:
        """Each training row's fit, residual and influence."""
        table = super().row_table()
        return table.assign(
            standardized_residual=self.standardized_residuals,
            leverage=self.leverage,
            cooks_distance=self.cooks_distance,
        )


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresSweep(LinearSweep):
    """Least squares in the shape of the other methods: a sweep of one value."""

    _fit: LeastSquaresFit

    def at(self, value: float) -> LeastSquaresFit:
        """The fit, whatever the value."""
        return self._fit

    @property
    def df(self) -> Floats:
        """The number of coefficients fitted."""
        return np.array([self._fit.df])

    @property
    def uncentred_r2(self) -> float | None:
        return None if self._system.intercept else self._fit.r2

    @property
    def _lines(self) -> Lines:
        return self._fit._line

    def _title(self) -> str:
        return self._fit._title()


def ols(
    X: Any,
    y: Any,
    *,
    weights: Any = None,
    errors: str = "classical",
    clusters: Any = None,
    lags: int | None = None,
    intercept: bool = True,
) -> LeastSquaresFit:
    """Minimise RSS. Constant and redundant columns are left out, and named in `.notes`.

    `errors` is "classical"; "HC3", for a spread that changes; "cluster", for rows that share noise
    within `clusters`; or "HAC", Newey and West's, for rows that share it up to `lags` rows apart.
    """
    fit = _fit(encode(X, y, intercept, weights=weights), intercept)
    if errors == "classical" and clusters is None and lags is None:
        return fit
    return fit.with_errors(errors, clusters=clusters, lags=lags)


def _fit(rows: Rows, intercept: bool) -> LeastSquaresFit:
    system = system_of(rows, intercept=intercept)
    solution = ordinary.refine(ordinary.solve(system), rows.matrix, rows.y, weights=rows.weights)
    return LeastSquaresFit(rows, system, solution.line, solution)


def _solve(rows: Rows, values: Floats | None, *, intercept: bool = True) -> LeastSquaresSweep:
    fit = _fit(rows, intercept)
    return LeastSquaresSweep(rows, np.zeros(1), fit._system, fit)


def _held_out(rows: Rows, values: Any, folds: Folds, **options: bool) -> tuple[Floats, Errors]:
    """Leaving one row out needs no refit unless its leverage is 1."""

    def refit(folds: Folds) -> Errors:
        return refits_of(rows, folds, **options).errors(lambda system: ordinary.solve(system).line)

    def by_leverage() -> Errors:
        solution = ordinary.solve(system_of(rows, **options))
        slack = 1 - solution.leverage(rows.matrix, weights=rows.weights)[folds.rows]
        sound = slack >= NEAR_ONE
        held, fitted = folds.rows[sound], solution.line.predict(rows.matrix)
        yield held, rows.errors(held, fitted[:, held]) / slack[sound]
        if not sound.all():
            yield from refit(folds.only(folds.rows[~sound]))

    return np.zeros(1), by_leverage() if folds.leave_one_out else refit(folds)


METHOD = Method(
    name="ols",
    label="Least squares",
    objective=RSS,
    parameter=None,
    options=(INTERCEPT,),
    solve=_solve,
    linear=True,
    exported=True,
    robust=True,
    most_terms=lambda rows: rows - 1,
    default_range=lambda rows, **options: np.zeros(1),
    held_out=_held_out,
    smoothers=ridge_smoothers,
)
