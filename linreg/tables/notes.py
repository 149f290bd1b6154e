"""Sentences that tell the user what the reader did."""

from typing import Any

from linreg.support.wording import listing, numbered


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
