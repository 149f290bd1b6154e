"""Which rows cross-validation holds out together, and which of them it scores."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from linreg.design.rows import Rows
from linreg.errors import LinregError
from linreg.support.arguments import check_seed
from linreg.support.arrays import Ints
from linreg.support.folds import Folds, by_fold
from linreg.support.sampling import sample_rows


def _compact(labels: Ints) -> Ints:
    """Small integers save memory, and NumPy sorts them by radix, in linear time."""
    return labels.astype(np.min_scalar_type(labels.max()))


def make_folds(
    n: int, folds: Any, seed: int, shuffle: bool, max_scored: int | None, forward: bool = False
) -> Folds:
    """The folds depend on these arguments alone, so every method gets the same ones."""
    check_seed(seed)
    if max_scored is not None and (not isinstance(max_scored, Integral) or max_scored < 1):
        raise LinregError(f"max_scored must be a whole number above 0, not {max_scored!r}.")
    if n < 2:
        raise LinregError("Cross-validation needs at least 2 rows.")
    leave_one_out = isinstance(folds, str) and folds == "loo"
    holdout = isinstance(folds, float | np.floating) and bool(0 < folds < 1)
    if leave_one_out and forward:
        raise LinregError("Forward folds cannot leave one out. Give a count, a fraction or labels.")
    if leave_one_out:
        labels = _compact(np.arange(n))
    elif forward and isinstance(folds, Integral):
        labels = _later_half(n, int(folds))
    elif holdout or isinstance(folds, Integral):
        labels = _in_order(n, folds)
        if shuffle and not forward:
            np.random.default_rng(seed).shuffle(labels)
    else:
        labels = _compact(_from_labels(n, folds))
    rows = np.flatnonzero(labels) if holdout or forward else None
    count = n if rows is None else len(rows)
    if max_scored is not None and max_scored < count:
        sample = sample_rows(count, max_scored, seed)
        rows = sample if rows is None else rows[sample]
    return Folds(labels, by_fold(labels, rows), leave_one_out, holdout, bool(forward))


def folds_of(rows: Rows, folds: Any, *settings: Any) -> Folds:
    """`make_folds` for encoded rows. Labels are given for the rows that were left out too."""
    if rows.counted is not None and pd.api.types.is_list_like(folds):
        folds = rows.beside(folds, "folds")
    return make_folds(len(rows.y), folds, *settings)


def _in_order(n: int, folds: Any) -> Ints:
    """Consecutive folds, the larger ones first; or the training rows, then the holdout."""
    if not isinstance(folds, Integral):
        held = min(max(round(n * float(folds)), 1), n - 1)
        return _compact(np.arange(2)).repeat([n - held, held])
    if not 2 <= int(folds) <= n:
        raise LinregError(f"folds must be from 2 to the number of rows, {n:,}, not {folds}.")
    return _compact(np.arange(int(folds))).repeat(_even_sizes(n, int(folds)))


def _later_half(n: int, folds: int) -> Ints:
    """The first half only trains: a fit to far fewer rows would say little about the whole fit."""
    if not 1 <= folds < n:
        raise LinregError(f"Forward folds of {n:,} rows must number 1 to {n - 1:,}, not {folds}.")
    held = max(n // 2, folds)
    return _compact(np.arange(folds + 1)).repeat([n - held, *_even_sizes(held, folds)])


def _even_sizes(n: int, parts: int) -> Ints:
    return n // parts + (np.arange(parts) < n % parts)


def _from_labels(n: int, folds: Any) -> Ints:
    if isinstance(folds, str | Real) or not pd.api.types.is_list_like(folds, allow_sets=False):
        raise LinregError(
            f"folds must be a count, 'loo', a fraction or a label for each row, not {folds!r}."
        )
    try:
        labels, names = pd.factorize(pd.Series(folds), sort=True)
    except (TypeError, ValueError):
        raise LinregError("folds must hold one plain label for each row.") from None
    if len(labels) != n:
        raise LinregError(f"folds has {len(labels):,} labels for {n:,} rows.")
    if labels.min() < 0:
        raise LinregError(f"folds has no label for row {labels.argmin() + 1}.")
    if len(names) < 2:
        raise LinregError("folds needs at least 2 different labels.")
    return labels
