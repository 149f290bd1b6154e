"""Under a view: its figures in full, its CSV files and its code."""

import numpy as np
import pandas as pd
import streamlit as st

from linreg import script
from linreg.fit import Fit, LinearFit
from linreg.model import Model
from linreg.survey import Coefficients
from linreg.ui.downloads import csv_button, number_table
from linreg.ui.models import Choice
from linreg.ui.sidebar import Workspace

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


def takeaway(choice: Choice, value: float, more_code: tuple[str, ...] = ()) -> None:
    model, workspace = choice.model, choice.workspace
    at, index = choice.survey_at(value)
    with st.expander("All the figures, to ten digits"):
        number_table(at.figures(index).rename(index=_SCORE_NAMES), 10)
    body = script.fitting(model, value) + script.scoring(model, value, workspace.folding)
    show_code(workspace, [*body, *more_code])
    with st.container(horizontal=True):
        if model.method.linear:
            csv_button("Coefficients", "coefficients", lambda: _terms(model.fit(value)))
        if model.method.parameter and (path := choice.survey().coefficients):
            csv_button("Coefficient paths", "paths", lambda: _path(path))
        csv_button("Results for each row", "rows", lambda: _rows(model, model.fit(value)))


def _terms(fit: Fit) -> pd.DataFrame:
    assert isinstance(fit, LinearFit)
    return fit.term_table().rename_axis("term").reset_index()


def _path(path: Coefficients) -> pd.DataFrame:
    cells = np.column_stack([path.values, path.intercepts, path.original])
    return pd.DataFrame(cells, columns=["(λ)", "(intercept)", *path.terms])


def _rows(model: Model, fit: Fit) -> pd.DataFrame:
    problem = model.problem
    sides = [fit.row_table().set_axis(problem.y_train.index).assign(set="training")]
    if len(y := problem.y_test):
        fitted = fit.predict(model.inputs(problem.X_test))
        sides.append(
            pd.DataFrame({"actual": y, "fitted": fitted, "residual": y - fitted, "set": "test"})
        )
    return pd.concat(sides).sort_index().reset_index()
