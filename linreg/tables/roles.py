"""The part that each column plays in a model, until the user says otherwise."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.limits import limits
from linreg.tables.restating import restating
from linreg.tables.summary import kind_of

_KEY_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|zip|zip ?code|postcode)$|^id[\W_])|[a-z]I[Dd]$|编号$"
)
# Names that only suggest a key, as PID and Invoice No do. The values must bear them out.
_RUN_ON_ID = re.compile(
    r"(?i)(?<![a-z])(?!(?:[a-z]*(?:[ao]|ac|lip|flu|liqu|sol|val|hum|hybr|cov)|b|gr|m)id$)[a-z]+id$"
)
_REFERENCE_NAME = re.compile(
    r"(?:^|[\W_]|[a-z](?=[A-Z]))(?i:no|nr|num|number|code|key|ref|account|phone|ssn|#)\.?$"
)
_COUNTER_NAME = re.compile(
    r"(?i)no|nr|num|number|index|idx|row|row ?names?|obs|case|record|serial|subject|patient"
    r"|participant|sample|order|#|序号|unnamed: \d+|(?:row|s[lr]?|serial)[._ ]*(?:no|nr|num|number)"
)
_TARGET_NAME = re.compile(r"^[yY]$| Y$")
_NO_NAME = re.compile(r"column \d+")
_QUANTITY_NAME = re.compile(
    r"(?i)(?<![a-z])(?:[xt]|time|second|minute|hour|day|week|month|quarter|year|period|trend|age"
    r"|dose|size|level|rank|step)s?(?![a-z])"
)
_MANY_ROWS, _LONG_TABLE, _MOST_LABELS = 10, 50, 500
_COMMON_SHARE, _COMMON_COUNT = 0.02, 3  # of blanks in a category
_KEPT_SHARE = 0.9  # of the rows that have a target


@dataclass(frozen=True)
class Role:
    kind: Literal["target", "number", "category", "date", "ignored"]
    reason: str = ""  # why a column is ignored
    blank_level: bool = False  # whether a blank in this category is a level of its own


def suggest_roles(frame: pd.DataFrame) -> dict[str, Role]:
    """A role for each column. The target is a number column named y, or else the last."""
    roles = column_roles(frame)
    target = next((name for name, role in roles.items() if role.kind == "target"), None)
    return roles if target is None else roles_for_target(frame, target, roles)


def roles_for_target(
    frame: pd.DataFrame, target: str, roles: Mapping[str, Role] | None = None
) -> dict[str, Role]:
    """The same for a target that you choose. `roles` is `column_roles(frame)`, if it is at hand."""
    if target not in frame.columns or kind_of(frame[target]) != "number":
        raise LinregError(f"The table has no column of numbers named {target!r}.")
    found = {
        name: Role("number") if role.kind == "target" else role
        for name, role in (roles or column_roles(frame)).items()
    } | {target: Role("target")}
    if not (known := frame[target].notna()).all():
        # A column is not empty for being blank where the target is.
        for name in frame.columns[2 * frame.count() < len(frame)].drop(target, errors="ignore"):
            found[name] = _role(str(name), frame[name][known])
    features = [name for name, role in found.items() if role.kind in ("number", "category")]
    # An exact relation is the subject of a table that holds nothing else.
    if len(copies := restating(frame, target, features)) < len(features):
        found |= dict.fromkeys(copies, Role("ignored", "restates the target"))
    if not features:  # a series: a value and its dates
        dated = (name for name in frame.columns if frame[name].dtype.kind == "M")
        found |= {n: Role("date") for n in islice((n for n in dated if frame[n].nunique() > 1), 1)}
    return found | _keeping_rows(frame, target, found)


def _keeping_rows(frame: pd.DataFrame, target: str, roles: dict[str, Role]) -> dict[str, Role]:
    """The changes of role that keep most of the rows that have a target."""
    blanks = frame.isna().to_numpy()[frame[target].notna().to_numpy()]
    total, counts, names = len(blanks), blanks.sum(axis=0), list(frame.columns)
    kinds = np.array([roles[name].kind for name in names])
    labelled = np.array([dtype.kind not in "iufMm" for dtype in frame.dtypes])
    levels = labelled & (counts >= max(_COMMON_SHARE * total, _COMMON_COUNT))
    changes = {names[j]: replace(roles[names[j]], blank_level=True) for j in np.flatnonzero(levels)}
    used_levels = np.flatnonzero(levels & (kinds == "category"))
    only_gap = blanks[:, (kinds == "number") & (counts > 0)].sum(axis=1) == 1

    # Even in the smallest table, one row is not worth a whole feature.
    lost, allowed = np.zeros(total, bool), max(total - math.ceil(_KEPT_SHARE * total), 1)
    features = (kinds == "number") | (kinds == "category")
    at_risk = np.flatnonzero(features & ~levels & (counts > 0))
    has_feature = len(at_risk) < features.sum()
    # The fullest columns have the first claim on the rows that may be lost.
    for j in at_risk[np.argsort(counts[at_risk], kind="stable")]:
        name, more = names[j], lost | blanks[:, j]
        # Nor may one column take most of a blank level: a garage's age, the houses with no garage.
        taken = blanks[np.ix_(blanks[:, j] & only_gap, used_levels)].sum(axis=0)
        if np.count_nonzero(more) <= allowed and (2 * taken <= counts[used_levels]).all():
            lost = more
        elif labelled[j]:
            changes[name] = replace(roles[name], blank_level=True)
        elif has_feature:
            reason = f"is blank in {counts[j]:,} of {total:,} rows, which would be lost"
            changes[name] = Role("ignored", reason)
        else:  # one feature stays, whatever it costs
            lost, allowed = more, counts[j]
        has_feature = True
    return changes


def column_roles(frame: pd.DataFrame) -> dict[str, Role]:
    """What each column is, judged by itself, and the likely target."""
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
    # A category's blanks can be a level: most houses have no pool, and so no pool quality.
    blank_level = kind == "category" and len(values) >= _MANY_ROWS
    if 2 * len(values) < len(column) and not blank_level:
        return Role("ignored", f"is {1 - len(values) / len(column):.0%} empty")
    ticks = blank_level and len(values) < _KEPT_SHARE * len(column)
    if values.min() == values.max() and not ticks:
        return Role("ignored", "has the same value in every row")
    if kind == "number":
        return Role("ignored", "looks like an ID") if _is_key(name, values) else Role("number")
    labels = int(values.max()) + 1
    if labels == len(values) or (2 * labels > len(values) and labels > _MANY_ROWS):
        return Role("ignored", "has a different label in most rows")
    if labels > _MANY_ROWS and _KEY_NAME.search(name):
        return Role("ignored", "looks like an ID")
    if labels > _MOST_LABELS or 2 * labels * len(column) > limits().cells:
        return Role("ignored", f"has {labels:,} different labels")
    return Role("category")


def _is_key(name: str, values: Floats) -> bool:
    """Whether these are whole numbers that name things and measure nothing."""
    plain, run_on = _KEY_NAME.search(name), _RUN_ON_ID.search(name)
    if not (plain or run_on or _REFERENCE_NAME.search(name)) or (values % 1).any():
        return False
    if plain or run_on:
        return bool(plain) or len(name) == 3 or len(pd.unique(values)) > max(len(values) / 2, 5)
    # References are all different, and of one length or given out in turn.
    alike = len(f"{values.min():.0f}") == len(f"{values.max():.0f}") > 4
    dense = np.ptp(values) < 2 * len(values)
    return bool(alike or dense) and len(pd.unique(values)) == len(values) >= _LONG_TABLE


def _counts_rows(name: str, column: pd.Series, first: bool) -> bool:
    """Whether a column numbers the rows. One named x, day or dose is data, whatever it holds."""
    named = _COUNTER_NAME.fullmatch(name.rstrip("."))
    unexplained = len(column) >= _MANY_ROWS and not _QUANTITY_NAME.search(name)
    anywhere = unexplained and len(column) >= _LONG_TABLE and not _TARGET_NAME.search(name)
    if not (named or anywhere or (first and (unexplained or _NO_NAME.fullmatch(name)))):
        return False
    values = column.to_numpy(float, na_value=np.nan)
    values = values[np.isfinite(values)]
    if anywhere and not named:  # in any order
        low, count = values.min(), len(values)
        spans = low in (0, 1) and values.max() == low + count - 1
        return spans and np.array_equal(np.sort(values), low + np.arange(count))
    if not named:
        return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())
    # Rows may since have been removed or sorted.
    distinct = len(pd.unique(values)) == len(values)
    in_order = (np.diff(values) > 0).all() or len(values) >= _MANY_ROWS
    return distinct and bool(in_order) and np.array_equal(values, values.round())
