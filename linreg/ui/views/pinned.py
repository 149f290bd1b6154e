"""Pinned models: beside the one on screen, on Compare, and on Predict."""

from dataclasses import replace

import streamlit as st

from linreg.figures.charts.readouts import estimated
from linreg.figures.charts.side_by_side import gap_chart
from linreg.support.wording import counted
from linreg.ui.controls import live
from linreg.ui.controls.cells import MOST_ROWS
from linreg.ui.controls.downloads import csv_button, number_table
from linreg.ui.controls.pins import described, list_pins, pinned_analyses
from linreg.ui.hosting.cache import Cache
from linreg.ui.hosting.run import plain
from linreg.ui.state import settings
from linreg.ui.state.workspace import Results, Workspace
from linreg.ui.views.page import section
from linreg.workflow import links, script
from linreg.workflow.analysis import Analysis
from linreg.workflow.candidates import Candidate, share_rows
from linreg.workflow.pins import candidate_of, model_link
from linreg.workflow.side_by_side import SideBySide, assemble

_SHOWN = "This model"


def beside(results: Results, value: float) -> list[str]:
    """Show the pinned models beside this one, and return the lines of code that do the same."""
    workspace, shown = results.workspace, results.analysis(value)
    if not (analyses := pinned_analyses(workspace)):
        return []
    st.header("Models side by side")
    list_pins(workspace, analyses, model_link(shown))
    others = {name: a for name, a in analyses.items() if model_link(a) != model_link(shown)}
    if not others:
        st.caption("Change the features, the method or anything else, and both appear here.")
        return []
    if len(others) == len(analyses):
        st.markdown(described(_SHOWN, shown))
    models = candidates({_SHOWN: shown} | others)
    parts = workspace.cache("side by side")
    with section():
        found = (cache := parts(repr(models))).get(
            lambda: assemble(
                workspace.data.frame, models, workspace.folding, lambda key, f: parts(key).get(f)
            ),
            "Fitting the pinned models",
        )
        for name, reason in found.refusals.items():
            st.info(plain(f"{name} is left out. {reason}"))
        if len(found.entries) > 1:
            _show(found, cache)
    call = script.call("both", "linreg.side_by_side", "frame", "models", **workspace.folding)
    return [*script.candidates(models), call, "print(both)", "print(both.coefficients())"]


def offer(results: Results) -> None:
    """The pinned models, each a click from being the one in use."""
    shown, slider = model_link(results.analysis()), links.value_name(results.model.method)
    shown |= {slider: [text]} if (text := settings.text(slider)) else {}
    if analyses := pinned_analyses(results.workspace):
        with st.container():
            list_pins(results.workspace, analyses, shown)


def on_shared_rows(workspace: Workspace) -> tuple[Workspace, dict[str, Analysis]]:
    """For Compare: the pinned models, and the workspace less the rows that they cannot use."""
    if not (analyses := pinned_analyses(workspace)):
        return workspace, {}
    list_pins(workspace, analyses, {})
    models = {"": Candidate(workspace.analysis.recipe)} | candidates(analyses)
    lost = workspace.cache("shared rows", repr(models)).get(
        lambda: share_rows(workspace.data.frame, models).left_out.tolist(), "Preparing the rows"
    )
    words = "A pinned model keeps its own k or λ, which flatters it if these rows chose that."
    rows = workspace.problem.y_train.index.append(workspace.problem.y_test.index)
    if len(lost := rows.intersection(lost)):
        words += f" All do without {counted(len(lost), 'row')} that a pinned model cannot use."
        split = workspace.analysis.split
        split = replace(split, without=(*split.without, *(range(r, r + 1) for r in lost)))
        workspace = Workspace.of(workspace.data, replace(workspace.analysis, split=split))
    st.caption(words)
    return workspace, analyses


def candidates(analyses: dict[str, Analysis]) -> dict[str, Candidate]:
    return {name: candidate_of(analysis) for name, analysis in analyses.items()}


def _show(found: SideBySide, cache: Cache) -> None:
    st.markdown("\n".join(f"- {plain(verdict)}" for verdict in found.verdicts.values()))
    table, coefficients = found.table(), found.coefficients()
    names = {"df": "df", "RMSE": "held-out RMSE", "AIC": "AIC", "F": "F", "p": "p"}
    shown = table[list(names)].rename(columns=names).dropna(axis=1, how="all")
    ranges = {} if found.rmse.close.all() else {names["RMSE"]: estimated(found.rmse)}
    left, right = st.columns(2, gap="medium")
    with left:
        number_table(shown, 6, {names["df"]: 3, names["RMSE"]: 5, "p": 5}, ranges)
        scales = {entry.model.problem.target for entry in found.entries}
        words = " AIC is that of least squares, in the target's own units." * ("AIC" in shown)
        st.caption(plain(found.grounds + words))
        live.charts("pinned", cache, lambda: [gap_chart(table)], 1)
    with right:
        if len(coefficients):
            number_table(coefficients.head(MOST_ROWS), 6)
            words = "Coefficients. A dash is a term that the model lacks."
            words += " Each model's are on the scale of its own target." * (len(scales) > 1)
            words += f" The first {MOST_ROWS:,} are shown." * (len(coefficients) > MOST_ROWS)
            st.caption(words)
    with st.container(horizontal=True):
        csv_button("Scores side by side", "models", table.reset_index)
        if len(coefficients):
            csv_button("Coefficients side by side", "models-coefficients", coefficients.reset_index)
