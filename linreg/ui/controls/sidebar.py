"""The sidebar: target, features, split and folds, chosen once for all pages."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from linreg.errors import LinregError
from linreg.support.settings import Typed
from linreg.support.wording import listing
from linreg.ui.controls.source import choose_table
from linreg.ui.controls.terms import choose_terms, terms_in_use
from linreg.ui.controls.weights import choose_weights
from linreg.ui.controls.widgets import control
from linreg.ui.hosting.run import plain
from linreg.ui.state import columns, settings
from linreg.ui.state.files import Loaded
from linreg.ui.state.workspace import Workspace
from linreg.workflow import links
from linreg.workflow.analysis import Analysis, Split, Variables


def choose_data() -> Workspace:
    return choose_workspace(choose_table())


def choose_workspace(data: Loaded) -> Workspace:
    with st.sidebar:
        variables, rows = _variables(data), _test_rows(len(data.frame))
        summary = st.container()
        formula = columns.formula(data)
        # It opens for a link with a formula, and must not shut when the last term is undone.
        st.session_state["terms_open"] = bool(formula) or st.session_state.get("terms_open", False)
        with st.expander("Terms and formula", st.session_state["terms_open"]):
            choose_terms(data)
            transformed = formula and formula.response and formula.response.function
            scaled = not transformed and control(links.STANDARDIZE_TARGET, then=settings.forget_fit)
        weighted = bool(settings.text(links.WEIGHTS) or settings.text(links.WEIGHTING))
        with st.expander("Weights, folds and seed", weighted):
            weights = choose_weights(data, variables.target, list(variables.features))
            folds, order = _folds(in_time_order=rows["kind"] == "last")
            seed = control(links.SEED)
    if without := settings.meaning(without_setting(data)):
        summary.button("Put my rows back", on_click=settings.forget, args=(links.WITHOUT,))
    analysis = Analysis(
        data.source,
        replace(variables, standardize_target=scaled),
        Split(**rows, without=without, folds=folds, fold_order=order, seed=seed),
        weights=weights,
    )
    settings.show_in_address(links.to_link(analysis))
    workspace = Workspace.of(data, analysis)
    summary.caption(_row_counts(workspace))
    if weighting := workspace.problem.weighting:
        summary.caption(plain(f"Fits and scores are weighted by {weighting.label}."))
    return workspace


def without_setting(data: Loaded) -> Typed:
    return replace(links.WITHOUT, meaning=partial(links.row_ranges, n=len(data.frame)))


def _variables(data: Loaded) -> Variables:
    if not columns.numbers(data):
        raise LinregError("No column holds numbers, so there is nothing to predict.")

    def new_target() -> None:
        columns.follow_target(data, target, features, settings.text(links.TARGET))
        settings.forget_fit()

    def new_features() -> None:
        if columns.formula(data):
            columns.put_features(data, target, columns.listed_features(data, target))
        settings.forget_fit()

    columns.adopt_link(data)
    target = control(columns.target_setting(data), then=new_target)
    listing_features = columns.feature_setting(data, target)
    control(listing_features, then=new_features)
    # Its place is always there, so that the controls below it are not drawn anew.
    in_use = st.empty()
    if formula := columns.formula(data):
        in_use.caption(terms_in_use(formula))
    features, roles, unused = columns.chosen(data)[1], columns.suggested_roles(data, target), ""
    others = columns.all_but(data.frame.columns, [target, *features])
    if ignored := [f"{n} ({roles[n].reason})" for n in others if roles[n].kind == "ignored"]:
        unused = f"Not used: {listing(ignored, str, most=5, between='; ', last='; ')}."
        st.caption(plain(unused))
    if not features:
        remedy = "Choose a feature in the sidebar"
        remedy = remedy if listing_features.choices else "Add a column of numbers or labels"
        raise LinregError(f"There is nothing to predict {target} from. {remedy}. {unused}".strip())
    return variables_as_set(data)


def variables_as_set(data: Loaded) -> Variables:
    target, features = columns.chosen(data)
    roles, omitted = columns.suggested_roles(data, target), None
    if columns.lists_omitted(data):
        omitted = tuple(settings.get(columns.feature_setting(data, target)))
    # A file's categories are a matter of how it is read.
    labelled = [n for n in columns.categories(data) if n in features and data.table is None]
    variables = Variables(
        target, tuple(features), omitted, tuple(labelled), settings.text(links.FORMULA).strip()
    )
    return _with_blanks(variables, [name for name in features if roles[name].blank_level])


def _with_blanks(variables: Variables, suggested: list[str]) -> Variables:
    """Say in which categories a blank is a level, and let the visitor undo that."""
    if not suggested:
        return variables
    # A category that is not in use keeps its setting.
    choices = list(dict.fromkeys([*suggested, *settings.get(links.DROP_BLANKS)]))
    setting = replace(links.DROP_BLANKS, choices=choices)
    levels = columns.all_but(suggested, settings.get(setting))
    if levels and not settings.is_reading_only():
        st.caption(plain(f"A blank is a level of its own in {listing(levels, str, most=3)}."))
    dropped = control(setting, then=settings.forget_fit, placeholder="No category")
    return replace(variables, blank_levels=tuple(levels), drop_blanks=tuple(dropped))


def _test_rows(n: int) -> dict[str, Any]:
    kind = control(links.SPLIT)
    if kind != "rows":
        return {"kind": kind} | ({} if kind == "none" else {"percent": control(links.PERCENT)})
    halves = (links.TRAIN_ROWS, f"1-{max(n // 2, 1)}"), (links.TEST_ROWS, f"{n // 2 + 1}-{n}")
    parse, ranges = partial(links.row_range, n=n), []
    for place, (setting, default) in zip(st.columns(2), halves, strict=True):
        with place:
            ranges.append(parse(control(replace(setting, default=default, meaning=parse))))
    return {"kind": kind, "train": ranges[0], "test": ranges[1]}


def _folds(in_time_order: bool) -> tuple[str, str]:
    if not in_time_order:
        return control(links.FOLDS), control(links.FOLD_ORDER)
    choices = {name: label for name, label in links.FOLDS.choices.items() if name != "loo"}
    if settings.text(links.FOLDS) == "loo":
        settings.forget(links.FOLDS)
    folds = control(replace(links.FOLDS, choices=choices))
    st.caption(
        "The test rows are the last ones, so the rows are taken to be in time order. Each fold "
        "lies in the later half of the training rows, and is predicted from earlier rows only."
    )
    return folds, settings.get(links.FOLD_ORDER)


def _row_counts(workspace: Workspace) -> str:
    problem, without = workspace.problem, workspace.analysis.recipe.get("without", ())
    counts = {
        "training rows": problem.y_train,
        "test rows": problem.y_test,
        "left out for missing values": problem.incomplete_rows,
        "test rows left out for a category that no training row has": problem.unseen_rows,
        "left out for a weight of 0": problem.weightless_rows,
        "left out by you": without,
    }
    return ", ".join(f"{len(rows):,} {what}" for what, rows in counts.items() if len(rows)) + "."
