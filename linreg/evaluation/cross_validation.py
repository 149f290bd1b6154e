"""Cross-validation: choosing k or λ by the error on rows that the fit has not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.design.rows import Rows
from linreg.errors import LinregError
from linreg.evaluation.folds import folds_of
from linreg.evaluation.held_out import fold_errors
from linreg.methods.method import Method, Parameter
from linreg.methods.registry import find_method
from linreg.support.arrays import Floats, Ints
from linreg.support.estimates import Estimate, estimate_mse
from linreg.support.folds import Errors, Folds, fold_bounds
from linreg.support.results import Result, lazy
from linreg.support.sampling import RowSample
from linreg.support.scores import ratio


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result):
    """The held-out error at each of `values`.

    `mse` is over all scored rows. `stderr` is its standard error: from the spread between folds, or
    between rows for leave-one-out and a holdout. `fold_mse` is folds × values, or None for
    leave-one-out. From a `sample`, all are estimates for every row.
    """

    _label: str
    _parameter: Parameter | None
    values: Floats
    mse: Floats
    stderr: Floats
    fold_mse: Floats | None
    scored_rows: int
    _low: Floats | None = None
    _high: Floats | None = None

    @lazy
    def rmse(self) -> Floats:
        """The square root of `mse`."""
        return np.sqrt(self.mse)

    @property
    def estimate(self) -> Estimate:
        """`mse`, with the range that holds the figure on every row if a sample was scored."""
        return (
            Estimate(self.mse, self._low, self._high) if self.sampled else Estimate.exact(self.mse)
        )

    @property
    def sampled(self) -> bool:
        """Whether the figures are estimates from a `sample`."""
        return self._low is not None

    def only(self, places: Ints) -> "CrossValidation":
        """The results at these places among `values`."""
        names = ("values", "mse", "stderr", "fold_mse", "_low", "_high")
        arrays = {name: getattr(self, name) for name in names}
        return replace(self, **{n: a[..., places] for n, a in arrays.items() if a is not None})

    @lazy
    def best(self) -> float:
        """The value with the least error; of equals, the largest."""
        return float(self.values[self.mse == np.nanmin(self.mse)].max())

    @lazy
    def one_se(self) -> float:
        """The largest value whose error is within one standard error of the least."""
        best = int((self.values == self.best).argmax())
        limit = self.mse[best] + np.nan_to_num(self.stderr[best])
        return float(self.values[self.mse <= limit].max())

    @property
    def at_edge(self) -> str | None:
        """Which end of `values` is best, "low" or "high", if so: a better one may lie beyond."""
        low, high = self.values.min(), self.values.max()
        if low == high or self.best == 0:
            return None
        return "low" if self.best == low else "high" if self.best == high else None

    def _heading(self) -> str:
        heading = f"{self._label}, cross-validated on {self.scored_rows:,} rows"
        if self._parameter:
            symbol = self._parameter.symbol
            heading += f": best {symbol} = {self.best:.6g}, one-SE {symbol} = {self.one_se:.6g}"
        if self.at_edge:
            heading += f"\nThe best value is at the {self.at_edge} edge of the range."
        return heading

    def _summary(self) -> pd.DataFrame:
        name = self._parameter.name if self._parameter else None
        columns = {"mse": self.mse, "stderr": self.stderr}
        return pd.DataFrame(columns, index=pd.Index(self.values, name=name))


def cross_validate(
    method: str,
    X: Any,
    y: Any,
    values: Any = None,
    folds: Any = 10,
    seed: int = 0,
    *,
    weights: Any = None,
    shuffle: bool = True,
    forward: bool = False,
    max_scored: int | None = None,
    sample: RowSample | None = None,
    own_units: bool = False,
    **options: Any,
) -> CrossValidation:
    """Score each value of k or λ on held-out rows. Each fold learns its own terms and scales.

    `folds` is a count, "loo", a fraction for one holdout, or a label for each row. `shuffle=False`
    keeps file order. `forward=True` is for rows in time order: a count divides the later half of
    them, and each fold is predicted from earlier rows only. `max_scored` scores only a plain random
    sample of the held-out rows, and `sample`, from `scored_rows`, a weighted one; the fits still
    use every training row. `options` go to the method. `weights` count in the fits and in the
    mean of the errors.

    Where a fold's training rows lack a level, its rows are predicted as the baseline's.
    Errors are on the scale of a formula's left side, or with `own_units` in the target's units.
    """
    chosen = find_method(method)
    values, rows = chosen.valid(values), chosen.encode(X, y, options, weights)
    plan = folds_of(rows, folds, seed, shuffle, max_scored, forward)
    if sample is not None and (sample.total != len(rows.y) or max_scored):
        raise LinregError(f"sample must be one of these {len(rows.y):,} rows, without max_scored.")
    plan = narrowed(plan, sample)
    values, errors = fold_errors(chosen, rows, X, values, plan, own_units, **options)
    return summarize_errors(chosen, values, errors, plan, rows, sample)


def narrowed(folds: Folds, sample: RowSample | None) -> Folds:
    """The folds, scoring only the sample's rows."""
    if sample is None or sample.complete:
        return folds
    if not len(rows := np.intersect1d(folds.rows, sample.positions)):
        raise LinregError("The sample has none of the held-out rows.")
    return replace(folds.only(rows), by_row=True)


