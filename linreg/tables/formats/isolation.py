"""Run a parser in a process of its own, so that no file can crash or exhaust the server."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from linreg.errors import LinregError
from linreg.support.limits import limits

_SECONDS = 120
_BYTES_PER_CELL = 32
_OUT_OF_MEMORY = re.compile(rb"Cell limit exceeded|memory allocation|MemoryError|bad_alloc")
_ENVIRONMENT = {
    # Threads and Arrow's own allocator reserve address space, which is what the cap counts.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


def run_isolated(
    arguments: list[str], data: bytes, damaged: str, too_large: str, overhead: int = 2**28
) -> bytes:
    """What Python prints with these arguments and `data` as input, or one of the two refusals.

    `overhead` is the memory that the process needs for its libraries.
    """
    most = limits()
    with subprocess.Popen(
        [sys.executable, "-B", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=Path(__file__).parents[3],  # where -m finds this copy of the package
        env=os.environ | _ENVIRONMENT,
    ) as process:
        try:
            _cap_memory(process.pid, _BYTES_PER_CELL * most.cells + 2 * most.bytes + overhead)
            output, errors = process.communicate(data, _SECONDS)
        except subprocess.TimeoutExpired as error:
            raise LinregError(
                f"The file took over {_SECONDS} s to read. Save it as CSV."
            ) from error
        finally:
            process.kill()
    if process.returncode:
        message = too_large if _OUT_OF_MEMORY.search(errors) else damaged
        raise LinregError(message) from RuntimeError(errors[-4000:].decode(errors="replace"))
    return output


def _cap_memory(process: int, size: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(OSError, ValueError):  # the host may have set a lower cap already
            resource.prlimit(process, resource.RLIMIT_CORE, (0, 0))
            resource.prlimit(process, resource.RLIMIT_AS, (size, size))
