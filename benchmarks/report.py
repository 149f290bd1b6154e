"""Markdown tables, and the figures in them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def three_digits(number: float) -> str:
    return np.format_float_positional(number, precision=3, fractional=False, trim="-")


def duration(seconds: float) -> str:
    return f"{three_digits(seconds)} s" if seconds >= 1 else f"{three_digits(seconds * 1e3)} ms"


def difference(found: Any, expected: Any) -> float:
    """The largest difference, as a share of the largest expected value. NaN if either has one."""
    found, expected = np.ravel(found), np.ravel(expected)
    if found.shape != expected.shape:
        return np.inf
    return float(np.abs(found - expected).max() / np.abs(expected).max())
