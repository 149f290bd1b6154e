"""Ridge: minimise ‖target − Zv‖² + λ‖v‖², for every λ from one decomposition Z = U·diag(s)·Vᵀ.

Z is the system's columns on the penalised scale. Directions that are rounding error are left out.
"""

import numpy as np

from linreg.errors import LinregError
from linreg.solvers.linear.jacobi import graded_svd
from linreg.solvers.linear.system import Lines, System
from linreg.solvers.rank import redundant
from linreg.support.arrays import Floats
from linreg.support.results import lazy

_HARMLESS_CONDITION = 1e7  # of a Gram matrix: it leaves nine correct digits
# Below this many cells the SVD is as quick as the eigenvalues of a Gram matrix.
_SMALL = 2_500
# Past this ratio between column scales, only Jacobi's SVD keeps the small singular values right.
_GRADED = 1e4
_MOST_GRADED = 1e150


class Spectrum:
    """`s`, `along` (Uᵀ·target), `right` (V), and `left` (U) if the system's rows are the data's."""

    def __init__(self, system: System) -> None:
        self.system = system
        self._scales = 1 / system.penalties
        live = self._scales[system.live]
        self._scale_ratio = float(live.max()) / float(live.min()) if len(live) else 1.0
        found = self._by_gram() if system.columns.size > _SMALL and system.max_rank else None
        left, self.s, self._right = found or self._by_svd()
        if left is None:
            self.along = (system.target @ system.columns * self._scales) @ self.right / self.s
        else:
            self.along = system.target @ left
        self._left = left
        self.left = left if system.n <= len(system.norms) + 2 else None

    def _by_gram(self) -> tuple[Floats | None, Floats, Floats | None] | None:
        """Eigenvalues of the smaller Gram matrix, or None where that would cost accuracy."""
        system, rank = self.system, self.system.max_rank
        if self._scale_ratio > _GRADED or system.noise.max() > 1e-6:
            return None
        size = self._scales[system.live].max()
        even = self._scale_ratio < 1 + 1e-14
        z = system.columns if even else system.columns * (system.live * self._scales / size)
        wide = len(z) <= z.shape[1]
        gram = z @ z.T if wide else z.T @ z
        squares, vectors = np.linalg.eigh(gram)
        if squares[-rank] * _HARMLESS_CONDITION < squares[-1]:
            return None
        s, vectors = np.sqrt(squares[-rank:]) * size, vectors[:, -rank:]
        return (vectors, s, None) if wide else (None, s, vectors * system.live[:, None])

    def _by_svd(self) -> tuple[Floats, Floats, Floats]:
        system = self.system
        # Rank is judged on unit columns, so that a column on a small scale is not taken for noise.
        right, s, left = np.linalg.svd(system.columns.T, full_matrices=False)
        noise = np.sqrt(np.einsum("ji,ji,j->i", right, right, system.noise**2))
        kept = np.flatnonzero(~redundant(s, noise, 2e-15 * s.max(initial=0)))[: system.max_rank]
        left, s, right = left[kept].T, s[kept], right[:, kept]
        right[~system.live] = 0
        if self._scale_ratio < 1 + 1e-14 or not len(s):
            return left, s * self._scales[system.live].max(initial=0), right
        right *= s
        right *= self._scales[:, None]
        if self._scale_ratio > _MOST_GRADED:
            raise LinregError(
                f"The features differ in scale by more than {_MOST_GRADED:.0e}. Standardise them."
            )
        if self._scale_ratio > _GRADED:
            right, s, rotation = graded_svd(right, self._scale_ratio)
        else:
            right, s, rotation = np.linalg.svd(right, full_matrices=False)
            rotation = rotation.T
        return left @ rotation, s, right * system.live[:, None]

    @lazy
    def right(self) -> Floats:
        """V. In the dual form it is as large as the data, and seldom needed."""
        if self._right is not None:
            return self._right
        return self._from_dual(np.eye(len(self.s))).T

    def _from_dual(self, coordinates: Floats) -> Floats:
        assert self._left is not None
        return (coordinates / self.s) @ self._left.T @ self.system.columns * self._scales

    def shares(self, lams: Floats) -> tuple[Floats, Floats]:
        """s²/(s² + λ) and λ/(s² + λ), each (λ, direction): what the fit keeps and gives up.

        λ = 0 is taken as a limit, so that ratios of what is given up stay defined.
        """
        root = np.maximum(np.sqrt(lams), 1e-12 * self.s.min(initial=1))
        with np.errstate(over="ignore", divide="ignore"):
            odds = (root[:, None] / self.s) ** 2
            return 1 / (1 + odds), 1 / (1 + 1 / odds)

    def lines(self, lams: Floats) -> Lines:
        """The fit at each λ."""
        coordinates = self.shares(lams)[0] * (self.along / self.s)
        dual = self._right is None
        penalised = self._from_dual(coordinates) if dual else coordinates @ self.right.T
        penalised *= self._scales
        return self.system.lines(penalised)

    def smoother(
        self, matrix: Floats, queries: Floats, lams: Floats, *, weights: Floats | None = None
    ) -> Floats:
        """(lams, queries, n): times any y at the training rows `matrix`, the fit's predictions."""
        system, order = self.system, np.argsort(-self.s)
        w = np.ones(len(matrix)) if weights is None else weights
        to_components = (self.right * self._scales[:, None])[:, order]
        # U is ZV/s, but dividing would magnify rounding error. QR, largest s first, does not.
        constant = np.ones((len(matrix), int(system.intercept)))
        components = np.hstack([constant, system.scaled(matrix) @ to_components])
        q, r = np.linalg.qr(components * np.sqrt(w)[:, None])
        left = (q * np.sign(r.diagonal()))[:, int(system.intercept) :]
        gains = (self.shares(lams)[0] / self.s)[:, None, order]
        slopes = (system.scaled(queries) @ to_components * gains) @ (left.T * np.sqrt(w))
        return slopes + system.intercept * w / system.total_weight

    def default_lams(self) -> Floats:
        """100 values, from where λ changes nothing to where it leaves nothing."""
        low, high = 0.0, 0.0
        if len(self.s):
            least = max(self.s.min(), 1e-8 * self._scales[self.system.live].min())
            low, high = np.clip(2 * np.log10([least, self.s.max()]), -290, 290).round(6)
        return np.logspace(np.floor(low) - 3, np.ceil(high) + 3, 100)
