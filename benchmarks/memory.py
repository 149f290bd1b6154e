"""Time and peak memory on large inputs and awkward shapes, each run in a fresh process."""

import multiprocessing
import os
import pickle
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import linreg
from benchmarks import inputs
from benchmarks.plain import PlainFits
from benchmarks.r_session import ONE_THREAD
from benchmarks.report import difference, duration, print_table
from benchmarks.workloads import Work, measure
from linreg.support.arrays import Floats

MB = 10**6
MOST_SECONDS = 90
TOLERANCE = 1e-7
LEGEND = f"""\
Each cell is one run on one thread: its time, and the peak resident memory of the whole process,
Python and the input included. The budget is 3x the input, dummy-coded, plus 200 MB.
Least squares gives standard errors; ridge, 100 λ with leave-one-out; LASSO, a path of 100 λ and
10-fold CV; LWLR, every row unless a number is given. – marks a method that the shape rules out.
The difference is the worst between linreg and a plain solver at six points, as a share of the
largest prediction. A run is stopped after {MOST_SECONDS} s."""


@dataclass(frozen=True)
class Shape:
    name: str
    data: Callable[[], tuple[Any, Floats]]
    k: float = 1.0
    queries: int | None = None  # rows that LWLR predicts, where all of them would cost too much
    methods: tuple[str, ...] = tuple(linreg.METHODS)


PENALIZED = "ridge", "lasso"
SHAPES = [
    Shape("abalone", inputs.abalone),
    Shape("1e6 × 20", inputs.tall, queries=20),
    Shape("1e5 × 100", inputs.correlated, k=5, queries=20),
    Shape("200 × 5000", inputs.wide, methods=PENALIZED),
    Shape("1e6 × 1", inputs.curve, k=0.01, queries=500),
    Shape("10x: abalone", inputs.abalone_times_ten),
    Shape("10x: 2000 × 5000", partial(inputs.wide, 2000), methods=PENALIZED),
    Shape("10x: 1e7 × 1", partial(inputs.curve, 10**7), k=0.01, queries=500),
    # Ten times these two would be past the limit on cells.
    Shape("At the limit: 2.5e6 × 20", partial(inputs.tall, 2_500_000), queries=10),
    Shape("At the limit: 5e5 × 100", partial(inputs.correlated, 500_000), k=5, queries=10),
    Shape("Skewed x: 1e6 log-normal", inputs.skewed, k=0.05),
    Shape("Gaps in x: 1e6, gaps of 40 k", inputs.gaps, k=0.05),
    Shape("Ties: 1e6 on 10 values", inputs.ties, k=0.2),
    Shape("Categories: 1e5, 150 levels", inputs.categories, queries=20),
    Shape("Near-collinear: 1e6 × 10", inputs.collinear, queries=20),
]


def check_points(X: Any, y: Floats) -> tuple[Any, Floats, Floats]:
    """Points to check, as linreg takes them and as a matrix, and X as a matrix."""
    frame = isinstance(X, pd.DataFrame)
    matrix = pd.get_dummies(X, drop_first=True).to_numpy(float) if frame else X.reshape(len(y), -1)
    rows = np.argsort(matrix[:, 0])[np.linspace(0, len(y) - 1, 6).astype(int)]
    points = matrix[rows]
    if X.ndim == 1:  # The mean lies between rows, and in the middle of a gap.
        points[2] = X.mean()
    return X.iloc[rows] if frame else points, points, matrix


def in_fresh_process(method: str, file: Path) -> tuple[float, int, float, Floats]:
    # A process forked from this one, even to start a new Python, would inherit its peak memory.
    with (
        patch.dict(os.environ, ONE_THREAD),
        multiprocessing.get_context("forkserver").Pool(1) as pool,
    ):
        return pool.apply_async(measure, (method, file)).get(MOST_SECONDS)


def row(shape: Shape, file: Path, wrong: list[str]) -> Iterator[str]:
    X, y = shape.data()
    given, points, matrix = check_points(X, y)
    work = Work(X, y, given, inputs.lasso_lams(matrix, y), shape.k, shape.queries or len(y))
    with file.open("wb") as stream:
        pickle.dump(work, stream, protocol=5)
    budget, plain = 3 * (matrix.nbytes + y.nbytes) + 200 * MB, PlainFits(matrix, y, points)
    yield shape.name
    peaks, differences = [], []
    for method in linreg.METHODS:
        if method not in shape.methods:
            yield "–"
            continue
        try:
            seconds, peak, value, found = in_fresh_process(method, file)
        except multiprocessing.TimeoutError:
            wrong.append(f"{method} did not finish on {shape.name}")
            yield "**stopped**"
            continue
        peaks.append(peak)
        differences.append(difference(found, getattr(plain, method)(value)))
        if not differences[-1] <= TOLERANCE:
            wrong.append(f"{method} is off by {differences[-1]:.1e} on {shape.name}")
        rows = f" ({shape.queries} rows)" if method == "lwlr" and shape.queries else ""
        yield f"{duration(seconds)}{rows}, {peak / MB:,.0f} MB"
    yield f"{budget / MB:,.0f} MB, {'met' if max(peaks, default=np.inf) < budget else '**missed**'}"
    yield f"{np.max(differences, initial=0):.0e}"


def main(rows: str = "") -> None:
    wrong: list[str] = []
    shapes = [shape for shape in SHAPES if re.search(rows, shape.name, re.IGNORECASE)]
    labels = [method.label for method in linreg.METHODS.values()]
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Input", *labels, "Budget", "Difference"],
            (list(row(shape, Path(folder, "work"), wrong)) for shape in shapes),
        )
    print(LEGEND)
    if wrong:
        raise SystemExit("; ".join(wrong))
