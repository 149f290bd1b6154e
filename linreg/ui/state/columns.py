"""Which columns of the visitor's table are the target and the features."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from linreg.support.settings import OneOf, Several
from linreg.tables.roles import Role, column_roles, roles_for_target
from linreg.ui.state import settings
from linreg.ui.state.files import Loaded
from linreg.workflow import links

# Thousands of features fit neither the sidebar nor a link: past this, those left out are named.
_MOST_FEATURES_LISTED = 60


def suggested_roles(data: Loaded, target: str = "") -> dict[str, Role]:
    """For this target; with none, of each column by itself."""
    doing = "Looking at the columns"
    roles = data.cache("roles").get(lambda: column_roles(data.frame), doing)
    if not target:
        return roles
    return data.cache("roles", target).get(
        lambda: roles_for_target(data.frame, target, roles), doing
    )


def categories(data: Loaded) -> Sequence[str]:
    """The columns that the visitor has made categories."""
    return settings.get(replace(links.CATEGORIES, choices=list(data.frame.columns)))


def numbers(data: Loaded) -> list[str]:
    return all_but(_of_kind(data, "iuf"), categories(data))


def target_setting(data: Loaded) -> OneOf:
    names, roles = numbers(data), suggested_roles(data)
    suggested = [name for name in names if roles[name].kind == "target"] or names[-1:] or [""]
    return replace(links.TARGET, choices={name: name for name in names}, default=suggested[0])


def feature_setting(data: Loaded, target: str) -> Several:
    """It lists the features or, in a wide table, the other columns."""
    others, usable = _candidates(data, target), _default_features(data, target)
    if is_wide(data):
        return replace(links.EXCEPT, choices=others, default=all_but(others, usable))
    return replace(links.FEATURES, choices=others, default=usable)


def chosen(data: Loaded) -> tuple[str, list[str]]:
    """The target, or "" if no column can be one, and the features."""
    target = settings.get(target_setting(data)) if numbers(data) else ""
    listed = settings.get(feature_setting(data, target))
    return target, all_but(_candidates(data, target), listed) if is_wide(data) else list(listed)


def put_features(data: Loaded, target: str, features: list[str]) -> None:
    if is_wide(data):
        settings.put(links.EXCEPT, all_but(_candidates(data, target), features))
    else:
        settings.put(links.FEATURES, features)


def follow_target(data: Loaded, old: str, features: list[str], new: str) -> None:
    """Default features give way to the new target's.

    The visitor's own choice stays, less what only the new target rules out. If the new target was
    a feature, the old takes its place.
    """
    settings.forget(links.FEATURES, links.EXCEPT)
    if features and features != _default_features(data, old):
        before, after = suggested_roles(data, old), suggested_roles(data, new)
        kept = [old if name == new else name for name in features]
        ruled_out = [n for n in kept if after[n].kind == "ignored" != before[n].kind]
        if kept := all_but(kept, ruled_out):
            put_features(data, new, kept)


def weight_column() -> str:
    """The column whose cells are the weights, or "". It is not a feature by default."""
    return settings.text(links.WEIGHTS) if settings.text(links.WEIGHTING) in ("", "column") else ""


def is_wide(data: Loaded) -> bool:
    return data.frame.shape[1] > _MOST_FEATURES_LISTED


def all_but(names: Iterable[str], unwanted: Iterable[str]) -> list[str]:
    dropped = set(unwanted)
    return [name for name in names if name not in dropped]


def _default_features(data: Loaded, target: str) -> list[str]:
    roles = suggested_roles(data, target)
    usable = [name for name in _candidates(data, target) if roles[name].kind != "ignored"]
    return all_but(usable, [weight_column()]) or usable


def _candidates(data: Loaded, target: str) -> list[str]:
    return all_but(_of_kind(data, "iufO"), [target])


def _of_kind(data: Loaded, kinds: str) -> list[str]:
    """Columns by NumPy's letter for their type: i, u and f are numbers, and O is labels."""
    return data.cache("kinds", kinds).get(
        lambda: [name for name, dtype in data.frame.dtypes.items() if dtype.kind in kinds]
    )
