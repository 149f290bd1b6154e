"""Names, lists and counts as they stand in a sentence."""

from collections.abc import Callable, Sequence
from typing import Any

_LISTED = 5
_QUOTED_LENGTH = 60


def quoted(text: object) -> str:
    short = " ".join(str(text)[: 4 * _QUOTED_LENGTH].split())
    return f"“{short[:_QUOTED_LENGTH]}{'…' if len(short) > _QUOTED_LENGTH else ''}”"


def listing(items: Sequence[Any], show: Callable[[Any], str] = quoted) -> str:
    """The first few items in words: “a”, “b” and 3 more."""
    words = [show(item) for item in items[:_LISTED]]
    if len(items) > _LISTED:
        words.append(f"{len(items) - _LISTED:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def numbered(noun: str, numbers: Any) -> str:
    """Row 3, or rows 3 and 4."""
    return f"{noun}{'s' * (len(numbers) > 1)} {listing(numbers, str)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
