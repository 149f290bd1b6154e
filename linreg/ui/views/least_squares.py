"""The parts of the Least squares page."""

from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from linreg.figures.charts import summary
from linreg.figures.charts.diagnostics import band_chart, diagnostic_charts, most_influential
from linreg.figures.engine.scene import Scene
from linreg.figures.engine.text import number
from linreg.methods.ols import LeastSquaresFit
from linreg.ui.controls import live, widgets
from linreg.ui.controls.downloads import number_table
from linreg.ui.controls.models import Choice
from linreg.ui.controls.sidebar import row_numbers
from linreg.ui.state import settings
from linreg.workflow.model import Model
from linreg.workflow.problem import prepare

_LEVELS = {level: f"{level}% intervals" for level in ("90", "95", "99")}


@dataclass(frozen=True)
class Analysis:
    level: float
    fit: LeastSquaresFit
    before: LeastSquaresFit | None  # with the rows that the visitor left out
    terms: pd.DataFrame
    influential: dict[int, float]  # row number -> Cook's distance


def choose_level() -> float:
    percent = widgets.select(
        "level", "Confidence level", _LEVELS, "95", label_visibility="collapsed", width=160
    )
    return int(percent) / 100


def analyse(choice: Choice, level: float) -> Analysis:
    workspace, model = choice.workspace, choice.model

    def compute() -> Analysis:
        fit, before = _fit(model), None
        if "without" in workspace.recipe:
            recipe = {name: value for name, value in workspace.recipe.items() if name != "without"}
            whole = prepare(workspace.source.frame, **recipe)
            before = _fit(replace(model, problem=replace(whole, powers=model.problem.powers)))
        rows, distances = model.problem.y_train.index, fit.cooks_distance
        influential = {int(rows[i]): distances[i] for i in most_influential(fit, 3)}
        return Analysis(level, fit, before, fit.term_table(level), influential)

    return choice.cache("analysis", level).get(compute)


def charts(choice: Choice, analysis: Analysis, feature: str | None) -> None:
    model, fit, survey = choice.model, analysis.fit, choice.survey()

    def build() -> Scene:
        line = [band_chart(model, fit, feature, analysis.level, analysis.before)] if feature else []
        readouts, lines = summary.readouts(survey), summary.lines(model, survey)
        return Scene([*line, *diagnostic_charts(model, fit)], readouts=readouts, lines=lines)

    live.show("least_squares", choice.cache(feature, analysis.level), build)


def tables(analysis: Analysis) -> None:
    level = f"{analysis.level:.0%}"
    names = {
        "stderr": "standard error",
        "low": f"{level} from",
        "high": f"{level} to",
        "vif": "VIF",
    }
    terms, model = st.columns([8, 3])
    with terms:
        number_table(analysis.terms.rename(columns=names), 7, {"t": 4, "p": 4, "VIF": 3})
        st.caption(
            "A coefficient is the change in the target for one unit of its term, the others held "
            "still. A VIF above about 10 means that other terms carry much the same information."
        )
    with model:
        number_table(analysis.fit.model_table().to_frame(), 9)


def leave_rows_out(choice: Choice, analysis: Analysis) -> None:
    n, already = len(choice.workspace.source.frame), settings.read("without", "", str)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "Rows to leave out, on every page"
        widgets.text(
            "without",
            label,
            "",
            lambda text: row_numbers(text, n),
            placeholder="3, 10-12",
            width=260,
        )
        for row, distance in analysis.influential.items():
            st.button(
                f"Leave out row {row} (Cook's distance {number(distance, 3)})",
                on_click=settings.put,
                args=("without", f"{already}, {row}".lstrip(", ")),
            )
    if analysis.before:
        sides = {"with those rows": analysis.before, "without them": analysis.fit}
        table = pd.DataFrame({name: fit.term_table()["estimate"] for name, fit in sides.items()})
        table.loc["(R²)"] = [fit.r2 for fit in sides.values()]
        number_table(table.assign(change=table["without them"] - table["with those rows"]), 6)


def _fit(model: Model) -> LeastSquaresFit:
    fit = model.fit(0.0)
    assert isinstance(fit, LeastSquaresFit)
    return fit
