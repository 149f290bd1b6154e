"""Under a view: its figures in full, its CSV files and its code."""

import numpy as np
import pandas as pd
import streamlit as st

from linreg.methods.fit import Fit, LinearFit
from linreg.methods.ols import LeastSquaresFit
from linreg.support.sampling import sample_rows
from linreg.support.weights import carried
from linreg.ui.controls.downloads import csv_button, number_table
from linreg.ui.controls.pins import pin_button
from linreg.ui.state.files import Loaded
from linreg.ui.state.workspace import Results
from linreg.ui.views import pinned
from linreg.workflow import budgets, script
from linreg.workflow.analysis import Analysis
from linreg.workflow.model import Model
from linreg.workflow.sweep_summary import Coefficients

_SCORE_NAMES = {
    "n": "rows scored",
    "rss": "RSS",
    "mse": "MSE",
    "rmse": "RMSE",
    "r2": "R²",
    "correlation": "correlation",
}


def show_code(data: Loaded, analysis: Analysis, body: list[str]) -> None:
    """`body` follows the lines that load the visitor's table as `data`."""
    with st.expander("Show the code"):
        st.code("\n".join([*script.loading(analysis, data.table), *body]))


def takeaway(
    results: Results, value: float, more_code: tuple[str, ...] = (), level: float = 0.95
) -> None:
    model, analysis, figures = results.model, results.analysis(value), results.figures_at(value)
    with st.expander("All the figures, to ten digits"):
        number_table(figures.rename(index=_SCORE_NAMES), 10)
    scoring = script.scoring(analysis, results.summary(), bool(model.problem.response))
    code = st.container()
    with st.container(horizontal=True):
        if model.method.linear:
            csv_button("Coefficients", "coefficients", lambda: _terms(model.fit(value), level))
        if model.method.parameter and (path := results.summary().coefficients):
            csv_button("Coefficient paths", "paths", lambda: _path(path))
        count = len(model.problem.y_train) + len(model.problem.y_test)
        most = budgets.rows_in_a_file(model, count)
        label = (
            "Results for each row" if count <= most else f"Results for a sample of {most:,} rows"
        )
        csv_button(label, "rows", lambda: _rows(model, model.fit(value), most))
        pin_button(analysis)
    lines = [*script.fitting(analysis), *scoring, *more_code, *pinned.beside(results, value)]
    with code:
        show_code(results.workspace.data, analysis, lines)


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
            parts.append(fit.row_table().assign(set=side))
        elif len(rows := sample_rows(len(y), most * len(y) // count)):
            actual, fitted = y.iloc[rows], fit.predict(X.iloc[rows])
            columns = {"actual": actual, "fitted": fitted, "residual": actual - fitted, "set": side}
            if problem.weighting:
                columns["weight"] = carried(actual)
            parts.append(pd.DataFrame(columns))
    return pd.concat(parts).sort_index().reset_index()
