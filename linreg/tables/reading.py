"""The options of `read_table`, defined once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin

from linreg.errors import LinregError
from linreg.support.wording import listing

WHITESPACE = "whitespace"
_SEPARATORS = (WHITESPACE, "\t", *(chr(code) for code in range(32, 127) if chr(code) != '"'))


@dataclass(frozen=True)
class Reading:
    """How to read a file. A default leaves the matter to the reader.

    A code in `missing`, `not_missing` or `zero` holds for every column, or for one: "age=99".
    """

    encoding: str | None = None
    separator: str | None = None  # one character, or "whitespace"
    decimal: Literal[".", ","] | None = None
    header: int | None = None  # the row of the file that holds the names, from 1; 0 for none
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    zero: tuple[str, ...] = ()  # words that stand for 0
    numbers: tuple[str, ...] = ()  # names of columns, as are the next two
    categories: tuple[str, ...] = ()
    verbatim: tuple[str, ...] = ()  # text exactly as written
    date_order: Literal["day first", "month first", "year first"] | None = None
    blocks: Literal["joined", "apart"] | None = None  # tables under the same names
    last_row: Literal["data", "total"] | None = None
    keep_rows: bool = False  # those that look like totals, details or comments
    keep_spellings: bool = False  # labels that differ only in case or spaces

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if get_origin(field.type) is tuple:
                object.__setattr__(self, name, _texts(value))
            elif value is not None and (wanted := _unmet(name, field.type, value)):
                raise LinregError(f"{name} must be {wanted}, not {value!r}.")
        if both := sorted({*self.numbers} & {*self.categories}):
            raise LinregError(f"{listing(both)} cannot be both numbers and categories.")

    def merged(self, options: Mapping[str, Any]) -> "Reading":
        """With further options, such as an answer's: lists are extended, the rest replaced."""
        lists = {name: old for name in options if isinstance(old := getattr(self, name), tuple)}
        longer: dict[str, Any] = {name: old + _texts(options[name]) for name, old in lists.items()}
        return replace(self, **{**options, **longer})

    def keywords(self) -> dict[str, Any]:
        """The options that are set, for `read_table`: each a str, int, bool or list of str."""
        given = {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in given.items()}


def _unmet(name: str, kind: Any, value: Any) -> str:
    """What an option must be, if it is not."""
    if name == "separator" and value not in _SEPARATORS:
        return f'"{WHITESPACE}" or one ASCII character other than a quote'
    if name == "header" and (type(value) is bool or not isinstance(value, Integral) or value < 0):
        return "a row number from 1, or 0 for none"
    choices = (True, False) if kind is bool else get_args(get_args(kind)[0])
    if choices and value not in choices:
        return " or ".join(map(repr, choices))
    return "a name" if kind == str | None and not isinstance(value, str) else ""


def _texts(items: Any) -> tuple[str, ...]:
    several = items if isinstance(items, Iterable) and not isinstance(items, str) else [items]
    texts = (number_text(item) if isinstance(item, Real) else str(item).strip() for item in several)
    return tuple(dict.fromkeys(texts))


def number_text(number: Any) -> str:
    text = repr(float(number)).removesuffix(".0")
    # A fourth decimal keeps 9.999 from being read as thousands.
    return text + "0" if len(text.partition(".")[2]) == 3 and "e" not in text else text
