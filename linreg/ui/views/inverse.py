"""Predict, the other way round: a feature from measured values of the target."""

import re
from dataclasses import replace

import streamlit as st

from linreg.errors import LinregError
from linreg.figures.charts.inverse import inverse_chart
from linreg.figures.charts.views import explore_scene
from linreg.figures.engine.text import number, shorten
from linreg.support.settings import OneOf, Typed, parse_number
from linreg.ui.controls import live
from linreg.ui.controls.cells import show_cells
from linreg.ui.controls.downloads import csv_button
from linreg.ui.controls.widgets import control, toolbar
from linreg.ui.hosting.run import plain
from linreg.ui.state.workspace import Results
from linreg.ui.views.sweep import show_sweep
from linreg.ui.views.takeaway import show_code
from linreg.workflow import script
from linreg.workflow.drawing import Drawing
from linreg.workflow.inverse import inverse_predict


def _readings(text: str) -> list[float]:
    """A comma within a number is its decimal mark; one before a space parts two numbers."""
    parts = re.sub(r",\s|;", " ", f"{text} ").split() or [""]
    return [parse_number(part, -1e100, 1e100) for part in parts]


_MEASURED = Typed("measured", "Measured values of the target, with spaces between", "", _readings)
_SOLVE_FOR = OneOf("solve_for", "Solve for", "", {})


def show(results: Results, drawing: Drawing | None, level: float) -> None:
    problem = results.model.problem
    if not (names := {name: name for name in problem.varying_numbers}):
        raise LinregError("Inverse prediction needs a number feature that varies.")
    with toolbar():
        typical = f"{problem.unscaled(problem.y_train.median()):.6g}"
        readings = _readings(control(replace(_MEASURED, default=typical), width=400))
        feature = problem.leading_number
        if len(names) > 1:
            feature = control(replace(_SOLVE_FOR, choices=names, default=feature), width=220)
    answer, value = st.container(), 0.0
    if results.model.method.parameter:
        value = show_sweep(
            results, "inverse", drawing, lambda *frames: explore_scene(results.model, *frames)
        )
    cache, fit = results.cache.privately()(*readings, feature, value, level), results.fit(value)
    found = cache.get(lambda: inverse_predict(problem, fit, readings, feature, level), "Solving")
    with answer:
        if len(found) == 1 and (row := found.iloc[0]).notna().all():
            reading, estimate, low, high = (number(cell, 6) for cell in row.iloc[:4])
            words = f"A reading of {reading} points to {shorten(feature, 60)} = {estimate}"
            st.markdown(plain(f"{words}, with a {level:.0%} interval from {low} to {high}."))
        labels = {"low": f"{level:.0%} from", "high": "to"}
        shown = found if found["note"].any() else found.drop(columns="note")
        show_cells(
            shown.rename(columns=labels).set_axis(found.index + 1), rounded=4, rows_in_view=5
        )
        if len(problem.features) > 1:
            st.caption("The other features are held at their typical values.")
        live.charts(
            "reading", cache, lambda: [inverse_chart(problem, fit, feature, found, level)], 1
        )
        csv_button("Estimates", "estimates", lambda: found)
    analysis, asked = results.analysis(value), {"feature": feature, "level": level}
    call = script.call("found", "linreg.inverse_predict", "data", "fit", repr(readings), **asked)
    show_code(results.workspace.data, analysis, [*script.fitting(analysis), call, "print(found)"])
