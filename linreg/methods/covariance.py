"""The one covariance from which every standard error, test and band of least squares follows.

It is kept in orthonormal coordinates, those of Q where √W X = QR. There the classical covariance
is σ²I, and a sandwich needs no bread. The estimators are those of R's sandwich package.
"""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from linreg.errors import LinregError
from linreg.support.arrays import Floats, Ints
from linreg.support.wording import listing

KINDS = ("classical", "HC3", "cluster", "HAC")
# A row with less than this between its leverage and 1 has no residual to speak of.
NO_SLACK = 1e-10


@dataclass(frozen=True, eq=False)
class Noise:
    """What the standard errors allow for."""

    kind: str = "classical"
    clusters: Ints | None = None  # numbered from 0
    lags: int | None = None

    @classmethod
    def checked(cls, kind: Any, clusters: Any, lags: Any, rows: int) -> "Noise":
        if not isinstance(kind, str) or kind not in KINDS:
            raise LinregError(f"errors must be {listing(KINDS, repr, last=' or ')}, not {kind!r}.")
        if (clusters is None) == (kind == "cluster"):
            raise LinregError("errors='cluster' and clusters= go together: give both or neither.")
        if lags is not None and kind != "HAC":
            raise LinregError("lags= goes with errors='HAC'.")
        if lags is not None and not (isinstance(lags, Integral) and 0 <= int(lags) < rows):
            raise LinregError(f"lags must be a whole number from 0 to {rows - 1:,}, not {lags!r}.")
        numbers = None if clusters is None else _numbered(clusters)
        return cls(kind, numbers, None if lags is None else int(lags))

    @property
    def description(self) -> str:
        if self.clusters is not None:
            return f"clustered, in {self.clusters.max() + 1:,} clusters"
        return f"Newey–West, with {self.lags:,} lag(s)" if self.kind == "HAC" else self.kind

    def df(self, df_resid: int) -> int:
        """Of t and F. Clusters are the independent units, however many rows each has."""
        return df_resid if self.clusters is None else min(df_resid, int(self.clusters.max()))


def _numbered(clusters: pd.Series) -> Ints:
    try:
        codes, names = pd.factorize(clusters)
    except TypeError:
        raise LinregError("clusters must hold one plain label for each row.") from None
    if len(names) < 2:
        raise LinregError("Clustered errors need at least 2 clusters.")
    return codes


def automatic_lags(residuals: Floats) -> int:
    """Andrews' (1991) bandwidth for the Bartlett kernel, taking the residuals as AR(1)."""
    n, total = len(residuals), residuals @ residuals
    rho = float(np.clip(residuals[1:] @ residuals[:-1] / total, -0.97, 0.97)) if total else 0.0
    return min(int(1.1447 * (n * (2 * rho / (1 - rho**2)) ** 2) ** (1 / 3)), n // 4)


def covariance(noise: Noise, q: Floats, residuals: Floats) -> Floats:
    """The covariance of Qᵀ√W y, in units of σ². `residuals` are √w × residual / σ."""
    n, size = q.shape
    if noise.kind == "HC3":
        slack = 1 - np.vecdot(q, q)
        # A row that the fit must pass through shows nothing of its noise, and so is given σ.
        residuals = np.divide(residuals, slack, out=np.ones(n), where=slack > NO_SLACK)
    scores, factor = q * residuals[:, None], 1.0
    if noise.clusters is not None:
        scores = pd.DataFrame(scores, copy=False).groupby(noise.clusters).sum().to_numpy()
        factor = len(scores) / (len(scores) - 1) * (n - 1) / (n - size)
    elif noise.lags:
        # Of the windows of L + 1 rows, L + 1 − j hold both of two rows j apart: Bartlett's weights.
        window = noise.lags + 1
        scores = np.pad(scores, ((0, noise.lags), (0, 0))).cumsum(axis=0)
        scores[window:] -= scores[:-window]
        factor = 1 / window
    return factor * (scores.T @ scores)
