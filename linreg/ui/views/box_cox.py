"""The slider for a Box–Cox power of the target. The rest of the page follows its release."""

from dataclasses import replace

import streamlit as st

from linreg.design.response import MOST_POWER, Response
from linreg.figures.charts.box_cox import box_cox_scene
from linreg.figures.engine.scene import Scene
from linreg.methods.registry import METHODS
from linreg.support.settings import Number
from linreg.ui.controls import live
from linreg.ui.controls.widgets import complaint
from linreg.ui.state import columns, settings
from linreg.ui.state.workspace import Results
from linreg.ui.views.page import section
from linreg.workflow.box_cox import at_power, sweep_box_cox
from linreg.workflow.model import Model

_POWER = Number("power", "Box–Cox power", 1.0, -MOST_POWER, MOST_POWER)


def slide_power(results: Results) -> None:
    """It is of least squares, whatever the page's method."""
    workspace, problem = results.workspace, results.workspace.problem
    if not (left := problem.response) or left.function != "boxcox":
        return
    data, folding = workspace.data, workspace.folding
    options = {"intercept": results.model.options.get("intercept", True)}
    model = Model(problem, METHODS["ols"], options)
    # The same for every power.
    recipe = workspace.analysis.recipe | {
        "target": replace(problem.formula, response=Response(left.column)).text
    }
    cache = data.cache("box-cox", repr((recipe, folding, options)))

    def build() -> Scene:
        found = cache("sweep").get(lambda: sweep_box_cox(model, folding), "Trying powers")
        if left.power not in found:
            found = found | {left.power: at_power(model, left.power, folding)}
        return box_cox_scene(left.column, found, left.power, len(problem.y_train))

    def keep(texts: list[str]) -> str:
        try:
            power = _POWER.parse(texts or [""])
        except ValueError as reason:
            return complaint(_POWER.label, reason, f"{left.power:g}")
        # The slider stays on screen for a moment after another scale or target is chosen.
        formula = columns.model(data)
        if formula.response and replace(formula.response, power=left.power) == left:
            columns.put_model(data, replace(formula, response=replace(left, power=power)))
            settings.forget_values()
        return ""

    with st.container(border=True), section():
        live.show_unlinked("box_cox", cache(left.power), build, keep)
