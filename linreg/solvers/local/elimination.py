"""LWLR by elimination. Kept for accuracy: it is right however widely the weights range.

Gaussian elimination, pivoting on weighted size, expresses every row in terms of the heaviest
independent ones (Peters and Wilkinson, 1970). Weights then enter only as ratios to a pivot's
weight, so none underflows, and the normal equations of the multipliers are well conditioned.
"""

import numpy as np

from linreg.solvers.local.distances import Distances
from linreg.solvers.local.sample import LEVERAGE, VALUE, VARIANCE, Sample
from linreg.support.arrays import Floats, Ints
from linreg.support.blocks import row_blocks

CELLS = 2**18
_CANCELLED = 1e-12
_NEGLIGIBLE = 28.0  # powers of e below the weakest pivot
_OVERFLOW = 300.0


def smoother_rows(columns: Floats, log_weights: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """For a batch of weighted least-squares problems, the l with lᵀy = targetᵀ coefficients.

    `columns` is (batch, parameters, rows), `targets` (batch, parameters, targets). Returns l,
    (batch, targets, rows), and each column's strength, the log of its pivot's weighted square. That
    is +inf if no target needs the column, and −inf if one does but these rows leave it
    undetermined. Undetermined coefficients are zero.
    """
    batch, size, rows = columns.shape
    each = np.arange(batch)
    # Targets ride along as extra rows that are never chosen as pivots.
    matrix = np.concatenate([columns, targets], axis=2)
    lower, lower_size = np.empty_like(matrix), np.empty_like(matrix)
    upper = np.zeros((batch, size, size))
    pivot_weights = np.zeros((batch, size, 1))
    strength = np.empty((batch, size))
    for j in range(size):
        column = _eliminate(matrix[:, j], upper[:, :j, j], lower[:, :j], lower_size[:, :j])
        with np.errstate(divide="ignore"):
            sizes = 2 * np.log(np.abs(column[:, :rows])) + log_weights
        best = sizes.argmax(axis=1)
        pivot = column[each, best]
        pivot_weights[:, j, 0] = log_weights[each, best]
        strength[:, j] = np.where(column[:, rows:].any(axis=1), sizes[each, best], np.inf)
        lower[:, j] = column / np.where(pivot != 0, pivot, np.inf)[:, None]
        lower_size[:, j] = np.abs(lower[:, j])
        above = upper[:, :j]
        upper[:, j] = _eliminate(matrix[each, :, best], lower[each, :j, best], above, np.abs(above))

    multipliers = lower[:, :, :rows]
    weighted = np.exp(np.minimum(log_weights[:, None] - pivot_weights, _OVERFLOW)) * multipliers
    normal = multipliers @ weighted.transpose(0, 2, 1)
    diagonal = np.einsum("bii->bi", normal)
    diagonal[diagonal == 0] = 1
    dual = np.linalg.solve(normal, lower[:, :, rows:])
    return dual.transpose(0, 2, 1) @ weighted, strength


def _eliminate(entries: Floats, factors: Floats, earlier: Floats, earlier_size: Floats) -> Floats:
    """Entries less their earlier parts. Rounding residue becomes zero: left in a heavy row, it
    would outweigh the real entries of light ones."""
    rest = entries - (factors[:, None] @ earlier)[:, 0]
    rest *= np.abs(rest) > _CANCELLED * (np.abs(factors)[:, None] @ earlier_size)[:, 0]
    return rest


def negligible_weight(sample: Sample, strength: Floats) -> Floats:
    """The log weight below which no row, wherever it lies, could rival the weakest pivot."""
    low, high = sample.low[sample.modelled], sample.high[sample.modelled]
    largest = np.append(1.0, high - low) if sample.intercept else np.maximum(-low, high)
    return np.min(strength - 2 * np.log(largest), axis=1, initial=0.0) - _NEGLIGIBLE


def centred_columns(sample: Sample, x: Floats, origin: Floats) -> Floats:
    """(batch, parameters, rows) from x (batch or 1, rows, terms), about each problem's origin."""
    columns = np.empty((len(origin), sample.parameters, x.shape[1]))
    columns[:, : sample.intercept] = 1
    for row, term in enumerate(sample.modelled, start=sample.intercept):
        np.subtract(x[..., term], origin[:, term, None] * sample.intercept, out=columns[:, row])
    return columns


def fill_in(
    out: Floats, sample: Sample, queries: Floats, rates: Floats, left_out: Ints | None
) -> None:
    """Solve each (rate, query) whose value is NaN, on as few of the nearest rows as suffice."""
    n = len(sample.y) - (left_out is not None)
    heaviest = np.log(sample.weights.max())
    unsolved = np.flatnonzero(np.isnan(out[VALUE]).any(axis=0))
    for block in row_blocks(len(unsolved), n, 4 * CELLS):
        chosen = unsolved[block]
        skipped = None if left_out is None else left_out[chosen]
        separations = np.empty((len(chosen), len(sample.y)))
        Distances(sample, queries[chosen], skipped).to_all(separations)
        order = separations.argsort(axis=1)[:, :n]
        separations = np.take_along_axis(separations, order, axis=1)
        separations -= separations[:, :1].copy()
        rate, query = np.nonzero(np.isnan(out[VALUE][:, chosen]))
        needed = np.full(len(rate), -_NEGLIGIBLE)
        count = 4 * sample.parameters
        while len(rate):
            count = min(count, n)
            omitted = heaviest - rates[rate] * separations[query, min(count, n - 1)]
            # A shorter try has shown roughly how light a row each problem needs.
            ready = np.flatnonzero((omitted <= needed) | (count == n))
            done = np.zeros(len(rate), dtype=bool)
            for part in row_blocks(len(ready), count * (sample.x.shape[1] + 1), CELLS):
                pairs = ready[part]
                r, q = rate[pairs], query[pairs]
                log_kernel = -rates[r, None] * separations[q, :count]
                found, lightest = _solve(sample, queries[chosen[q]], order[q, :count], log_kernel)
                out[:, r, chosen[q]] = found[: len(out)]
                done[pairs] = (omitted[pairs] <= lightest) | (count == n)
                needed[pairs] = np.where(np.isfinite(lightest), lightest, omitted[pairs])
            rate, query, needed = rate[~done], query[~done], needed[~done]
            count *= 2


def _solve(
    sample: Sample, queries: Floats, rows: Ints, log_kernel: Floats
) -> tuple[Floats, Floats]:
    x, y, w = sample.x[rows], sample.y[rows], sample.weights[rows] if sample.weighted else 1.0
    log_weights = log_kernel + np.log(w)
    targets = centred_columns(sample, queries[:, None], x[:, 0])
    entries, strength = smoother_rows(centred_columns(sample, x, x[:, 0]), log_weights, targets)
    entries = entries[:, 0]
    needed = negligible_weight(sample, strength)
    base = y[:, 0] * sample.intercept
    squares = entries**2
    found = np.empty((3, len(queries)))
    found[VALUE] = base + np.vecdot(entries, y - base[:, None])
    # An entry of l at rounding level, divided by a tiny weight, would pass for real leverage.
    leverage = np.vecdot(squares * (squares > 1e-22), np.exp(np.minimum(-log_weights, _OVERFLOW)))
    found[LEVERAGE] = np.where(np.isfinite(needed), leverage, np.inf)
    found[VARIANCE] = (squares / w).sum(axis=1)
    return found, needed
