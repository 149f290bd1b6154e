"""LASSO: minimise ‖target − columns·w‖² + λ Σ penalties·|w|, exactly, for every λ.

The solution is linear in λ between knots, at which a column enters or leaves. With μ = λ/2 it is
optimal when each column's product with the residual is within ±μ·penalty, and on that bound, with
the sign of w, wherever w is not zero. This is the homotopy of Osborne, Presnell and Turlach (2000),
also known as LARS with the LASSO modification.
"""

from dataclasses import dataclass

import numpy as np

from linreg.solvers.linear.system import Lines, System
from linreg.solvers.linear.updating_qr import UpdatingQR
from linreg.support.arrays import Floats, Ints
from linreg.support.progress import steps

# Coefficients and products below this share of ‖target‖ are rounding error.
_NEGLIGIBLE = 2e-14
_TIED = 1 - 1e-13


@dataclass(frozen=True)
class Knots:
    """The path down to lams[-1]: the active columns and their w at each λ, descending."""

    system: System
    lams: Floats
    members: list[Ints]
    scaled_coefs: list[Floats]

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
        for row, knot in zip(table, np.flatnonzero(needed).tolist(), strict=True):
            row[self.members[knot]] = self.scaled_coefs[knot]
        position = needed.cumsum() - 1
        used = np.flatnonzero(table.any(axis=0))
        table = table[:, used]
        low = table[position[below]]
        between = low + shares[:, None] * (table[position[above]] - low)
        between[np.abs(between) <= _NEGLIGIBLE * self.system.target_norm] = 0
        scaled_coefs = np.zeros((len(lams), len(self.system.norms)))
        scaled_coefs[:, used] = between
        return self.system.lines(scaled_coefs)

    def events(self) -> list[tuple[float, int, bool]]:
        """(λ, column, whether it enters) for each change of the columns in use."""
        supports = [
            set(m[w != 0].tolist()) for m, w in zip(self.members, self.scaled_coefs, strict=True)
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
        # Below the intercept's row, R's diagonal is each column's distance from those before it.
        distances = np.abs(system.columns.diagonal(-1))
        # The last knot falls about as the least distance to the power 1.5.
        weakest *= distances[distances > 100 * system.noise].min(initial=1) ** 1.5
    decades = (2 if terms > system.n else 3) + round(-np.log10(max(weakest, 1e-10)))
    return (largest_lam(system) or 1.0) * 10 ** np.linspace(-decades, 0, 100)


def trace(system: System, lowest: float = 0.0) -> Knots:
    """Follow the path from the largest useful λ to the first knot at or below `lowest`."""
    path = _Homotopy(system)
    # The number of knots is not known ahead, so progress is counted along log λ.
    marks, top = system.max_rank // 8 + 1, path.mu
    span = max(lowest / 2 / top, 1e-4) if top else 1
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        for mark in steps(range(1, marks + 1)):
            goal = max(lowest / 2, top * span ** (mark / marks) if mark < marks else 0)
            while path.lams[-1] > 2 * goal:
                path.step()
    if path.mu == 0:
        path.finish()
    return Knots(system, np.array(path.lams), path.members, path.scaled_coefs)


class _Homotopy:
    """The state at the current knot, and the knots so far."""

    def __init__(self, system: System) -> None:
        self._system, self._qr = system, UpdatingQR(system)
        self._tiny = _NEGLIGIBLE * system.target_norm
        # Each column's product with the residual, and the size that it must pass to enter.
        self._products = system.target @ system.columns
        self._floors = np.full(len(system.norms), self._tiny)
        # For each active column: its coefficient, its sign, and sign × penalty.
        self._active = np.zeros((3, system.max_rank))
        self._tried: set[tuple[int, bytes]] = set()
        self.mu = largest_lam(system) / 2
        self.lams: list[float] = []
        self.members: list[Ints] = []
        self.scaled_coefs: list[Floats] = []
        self._record()

    def _record(self) -> None:
        self.lams.append(2 * self.mu)
        self.members.append(self._qr.members.copy())
        self.scaled_coefs.append(self._active[0, : self._qr.size].copy())

    def step(self) -> None:
        """Go to the next knot, which is at the same λ when columns tie."""
        qr, mu, size = self._qr, self.mu, self._qr.size
        w, signs = self._active[0, :size], self._active[1, :size]
        # As μ falls by 1, w grows by `direction`, and the products fall by `rates`.
        along_q = qr.solve(self._active[2, :size], transposed=True)
        direction, rates = qr.solve(along_q), qr.q.dot(along_q) @ self._system.columns
        fall, leaving = mu, -1

        crossing = ((w + mu * direction) * signs < -self._tiny).nonzero()[0]
        if len(crossing):
            falls = -w[crossing] / direction[crossing]
            first = np.lexsort((qr.members[crossing], falls))[0]
            if falls[first] <= fall:
                fall, leaving = float(falls[first]), int(crossing[first])

        entry = None if qr.full else self._enter(rates, fall, leaving)
        if entry is not None:
            fall, leaving = mu - entry, -1
        self.mu = mu - fall if entry is None else entry
        self._products -= fall * rates
        w += fall * direction
        w[w * signs <= self._tiny] = 0
        if leaving >= 0:
            self._floors[qr.members[leaving]] = self._tiny
            qr.remove(leaving)
            self._active[:, leaving : size - 1] = self._active[:, leaving + 1 : size]
        if self.mu < mu * _TIED:
            self._tried.clear()
        if fall > 0:
            self._record()

    def _enter(self, rates: Floats, fall: float, leaving: int) -> float | None:
        """Add the first column to reach its bound within `fall`, and return the μ at which it does.

        Ties go to the lowest column, leaving or entering: Bland's rule, which cannot cycle.
        """
        qr, penalties, mu = self._qr, self._system.penalties, self.mu
        at_zero = self._products - mu * rates
        sizes, signs = np.abs(at_zero), np.sign(at_zero)
        reached = sizes / np.maximum(penalties - signs * rates, 0)
        reached[sizes <= self._floors] = 0
        rival = (fall, qr.members[leaving] if leaving >= 0 else np.inf)
        while (best := min(reached.item(reached.argmax()), mu)) > 0:
            column, tied = int((reached >= best * _TIED).argmax()), best >= mu * _TIED
            best = mu if tied else best
            if (mu - best, column) > rival:
                break
            # Rounding could still bring a tie round again; a second try is refused.
            attempt = (column, np.sort(qr.members).tobytes() if tied else b"")
            if attempt not in self._tried and qr.add(column):
                if tied:
                    self._tried.add(attempt)
                sign, self._floors[column] = signs.item(column), np.inf
                self._active[:, qr.size - 1] = 0, sign, sign * penalties.item(column)
                return best
            reached[column] = 0
        return None

    def finish(self) -> None:
        """Solve λ = 0 by QR, which resolves collinear columns that products no longer can."""
        qr, target, unused = self._qr, self._system.target, self._system.live.copy()
        unused[qr.members] = False
        residual = target - qr.q @ (target @ qr.q)
        for column in steps(unused.nonzero()[0].tolist()):
            if qr.full or residual @ residual <= self._tiny**2:
                break
            if qr.add(column):
                gain = residual @ qr.q[:, -1]
                if abs(gain) > self._tiny:
                    residual -= gain * qr.q[:, -1]
                else:
                    qr.remove(qr.size - 1)
        self._active[0, : qr.size] = qr.solve(target @ qr.q)
        self._record()
