"""Size limits. One environment variable, LINREG_MAX_MB, lowers them together."""

import os
from dataclasses import dataclass

from linreg.errors import LinregError

SETTING = "LINREG_MAX_MB"
_MAX_MB = 200
_CELLS_PER_MB = 250_000


@dataclass(frozen=True)
class Limits:
    megabytes: int
    columns: int = 10_000

    @property
    def bytes(self) -> int:
        return self.megabytes * 2**20

    @property
    def cells(self) -> int:
        return self.megabytes * _CELLS_PER_MB


def limits() -> Limits:
    """The limits in force."""
    text = os.environ.get(SETTING, str(_MAX_MB))
    if not (text.isdecimal() and 1 <= int(text) <= _MAX_MB):
        raise LinregError(f"{SETTING} must be a whole number from 1 to {_MAX_MB}, not {text!r}.")
    return Limits(int(text))
