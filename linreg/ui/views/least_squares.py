"""The parts of the Least squares page."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from linreg.errors import LinregError
from linreg.figures.charts import readouts
from linreg.figures.charts.diagnostics import band_chart, diagnostic_charts, most_influential
from linreg.figures.charts.weight_powers import weight_power_scene
from linreg.figures.engine.scene import Scene
from linreg.figures.engine.text import number
from linreg.methods.ols import LeastSquaresFit
from linreg.support.settings import OneOf
from linreg.ui.controls import live
from linreg.ui.controls.downloads import csv_button, number_table
from linreg.ui.controls.sidebar import without_setting
from linreg.ui.controls.widgets import control
from linreg.ui.hosting.run import plain
from linreg.ui.state import settings
from linreg.ui.state.workspace import Results
from linreg.workflow.drawing import Drawing
from linreg.workflow.problem import prepare
from linreg.workflow.weight_powers import sweep_powers, weight_powers
from linreg.workflow.weighting import ByPower

_MEANS_OF = OneOf("means_of", "Adjusted means of", "", {})


@dataclass(frozen=True)
class Inference:
    level: float
    fit: LeastSquaresFit
    before: Any  # with the rows that the visitor left out
    terms: pd.DataFrame
    influential: dict[int, float]  # row number -> Cook's distance


def infer(results: Results, level: float) -> Inference:
    workspace, model = results.workspace, results.model

    def compute() -> Inference:
        fit, before, recipe = model.fit(0.0), None, workspace.analysis.recipe
        assert isinstance(fit, LeastSquaresFit)
        if recipe.pop("without", None):
            with suppress(LinregError):  # a row may be left out because the model cannot take it
                every_row = prepare(workspace.data.frame, **recipe)
                before = replace(model, problem=every_row).fit_like(fit)
        rows, distances = model.problem.y_train.index, fit.cooks_distance
        influential = {int(rows[i]): distances[i] for i in most_influential(fit, 3)}
        return Inference(level, fit, before, fit.term_table(level), influential)

    return results.cache("inference", level).get(compute)


def slide_weights(results: Results) -> None:
    """If the weights are 1/xᵖ: the slider for p. The rest of the page follows its release."""
    workspace, model = results.workspace, results.model
    if not isinstance(rule := model.problem.weighting, ByPower):
        return
    recipe, folding = workspace.analysis.recipe | {"weight_power": None}, workspace.folding
    cache = workspace.data.cache("powers", repr(recipe), repr(folding), results.fitting.settings)
    whole = cache.get(lambda: sweep_powers(model, weight_powers(rule), folding), "Trying powers")

    def scene(*typed: float) -> Scene:
        at = sweep_powers(model, np.array(typed), folding) if typed else whole
        return weight_power_scene(whole, at, len(model.problem.y_train))

    live.show("weights", cache, scene, scene)


def charts(results: Results, inference: Inference, drawing: Drawing | None) -> None:
    model, fit, summary = results.model, inference.fit, results.summary()

    def build() -> Scene:
        line = (
            [band_chart(model, fit, drawing, inference.level, inference.before)] if drawing else []
        )
        scores, lines = readouts.scores(summary), readouts.lines(model, summary)
        return Scene([*line, *diagnostic_charts(model, fit)], readouts=scores, lines=lines)

    live.show("least_squares", results.cache(drawing, inference.level), build)


def tables(inference: Inference) -> None:
    level = f"{inference.level:.0%}"
    names = {
        "stderr": "standard error",
        "low": f"{level} from",
        "high": f"{level} to",
        "vif": "VIF",
    }
    terms, model = st.columns([8, 3])
    with terms:
        number_table(inference.terms.rename(columns=names), 7, {"t": 4, "p": 4, "VIF": 3})
        st.caption(
            "A coefficient is the change in the target for one unit of its term, the others held "
            "still. A VIF above about 10 means that other terms carry much the same information."
        )
        if (noise := inference.fit.inference.noise).kind != "classical":
            st.caption(f"Standard errors, tests and bands are {noise.description}.")
    with model:
        number_table(inference.fit.model_table().to_frame(), 9)


def whole_terms(results: Results, inference: Inference) -> list[str]:
    """Each term's test and a category's means, where they add anything. Returns their code."""
    fit, design, level = inference.fit, inference.fit.design, inference.level
    categories = {name: name for name, levels in design.levels.items() if len(levels) > 1}
    if not categories and all(
        len(term.columns) == len(term.factors) == 1 for term in design.whole_terms.values()
    ):
        return []
    st.header("Whole terms")
    left, right = st.columns(2)
    with left:
        tests = results.cache("whole terms").get(fit.anova_table, "Testing the terms")
        number_table(tests, 7, {"p": 4})
        st.caption(
            "F tests all of a term's coefficients at once, after every other term but those that "
            "contain it (type II)."
        )
        csv_button("Tests of whole terms", "terms", tests.reset_index)
    if not categories:
        return ["print(fit.anova_table())"]
    with right:
        category = control(replace(_MEANS_OF, choices=categories, default=next(iter(categories))))
        means = results.cache("means", category, level).get(
            lambda: fit.adjusted_means(category, results.model.problem.X_train, level)
        )
        labels = {"stderr": "standard error", "low": f"{level:.0%} from", "high": f"{level:.0%} to"}
        means = means.rename(columns=labels, index=str).rename_axis("level")
        number_table(means, 6)
        words = "with each number at its mean and the levels of other categories counting alike."
        if means["mean"].isna().any():
            words += " A dash needs a combination of levels that no row has."
        st.caption(plain(f"The fitted {results.model.problem.target} at each level, {words}"))
        csv_button("Adjusted means", "means", means.reset_index)
    return ["print(fit.anova_table())", f"print(fit.adjusted_means({category!r}, X, {level}))"]


def leave_rows_out(results: Results, inference: Inference) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        setting = without_setting(results.workspace.data)
        already = control(setting, placeholder="3, 10-12", width=260)
        for row, distance in inference.influential.items():
            st.button(
                f"Leave out row {row} (Cook's distance {number(distance, 3)})",
                on_click=settings.put,
                args=(setting, f"{already}, {row}".lstrip(", ")),
            )
    if inference.before:
        sides = {"with those rows": inference.before, "without them": inference.fit}
        table = pd.DataFrame({name: fit.term_table()["estimate"] for name, fit in sides.items()})
        table.loc["(R²)"] = [fit.r2 for fit in sides.values()]
        number_table(table.assign(change=table["without them"] - table["with those rows"]), 6)
