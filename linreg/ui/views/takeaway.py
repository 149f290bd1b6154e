"""Under a view: its figures in full, its CSV files and its code."""

import numpy as np
import pandas as pd
import streamlit as st

from linreg.methods.fit import Fit, LinearFit
from linreg.methods.ols import LeastSquaresFit
from linreg.support.sampling import sample_rows
from linreg.ui.controls.downloads import csv_button, number_table
from linreg.ui.controls.models import Choice
from linreg.ui.controls.sidebar import Workspace
from linreg.workflow import script
from linreg.workflow.model import Model
from linreg.workflow.survey import Coefficients

# A download shows no progress and cannot be cancelled, so quadratic work is capped at seconds.
_STEPS_IN_A_FILE = 10**9
_SCORE_NAMES = {
    "n": "rows scored",
    "rss": "RSS",
    "mse": "MSE",
    "rmse": "RMSE",
    "r2": "R²",
    "correlation": "correlation",
}


def show_code(workspace: Workspace, body: list[str]) -> None:
    """`body` follows the lines that load the visitor's data as `data`."""
    source = workspace.source
    reading = script.reading(source.table, source.reading) if source.table else None
    with st.expander("Show the code"):
        st.code("\n".join([*script.loading(source.name, reading, workspace.recipe), *body]))


def takeaway(
    choice: Choice, value: float, more_code: tuple[str, ...] = (), level: float = 0.95
) -> None:
    workspace, (model, figures) = choice.workspace, choice.figures_at(value)
    with st.expander("All the figures, to ten digits"):
        number_table(figures.rename(index=_SCORE_NAMES), 10)
    body = script.fitting(model, value) + script.scoring(model, value, workspace.folding)
    show_code(workspace, [*body, *more_code])
    with st.container(horizontal=True):
        if model.method.linear:
            csv_button("Coefficients", "coefficients", lambda: _terms(model.fit(value), level))
        if model.method.parameter and (path := choice.survey().coefficients):
            csv_button("Coefficient paths", "paths", lambda: _path(path))
        count = len(model.problem.y_train) + len(model.problem.y_test)
        most = _STEPS_IN_A_FILE // model.steps_per_prediction if model.quadratic else count
        label = (
            "Results for each row" if count <= most else f"Results for a sample of {most:,} rows"
        )
        csv_button(label, "rows", lambda: _rows(model, model.fit(value), most))


def _terms(fit: Fit, level: float) -> pd.DataFrame:
    assert isinstance(fit, LinearFit)
    table = fit.term_table(level) if isinstance(fit, LeastSquaresFit) else fit.term_table()
    limits = {end: f"{end} ({level:.0%})" for end in ("low", "high")}
    return table.rename(columns=limits).rename_axis("term").reset_index()


def _path(path: Coefficients) -> pd.DataFrame:
    cells = np.column_stack([path.values, path.intercepts, path.original])
    return pd.DataFrame(cells, columns=["(λ)", "(intercept)", *path.terms])


def _rows(model: Model, fit: Fit, most: int) -> pd.DataFrame:
    problem, parts = model.problem, []
    count = len(problem.y_train) + len(problem.y_test)
    sides = {
        "training": (problem.X_train, problem.y_train),
        "test": (problem.X_test, problem.y_test),
    }
    for side, (X, y) in sides.items():
        if side == "training" and count <= most:
            parts.append(fit.row_table().set_axis(y.index).assign(set=side))
        elif len(rows := sample_rows(len(y), most * len(y) // count)):
            actual, fitted = y.iloc[rows], fit.predict(model.inputs(X.iloc[rows]))
            columns = {"actual": actual, "fitted": fitted, "residual": actual - fitted, "set": side}
            parts.append(pd.DataFrame(columns))
    return pd.concat(parts).sort_index().reset_index()
