"""Which columns of the visitor's table are the target and the features."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from linreg.support.settings import OneOf, Several
from linreg.tables import Role, suggest_roles
from linreg.ui.state import settings
from linreg.ui.state.files import Loaded
from linreg.workflow import links

# Thousands of features fit neither the sidebar nor a link: past this, those left out are named.
_MOST_FEATURES_LISTED = 60


def suggested_roles(data: Loaded) -> dict[str, Role]:
    return data.cache("roles").get(lambda: suggest_roles(data.frame), "Looking at the columns")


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
    roles, others = suggested_roles(data), _candidates(data, target)
    usable = [name for name in others if roles[name].kind != "ignored"]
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


def is_wide(data: Loaded) -> bool:
    return data.frame.shape[1] > _MOST_FEATURES_LISTED


def all_but(names: Iterable[str], unwanted: Iterable[str]) -> list[str]:
    dropped = set(unwanted)
    return [name for name in names if name not in dropped]


def _candidates(data: Loaded, target: str) -> list[str]:
    return all_but(_of_kind(data, "iufO"), [target])


def _of_kind(data: Loaded, kinds: str) -> list[str]:
    """Columns by NumPy's letter for their type: i, u and f are numbers, and O is labels."""
    return data.cache("kinds", kinds).get(
        lambda: [name for name, dtype in data.frame.dtypes.items() if dtype.kind in kinds]
    )