def summarize_errors(
    method: Method,
    values: Floats,
    errors: Errors,
    folds: Folds,
    rows: Rows,
    sample: RowSample | None,
) -> CrossValidation:
    """From the errors of these folds, `narrowed` to this sample."""
    if sample and not sample.complete:
        (mse, *ends), stderr, fold_mse = _from_sample(errors, folds, len(values), rows, sample)
    else:
        gather = _between_rows if folds.leave_one_out or folds.holdout else _between_folds
        (mse, stderr, fold_mse), ends = gather(errors, folds, len(values), rows.weights), []
    return CrossValidation(
        method.label, method.parameter, values, mse, stderr, fold_mse, len(folds.rows), *ends
    )


def _between_folds(
    errors: Errors, folds: Folds, width: int, weights: Floats | None
) -> tuple[Floats, Floats, Floats]:
    sizes = np.bincount(folds.labels[folds.rows], None if weights is None else weights[folds.rows])
    sums = np.zeros((len(sizes), width))
    for rows, signed in errors:
        starts = fold_bounds(folds.labels, rows)[:-1] if len(rows) > 1 else np.arange(1)
        sums[folds.labels[rows[starts]]] += np.add.reduceat(signed**2, starts, axis=1).T
    return _of_fold_sums(sums, sizes)


def _of_fold_sums(sums: Any, sizes: Any) -> tuple[Floats, Floats, Floats]:
    sums, sizes = sums[sizes > 0], sizes[sizes > 0]
    mse, fold_mse = sums.sum(axis=0) / sizes.sum(), sums / sizes[:, None]
    spread = np.hypot.reduce(np.sqrt(sizes / sizes.sum())[:, None] * (fold_mse - mse), axis=0)
    return mse, ratio(spread, np.sqrt(len(sizes) - 1)), fold_mse


def _between_rows(
    errors: Errors, folds: Folds, width: int, weights: Floats | None
) -> tuple[Floats, Floats, Floats | None]:
    count, mse, spread = 0, np.zeros(width), np.zeros(width)
    for rows, signed in errors:
        if not len(rows):
            continue
        # Batches merge by Chan's rule. Norms stand in for sums of fourth powers, which overflow.
        squares = np.square(signed, out=signed)
        mean = squares.mean(axis=1)
        unit = np.where(mean > 0, mean, 1)
        relative = (squares - mean[:, None]) / unit[:, None]
        share = len(rows) / (count + len(rows))
        spread = np.hypot(spread, unit * np.sqrt(np.vecdot(relative, relative)))
        spread = np.hypot(spread, (mean - mse) * np.sqrt(count * share))
        count, mse = count + len(rows), mse + share * (mean - mse)
    if weights is not None:
        mse, spread = (part / weights[folds.rows].mean() for part in (mse, spread))
    return mse, ratio(spread, np.sqrt(count * (count - 1))), mse[None] if folds.holdout else None


def _from_sample(
    errors: Errors, folds: Folds, width: int, rows: Rows, sample: RowSample
) -> tuple[Estimate, Floats, Floats | None]:
    """As the two above, with each sampled row standing for as many as its weight says."""
    found, held = np.zeros((width, len(sample))), np.isin(sample.positions, folds.rows)
    for some, signed in errors:
        found[:, sample.positions.searchsorted(some)] = signed
    own = held * (1.0 if rows.weights is None else rows.weights[sample.positions])
    mse, weights = estimate_mse(rows.y, found, sample, own), sample.weights
    if folds.leave_one_out or folds.holdout:
        deviations = (found**2 - mse.value[:, None] * own) * np.sqrt(weights)
        stderr = np.hypot.reduce(deviations, axis=1) / (weights @ own)
        return mse, stderr, mse.value[None] if folds.holdout else None
    labels = folds.labels[sample.positions]
    sums = np.column_stack([np.bincount(labels, weights * row**2) for row in found])
    return mse, *_of_fold_sums(sums, np.bincount(labels, weights * own))[1:]
