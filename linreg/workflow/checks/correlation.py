"""Correlation along the rows: does each residual follow the one before it?"""

from dataclasses import dataclass

import numpy as np

from linreg.design.formula import Formula
from linreg.support.blocks import row_blocks
from linreg.workflow.checks.cure import Cure
from linreg.workflow.checks.subject import SIGNIFICANCE, ErrorChange, FTest, Subject

LEAST_CORRELATION = 0.2  # at which the error of a mean is understated by a fifth
_CLOSE_ENOUGH = 1.1  # to Newey–West's errors with automatic lags


@dataclass(frozen=True)
class Correlation:
    lag_one: float
    durbin_watson: float
    test: FTest  # Breusch and Godfrey's, at one lag
    errors: ErrorChange  # under Newey–West
    cures: tuple[Cure, ...]
    allowed_for: bool


def find_correlation(
    subject: Subject, unbent: Formula | None = None, swayed: str = ""
) -> Correlation | None:
    """It must outlast the formula `unbent`, since a bend along a sorted feature looks the same.

    `swayed` is the term that an influential row moves.
    """
    fit, residuals = subject.fit, subject.residuals
    if not fit.rss:
        return None
    # Rows that were sorted by the target have no order of their own left.
    changes = np.diff(fit.y)
    if ((changes >= 0).all() or (changes <= 0).all()) and not _sorted_by_a_feature(subject):
        return None
    total = residuals @ residuals
    lag_one = float(residuals[1:] @ residuals[:-1] / total)
    if abs(lag_one) < LEAST_CORRELATION or (test := breusch_godfrey(subject)).p >= SIGNIFICANCE:
        return None
    if unbent and (tried := subject.refit(unbent)) and not find_correlation(tried):
        return None
    errors = ErrorChange.under("HAC", fit, swayed)
    allowed = fit.inference.noise.kind in ("HAC", "cluster") and errors.ratio < _CLOSE_ENOUGH
    cures = () if allowed else (Cure("Use Newey–West errors", errors="HAC"),)
    durbin_watson = float(np.sum(np.diff(residuals) ** 2) / total)
    return Correlation(lag_one, durbin_watson, test, errors, cures, allowed)


def breusch_godfrey(subject: Subject) -> FTest:
    fit, before = subject.fit, np.append(0, subject.residuals[:-1])
    blocks = row_blocks(len(before), fit.matrix.shape[1], 2**18)
    known = sum(before[block] @ fit.inference.q(block) for block in blocks)
    new = before @ before - np.dot(known, known)
    explained = (before @ subject.residuals) ** 2 / new if new > 0 else 0.0
    return FTest.of(explained, 1, fit.rss - explained, fit.df_resid - 1)


def _sorted_by_a_feature(subject: Subject) -> bool:
    """As a total that only ever grows is, by its date."""
    columns = (subject.cells(factor) for factor in subject.numbers)
    return any(
        (c.is_monotonic_increasing or c.is_monotonic_decreasing) and c.iloc[0] != c.iloc[-1]
        for c in columns
    )
