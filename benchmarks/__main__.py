"""Run the benchmarks and print their results as Markdown."""

import argparse
import importlib
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path

import psutil

PARTS = ["library", "accuracy", "memory", "browser", "scale", "load"]
PARTS_WITH_ROWS = ["library", "memory"]
PACKAGES = ["numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "glum", "streamlit"]


def processor() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())


def describe_machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    packages = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"{processor()}, {os.cpu_count()} cores, {memory:.0f} GB, {platform.system()} "
        f"{platform.machine()}; load average {psutil.getloadavg()[0]:.1f} at the start.\n"
        f"Python {platform.python_version()}, {packages}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="part", help=f"default: {' '.join(PARTS)}")
    parser.add_argument(
        "--rows",
        default="",
        metavar="REGEX",
        help="in library and memory, run only the rows that match, such as 'ridge.*abalone'",
    )
    arguments = parser.parse_args()
    for part in set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {part!r}; choose from {', '.join(PARTS)}")

    print(describe_machine(), flush=True)
    failures = []
    for part in arguments.parts or (PARTS_WITH_ROWS if arguments.rows else PARTS):
        print(f"\n## {part.capitalize()}\n", flush=True)
        run = importlib.import_module(f"benchmarks.{part}").main
        try:
            run(arguments.rows) if part in PARTS_WITH_ROWS else run()
        except SystemExit as stop:  # A part that fails does not keep the others from running.
            if stop.code:
                failures.append(f"{part}: {stop.code}")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
