"""The sidebar: data, target, features, split and folds, chosen once for all pages."""

import re
from dataclasses import dataclass
from typing import Any

import streamlit as st

from linreg.datasets import DATASETS
from linreg.design.matrix import MAX_DEGREE
from linreg.errors import LinregError
from linreg.methods.registry import METHODS
from linreg.tables import Role, suggest_roles
from linreg.ui.controls import widgets
from linreg.ui.controls.source import Source, choose_source
from linreg.ui.hosting.cache import Cache
from linreg.ui.hosting.run import plain
from linreg.ui.state import settings
from linreg.workflow.problem import Problem, prepare

_SPLITS = {
    "none": "None: fit all rows",
    "random": "A random share",
    "last": "The last rows",
    "rows": "By row number",
}
_MOST_FEATURES_LISTED = 60
_FOLDS = {"5": "5 folds", "10": "10 folds", "loo": "Leave one out", "holdout": "Hold out 20%"}


@dataclass(frozen=True)
class Workspace:
    source: Source
    recipe: dict[str, Any]  # the keywords to `prepare`
    problem: Problem
    folding: dict[str, Any]  # the keywords to `cross_validate`
    cache: Cache  # keyed on all of the above


def choose_data() -> Workspace:
    return choose_workspace(choose_table())


def choose_table() -> Source:
    with st.sidebar:
        source = choose_source()
        if source.table is None:
            st.caption(DATASETS[source.name])
        return source


def choose_workspace(source: Source) -> Workspace:
    with st.sidebar:
        recipe = _columns(source) | _split(len(source.frame))
        summary = st.container()
        with st.expander("Polynomial terms and scaling", expanded="degree" in settings.chosen()):
            recipe |= _powers(source, recipe)
            label = "Standardise the target"
            if widgets.toggle("standardize_target", label, False, then=forget_fit_settings):
                recipe["standardize_target"] = True
        with st.expander("Cross-validation and seed"):
            folds = widgets.select("folds", "Folds", _FOLDS, "10")
            orders = {"shuffled": "Shuffled", "file": "In file order"}
            order = widgets.select("fold_order", "Rows go into folds", orders, "shuffled")
            seed = widgets.integer("seed", "Seed, for the split and the folds", 0, 0, 2**31)
    settings.show_in_address("seed", seed)
    if settings.chosen().get("split") == ["random"]:
        recipe["seed"] = seed
    if without := left_out_rows(len(source.frame)):
        recipe["without"] = without
        summary.button("Put my rows back", on_click=settings.forget, args=("without",))

    prepared = source.cache(repr(recipe))
    problem = prepared.get(lambda: prepare(source.frame, **recipe), "Preparing the rows")
    with summary:
        _describe(problem, without)
    count = {"loo": "loo", "holdout": 0.2}.get(folds) or min(int(folds), len(problem.y_train))
    folding = {"folds": count, "seed": seed, "shuffle": order == "shuffled"}
    return Workspace(source, recipe, problem, folding, prepared(repr(folding)))


def suggested_roles(source: Source) -> dict[str, Role]:
    return source.cache("roles").get(lambda: suggest_roles(source.frame), "Looking at the columns")


def chosen_columns(source: Source) -> tuple[str | None, list[str]]:
    """The target and the features that the sidebar shows."""
    numbers, suggested = _targets(source)
    target = settings.choice("target", numbers, suggested) if numbers else None
    others, usable = _features(source, target)
    if not _is_wide(source):
        return target, settings.several("features", others, usable)
    return target, _all_but(others, settings.several("except", others, _all_but(others, usable)))


def put_features(source: Source, target: str | None, features: list[str]) -> None:
    if _is_wide(source):
        settings.put("except", _all_but(_features(source, target)[0], features))
    else:
        settings.put("features", features)


def left_out_rows(n: int) -> list[int]:
    return settings.read("without", [], lambda text: row_numbers(text, n))


def row_numbers(text: str, n: int) -> list[int]:
    """Parse "3, 10-12" as rows of a table of n."""
    rows: set[int] = set()
    for part in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").replace(";", " ").split()[:1000]:
        rows.update(_row_range(part, n))
    return sorted(rows)


def forget_fit_settings() -> None:
    """k and λ have the units of the columns, so new columns start from their own best."""
    of_methods = (f"{name}_{part}" for name in METHODS for part in ("value", "from", "to"))
    settings.forget(*of_methods, "along", "at", "ks")


def _row_range(text: str, n: int) -> range:
    ends = re.fullmatch(r"\s*(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?\s*", text)
    if not ends:
        raise ValueError("is not a row number or a range such as 10-20")
    first, last = int(ends[1]), int(ends[2] or ends[1])
    if not 1 <= first <= last <= n:
        raise ValueError(f"is outside rows 1 to {n}")
    return range(first, last + 1)


def _is_wide(source: Source) -> bool:
    """Thousands of features fit neither the sidebar nor a link: name those left out instead."""
    return source.frame.shape[1] > _MOST_FEATURES_LISTED


