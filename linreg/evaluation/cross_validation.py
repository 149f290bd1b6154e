"""Cross-validation: choosing k or λ by the error on rows that the fit has not seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import inputs
from linreg.design.rows import Rows
from linreg.design.terms import Coding
from linreg.evaluation.folds import make_folds
from linreg.methods.method import Method, Parameter
from linreg.methods.registry import find_method
from linreg.support.arrays import Floats
from linreg.support.folds import Errors, Folds, fold_bounds
from linreg.support.progress import steps
from linreg.support.results import Result, lazy
from linreg.support.scores import ratio


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result):
    """The held-out error at each of `values`.

    `mse` is over all scored rows. `stderr` is its standard error: from the spread between folds, or
    between rows for leave-one-out and a holdout. `fold_mse` is folds × values, or None for
    leave-one-out.
    """

    _label: str
    _parameter: Parameter | None
    values: Floats
    mse: Floats
    stderr: Floats
    fold_mse: Floats | None
    scored_rows: int

    @lazy
    def rmse(self) -> Floats:
        """The square root of `mse`."""
        return np.sqrt(self.mse)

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
    shuffle: bool = True,
    max_scored: int | None = None,
    **options: Any,
) -> CrossValidation:
    """Score each value of k or λ on held-out rows. Each fold learns its own terms and scales.

    `folds` is a count, "loo", a fraction for one holdout, or a label for each row. `shuffle=False`
    keeps file order. `max_scored` scores only a seeded sample of the held-out rows; the fits still
    use every training row. `options` go to the method.

    Where a fold's training rows lack a level, its rows are predicted as the baseline's.
    """
    chosen = find_method(method)
    values, rows = chosen.valid(values), chosen.encode(X, y, options)
    plan = make_folds(len(rows.y), folds, seed, shuffle, max_scored)
    held_out, groups = chosen.held_out or partial(_refit, chosen), _by_design(rows, X, plan)
    coded, part = next(groups)
    if values is None and coded is not rows:
        values = chosen.default_values(X, y, **options)
    values, first = held_out(coded, values, part, **options)
    others = (held_out(coded, values, part, **options)[1] for coded, part in groups)
    errors = chain(first, chain.from_iterable(others))
    gather = _between_folds if plan.pooled else _between_rows
    mse, stderr, fold_mse = gather(errors, plan, len(values))
    return CrossValidation(
        chosen.label, chosen.parameter, values, mse, stderr, fold_mse, len(plan.rows)
    )


def _by_design(rows: Rows, X: Any, folds: Folds) -> Iterator[tuple[Rows, Folds]]:
    """The folds, with the rows coded as their training rows would have it.

    Most folds learn what all the rows do. They come first and together, to share their work.
    """
    own: dict[int, dict[str, Coding]] = {}
    if codings := rows.design.codings:
        table = pd.DataFrame(inputs.as_table(X)[0], copy=False)
        for feature, (_, column) in zip(rows.design.features, table.items(), strict=True):
            if not (coding := codings.get(feature)):
                continue
            for fold in set(folds.labels[coding.decisive_rows(column)]):
                if (learnt := coding.for_fold(column[folds.labels != fold])) != coding:
                    own.setdefault(fold, {})[feature] = learnt
    if not own:
        yield rows, folds
        return
    fold_of = folds.labels[folds.rows]
    if (usual := folds.rows[~np.isin(fold_of, list(own))]).size:
        yield rows, folds.only(usual)
    for fold, changed in own.items():
        if (held := folds.rows[fold_of == fold]).size:
            yield rows.under(rows.design.recoded(changed), X), folds.only(held)


def _refit(
    method: Method, rows: Rows, given: Floats | None, folds: Folds, **options: Any
) -> tuple[Floats, Errors]:
    """The held-out errors of a method that has no quicker route."""
    values = method.solve(rows, None, **options).values if given is None else given

    def errors() -> Errors:
        for start, end in steps(list(pairwise(fold_bounds(folds.labels, folds.rows)))):
            held = folds.rows[start:end]
            training = rows.take(folds.labels != folds.labels[held[0]])
            sweep = method.solve(training, values, **options)
            yield held, rows.squared_errors(held, sweep.predict_terms(rows.matrix[held]))

    return values, errors()


def _between_folds(errors: Errors, folds: Folds, width: int) -> tuple[Floats, Floats, Floats]:
    sizes = np.bincount(folds.labels[folds.rows])
    sums = np.zeros((len(sizes), width))
    for rows, squares in errors:
        starts = fold_bounds(folds.labels, rows)[:-1] if len(rows) > 1 else np.arange(1)
        sums[folds.labels[rows[starts]]] += np.add.reduceat(squares, starts, axis=1).T
    sums, sizes = sums[sizes > 0], sizes[sizes > 0]
    mse, fold_mse = sums.sum(axis=0) / sizes.sum(), sums / sizes[:, None]
    spread = np.hypot.reduce(np.sqrt(sizes / sizes.sum())[:, None] * (fold_mse - mse), axis=0)
    return mse, ratio(spread, np.sqrt(len(sizes) - 1)), fold_mse


def _between_rows(errors: Errors, folds: Folds, width: int) -> tuple[Floats, Floats, Floats | None]:
    count, mse, spread = 0, np.zeros(width), np.zeros(width)
    for rows, squares in errors:
        if not len(rows):
            continue
        # Batches merge by Chan's rule. Norms stand in for sums of fourth powers, which overflow.
        mean = squares.mean(axis=1)
        unit = np.where(mean > 0, mean, 1)
        relative = (squares - mean[:, None]) / unit[:, None]
        share = len(rows) / (count + len(rows))
        spread = np.hypot(spread, unit * np.sqrt(np.vecdot(relative, relative)))
        spread = np.hypot(spread, (mean - mse) * np.sqrt(count * share))
        count, mse = count + len(rows), mse + share * (mean - mse)
    return mse, ratio(spread, np.sqrt(count * (count - 1))), mse[None] if folds.holdout else None
