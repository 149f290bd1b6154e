"""Which columns of the visitor's table are the target and the features, and in what terms.

A formula, where one is set, says it all. Otherwise the target and the features are settings.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from linreg.design import notation
from linreg.design.formula import Formula
from linreg.errors import LinregError
from linreg.support.settings import OneOf, Several
from linreg.support.wording import quoted
from linreg.tables.roles import Role, column_roles, roles_for_target
from linreg.ui.state import settings
from linreg.ui.state.files import Loaded
from linreg.workflow import links, term_edits

# Thousands of features fit neither the sidebar nor a link: past this, those left out are named.
_MOST_FEATURES_LISTED = 60
_FEW_FEATURES = 20  # are listed, however wide the table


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
    if (asked := formula(data)) and asked.response:
        suggested = [asked.response.column]
    return replace(links.TARGET, choices={name: name for name in names}, default=suggested[0])


def feature_setting(data: Loaded, target: str) -> Several:
    """It lists the features or, in a wide table, the other columns."""
    others, asked = _candidates(data, target), formula(data)
    usable = list(asked.features) if asked else _default_features(data, target)
    if lists_omitted(data):
        return replace(links.EXCEPT, choices=others, default=all_but(others, usable))
    return replace(links.FEATURES, choices=others, default=usable)


def chosen(data: Loaded) -> tuple[str, list[str]]:
    """The target, or "" if no column can be one, and the features."""
    if (asked := formula(data)) and asked.response:
        return asked.response.column, list(asked.features)
    target = settings.get(target_setting(data)) if numbers(data) else ""
    return target, listed_features(data, target)


def listed_features(data: Loaded, target: str) -> list[str]:
    """As the control of `feature_setting` has them."""
    listed = settings.get(feature_setting(data, target))
    return all_but(_candidates(data, target), listed) if lists_omitted(data) else list(listed)


def formula(data: Loaded) -> Formula | None:
    """The one that is set, if any."""

    def meaning(text: str) -> Formula | None:
        try:
            return _checked(data, text) if text.strip() else None
        except LinregError as refusal:
            raise ValueError(f"is refused ({str(refusal).removesuffix('.')})") from None

    found: Formula | None = settings.meaning(replace(links.FORMULA, meaning=meaning))
    return found


def model(data: Loaded) -> Formula:
    """The formula that is set, or that of the target and the features."""
    return formula(data) or term_edits.plain_formula(*chosen(data))


def formula_text(data: Loaded) -> str:
    if formula(data):
        return settings.text(links.FORMULA)
    plain = model(data)
    key = data.cache("written", plain.response, plain.features, weight_column())
    return key.get(lambda: _written(data, plain))


def put_model(data: Loaded, new: Formula, text: str = "") -> None:
    """Keep it in the simplest settings that can hold it. `text` is how the visitor wrote it."""
    assert new.response
    settings.forget(links.FORMULA, links.TARGET, links.FEATURES, links.EXCEPT)
    if new.terms and not term_edits.is_plain(new):
        settings.put(links.FORMULA, text or _written(data, new))
    else:
        settings.put(links.TARGET, new.response.column)
        put_features(data, new.response.column, list(new.features))


def put_typed_formula(data: Loaded, text: str) -> None:
    put_model(data, _checked(data, text), text.strip())


def adopt_link(data: Loaded) -> None:
    """A formula overrules a link's target and features. `degree` is short for a formula."""
    naming = links.TARGET, links.FEATURES, links.EXCEPT
    if formula(data) and any(setting.name in settings.chosen() for setting in naming):
        settings.forget(*naming)
    if (degree := settings.get(links.DEGREE)) > 1:
        usable = set(numbers(data))
        if names := {name: name for name in chosen(data)[1] if name in usable}:
            name = settings.get(replace(links.POWER_OF, choices=names, default=next(iter(names))))
            put_model(data, model(data).with_powers(name, degree))
        settings.forget(links.DEGREE, links.POWER_OF)


def put_features(data: Loaded, target: str, features: list[str]) -> None:
    """The terms of those that stay are kept."""
    if asked := formula(data):
        put_model(data, term_edits.with_columns(asked, target, features))
    elif is_wide(data) and len(features) > _FEW_FEATURES:
        settings.forget(links.FEATURES)
        settings.put(links.EXCEPT, all_but(_candidates(data, target), features))
    else:
        settings.forget(links.EXCEPT)
        settings.put(links.FEATURES, features)


def follow_target(data: Loaded, old: str, features: list[str], new: str) -> None:
    """Default features give way to the new target's.

    The visitor's own choice stays, less what only the new target rules out. If the new target was
    a feature, the old takes its place.
    """
    settings.forget(links.FEATURES, links.EXCEPT)
    if formula(data) or (features and features != _default_features(data, old)):
        before, after = suggested_roles(data, old), suggested_roles(data, new)
        kept = [old if name == new else name for name in features]
        ruled_out = [n for n in kept if after[n].kind == "ignored" != before[n].kind]
        if (kept := all_but(kept, ruled_out)) or formula(data):
            put_features(data, new, kept or _default_features(data, new))


def weight_column() -> str:
    """The column whose cells are the weights, or "". It is not a feature by default."""
    return settings.text(links.WEIGHTS) if settings.text(links.WEIGHTING) in ("", "column") else ""


def is_wide(data: Loaded) -> bool:
    return data.frame.shape[1] > _MOST_FEATURES_LISTED


def lists_omitted(data: Loaded) -> bool:
    """Whether the columns that are not in use are listed, in place of the features."""
    if asked := formula(data):
        return is_wide(data) and len(asked.features) > _FEW_FEATURES
    return is_wide(data) and links.FEATURES.name not in settings.chosen()


def all_but(names: Iterable[str], unwanted: Iterable[str]) -> list[str]:
    dropped = set(unwanted)
    return [name for name in names if name not in dropped]


def _checked(data: Loaded, text: str) -> Formula:
    found = notation.parse(text, data.frame.columns, [*filter(None, [weight_column()])])
    assert found.response
    if (target := found.response.column) not in numbers(data):
        raise LinregError(f"The target {quoted(target)} must be a column of numbers.")
    if unusable := all_but(found.features, _candidates(data, target)):
        raise LinregError(f"{quoted(unusable[0])} holds no numbers, labels or dates.")
    if not found.terms:
        raise LinregError("The formula needs at least one feature.")
    return found


def _written(data: Loaded, new: Formula) -> str:
    return term_edits.written(new, all_but(data.frame.columns, [weight_column()]))


def _default_features(data: Loaded, target: str) -> list[str]:
    roles = suggested_roles(data, target)
    usable = [name for name in _candidates(data, target) if roles[name].kind != "ignored"]
    return all_but(usable, [weight_column()]) or usable


def _candidates(data: Loaded, target: str) -> list[str]:
    return all_but(_of_kind(data, "iufOM"), [target])


def _of_kind(data: Loaded, kinds: str) -> list[str]:
    """Columns by NumPy's letter for their type: i, u and f are numbers, O is labels and M dates."""
    return data.cache("kinds", kinds).get(
        lambda: [name for name, dtype in data.frame.dtypes.items() if dtype.kind in kinds]
    )
