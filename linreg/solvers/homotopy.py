"""LASSO: minimise ‖target − columns·w‖² + λ Σ penalties·|w|, exactly, for every λ.

The solution is linear in λ between knots, at which a column enters or leaves. With μ = λ/2 it is
optimal when each column's product with the residual is within ±μ·penalty, and on that bound, with
the sign of w, wherever w is not zero.
"""

from dataclasses import dataclass

import numpy as np

from linreg.arrays import Floats, Ints
from linreg.progress import steps
from linreg.solvers.basis import Basis
from linreg.solvers.system import Lines, System

# Weights and products below this share of ‖target‖ are rounding error.
_NEGLIGIBLE = 2e-14
_TIED = 1 - 1e-13


@dataclass(frozen=True)
class Knots:
    """The path down to lams[-1]: the active columns and their weights at each λ, descending."""

    system: System
    lams: Floats
    members: list[Ints]
    weights: list[Floats]

    def lines(self, lams: Floats) -> Lines:
        """The fit at each λ, none of which may lie below the last knot."""
        below = len(self.lams) - np.searchsorted(self.lams[::-1], lams, side="right")
        below[lams == 0] = len(self.lams) - 1
        above = np.maximum(below - 1, 0)
        gaps = self.lams[above] - self.lams[below]
        shares = (lams - self.lams[below]) / np.where(gaps > 0, gaps, np.inf)
        needed = np.zeros(len(self.lams), dtype=bool)
        needed[below] = needed[above] = True
        table = np.zeros((np.count_nonzero(needed), len(self.system.norms)))
        for row, knot in zip(table, needed.nonzero()[0].tolist(), strict=True):
            row[self.members[knot]] = self.weights[knot]
        position = needed.cumsum() - 1
        used = table.any(axis=0).nonzero()[0]
        table = table[:, used]
        low = table[position[below]]
        between = low + shares[:, None] * (table[position[above]] - low)
        between[np.abs(between) <= _NEGLIGIBLE * self.system.target_norm] = 0
        weights = np.zeros((len(lams), len(self.system.norms)))
        weights[:, used] = between
        return self.system.lines(weights)

    def events(self) -> list[tuple[float, int, bool]]:
        """(λ, column, whether it enters) for each change of the columns in use."""
        supports = [
            set(m[w != 0].tolist()) for m, w in zip(self.members, self.weights, strict=True)
        ]
        events: list[tuple[float, int, bool]] = []
        before: set[int] = set()
        for lam, upper, lower in zip(self.lams.tolist(), supports, supports[1:], strict=False):
            if lam > 0:
                after = upper | lower
                events += [(lam, column, False) for column in sorted(before - after)]
                events += [(lam, column, True) for column in sorted(after - before)]
                before = after
        return events


def largest_lam(system: System) -> float:
    """The λ from which every slope is zero."""
    sizes = np.abs(system.target @ system.columns)
    sizes[sizes <= _NEGLIGIBLE * system.target_norm] = 0
    return 2 * float((sizes / system.penalties).max(initial=0))


def default_lams(system: System) -> Floats:
    """100 values up to the largest useful λ, over more decades for collinear or uneven columns."""
    penalties, terms = system.penalties[system.live], len(system.norms)
    weakest = penalties.min() / penalties.max() if len(penalties) else 1.0
    if system.n > terms + 2:
        # Below the row of the ones, the diagonal is each column's distance from those before it.
        distances = np.abs(system.columns.diagonal(-1))
        weakest *= max(distances[distances > 100 * system.noise].min(initial=1), 1e-5)
    decades = (2 if terms > system.n else 3) + min(round(-np.log10(weakest)), 12)
    return (largest_lam(system) or 1.0) * 10 ** np.linspace(-decades, 0, 100)


def trace(system: System, lowest: float = 0.0) -> Knots:
    """Follow the path from the largest useful λ to the first knot at or below `lowest`."""
    walk = _Walk(system)
    # The number of knots is not known ahead, so progress is counted along log λ.
    marks, top = system.max_rank // 8 + 1, walk.mu
    span = max(lowest / 2 / top, 1e-4) if top else 1
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        for mark in steps(range(1, marks + 1)):
            goal = max(lowest / 2, top * span ** (mark / marks) if mark < marks else 0)
            while walk.mu > goal:
                walk.step()
    if walk.mu == 0:
        walk.finish()
    return Knots(system, np.array(walk.lams), walk.members, walk.weights)


