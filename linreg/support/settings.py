"""Typed settings. Each has a name in a link and a label on a control, and is written as text."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, TypeVar

from linreg.support.wording import quoted

T = TypeVar("T")
Link = dict[str, list[str]]  # as in a query string


class PastLimit(ValueError):
    def __init__(self, reason: str, limit: float) -> None:
        super().__init__(reason)
        self.limit = limit


@dataclass(frozen=True)
class Setting(Generic[T]):
    name: str
    label: str
    default: T
    _: KW_ONLY
    help: str | None = None

    def parse(self, texts: Sequence[str]) -> T:
        """The value of a link's texts, or a ValueError that says why there is none."""
        try:
            return self._parse(texts[-1])
        except ValueError as reason:
            reason.args = (f"{quoted(texts[-1])} {reason}",)
            raise

    def _parse(self, text: str) -> Any:
        return text


@dataclass(frozen=True)
class Flag(Setting[bool]):
    def _parse(self, text: str) -> bool:
        if text not in ("true", "false"):
            raise ValueError("is neither true nor false")
        return text == "true"


@dataclass(frozen=True)
class OneOf(Setting[str]):
    choices: Mapping[str, str]  # value -> label

    def _parse(self, text: str) -> str:
        if text not in self.choices:
            raise ValueError("is not one of the choices")
        return text


@dataclass(frozen=True)
class Several(Setting[Sequence[str]]):
    """Some of the `choices`, in their order; or, without them, any texts."""

    choices: Sequence[str] | None = None

    def parse(self, texts: Sequence[str]) -> list[str]:
        given = dict.fromkeys(filter(None, texts))
        if self.choices is None:
            return list(given)
        if unknown := given.keys() - set(self.choices):
            raise ValueError(f"{quoted(min(unknown))} is not one of the choices")
        return [choice for choice in self.choices if choice in given]


@dataclass(frozen=True)
class Number(Setting[T]):
    """A whole number if the default is an int."""

    low: T
    high: T
    step: T | None = None

    def _parse(self, text: str) -> float:
        value = parse_number(text, self.low, self.high)
        if not isinstance(self.default, int):
            return value
        if not value.is_integer():
            raise ValueError("is not a whole number")
        return int(value)


@dataclass(frozen=True)
class Typed(Setting[str]):
    """Text, kept as it was typed. `meaning` reads it, or raises ValueError with the reason."""

    meaning: Callable[[str], Any] = str

    def _parse(self, text: str) -> str:
        self.meaning(text)
        return text


def as_texts(value: object) -> list[str]:
    """A value as a link holds it."""
    if isinstance(value, list | tuple):
        return [text for item in value for text in as_texts(item)] or [""]
    if isinstance(value, bool):
        return [str(value).lower()]
    return [repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)]


def parse_number(text: str, low: Any, high: Any) -> float:
    """A number as people type it: with a decimal comma or a true minus sign too."""
    whole, comma, rest = text.strip().lstrip("-−+").partition(",")
    if comma and len(rest) == 3 and rest.isdigit() and whole.strip("0"):
        raise ValueError(f"could mean {whole}{rest} or {whole}.{rest}")
    try:
        value = float(text.replace("−", "-").replace(",", "."))
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise ValueError("is not a number")
    if value < low:
        raise PastLimit("is not above 0" if value <= 0 < low < 1e-9 else f"is below {low:g}", low)
    if value > high:
        raise PastLimit(f"is above {high:g}", high)
    return value
