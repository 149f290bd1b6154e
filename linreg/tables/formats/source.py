"""The bytes of a source, and the limits on their size."""

import io
import os
from typing import BinaryIO

from linreg.errors import LinregError
from linreg.support.limits import limits

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO


def read_bytes(source: Source) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        check_bytes(memoryview(source).nbytes)
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        try:
            file = open(os.path.expanduser(source), "rb")  # noqa: SIM115
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise LinregError(f"Cannot open {str(source)[:200]!r}: {reason}.") from error
        with file:
            check_bytes(os.fstat(file.fileno()).st_size)
            return read_bytes(file)
    if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        raise LinregError(
            f"The source must be a path, bytes or a binary file, not {type(source).__name__}."
        )
    # A pipe or socket hands over its bytes in pieces, and has no size to ask for.
    content = io.BytesIO()
    while piece := source.read(2**22):
        check_bytes(content.tell() + len(piece))
        content.write(piece)
    return content.getvalue()


def check_bytes(size: int, what: str = "The file") -> None:
    if size > limits().bytes:
        raise LinregError(f"{what} is larger than the limit of {limits().megabytes} MB.")


def check_shape(rows: int, columns: int) -> None:
    most = limits()
    if columns > most.columns:
        raise LinregError(f"The table has more columns than the limit of {most.columns:,}.")
    if rows * columns > most.cells:
        raise LinregError(
            f"The table spans {rows:,} rows and {columns:,} columns; "
            f"the limit is {most.cells:,} cells."
        )