class _Walk:
    """The state at the current knot, and the knots so far."""

    def __init__(self, system: System) -> None:
        self._system, self._basis = system, Basis(system)
        self._tiny = _NEGLIGIBLE * system.target_norm
        self._products = system.target @ system.columns
        self._w, self._bounds = np.zeros((2, len(system.norms)))  # bounds: ±penalty if active
        self._signs = np.zeros(len(system.norms))
        self._tried: set[tuple[int, bytes]] = set()
        self.mu = largest_lam(system) / 2
        self.lams: list[float] = []
        self.members: list[Ints] = []
        self.weights: list[Floats] = []
        self._record()

    def _record(self) -> None:
        members = self._basis.members.copy()
        self.lams.append(2 * self.mu)
        self.members.append(members)
        self.weights.append(self._w[members])

    def step(self) -> None:
        """Go to the next knot, which may be the same λ when columns tie."""
        basis, mu, w, signs = self._basis, self.mu, self._w, self._signs
        # As μ falls by 1, w grows by `direction` and the products fall by `rates`.
        turned = basis.solve(self._bounds[basis.members], True)
        direction = np.zeros(len(w))
        direction[basis.members] = basis.solve(turned)
        rates = basis.q.dot(turned) @ self._system.columns

        leaving, fall = -1, mu
        crossing = ((w + mu * direction) * signs < -self._tiny).nonzero()[0]
        if len(crossing):
            falls = -w[crossing] / direction[crossing]
            first = falls.argmin()
            leaving, fall = int(crossing[first]), min(float(falls[first]), mu)

        at_zero = self._products - mu * rates
        entering, next_mu = self._enter(at_zero, rates, fall, leaving)
        if entering >= 0:
            fall = mu - next_mu
        if fall > 0:
            w += fall * direction
            w[w * signs <= self._tiny] = 0
            self._products -= fall * rates
            self.mu = next_mu
            if next_mu < mu * _TIED:
                self._tried.clear()
        if entering >= 0:
            signs[entering] = sign = 1.0 if at_zero[entering] > 0 else -1.0
            self._bounds[entering] = sign * self._system.penalties[entering]
        elif leaving >= 0:
            basis.remove(leaving)
            w[leaving] = signs[leaving] = 0
        if fall > 0:
            self._record()

    def _enter(
        self, at_zero: Floats, rates: Floats, fall: float, leaving: int
    ) -> tuple[int, float]:
        """Add the first column to reach its bound within `fall`: it and its μ, or −1 and the end.

        Ties go to the lowest column, leaving or entering, a rule under which they cannot cycle.
        """
        mu = self.mu
        if self._basis.full:
            return -1, mu - fall
        sizes = np.abs(at_zero)
        reached = sizes / np.maximum(self._system.penalties - np.sign(at_zero) * rates, 0)
        reached[sizes <= self._tiny] = 0
        reached[self._basis.members] = 0
        while (best := min(float(reached[reached.argmax()]), mu)) > 0:
            column = int((reached >= best * _TIED).argmax())
            tied = best >= mu * _TIED
            best = mu if tied else best
            if leaving >= 0 and (mu - best, column) > (fall, leaving):
                break
            # Rounding could still bring a tie round again; a second try is refused.
            attempt = (column, self._signs.tobytes() if tied else b"")
            if attempt not in self._tried and self._basis.add(column):
                if tied:
                    self._tried.add(attempt)
                return column, best
            reached[column] = 0
        return -1, mu - fall

    def finish(self) -> None:
        """Solve λ = 0 by QR, which resolves collinear columns that products no longer can."""
        basis, target = self._basis, self._system.target
        residual = target - basis.q @ (target @ basis.q)
        for column in steps((self._system.live & (self._signs == 0)).nonzero()[0].tolist()):
            if basis.full or residual @ residual <= self._tiny**2:
                break
            if basis.add(column):
                gain = residual @ basis.q[:, -1]
                if abs(gain) > self._tiny:
                    residual -= gain * basis.q[:, -1]
                else:
                    basis.remove(column)
        self._w[basis.members] = basis.solve(target @ basis.q)
        self._record()
