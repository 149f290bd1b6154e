"""What the visitor has set. It follows them across pages, and the address always holds it.

Values are kept as a link writes them. Reading one checks it: a bad value is dropped, with a notice,
and the default stands.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import streamlit as st

from linreg.methods.registry import METHODS
from linreg.support.settings import Link, PastLimit, Setting, Typed, as_texts
from linreg.ui.hosting.run import current, notice, went_back_or_forward
from linreg.workflow import links

T = TypeVar("T")
Named = Setting[Any] | str
# From a page's link to what k or lam stands for there, where that is not the link's method's.
ShortNames = Callable[[Link], dict[str, str]]
_LONGEST_DEFAULT = 1500  # characters; servers refuse very long addresses
_other_link: ContextVar[Link] = ContextVar("other_link")


def chosen() -> Link:
    """The settings that the visitor, or their link, has set."""
    values: Link = st.session_state.setdefault("settings", {})
    return _other_link.get(values)


@contextmanager
def reading_only(link: Link) -> Iterator[None]:
    """Within it, settings are read from this link, a bad one raises, and no control is drawn."""
    token = _other_link.set(dict(link))
    try:
        yield
    finally:
        _other_link.reset(token)


def is_reading_only() -> bool:
    return _other_link.get(None) is not None


def current_scenes() -> dict[str, str]:
    """Name -> digest of the scenes drawn since settings were last forgotten."""
    scenes: dict[str, str] = st.session_state.setdefault("current_scenes", {})
    return scenes


def get(setting: Setting[T]) -> T:
    if is_reading_only():
        return setting.parse(texts) if (texts := chosen().get(setting.name)) else setting.default
    if setting.name not in chosen() and not _has_moved(setting):
        return setting.default
    texts, accepted = chosen()[setting.name], st.session_state.setdefault("accepted", {})
    try:
        value = setting.parse(texts)
        accepted[setting.name] = texts
        return value
    except ValueError as reason:
        # A good value that a new limit has cut off goes to that limit.
        if isinstance(reason, PastLimit) and accepted.get(setting.name) == texts:
            chosen()[setting.name] = as_texts(reason.limit)
            return get(setting)
        del chosen()[setting.name]
        name = current.get().aliases.get(setting.name, setting.name)
        notice(f"{name} = {reason}, so the default is used.")
        return setting.default


def _has_moved(setting: Setting[Any]) -> bool:
    """Note the default for saving. Where a project was saved with another, that is chosen."""
    default = as_texts(setting.default)
    if (saved := st.session_state.get("saved_defaults", {}).pop(setting.name, default)) != default:
        chosen()[setting.name] = saved
    elif (run := current.get(None)) and setting.name not in links.READING:
        run.defaults[setting.name] = default
    return bool(saved != default)


def meaning(setting: Typed) -> Any:
    return setting.meaning(get(setting))


def text(setting: Named, link: Link | None = None) -> str:
    """As it stands, unchecked; "" if it is not set."""
    return (chosen() if link is None else link).get(_name(setting), [""])[-1]


def put(setting: Named, value: object) -> None:
    chosen()[_name(setting)] = as_texts(value)
    st.session_state["settings_changed"] = True


def forget(*settings: Named) -> None:
    for setting in settings:
        chosen().pop(_name(setting), None)
    current_scenes().clear()
    st.session_state["settings_changed"] = True


def forget_values() -> None:
    """k and λ have the units of the terms and the target, so new ones start from their own best."""
    for method in METHODS.values():
        forget(links.value_name(method), *links.slider_ends(method))
    forget("at", "ks")


def forget_fit() -> None:
    """For new columns."""
    forget_values()
    forget("along", "by")


def keep_only(names: Collection[str]) -> None:
    forget(*(name for name in chosen() if name not in names))


def replace_all(link: Link, saved_defaults: Link) -> None:
    """A project's settings. Its defaults are checked against today's as the page reads them."""
    keep_only(())
    chosen().update(link)
    st.session_state["saved_defaults"] = dict(saved_defaults)


def show_in_address(link: Link) -> None:
    """Write defaults into the address too, so that a link outlasts a change of them."""
    for name, texts in link.items():
        if sum(len(name) + 3 * len(text) for text in texts) < _LONGEST_DEFAULT:
            current.get().in_use[name] = texts


def read_address(own: ShortNames) -> dict[str, str]:
    """Adopt an address that the visitor brought: a link, or the browser's Back button.

    Returns setting -> its short name in the address.
    """
    address = _address()
    link = _implied_method(address, own) | address
    short = _short_names(link, own)
    changed_here = st.session_state.pop("settings_changed", False)
    # An action sent before the last rewrite reached the browser still bears the address before it.
    stale = address in st.session_state.get("replaced", ()) and not went_back_or_forward()
    if address and not (changed_here or stale) and address != st.session_state.get("address"):
        # A k or lam that the link's method lacks is kept for the first method that has it.
        for method in METHODS.values():
            short = links.short_name(method) | short
        named = {short[name]: texts for name, texts in link.items() if name in short}
        st.session_state["settings"] = {n: t for n, t in link.items() if n not in short} | named
        st.session_state["address"] = address
    return {setting: name for name, setting in short.items()}


def write_address(own: ShortNames) -> None:
    link = current.get().in_use | chosen()
    short = {setting: name for name, setting in _short_names(link, own).items()}
    address = {short.get(name, name): texts for name, texts in link.items()}
    if address != _address():
        st.session_state["replaced"] = [_address(), *st.session_state.get("replaced", ())[:2]]
        st.query_params.from_dict(address)
    st.session_state["address"] = address
    st.session_state.pop("settings_changed", None)
    st.session_state.pop("saved_defaults", None)


def _implied_method(address: Link, own: ShortNames) -> Link:
    """A k or lam that the page does not claim means the first method that has it."""
    unclaimed = address.keys() - own(address).keys()
    meant = [
        name for name, method in METHODS.items() if unclaimed & links.short_name(method).keys()
    ]
    return {links.METHOD.name: meant[:1]} if meant else {}


def _short_names(link: Link, own: ShortNames) -> dict[str, str]:
    return links.short_name(METHODS.get(text(links.METHOD, link))) | own(link)


def _address() -> Link:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _name(setting: Named) -> str:
    return setting if isinstance(setting, str) else setting.name
