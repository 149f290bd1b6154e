"""Row blocks, which keep temporary arrays small and long loops cancellable."""

from collections.abc import Iterator

from linreg.support.progress import steps

CACHE_CELLS = 2**16


def row_blocks(rows: int, width: int, cells: int = CACHE_CELLS) -> Iterator[slice]:
    """Slices that cover `rows` rows of `width` numbers, about `cells` numbers at a time."""
    size = max(1, cells // max(1, width))
    for start in steps(range(0, rows, size)):
        yield slice(start, min(start + size, rows))
