"""Sentences that tell the user what the reader did."""

from collections.abc import Callable, Sequence
from typing import Any

_LISTED = 5
_QUOTED_LENGTH = 60


class Notes:
    """Collects sentences. The same remark about many columns becomes one sentence."""

    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._remarks: dict[str, tuple[list[str], str]] = {}

    def add(self, sentence: str) -> None:
        self._sentences.append(sentence)

    def left_out(self, rows: Any, reason: str) -> None:
        """Record rows of the file that are not data."""
        if len(rows):
            self.add(f"Left out {numbered('row', rows)} of the file: {reason}.")

    def about(self, column: str, remark: str, example: str = "") -> None:
        self._remarks.setdefault(remark, ([], example))[0].append(column)

    def sentences(self) -> tuple[str, ...]:
        remarks = [
            f"In {listing(columns)}, {remark}{f' ({example})' if example else ''}."
            for remark, (columns, example) in self._remarks.items()
        ]
        return (*self._sentences, *remarks)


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