def _of_kind(source: Source, kinds: str) -> list[str]:
    """Columns by NumPy's letter for their type: i, u and f are numbers, and O is labels."""
    return source.cache("kinds", kinds).get(
        lambda: [name for name, dtype in source.frame.dtypes.items() if dtype.kind in kinds]
    )


def _all_but(names: list[str], unwanted: list[str]) -> list[str]:
    dropped = set(unwanted)
    return [name for name in names if name not in dropped]


def _targets(source: Source) -> tuple[list[str], str]:
    """The columns that can be the target, and the default among them."""
    frame, roles = source.frame, suggested_roles(source)
    categories = settings.several("categories", frame.columns)
    numbers = [name for name in _of_kind(source, "iuf") if name not in categories]
    suggested = (name for name in numbers if roles[name].kind == "target")
    return numbers, next(suggested, numbers[-1] if numbers else "")


def _features(source: Source, target: str | None) -> tuple[list[str], list[str]]:
    """The columns that can be features, and the default among them."""
    roles = suggested_roles(source)
    others = _all_but(_of_kind(source, "iufO"), [target or ""])
    return others, [name for name in others if roles[name].kind != "ignored"]


def _columns(source: Source) -> dict[str, Any]:
    frame, roles = source.frame, suggested_roles(source)
    numbers, suggested = _targets(source)
    if not numbers:
        raise LinregError("No column holds numbers, so there is nothing to predict.")

    def new_target() -> None:
        """A choice of features stays. If the new target was one, the old takes its place."""
        new = settings.chosen()["target"][-1]
        settings.forget("features", "except")
        if features and features != usable:
            put_features(source, new, [target if name == new else name for name in features])
        forget_fit_settings()

    target = widgets.select("target", "Target", numbers, suggested, then=new_target)
    others, usable = _features(source, target)
    name, label, default = "features", "Features", usable
    if _is_wide(source):
        name, label, default = "except", "Features: all columns but", _all_but(others, usable)
    listed = widgets.multiselect(name, label, others, default, then=forget_fit_settings)
    features = chosen_columns(source)[1]
    settings.show_in_address("target", target)
    settings.show_in_address(name, listed or [""])
    unused = ""
    if ignored := [
        n for n in _all_but(list(frame), [target, *features]) if roles[n].kind == "ignored"
    ]:
        named = "; ".join(f"{name} ({roles[name].reason})" for name in ignored[:3])
        more = f"; and {len(ignored) - 3} more" if len(ignored) > 3 else ""
        unused = f"Not used: {named}{more}."
        st.caption(plain(unused))
    if not features:
        remedy = (
            "Choose a feature in the sidebar" if others else "Add a column of numbers or labels"
        )
        raise LinregError(f"There is nothing to predict {target} from. {remedy}. {unused}".strip())
    categories = settings.several("categories", frame.columns)
    forced = [name for name in categories if name in features and source.table is None]
    return {"target": target, "features": features} | ({"categories": forced} if forced else {})


def _split(n: int) -> dict[str, Any]:
    about = (
        "Test rows take no part in fitting or tuning. "
        "Without them, the held-out error comes from cross-validation."
    )
    split = widgets.select("split", "Test rows", _SPLITS, "none", help=about)
    settings.show_in_address("split", split)
    if split == "none":
        return {}
    if split == "rows":
        ranges = {"train": f"1-{max(n // 2, 1)}", "test": f"{n // 2 + 1}-{n}"}
        for column, (side, default) in zip(st.columns(2), ranges.items(), strict=True):
            with column:
                label = f"Rows to {side}"
                ranges[side] = widgets.text(
                    f"{side}_rows", label, default, lambda t: _row_range(t, n)
                )
        return {side: _row_range(text, n) for side, text in ranges.items()}
    percent = widgets.integer("test", "Share of rows to test on, %", 20, 1, 90, step=5)
    settings.show_in_address("test", percent)
    return {"test": percent / 100} | ({"shuffle": False} if split == "last" else {})


def _powers(source: Source, recipe: dict[str, Any]) -> dict[str, Any]:
    numbers = set(_of_kind(source, "iuf")) - set(recipe.get("categories", ()))
    candidates = [name for name in recipe["features"] if name in numbers]
    if not candidates:
        return {}
    feature = widgets.select("power_of", "Powers of", candidates, candidates[0])
    about = "For least squares, ridge and LASSO. LWLR bends without them."
    degree = widgets.integer("degree", "Up to degree", 1, 1, MAX_DEGREE, help=about)
    return {"powers": (feature, degree)} if degree > 1 else {}


def _describe(problem: Problem, without: list[int]) -> None:
    parts = [f"{len(problem.y_train):,} training rows"]
    for count, what in (
        (len(problem.y_test), "test rows"),
        (len(problem.incomplete_rows), "left out for missing values"),
        (len(problem.unseen_rows), "test rows left out for a category that no training row has"),
        (len(without), "left out by you"),
    ):
        if count:
            parts.append(f"{count:,} {what}")
    st.caption(", ".join(parts) + ".")
