"""Each column's summary and role. A role is kept in the same settings that the sidebar uses."""

import pandas as pd
import streamlit as st

from linreg.figures.engine.text import number, shorten
from linreg.support.settings import Several
from linreg.tables import summarize
from linreg.tables.summary import kind_of
from linreg.ui.controls.cells import sparse_width
from linreg.ui.hosting.run import plain
from linreg.ui.state import columns, settings
from linreg.ui.state.files import Loaded
from linreg.workflow import links

_ROLES = ("target", "number", "category", "date", "ignored")
_STATISTICS = {"mean": "Mean", "sd": "SD", "min": "Min", "median": "Median", "max": "Max"}


def current_roles(loaded: Loaded) -> dict[str, str]:
    target, features = columns.chosen(loaded)
    labelled, used = set(settings.get(links.CATEGORIES)), set(features)
    roles = {}
    for name, dtype in loaded.frame.dtypes.items():
        kind = "number" if dtype.kind in "iuf" and name not in labelled else "category"
        kind = "date" if dtype.kind == "M" and name not in labelled else kind
        roles[name] = "target" if name == target else kind if name in used else "ignored"
    return roles


def assign_role(loaded: Loaded, name: str, role: str) -> str | None:
    """Write the settings that give a column its role, or return why it cannot have it."""
    roles, kind = current_roles(loaded), kind_of(loaded.frame[name])
    if role in ("target", "number") and kind != "number" and loaded.table is None:
        return f"“{name}” holds labels, not numbers."
    if role == "date" and kind != "date":
        return f"“{name}” was not read as dates."
    old_target, features = columns.chosen(loaded)
    # A column that has yet to be read as numbers cannot be judged as a target.
    follows = role == "target" and name in columns.numbers(loaded)
    if role == "target":
        roles = {other: "number" if was == "target" else was for other, was in roles.items()}
    elif roles[name] == "target":
        if not (numbers := [other for other in roles if roles[other] == "number"]):
            return f"“{name}” is the only column of numbers in use. Choose another target first."
        roles[numbers[-1]] = "target"
    roles[name] = role

    wanted = role if role in ("category", "date") else "number"
    labelled = name in settings.get(links.CATEGORIES)
    if role != "ignored" and wanted != ("category" if labelled else kind):
        _set_member(links.CATEGORIES, name, wanted == "category")
        _set_member(links.NUMBERS, name, wanted == "number" and loaded.table is not None)
    if target := next((other for other in roles if roles[other] == "target"), ""):
        settings.put(links.TARGET, target)
    if follows:
        columns.follow_target(loaded, old_target, features, name)
    else:
        used = [other for other in roles if roles[other] not in ("target", "ignored")]
        columns.put_features(loaded, target, used)
    settings.forget_fit()
    return None


def role_table(loaded: Loaded, names: list[str]) -> None:
    """The summaries of these columns, with a role that can be changed."""
    summary = loaded.cache("summary", *names).get(
        lambda: summarize(loaded.frame[names]), "Summarising"
    )
    roles = current_roles(loaded)
    suggested = columns.suggested_roles(loaded, columns.chosen(loaded)[0])
    reasons = [suggested[name].reason for name in names]
    table = pd.DataFrame(
        {
            "Column": [shorten(name, 80) for name in names],
            "Role": [roles[name] for name in names],
            "Left out by default": [reason and f"It {reason}" for reason in reasons],
            "Missing": summary["missing"].to_numpy(),
            "Distinct": summary["distinct"].to_numpy(),
            **{
                label: ["" if pd.isna(value) else number(value, 8) for value in summary[name]]
                for name, label in _STATISTICS.items()
            },
            "Most common": [shorten(label, 80) for label in summary["most common"].fillna("")],
        }
    )
    # A new key for each edit clears the editor, which then shows the roles as they are.
    key = f"roles_{st.session_state.get('role_edits', 0)}_{hash((loaded.cache.key, *names)):x}"

    def store() -> None:
        st.session_state["role_edits"] = st.session_state.get("role_edits", 0) + 1
        for row, cells in st.session_state[key]["edited_rows"].items():
            if cells.get("Role") in _ROLES and (
                why := assign_role(loaded, names[int(row)], cells["Role"])
            ):
                st.session_state["role_refusal"] = why

    if refusal := st.session_state.pop("role_refusal", None):
        st.warning(plain(refusal))
    right = {
        label: st.column_config.TextColumn(alignment="right") for label in _STATISTICS.values()
    }
    role = st.column_config.SelectboxColumn(options=_ROLES, required=True, width=100)
    why_not = st.column_config.TextColumn(width=sparse_width(list(table["Left out by default"])))
    st.data_editor(
        table.loc[:, (table != "").any()],
        column_config={"Role": role, "Left out by default": why_not, **right},
        disabled=[label for label in table if label != "Role"],
        hide_index=True,
        height="content",
        key=key,
        on_change=store,
    )


def _set_member(setting: Several, name: str, member: bool) -> None:
    names = [other for other in settings.get(setting) if other != name] + [name] * member
    if names:
        settings.put(setting, names)
    else:
        settings.forget(setting)
