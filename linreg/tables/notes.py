"""What the reader tells the user, and what it asks."""

from dataclasses import dataclass
from typing import Any

from linreg.support.wording import listing, numbered


@dataclass(frozen=True)
class Answer:
    label: str
    options: dict[str, Any]  # keywords of `read_table`, for `Reading.merged`


@dataclass(frozen=True)
class Question:
    """A doubt that the file does not settle. The first answer is the reading in force."""

    text: str
    answers: tuple[Answer, ...]

    @property
    def options(self) -> tuple[str, ...]:
        """The keywords of `read_table` that settle it."""
        return tuple(dict.fromkeys(name for answer in self.answers for name in answer.options))

    def __str__(self) -> str:
        answers = "; ".join(f"{answer.label}: {answer.options}" for answer in self.answers)
        return f"{self.text} {answers}"


class Notes:
    """Collects sentences and questions. The same one about many columns is given once."""

    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._remarks: dict[str, tuple[list[str], str]] = {}
        self._doubts: dict[tuple[str, ...], tuple[str, list[str], list[dict[str, Any]]]] = {}

    def add(self, sentence: str) -> None:
        self._sentences.append(sentence)

    def left_out(self, rows: Any, reason: str) -> None:
        """Record rows of the file that are not data."""
        if len(rows):
            self.add(f"Left out {numbered('row', rows)} of the file: {reason}.")

    def about(self, column: str, remark: str, example: str = "") -> None:
        self._remarks.setdefault(remark, ([], example))[0].append(column)

    def ask(self, text: str, answers: dict[str, dict[str, Any]], column: str = "") -> None:
        """`answers` has the options for each label, the reading in force first."""
        _, columns, shared = self._doubts.setdefault((*answers,), (text, [], [*answers.values()]))
        columns.extend(filter(None, [column]))
        for known, options in zip(shared, answers.values(), strict=True):
            for name, value in options.items():
                if isinstance(value, list):
                    known[name] = list(dict.fromkeys(known[name] + value))

    def sentences(self) -> tuple[str, ...]:
        remarks = [
            f"In {listing(columns)}, {remark}{f' ({example})' if example else ''}."
            for remark, (columns, example) in self._remarks.items()
        ]
        return (*self._sentences, *remarks)

    def questions(self) -> tuple[Question, ...]:
        return tuple(
            Question(
                f"In {listing(columns)}, {text}" if columns else text,
                tuple(map(Answer, labels, options)),
            )
            for labels, (text, columns, options) in self._doubts.items()
        )
