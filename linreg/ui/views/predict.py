"""The parts of the Predict page."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from linreg.evaluation.intervals import HELD_OUT, TEXTBOOK, Calibration
from linreg.figures.charts.prediction import interval_chart, prediction_scene
from linreg.figures.engine.text import number, shorten
from linreg.support.sampling import sample_rows
from linreg.support.settings import Flag
from linreg.support.wording import counted
from linreg.ui.controls import live
from linreg.ui.controls.cells import show_cells
from linreg.ui.controls.downloads import csv_button
from linreg.ui.controls.new_rows import Request, first_row, typed_rows, uploaded_rows
from linreg.ui.controls.widgets import control
from linreg.ui.hosting.run import plain
from linreg.ui.state.workspace import Results
from linreg.ui.views.sweep import show_sweep
from linreg.ui.views.takeaway import show_code
from linreg.workflow import budgets, script
from linreg.workflow.drawing import Drawing
from linreg.workflow.prediction import calibration_of, predict_rows

_NOTED = Flag("noted", "Only rows with a note", False)
_MARKS = {
    "outside_range": "outside the training range",
    "impossible_combination": "with an impossible combination",
    "unsupported": "with too few rows near",
}


def ask_for_rows(results: Results, way: str) -> Request:
    return {"typed": typed_rows, "file": uploaded_rows, "profile": first_row}[way](
        results.workspace
    )


def slide(results: Results, request: Request, drawing: Drawing | None) -> float:
    """Draw the new rows on the fit, and return the slider's value."""
    model, usable = results.model, np.flatnonzero(request.rows.usable)
    drawn = usable[sample_rows(len(usable), budgets.new_rows_drawn(model))]
    scene = partial(prediction_scene, model, request.rows.only(drawn), len(usable))
    return show_sweep(results, "predict", drawing, scene, *request.key, secret=True)


def answer(results: Results, request: Request, value: float, level: float) -> pd.DataFrame:
    """Show the predictions, and return them."""
    model, rows = results.model, request.rows
    total = len(rows.X)
    at_once, most = budgets.rows_predicted(model, total)
    job = results.cache.privately()(*request.key, value, level)
    count = most if st.session_state.get("predict_all") == job.key else at_once

    def compute() -> pd.DataFrame:
        return predict_rows(model.problem, results.fit(value), rows.only(slice(count)), level)

    table = job(count).get(compute, "Predicting")
    marks = {name: int(table[name].sum()) for name in _MARKS if name in table}
    noted = table["note"] != ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(_summary(results, table, marks, level, total)))
        only_noted = count > 10 and noted.any() and control(_NOTED)
        if most < total:
            st.warning(
                f"From this many training rows and terms, {model.method.label} predicts at most "
                f"{most:,} rows at a time. Split the file, or choose another method."
            )
        elif count < total:
            label = f"Predict all {total:,} rows"
            st.button(label, on_click=st.session_state.update, kwargs={"predict_all": job.key})
        else:
            csv_button("Predictions", "predictions", table.reset_index)
    shown = (table[noted] if only_noted else table).drop(columns=[*marks, "interval_from"])
    own = shown.loc[:, :"note"].columns
    if request.typed:  # the cells are in view already
        shown = shown[own]
    _show_table(shown if noted.any() else shown.drop(columns="note"), own, level)
    return table


def intervals(
    results: Results, request: Request, table: pd.DataFrame, value: float, level: float
) -> None:
    """Say what the predictions rest on, and draw the intervals of several."""
    problem, known = results.model.problem, table.dropna(subset="prediction_low")
    calibration = results.cache("calibration", value, level).get(
        lambda: calibration_of(problem, results.fit(value), level), "Checking the intervals"
    )
    words = [f"The fit uses {counted(len(problem.y_train), 'training row')}."]
    if known.empty and table["prediction"].notna().any():
        words += ["They are too few to show the noise, so there are no intervals."]
    else:
        words += [_grounds(calibration, problem.time_ordered, "confidence_low" in table)]
    st.caption(" ".join(words))
    if len(known) > 1:
        cache = results.cache.privately()(*request.key, value, level, len(table))
        chart = partial(interval_chart, known, problem.original_target, level)
        live.charts("intervals", cache, lambda: [chart()])


def code(results: Results, request: Request, value: float, level: float) -> None:
    call = script.call("predictions", "linreg.predict_rows", "data", "fit", "new", level=level)
    body = [*script.fitting(analysis := results.analysis(value)), request.code, call]
    show_code(
        results.workspace.data, analysis, [*body, "print(predictions.to_string(max_rows=60))"]
    )


def _grounds(calibration: Calibration, forward: bool, has_confidence: bool) -> str:
    if calibration.kind == TEXTBOOK:
        return (
            "The intervals are the textbook ones, for Gaussian noise of constant spread. "
            "The errors on rows left out do not speak against them."
        )
    rows = counted(calibration.rows, "row")
    errors = f"the residuals of {rows}, enlarged for the fit's degrees of freedom"
    if calibration.kind == HELD_OUT:
        errors = f"the errors on {rows} held out" + ", each predicted from earlier ones" * forward
    words = f"The prediction interval comes from {errors}"
    words += ", and is wider where they are larger." if calibration.trends else "."
    if calibration.textbook_failed:
        words += " The textbook interval would not hold the share that it promises."
    return words + " The confidence interval assumes noise of constant spread." * has_confidence


def _summary(
    results: Results, table: pd.DataFrame, marks: dict[str, int], level: float, total: int
) -> str:
    problem, first = results.model.problem, table.iloc[0]
    target, failed = shorten(problem.original_target, 60), int(table["prediction"].isna().sum())
    if len(table) == 1 and not failed:
        sentence = f"The prediction of {target} is {number(first['prediction'], 5)}"
        if problem.response:
            sentence += f" (the median; the mean is {number(first['mean'], 5)})"
        if pd.notna(first.get("prediction_low")):
            low, high = (number(first[f"prediction_{end}"], 5) for end in ("low", "high"))
            sentence += f"; {level:.0%} of such rows should lie between {low} and {high}"
        if first["impossible_combination"]:
            sentence += ". But no training row combines such values, so this is extrapolation"
        return sentence + "."
    rows = "the first " * (len(table) < total) + counted(len(table), "row")
    parts = [f"Predicted {target} for {len(table) - failed:,} of {rows}"]
    parts += [f"{count:,} {_MARKS[name]}" for name, count in marks.items() if count]
    return "; ".join(parts) + "."


def _show_table(table: pd.DataFrame, results: pd.Index, level: float) -> None:
    labels = {"prediction": "prediction", "mean": "mean"}
    for kind in ("prediction", "confidence", "textbook"):
        labels |= {f"{kind}_low": f"{level:.0%} {kind} from", f"{kind}_high": "to"}
    first = [name for name in labels if name in results]
    labels = {name: labels[name] for name in first}
    ordered = table[[*first, *table.columns.drop(first)]]
    show_cells(ordered.rename(columns=labels), rounded=len(first), rows_in_view=5)
