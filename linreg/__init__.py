"""Least squares, locally weighted regression, ridge and LASSO."""

from linreg.datasets import load_dataset
from linreg.design import polynomial
from linreg.errors import LinregError
from linreg.fit import Fit, LinearFit
from linreg.lasso_regression import LassoPath, lasso, lasso_path
from linreg.least_squares import LeastSquaresFit, ols
from linreg.local_regression import LocalFit, LocalPath, lwlr, lwlr_path
from linreg.methods import METHODS, equivalent_penalties
from linreg.problem import prepare
from linreg.ridge_regression import RidgePath, ridge, ridge_path
from linreg.sampling import sample_rows
from linreg.scores import Scores, score
from linreg.sweep import Sweep
from linreg.tables import Table, read_table
from linreg.validation import CrossValidation, cross_validate

__all__ = [
    "METHODS",
    "CrossValidation",
    "Fit",
    "LassoPath",
    "LeastSquaresFit",
    "LinearFit",
    "LinregError",
    "LocalFit",
    "LocalPath",
    "RidgePath",
    "Scores",
    "Sweep",
    "Table",
    "cross_validate",
    "equivalent_penalties",
    "lasso",
    "lasso_path",
    "load_dataset",
    "lwlr",
    "lwlr_path",
    "ols",
    "polynomial",
    "prepare",
    "read_table",
    "ridge",
    "ridge_path",
    "sample_rows",
    "score",
]
