"""The ways that rows are sampled, so that figures made from samples can be compared."""

from dataclasses import dataclass

import numpy as np

from linreg.support.arrays import Floats, Ints

_DRAWS = 4  # from each stratum: enough to tell its spread


def sample_rows(n: int, most: int, seed: int = 0) -> Ints:
    """Positions of all n rows, or of a seeded random `most` of them, in order."""
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(seed).choice(n, most, replace=False))


@dataclass(frozen=True, eq=False)
class RowSample:
    """Some of `total` rows, or all. Each stands for as many as its weight says."""

    positions: Ints  # ascending
    weights: Floats
    strata: Ints
    total: int

    @classmethod
    def whole(cls, n: int) -> "RowSample":
        """Every row."""
        return cls(np.arange(n), np.broadcast_to(1.0, n), np.broadcast_to(0, n), n)

    @classmethod
    def stratified(cls, sizes: Floats, most: int, seed: int = 0) -> "RowSample":
        """At most `most` rows, with chances in proportion to their positive `sizes`.

        Rows of like size form a stratum. One whose chance would reach 1 is always taken.
        """
        n = len(sizes)
        if n <= most:
            return cls.whole(n)
        order = np.argsort(-sizes, kind="stable")
        ranked = sizes[order]
        remaining = np.cumsum(ranked[::-1])[::-1]
        sure = ranked[:most] * (most - np.arange(most)) >= remaining[:most]
        certain = min(int(np.cumprod(sure).sum()), most - _DRAWS)
        cuts = np.linspace(remaining[certain], 0, (most - certain) // _DRAWS + 1)[1:-1]
        groups = np.split(order[certain:], np.searchsorted(-remaining[certain:], -cuts))
        random = np.random.default_rng(seed)
        drawn = [random.choice(rows, min(_DRAWS, len(rows)), replace=False) for rows in groups]
        counts = np.array([certain, *map(len, drawn)])
        members = np.array([certain, *map(len, groups)])
        positions = np.concatenate([order[:certain], *drawn])
        strata = np.arange(len(counts)).repeat(counts)[positions.argsort()]
        return cls(np.sort(positions), members[strata] / counts[strata], strata, n)

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def complete(self) -> bool:
        """Whether it holds every row."""
        return len(self) == self.total

    def typical(self, most: int) -> Ints:
        """Places of at most `most` of its rows that look like a plain random sample, to draw."""
        if self.complete:
            return sample_rows(self.total, most)
        chances = self.weights * min(most / self.total, 1 / np.median(self.weights))
        return np.flatnonzero(np.random.default_rng(0).random(len(self)) < chances)[:most]

    def mean(self, values: Floats) -> Floats:
        """The mean over all the rows, estimated from values of shape (..., sampled rows)."""
        return values @ self.weights / self.weights.sum()

    def stderr(self, values: Floats) -> Floats:
        """The standard error of `mean` that comes from sampling: 0 if every row is there."""
        if not len(drawn := np.flatnonzero(self.weights > 1)):
            return np.zeros(values.shape[:-1])
        drawn = drawn[self.strata[drawn].argsort(kind="stable")]
        _, starts, counts = np.unique(self.strata[drawn], return_index=True, return_counts=True)
        values, weights = values[..., drawn], self.weights[drawn]
        means = (np.add.reduceat(values, starts, axis=-1) / counts).repeat(counts, axis=-1)
        factors = weights * (weights - 1) * (counts / np.maximum(counts - 1, 1)).repeat(counts)
        return np.hypot.reduce((values - means) * np.sqrt(factors), axis=-1) / self.weights.sum()
