"""Least squares, locally weighted regression, ridge and LASSO."""

from linreg.datasets import load_dataset
from linreg.errors import LinregError
from linreg.local_regression import LocalFit, LocalPath, lwlr, lwlr_path
from linreg.problem import prepare
from linreg.tables import Table, read_table

__all__ = [
    "LinregError",
    "LocalFit",
    "LocalPath",
    "Table",
    "load_dataset",
    "lwlr",
    "lwlr_path",
    "prepare",
    "read_table",
]
