"""The part that each column plays in a model, until the user says otherwise."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from linreg.support.limits import limits
from linreg.tables.summary import kind_of

_KEY_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|zip|zip ?code|postcode)$|^id[\W_])|[a-z]I[Dd]$|编号$"
)
_COUNTER_NAME = re.compile(
    r"(?i)no|nr|num|number|index|idx|row|row ?names?|obs|case|record|serial|subject|patient"
    r"|participant|sample|#|序号|unnamed: \d+|(?:row|s[lr]?|serial)[._ ]*(?:no|nr|num|number)"
)
_TARGET_NAME = re.compile(r"^[yY]$| Y$")
_NO_NAME = re.compile(r"column \d+")
_QUANTITY_NAME = re.compile(
    r"(?i)(?<![a-z])(?:[xt]|time|second|minute|hour|day|week|month|quarter|year|period|trend|age"
    r"|dose|size|level|rank|step)s?(?![a-z])"
)
_MANY_ROWS, _MOST_LABELS = 10, 500


@dataclass(frozen=True)
class Role:
    kind: Literal["target", "number", "category", "ignored"]
    reason: str = ""  # why a column is ignored


def suggest_roles(frame: pd.DataFrame) -> dict[str, Role]:
    """A role for each column. The target is a number column named y, or else the last."""
    roles: dict[str, Role] = {}
    counters = []
    for place, (name, column) in enumerate(frame.items()):
        roles[name] = _role(str(name), column)
        if roles[name].kind == "number" and _counts_rows(str(name), column, first=place == 0):
            counters.append(name)
    # A column that counts 1, 2, 3 is the feature when there is no other.
    for name in counters:
        kinds = [role.kind for other, role in roles.items() if other != name]
        if "number" in kinds and kinds.count("number") + kinds.count("category") > 1:
            roles[name] = Role("ignored", "numbers the rows")
    if usable := [name for name, role in roles.items() if role.kind == "number"]:
        named = [name for name in usable if _TARGET_NAME.search(str(name))]
        roles[(named or usable)[-1]] = Role("target")
    return roles


def _role(name: str, column: pd.Series) -> Role:
    kind = kind_of(column)
    if kind == "date":
        return Role("ignored", "holds dates")
    if kind == "number":
        values = column.to_numpy(float, na_value=np.nan)
        values = values[np.isfinite(values)]
    else:
        values = pd.factorize(column)[0]
        values = values[values >= 0]
    if not len(values):
        return Role("ignored", "is empty")
    if 2 * len(values) < len(column):
        return Role("ignored", f"is {1 - len(values) / len(column):.0%} empty")
    if values.min() == values.max():
        return Role("ignored", "has the same value in every row")
    if kind == "number":
        is_key = _KEY_NAME.search(name) and not (values % 1).any()
        return Role("ignored", "looks like an ID") if is_key else Role("number")
    labels = int(values.max()) + 1
    if labels == len(values) or (2 * labels > len(values) and labels > _MANY_ROWS):
        return Role("ignored", "has a different label in most rows")
    if labels > _MANY_ROWS and _KEY_NAME.search(name):
        return Role("ignored", "looks like an ID")
    if labels > _MOST_LABELS or 2 * labels * len(column) > limits().cells:
        return Role("ignored", f"has {labels:,} different labels")
    return Role("category")


def _counts_rows(name: str, column: pd.Series, first: bool) -> bool:
    """Whether a column numbers the rows. One named x, day or dose is data, whatever it holds."""
    named = _COUNTER_NAME.fullmatch(name.rstrip("."))
    unexplained = len(column) >= _MANY_ROWS and not _QUANTITY_NAME.search(name)
    if not named and not (first and (unexplained or _NO_NAME.fullmatch(name))):
        return False
    values = column.dropna().to_numpy(float)
    if not named:
        return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())
    # Rows may since have been removed or sorted.
    distinct = len(pd.unique(values)) == len(values)
    in_order = (np.diff(values) > 0).all() or len(values) >= _MANY_ROWS
    return distinct and bool(in_order) and np.array_equal(values, values.round())
