"""Which rows of a problem are scored: all of them, or past 10,000 a sample with weights.

A local fit's squared error is ruled by a few isolated rows, which a plain random sample misses.
So the sample takes those for certain, and favours rows that a straight line misses by far.
"""

from typing import NamedTuple

import numpy as np

from linreg.design.matrix import Design
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks
from linreg.support.sampling import RowSample, sample_rows
from linreg.support.scores import ratio
from linreg.workflow import budgets
from linreg.workflow.problem import Problem

_RIDGE = 1e-9
_CERTAIN_SHARE = 0.1  # of the sample, for each sign


class Scored(NamedTuple):
    training: RowSample
    test: RowSample


def scored_rows(problem: Problem, seed: int = 0) -> Scored:
    """The training rows and the test rows on which every method can be scored, with weights."""
    counts, most = (len(problem.y_train), len(problem.y_test)), budgets.rows_scored_by_all(problem)
    if max(counts) <= most:
        return Scored(*map(RowSample.whole, counts))
    sides = np.split(_warning_signs(problem), counts[:1], axis=1)
    return Scored(*(_draw(signs, most, seed) for signs in sides))


def _draw(signs: Floats, most: int, seed: int) -> RowSample:
    """The rows that lead in any sign are certain; the others' chances grow with their signs."""
    if (n := signs.shape[1]) <= most:
        return RowSample.whole(n)
    caps = np.quantile(signs, 1 - _CERTAIN_SHARE * most / n, axis=1, keepdims=True)
    capped = np.minimum(signs, caps)
    sizes = 1 + np.nansum(ratio(capped, capped.mean(axis=1, keepdims=True)), axis=0)
    sizes[(signs > caps).any(axis=0)] = sizes.sum()
    return RowSample.stratified(sizes, most, seed)


def _warning_signs(problem: Problem) -> Floats:
    """(3, training rows then test rows): what makes a large squared error likely."""
    design, n = Design.learn(problem.X_train, True, False), len(problem.y_train)
    x = np.vstack([design.matrix(X) for X in (problem.X_train, problem.X_test) if len(X)])
    y = np.concatenate([problem.y_train, problem.y_test]) - problem.y_train.mean()
    x -= x[:n].mean(axis=0)
    x /= np.where((sd := x[:n].std(axis=0)) > 0, sd, 1)
    inverse = np.linalg.inv(x[:n].T @ x[:n] + _RIDGE * n * np.eye(x.shape[1]))
    misses = (y - x @ (inverse @ (y[:n] @ x[:n]))) ** 2
    leverage = np.concatenate([np.vecdot(x[b] @ inverse, x[b]) for b in row_blocks(*x.shape)])
    isolation = _isolation(x, sample_rows(n, budgets.landmarks(len(y))))
    return np.stack([misses, leverage**2, isolation**2])


def _isolation(x: Floats, landmarks: Ints) -> Floats:
    """Each row's squared distance from its second nearest landmark: the nearest may be itself."""
    marks, found = x[landmarks], np.empty(len(x))
    for block in row_blocks(len(x), len(marks)):
        separations = np.vecdot(marks, marks) - 2 * x[block] @ marks.T
        separations[np.arange(len(separations)), separations.argmin(axis=1)] = np.inf
        found[block] = separations.min(axis=1) + np.vecdot(x[block], x[block])
    return found
