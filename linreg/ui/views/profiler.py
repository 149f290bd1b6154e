"""What if: the first typed row on Predict, with a slider for each feature."""

import streamlit as st

from linreg.figures.charts.profiles import profile_scene
from linreg.figures.engine.scene import Scene
from linreg.support.settings import Several
from linreg.ui.controls import live
from linreg.ui.controls.new_rows import Request, as_typed, change_first_row
from linreg.ui.controls.widgets import control
from linreg.ui.hosting.run import Waiting
from linreg.ui.state.workspace import Results, Workspace
from linreg.workflow.profiles import MOST_FEATURES, choose_stops, leading_features, profile


def show(results: Results, request: Request, value: float, level: float) -> None:
    workspace, model, rows = results.workspace, results.model, request.rows
    row = rows.X.join(rows.given.drop(columns=rows.X.columns))  # with its weight, if it has one
    features = _choose_features(workspace)
    typical = workspace.cache("typical row").get(workspace.problem.typical_row)
    cache = results.cache.privately()(*request.key, *features)
    stops = cache("stops").get(lambda: choose_stops(model, row, typical, features))
    names = {name: as_typed(workspace, stops[name]) for name in features}

    def build() -> Scene:
        found = profile(model, results.fit(value), row, stops, level)
        return profile_scene(model.problem, found, names, level)

    def keep(texts: list[str]) -> str:
        return change_first_row(workspace, dict(zip(features, texts, strict=False)))

    live.show_unlinked("profile", cache(value, level), build, keep)
    st.caption(
        "Each curve changes one feature and holds the others. The band is the prediction "
        "interval, and red marks extrapolation. The values are those of the first typed row."
    )


def _choose_features(workspace: Workspace) -> list[str]:
    problem = workspace.problem
    chosen = leading = workspace.cache("leading").get(lambda: leading_features(problem))
    if len(leading) > MOST_FEATURES:
        label = f"Features with a slider (at most {MOST_FEATURES})"
        setting = Several("sliders", label, leading[:MOST_FEATURES], leading)
        chosen = list(control(setting))[:MOST_FEATURES]
    if not chosen:
        raise Waiting("Choose a feature that varies.")
    return [name for name in problem.features if name in chosen]
