"""The view's settings. They follow the visitor across pages, and the address always holds them.

Each is a list of strings, as in a query string. Reading one checks it: a bad value is dropped,
with a notice, and the default stands.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TypeVar

import streamlit as st

from linreg.figures.engine.text import shorten
from linreg.ui.hosting.run import current, notice

T = TypeVar("T")
Values = dict[str, list[str]]
_LONGEST_DEFAULT = 1500  # characters; servers refuse very long addresses


def chosen() -> Values:
    """The settings that the visitor, or their link, has set."""
    values: Values = st.session_state.setdefault("settings", {})
    return values


def current_scenes() -> dict[str, str]:
    """Name -> digest of the scenes drawn since settings were last forgotten."""
    scenes: dict[str, str] = st.session_state.setdefault("current_scenes", {})
    return scenes


def put(name: str, value: object) -> None:
    items = value if isinstance(value, list | tuple) else [value]
    chosen()[name] = [_as_text(item) for item in items] or [""]
    st.session_state["settings_changed"] = True


def forget(*names: str) -> None:
    for name in names:
        chosen().pop(name, None)
    current_scenes().clear()
    st.session_state["settings_changed"] = True


def keep_only(names: Collection[str]) -> None:
    forget(*(name for name in chosen() if name not in names))


def show_in_address(name: str, value: object) -> None:
    """Write a default into the address too, so that a link outlasts a change of defaults."""
    texts = [_as_text(item) for item in (value if isinstance(value, list) else [value])]
    if sum(len(name) + 3 * len(text) for text in texts) < _LONGEST_DEFAULT:
        current.get().in_use[name] = texts


def alias(name: str, public: str) -> None:
    """On this page, the address calls the setting `name` by a shorter name."""
    current.get().aliases[name] = public
    if public in chosen():
        chosen()[name] = chosen().pop(public)


def read(name: str, default: T, parse: Callable[[str], T]) -> T:
    """`parse` raises ValueError with the reason, in words that follow the value."""
    if name not in chosen():
        return default
    text = chosen()[name][-1]
    try:
        return parse(text)
    except ValueError as reason:
        del chosen()[name]
        public = current.get().aliases.get(name, name)
        notice(f"{public} = “{shorten(text, 40)}” {reason}, so the default is used.")
        return default


def choice(name: str, options: Collection[str], default: str) -> str:
    def parse(text: str) -> str:
        if text not in options:
            raise ValueError("is not one of the choices")
        return text

    return read(name, default, parse)


def flag(name: str, default: bool) -> bool:
    return choice(name, ("true", "false"), _as_text(default)) == "true"


def number(name: str, default: float, low: float, high: float) -> float:
    return read(name, default, lambda text: parse_number(text, low, high))


def integer(name: str, default: int, low: int, high: int) -> int:
    def parse(text: str) -> int:
        if not (value := parse_number(text, low, high)).is_integer():
            raise ValueError("is not a whole number")
        return int(value)

    return read(name, default, parse)


def several(name: str, options: Iterable[str] | None, default: Sequence[str] = ()) -> list[str]:
    """A list, in the order of `options`; or, without them, of any texts."""
    if name not in chosen():
        return list(default)
    given = dict.fromkeys(text for text in chosen()[name] if text)
    known = list(given) if options is None else [option for option in options if option in given]
    if unknown := given.keys() - set(known):
        del chosen()[name]
        notice(f"{name}: there is no “{shorten(min(unknown), 40)}”, so the default is used.")
        return list(default)
    return known


def parse_number(text: str, low: float, high: float) -> float:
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
        raise ValueError("is not above 0" if value <= 0 < low < 1e-9 else f"is below {low:g}")
    if value > high:
        raise ValueError(f"is above {high:g}")
    return value


def read_address() -> None:
    """Adopt an address that the visitor brought: a link, or the browser's Back button."""
    address = _address()
    changed_here = st.session_state.pop("settings_changed", False)
    if address and not changed_here and address != st.session_state.get("address"):
        st.session_state["settings"] = address
        st.session_state["address"] = _address()


def write_address() -> None:
    run = current.get()
    address = {run.aliases.get(name, name): v for name, v in (run.in_use | chosen()).items()}
    if address != _address():
        st.query_params.from_dict(address)
    st.session_state["address"] = address
    st.session_state.pop("settings_changed", None)


def _address() -> Values:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)
