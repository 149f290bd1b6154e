"""The parts of the Least squares page."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from linreg.figures.charts import readouts
from linreg.figures.charts.diagnostics import band_chart, diagnostic_charts, most_influential
from linreg.figures.engine.scene import Scene
from linreg.figures.engine.text import number
from linreg.methods.ols import LeastSquaresFit
from linreg.ui.controls import live
from linreg.ui.controls.downloads import number_table
from linreg.ui.controls.sidebar import without_setting
from linreg.ui.controls.widgets import control
from linreg.ui.state import settings
from linreg.ui.state.workspace import Results
from linreg.workflow.drawing import Drawing
from linreg.workflow.problem import prepare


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
            before = replace(model, problem=prepare(workspace.data.frame, **recipe)).fit_like(fit)
        rows, distances = model.problem.y_train.index, fit.cooks_distance
        influential = {int(rows[i]): distances[i] for i in most_influential(fit, 3)}
        return Inference(level, fit, before, fit.term_table(level), influential)

    return results.cache("inference", level).get(compute)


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
    with model:
        number_table(inference.fit.model_table().to_frame(), 9)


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
