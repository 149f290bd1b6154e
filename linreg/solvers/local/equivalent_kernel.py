"""LWLR at a few queries in full: rows of the smoother matrix, and the local lines.

Normal equations serve where they are well conditioned, if need be at a second pass (CholeskyQR2,
Fukaya and others, 2014). Kept for speed: 3.5x over elimination on ex0, and 10x on abalone.
"""

import numpy as np

from linreg.solvers.local.distances import Distances
from linreg.solvers.local.elimination import (
    CELLS,
    centred_columns,
    negligible_weight,
    smoother_rows,
)
from linreg.solvers.local.sample import Sample, decay_rates
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks

_WELL_CONDITIONED, _FOR_SECOND_PASS = 1e4, 1e9
_FIRST_ROWS = 1024


def _log_kernel(sample: Sample, queries: Floats, k: float) -> Floats:
    """(queries, n): the log of each kernel weight, zero at each query's nearest row."""
    out = np.empty((len(queries), len(sample.y)))
    for block in row_blocks(len(queries), 1, 128):
        Distances(sample, queries[block]).to_all(out[block])
    out -= out.min(axis=1, keepdims=True)
    out *= -decay_rates(np.array(k))
    return out


def smoother_matrix(sample: Sample, queries: Floats, k: float) -> Floats:
    """(queries, n): its product with y is the predictions."""
    out = _log_kernel(sample, queries, k)
    for block in row_blocks(len(queries), sample.x.size, CELLS):
        out[block] = _multipliers(sample, queries[block], out[block], slopes=False)[:, 0]
    return out


def lines(sample: Sample, queries: Floats, k: float) -> tuple[Floats, Floats, Floats]:
    """For each query: the kernel weights, the slope on every column, and the line's value there."""
    logs = _log_kernel(sample, queries, k)
    slopes, values = np.zeros(queries.shape), np.empty(len(queries))
    for block in row_blocks(len(queries), sample.x.size, CELLS):
        multipliers = _multipliers(sample, queries[block], logs[block], slopes=True)
        base = sample.y[logs[block].argmax(axis=1)] * sample.intercept
        found = np.matvec(multipliers, sample.y - base[:, None])
        values[block], slopes[block, sample.modelled] = base + found[:, 0], found[:, 1:]
    return np.exp(logs, out=logs), slopes, values


def _multipliers(sample: Sample, queries: Floats, logs: Floats, *, slopes: bool) -> Floats:
    """(queries, targets, n): what multiplies y to give the value and, if asked, each slope."""
    if sample.weighted:
        logs = logs + np.log(sample.weights)
        logs -= logs.max(axis=1, keepdims=True)
    origin = sample.x[logs.argmax(axis=1)]
    targets = centred_columns(sample, queries[:, None], origin)
    if slopes:
        each_slope = np.eye(sample.parameters)[None, :, sample.intercept :]
        targets = np.concatenate([targets, each_slope.repeat(len(queries), axis=0)], axis=2)
    multipliers = _by_normal_equations(
        centred_columns(sample, sample.x[None], origin), logs, targets
    )
    return _by_elimination(sample, origin, logs, targets) if multipliers is None else multipliers


def _by_normal_equations(columns: Floats, logs: Floats, targets: Floats) -> Floats | None:
    weighted = columns * np.exp(logs.clip(-600.0, 0.0))[:, None]
    gram = weighted @ columns.mT
    lengths = np.sqrt(np.einsum("qii->qi", gram))[..., None]
    if not lengths.size or lengths.min() < 1e-60:
        return None
    gram = gram / lengths / lengths.mT
    condition = np.linalg.cond(gram).max()
    if condition <= _WELL_CONDITIONED:
        return (np.linalg.solve(gram, targets / lengths) / lengths).mT @ weighted
    if not condition <= _FOR_SECOND_PASS:
        return None
    # This Gram matrix is good enough to give a basis in which the next is all but the identity.
    del weighted
    whiten = np.linalg.inv(np.linalg.cholesky(gram)) / lengths.mT
    return _by_normal_equations(whiten @ columns, logs, whiten @ targets)


def _by_elimination(sample: Sample, origin: Floats, logs: Floats, targets: Floats) -> Floats:
    """On the heaviest rows, taking more until the rest cannot matter."""
    order, count = np.argsort(-logs, axis=1), _FIRST_ROWS
    while True:
        rows = order[:, :count]
        heaviest = np.take_along_axis(logs, rows, axis=1)
        found, strength = smoother_rows(
            centred_columns(sample, sample.x[rows], origin), heaviest, targets
        )
        if count >= len(sample.y) or (heaviest[:, -1] <= negligible_weight(sample, strength)).all():
            break
        count *= 4
    multipliers = np.zeros((*found.shape[:2], len(sample.y)))
    np.put_along_axis(multipliers, rows[:, None], found, axis=2)
    return multipliers
