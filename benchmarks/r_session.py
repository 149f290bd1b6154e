"""One R process that runs, and times, the functions in peers.R."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import which
from typing import Any

import numpy as np

from linreg.support.arrays import Floats

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


@dataclass
class RSession:
    process: subprocess.Popen[str]
    folder: Path

    def ask(self, expression: str) -> str:
        assert self.process.stdin and self.process.stdout
        print(expression, file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        if not reply:
            raise SystemExit(f"R stopped at {expression}")
        return reply.strip()

    def has(self, package: str) -> bool:
        return self.ask(f"requireNamespace('{package}', quietly = TRUE)") == "TRUE"

    def put(self, **arrays: Any) -> None:
        """Give R these variables."""
        for name, values in arrays.items():
            array = np.atleast_1d(np.asarray(values, float))
            array.ravel(order="F").tofile(self.folder / "numbers")
            self.ask(f"receive('{name}', c({', '.join(map(str, array.shape))}))")

    def time(self, call: str) -> tuple[float, Floats]:
        """Seconds by R's own clock, and the answer in R's column order."""
        seconds = float(self.ask(f"timed(function() {call})"))
        return seconds, np.fromfile(self.folder / "numbers")


@contextmanager
def r_session() -> Iterator[RSession | None]:
    """R on one thread, or None where it is not installed."""
    if not which("Rscript"):
        yield None
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            ["Rscript", Path(__file__).with_name("peers.R"), Path(folder, "numbers")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | ONE_THREAD,
        ) as process,
    ):
        yield RSession(process, Path(folder))
