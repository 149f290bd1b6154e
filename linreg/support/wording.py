"""Names, lists and counts as they stand in a sentence."""

from collections.abc import Callable, Sequence
from typing import Any

_LISTED = 5
_QUOTED_LENGTH = 60


def quoted(text: object) -> str:
    short = " ".join(str(text)[: 4 * _QUOTED_LENGTH].split())
    return f"“{short[:_QUOTED_LENGTH]}{'…' if len(short) > _QUOTED_LENGTH else ''}”"


def listing(
    items: Sequence[Any],
    show: Callable[[Any], str] = quoted,
    *,
    most: int = _LISTED,
    between: str = ", ",
    last: str = " and ",
) -> str:
    """The first few items in words: “a”, “b” and 3 more."""
    words = [show(item) for item in items[:most]]
    if len(items) > most:
        return f"{between.join(words)} and {len(items) - most:,} more"
    return last.join(filter(None, [between.join(words[:-1]), *words[-1:]]))


def listed(names: Sequence[str], most: int = 8) -> str:
    """Names as a program would write them: 'a', 'b'."""
    return listing(names, "'{}'".format, most=most, last=", ")


def numbered(noun: str, numbers: Any) -> str:
    """Row 3, or rows 3 and 4."""
    return f"{noun}{'s' * (len(numbers) > 1)} {listing(numbers, str)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
