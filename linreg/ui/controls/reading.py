"""The reader's guesses, each with its override, and its questions, each with its answers."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import streamlit as st

from linreg.support.wording import counted
from linreg.tables import Reading, Table
from linreg.tables.formats.dispatch import reading_choices
from linreg.ui.hosting.cache import private
from linreg.ui.hosting.run import plain
from linreg.workflow.project import File

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "cp1252, Western",
    "cp1250": "cp1250, Central European",
    "cp1251": "cp1251, Cyrillic",
    "cp1253": "cp1253, Greek",
    "cp1254": "cp1254, Turkish",
    "mac-roman": "Mac Roman",
    "gb18030": "gb18030 (GBK)",
    "big5": "Big5, Chinese",
    "cp932": "Shift JIS, Japanese",
    "cp949": "cp949, Korean",
}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", "whitespace": "Spaces"}
_DECIMALS = {".": "Point", ",": "Comma"}
_HEADERS = {0: "None"} | {row: f"Row {row}" for row in range(1, 51)}
_COMMON_CODES = ("-200", "-999", "-9999", "999", "9999")
_TYPED = ("encoding", "separator", "header")  # take values that are not listed
_RARER = {
    "date_order": (
        "Dates such as 01/02/2024",
        {"day first": "Day first", "month first": "Month first", "year first": "Year first"},
    ),
    "last_row": ("The last row is", {"data": "Data", "total": "A total"}),
    "blocks": ("Tables under the same names", {"joined": "Joined", "apart": "Apart"}),
}
_MOST_QUESTIONS = 3  # at a time
Then = Callable[[dict[str, Any]], None]


def reading_controls(
    place: str,
    file: File,
    table: Table | None,
    options: Mapping[str, Any],
    then: Then,
) -> None:
    """Draw the options that suit the file, and call `then` with all of them when one changes.

    `table` is the file as read with `options`, or None if it was refused.
    """
    applicable, sheets = _choices(file, table, options.get("sheet"))
    if table is None and not applicable and not sheets:
        return
    used = asdict(table.options) if table else {}

    def bound(name: str, value: object) -> dict[str, Any]:
        key = f"reading_{place}_{name}"
        st.session_state[key] = value
        return {
            "key": key,
            "on_change": lambda: then(_changed(options, name, st.session_state[key])),
        }

    def select(name: str, label: str, labels: Mapping[Any, str], width: Any = "stretch") -> None:
        guess = "Guess"
        if name not in options and used.get(name) is not None:
            guess = (
                f"{labels.get(used[name], 'Row ' * (name == 'header') + str(used[name]))} (guessed)"
            )
        shown = {"": guess, **labels}
        shown.setdefault(value := options.get(name, ""), str(value))
        st.selectbox(
            label,
            shown,
            format_func=lambda option: shown.get(option, str(option)),
            accept_new_options=name in _TYPED,
            width=width,
            **bound(name, value),
        )

    def codes(name: str, label: str, offered: tuple[str, ...] = (), width: Any = "stretch") -> None:
        given = list(options.get(name, ()))
        st.multiselect(
            label,
            list(dict.fromkeys([*given, *offered])),
            accept_new_options=True,
            select_all=False,
            placeholder="Type one",
            width=width,
            **bound(name, given),
        )

    def toggle(name: str, label: str, about: str) -> None:
        st.toggle(label, help=about, **bound(name, options.get(name, False)))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if sheets:
            select("sheet", "Sheet", {name: name for name in sheets}, 220)
        if "encoding" in applicable:
            select("encoding", "Encoding", _ENCODINGS, 205)
        if "separator" in applicable:
            select("separator", "Separator", _SEPARATORS, 185)
        select("decimal", "Decimal mark", _DECIMALS, 170)
        if "header" in applicable:
            select("header", "Names are in", _HEADERS, 165)
        codes("missing", "More codes for missing", _COMMON_CODES, 175)
        has_layout = place == "loaded" and "keep_rows" in applicable
        if has_layout:
            toggle(
                "keep_rows", "Keep totals", "Keep the rows that were taken for totals or remarks."
            )
        with st.popover("More"):
            for name, (label, labels) in _RARER.items():
                if has_layout or name == "date_order":
                    select(name, label, labels)
            codes("not_missing", "Codes that are not missing")
            codes("zero", "Words that stand for 0")
            about = "Labels that differ only in case or spaces are otherwise merged."
            toggle("keep_spellings", "Keep each spelling of a label", about)


def ask_questions(place: str, table: Table, options: Mapping[str, Any], then: Then) -> None:
    """What the file leaves in doubt. A click calls `then` with the options and that answer."""
    for i, question in enumerate(table.questions[:_MOST_QUESTIONS]):
        key = f"question_{place}_{i}"
        with st.container(key=key, horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/help: {plain(question.text)}", width="content")
            for j, answer in enumerate(question.answers):
                st.button(
                    plain(answer.label) + " (as now)" * (j == 0),
                    key=f"answer_{place}_{i}_{j}",
                    on_click=then,
                    args=(Reading(**options).merged(answer.options).keywords(),),
                )
    if (more := len(table.questions) - _MOST_QUESTIONS) > 0:
        st.caption(f"Then {counted(more, 'more question')}.")


def show_notes(table: Table) -> None:
    if table.notes:
        st.markdown("\n".join(f"- {plain(note)}" for note in table.notes))


def _changed(options: Mapping[str, Any], name: str, value: object) -> dict[str, Any]:
    stale = {"header", "last_row"} if name == "sheet" else set()  # they count another sheet's rows
    if name == "header" and isinstance(value, str) and value.isdecimal():
        value = int(value[:9])
    changed = {**options, name: None if value is False else value}
    return {key: v for key, v in changed.items() if key not in stale and v not in ("", [], None)}


def _choices(
    file: File, table: Table | None, sheet: str | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    def find() -> tuple[tuple[str, ...], tuple[str, ...]]:
        return reading_choices(file.data, sheet, table.sheets if table else None)

    return private()("choices", file.digest, sheet).get(find, "Reading")
