"""The speed of linreg's public calls beside the fastest peer that gives the same answer."""

import re
from collections.abc import Iterator

from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks.cases import CASES, Case
from benchmarks.contest import Entrant, compete, fastest
from benchmarks.r_session import r_session
from benchmarks.report import duration, print_table, three_digits

HEADER = ["Work", "Input", "linreg", "Fastest peer", "Difference", "Speed-up", "Target"]
LEGEND = """\
Times are medians of turns taken in alternation, on one thread; R's are by R's own clock. A peer
that takes over 0.25 s, and 1.5 times as long as the fastest, gets one turn. ~ marks a time
extrapolated from a sample of the points or bandwidths. The difference is the largest between the
peer's numbers and linreg's, as a share of the largest number. Peers get their input in column
order, which suits them, outside the timing; linreg gets it in row order. Ridge and the LASSO path
include standardising; the other rows have none.
"""


def describe(peer: Entrant) -> str:
    return f"{peer.name} {'~' if peer.extrapolated else ''}{duration(peer.seconds)}"


def outcome(case: Case, ours: Entrant, best: Entrant | None) -> list[str]:
    if best is None:
        return ["none agrees", "", "", ""]
    ratio = best.seconds / ours.seconds
    verdict = "none"
    if case.target:
        verdict = f"{case.target}x, {'met' if ratio >= case.target else '**missed**'}"
    return [describe(best), f"{best.difference:.0e}", f"{three_digits(ratio)}x", verdict]


def main(rows: str = "") -> None:
    others: list[list[str]] = []
    disagreements: list[str] = []

    def measure() -> Iterator[list[str]]:
        for case in CASES:
            if not re.search(rows, f"{case.work} {case.input}", re.IGNORECASE):
                continue
            ours, *peers = case.entrants(*case.data(), r)
            compete(ours, peers)
            best = fastest(peers)
            rest = [
                f"{describe(peer)} ({peer.difference:.0e})" for peer in peers if peer is not best
            ]
            if rest:
                others.append([case.work, case.input, ", ".join(rest)])
            disagreements.extend(
                f"{peer.name} differs by {peer.difference:.1e} on {case.work}, {case.input}"
                for peer in peers
                if not peer.agrees
            )
            yield [case.work, case.input, duration(ours.seconds), *outcome(case, ours, best)]

    with threadpool_limits(1), r_session() as r:
        pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
        blas = " and ".join(sorted(f"{pool['internal_api']} {pool['version']}" for pool in pools))
        print(f"NumPy and SciPy on {blas or 'the BLAS of the system'}.")
        print(f"{r.ask('versions()')}.\n" if r else "R is not installed: its peers are left out.\n")
        print_table(HEADER, measure())
    print(LEGEND)
    print_table(["Work", "Input", "Other peers (difference)"], others)
    if disagreements:
        raise SystemExit("; ".join(disagreements))
