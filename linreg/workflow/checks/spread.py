"""Changing spread: does the size of the residuals follow the fit, a number or a category?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from linreg.design.formula import Factor
from linreg.evaluation.spread import bins_of
from linreg.methods.ols import LeastSquaresFit
from linreg.support.arrays import Floats
from linreg.workflow.checks.cure import Cure
from linreg.workflow.checks.subject import SIGNIFICANCE, ErrorChange, FTest, Subject

LEAST_RATIO = 1.5
_MOST_GROUPS, _ROWS_A_GROUP, _ROWS_A_LEVEL = 5, 10, 5
_WEIGHT_POWERS = {1.0: "", 2.0: "²", 3.0: "³", 4.0: "⁴"}


@dataclass(frozen=True)
class Spread:
    along: Factor | None  # None for the fitted values
    test: FTest
    ratio: float  # of the residuals' SD in the widest fifth of the rows to that in the narrowest
    widest: str  # "high", "low" or "middling"; "" along a category
    errors: ErrorChange  # under HC3
    cures: tuple[Cure, ...]
    allowed_for: bool


class _Change(NamedTuple):
    along: Factor | None
    test: FTest
    ratio: float


def find_spread(
    subject: Subject, unbent: Subject, whole: LeastSquaresFit, swayed: str = ""
) -> Spread | None:
    """It must outlast the cure of any bend, as in `unbent`. `whole` is the fit to every row.

    `swayed` is the term that an influential row moves.
    """
    if not (change := _clearest(subject)) or not _outlasts(change, unbent):
        return None
    allowed = whole.inference.noise.kind != "classical"
    cures = list(_cures(subject, unbent, change))
    cures += [] if allowed else [Cure("Use HC3 errors", errors="HC3")]
    widest, errors = _widest(subject, change.along), ErrorChange.under("HC3", whole, swayed)
    return Spread(*change, widest, errors, tuple(cures), allowed)


def _clearest(subject: Subject) -> _Change | None:
    """The fit is the likeliest direction: it has half of the level, and wins a close contest."""

    def changes(directions: Sequence[Factor | None]) -> Iterator[_Change]:
        tests = {along: size_test(subject, along) for along in directions}
        for along in sorted(tests, key=lambda along: -tests[along].gain):
            clear = tests[along].p < SIGNIFICANCE / 2 / len(tests)
            if clear and (ratio := _ratio(subject, along)) >= LEAST_RATIO:
                yield _Change(along, tests[along], ratio)

    found = [*changes([None]), *islice(changes(subject.formula.factors), 1)]
    return max(found, key=lambda c: c.test.gain * (1 if c.along else 2), default=None)


def _outlasts(change: _Change, unbent: Subject) -> bool:
    clear = size_test(unbent, change.along).p < SIGNIFICANCE
    return clear and _ratio(unbent, change.along) >= min(change.ratio**0.5, LEAST_RATIO)


def size_test(subject: Subject, along: Factor | None) -> FTest:
    """Of |standardised residual| on a quadratic in the ranks (Glejser), or on levels (Levene)."""
    sizes, cells = _sizes(subject, along)
    if len(sizes) < 2:
        return FTest.of(0, 0, 0, 0)
    sizes = sizes - sizes.mean()
    if _is_category(subject, along):
        df = cells.nunique() - 1
        if len(sizes) < _ROWS_A_LEVEL * (df + 1):
            return FTest.of(0, 0, 0, 0)
        fitted = _level_means(sizes, cells)
    else:
        powers = np.vander(cells.rank(pct=True).to_numpy() - 0.5, 3)
        coefs, _, rank, _ = np.linalg.lstsq(powers, sizes)
        fitted, df = powers @ coefs, int(rank) - 1
    return FTest.of(float(fitted @ fitted), df, np.sum((sizes - fitted) ** 2), len(sizes) - df - 1)


def _is_category(subject: Subject, along: Factor | None) -> bool:
    return along is not None and subject.is_category(along)


def _sizes(subject: Subject, along: Factor | None) -> tuple[Floats, pd.Series]:
    """Without the rows that the fit must pass through."""
    sizes = np.abs(subject.fit.standardized_residuals)
    cells = subject.cells(along) if along else pd.Series(subject.fit.fitted)
    return sizes[np.isfinite(sizes)], cells[np.isfinite(sizes)]


def _level_means(values: Floats, cells: pd.Series) -> Floats:
    codes = pd.factorize(cells)[0]
    return np.asarray((np.bincount(codes, values) / np.bincount(codes))[codes])


def _group_sds(subject: Subject, along: Factor | None) -> Floats:
    """In up to five near-equal groups of rows. Levels are grouped by their own spread."""
    sizes, cells = _sizes(subject, along)
    order = _level_means(sizes, cells) if _is_category(subject, along) else cells.to_numpy(float)
    if not len(sizes):
        return np.ones(1)
    groups = bins_of(order, int(np.clip(len(sizes) // _ROWS_A_GROUP, 2, _MOST_GROUPS)))
    return np.sqrt(np.bincount(groups, sizes**2) / np.bincount(groups))


def _ratio(subject: Subject, along: Factor | None) -> float:
    sds = _group_sds(subject, along)
    return float(sds.max() / max(sds.min(), 1e-6))


def _widest(subject: Subject, along: Factor | None) -> str:
    if _is_category(subject, along):
        return ""
    sds = _group_sds(subject, along)
    place = (sds.argmax() + 0.5) / len(sds)
    return "low" if place < 0.4 else "high" if place > 0.6 else "middling"


def _cures(subject: Subject, unbent: Subject, change: _Change) -> Iterator[Cure]:
    """Those that, when tried, take away at least half of the change in spread."""

    def if_it_helps(cure: Cure, tried: Subject | None) -> Iterator[Cure]:
        if tried and not (left := _clearest(tried)):
            yield cure
        elif tried and left and left.ratio <= change.ratio**0.5:
            yield replace(cure, label=f"{cure.label} (a partial cure)")

    if subject.logged:
        cure = Cure(f"Take the log of {subject.problem.original_target}", subject.logged)
        yield from if_it_helps(cure, subject.refit(subject.logged))
    if subject.fit.weights is None and (column := _size_column(unbent)):
        x = subject.X[column].to_numpy(float)
        x = np.maximum(x, x[x > 0].min()) / x.max()
        fits = {p: fit for p in _WEIGHT_POWERS if (fit := unbent.refit(weights=x**-p))}
        if power := min(fits, key=lambda p: _ratio(fits[p], change.along), default=None):
            label = f"Weight rows by 1/{column}{_WEIGHT_POWERS[power]}"
            yield from if_it_helps(Cure(label, weight_power=(column, power)), fits[power])


def _size_column(subject: Subject) -> str | None:
    """The feature, never negative, that the size of the residuals rises with most."""
    sizes = pd.Series(np.abs(subject.residuals), subject.X.index).rank()
    usable = [
        name for name in subject.X if subject.least(name) >= 0 and subject.X[name].nunique() > 2
    ]
    rises = {name: sizes.corr(subject.X[name].rank()) for name in usable}
    return max((name for name in rises if rises[name] > 0), key=rises.__getitem__, default=None)
