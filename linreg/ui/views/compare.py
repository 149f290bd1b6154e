"""The parts of the Compare page."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from linreg.figures.charts.comparison import coefficient_chart, fits_charts, fold_chart, gap_chart
from linreg.figures.charts.readouts import estimated
from linreg.figures.engine.chart import Chart
from linreg.support.wording import counted
from linreg.ui.controls import live
from linreg.ui.controls.cells import MOST_ROWS
from linreg.ui.controls.downloads import csv_button, number_table
from linreg.ui.controls.models import (
    choose_prominent,
)
from linreg.ui.hosting.cache import Cache
from linreg.ui.hosting.run import plain
from linreg.ui.state import pins, settings
from linreg.ui.state.workspace import Workspace
from linreg.ui.views.page import PAGES
from linreg.ui.views.pinned import candidates
from linreg.ui.views.takeaway import show_code
from linreg.workflow import links, script
from linreg.workflow.analysis import Analysis
from linreg.workflow.comparison import BASELINE, Comparison
from linreg.workflow.curves import trace_curves
from linreg.workflow.drawing import Drawing


def with_test_rows(workspace: Workspace) -> Workspace:
    """The visitor's split, or a random one if they have none."""
    analysis = workspace.analysis
    if analysis.split.kind != "none":
        return workspace
    split = replace(analysis.split, kind="random")
    return Workspace.of(workspace.data, replace(analysis, split=split))


def choose_options() -> dict[str, Any]:
    """The methods are compared at their defaults, but for these."""
    return {o.keyword: o.meaning(choose_prominent(o)) for o in links.options(prominent=True)}


def verdict(comparison: Comparison, own_split: bool) -> None:
    problem = comparison.problem
    st.markdown(f"**{plain(comparison.verdict)}**")
    split = f"{counted(len(problem.y_test), 'test row')}"
    if own_split:
        split += f", a random {links.PERCENT.default}% set aside here since the sidebar has none"
    fitted = f"The fits shown use {counted(len(problem.y_train), 'training row')}, "
    fitted += f"and the table's test columns are scored on {split}."
    words = [comparison.grounds, fitted]
    if unseen := len(problem.unseen_rows):
        words.append(f"Left out for a category that no training row has: {counted(unseen, 'row')}.")
    if edges := [f"{e.label} ({e.at_edge})" for e in comparison.entries if e.at_edge]:
        words.append(f"Tuned to an edge of the range tried: {', '.join(edges)}.")
    st.caption(plain(" ".join(words)))
    for label, reason in comparison.refusals.items():
        st.info(plain(f"{label} is left out. {reason}"))


def scores(comparison: Comparison, cache: Cache) -> None:
    live.charts("errors", cache, lambda: [gap_chart(comparison), fold_chart(comparison)])
    names = {name: f"test {name}" for name in ("RMSE", "MAE", "R²", "correlation")}
    names |= {"df": "degrees of freedom", "CV RMSE": "cross-validated RMSE"}
    table = comparison.table().rename(columns=names)
    table.insert(0, "overall RMSE", table.pop("overall RMSE"))  # the verdict's figure leads
    doubtful = {n: e for n, e in comparison.estimates.items() if not e.close.all()}
    ranges = {names.get(name, name): estimated(e) for name, e in doubtful.items()}
    number_table(table, 5, {"k or λ": 4, "degrees of freedom": 3, "SD across folds": 3}, ranges)


def fits(comparison: Comparison, drawing: Drawing | None, cache: Cache) -> None:
    def build() -> list[Chart]:
        charts = [chart] if (chart := coefficient_chart(comparison)) else []
        if drawing:
            curves = {
                entry.label: trace_curves(entry.model, np.array([entry.value]), drawing, 2000)
                for entry in comparison.entries
                if entry.model.problem is comparison.problem
            }
            charts[:0] = fits_charts(comparison, curves)
        return charts

    live.charts("fits", cache(drawing), build)
    if len(coefficients := comparison.coefficients()):
        st.header("Coefficients, in original units")
        number_table(coefficients.head(MOST_ROWS), 6)
        if len(coefficients) > MOST_ROWS:
            st.caption(f"The first {MOST_ROWS:,} of {len(coefficients):,}; the file has them all.")


def take_away(
    comparison: Comparison,
    workspace: Workspace,
    options: dict[str, Any],
    pinned: dict[str, Analysis],
) -> None:
    call = script.call("comparison", "linreg.compare", "data", **workspace.folding, **options)
    body = [call, "print(comparison)", "print(comparison.coefficients())"]
    if pinned:
        joined = "comparison = comparison.joined(frame, models)"
        body[1:1] = [*script.candidates(candidates(pinned)), joined]
    show_code(workspace.data, workspace.analysis, body)
    with st.container(horizontal=True, vertical_alignment="center"):
        csv_button(
            "Scores", "comparison", lambda: comparison.table().join(comparison.gaps()).reset_index()
        )
        csv_button("Coefficients", "coefficients", lambda: comparison.coefficients().reset_index())
        csv_button(
            "Results for each test row", "rows", lambda: comparison.row_table().reset_index()
        )
        best, onward = comparison.best, ":material/arrow_forward:"
        if best.label != BASELINE and st.button(f"Predict with {best.label}", icon=onward):
            if best.label in pinned:
                pins.restore(workspace.analysis, pinned[best.label])
                st.switch_page(PAGES["Predict"])
            settings.forget(*(option.setting for option in links.options(prominent=False)))
            settings.put(links.METHOD, best.model.method.name)
            if best.model.method.parameter:
                settings.put(links.value_name(best.model.method), float(f"{best.value:.4g}"))
            st.switch_page(PAGES["Predict"])
