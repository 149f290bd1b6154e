"""Timing linreg and its peers in turns, and comparing their answers."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median
from typing import Any

import numpy as np

from benchmarks.report import difference
from linreg.support.arrays import Ints

Run = Callable[[], tuple[float, Any]]  # seconds, and the answer

ROUNDS = 7
FEWEST_ROUNDS = 3
ENOUGH_SECONDS = 8.0
TURN_SECONDS = 0.05
OUTCLASSED = 1.5
QUICK_SECONDS = 0.25


@dataclass
class Entrant:
    name: str
    run: Run
    tolerance: float = 1e-9
    compare: Callable[[Any, Any], float] = difference  # of its answer and ours
    extrapolated: bool = False
    approximate: bool = False  # shown for context, and never the peer to beat
    times: list[float] = field(default_factory=list)
    difference: float = 0.0

    @property
    def seconds(self) -> float:
        return median(self.times)

    @property
    def agrees(self) -> bool:
        return self.difference <= self.tolerance

    def take_turn(self) -> None:
        """Quick calls repeat, so that each entrant is timed with its own data in the cache."""
        times = [self.run()[0]]
        while sum(times) < TURN_SECONDS:
            times.append(self.run()[0])
        self.times.append(median(times))


def timed(call: Callable[..., Any], *arguments: Any) -> Run:
    def run() -> tuple[float, Any]:
        start = time.perf_counter()
        answer = call(*arguments)
        return time.perf_counter() - start, answer

    return run


def extrapolated(run_at: Callable[[Ints], Run], sample: Ints, points: int) -> Run:
    """The time for all points, on the line through the times for two and for the sample.

    The line keeps a peer's set-up from being counted once for each point.
    """

    def run() -> tuple[float, Any]:
        few, _ = run_at(sample[:2])()
        seconds, answer = run_at(sample)()
        return seconds + max(seconds - few, 0) * (points - len(sample)) / (len(sample) - 2), answer

    return run


def fastest(peers: list[Entrant]) -> Entrant | None:
    """The peer to beat."""
    exact = [peer for peer in peers if peer.agrees and not peer.approximate]
    return min(exact, key=lambda peer: peer.seconds, default=None)


def compete(ours: Entrant, peers: list[Entrant]) -> None:
    """Fill in every entrant's times, and each peer's difference from our answer."""
    answer = np.asarray(ours.run()[1])
    for peer in peers:
        seconds, theirs = peer.run()
        peer.difference = peer.compare(theirs, answer)
        # A slow call is not repeated just to warm it up.
        peer.times.append(seconds) if seconds > 1 else peer.take_turn()

    best = fastest(peers)
    slowest = max(OUTCLASSED * best.seconds, QUICK_SECONDS) if best else 0
    close = [peer for peer in peers if peer.seconds < slowest]
    for peer in close:
        peer.times.clear()
    start = time.perf_counter()
    for done in range(ROUNDS):
        if done >= FEWEST_ROUNDS and time.perf_counter() - start > ENOUGH_SECONDS:
            break
        for entrant in ours, *close:
            entrant.take_turn()
