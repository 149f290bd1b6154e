"""Least squares, locally weighted regression, ridge and LASSO."""

from linreg.comparison import Comparison, compare
from linreg.datasets import load_dataset
from linreg.descent import Descent, gradient_descent
from linreg.design import polynomial
from linreg.errors import LinregError
from linreg.fit import Fit, LinearFit
from linreg.lasso_regression import LassoPath, lasso, lasso_path
from linreg.least_squares import LeastSquaresFit, ols
from linreg.local_regression import LocalFit, LocalPath, lwlr, lwlr_path
from linreg.methods import METHODS, equivalent_penalties
from linreg.overview import correlations
from linreg.prediction import predict_rows
from linreg.problem import prepare
from linreg.ridge_regression import RidgePath, ridge, ridge_path
from linreg.sampling import sample_rows
from linreg.scores import Scores, score
from linreg.simulation import Decomposition, Experiment, bias_variance
from linreg.sweep import Sweep
from linreg.tables import Table, read_table, summarize
from linreg.validation import CrossValidation, cross_validate

__all__ = [
    "METHODS",
    "Comparison",
    "CrossValidation",
    "Decomposition",
    "Descent",
    "Experiment",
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
    "bias_variance",
    "compare",
    "correlations",
    "cross_validate",
    "equivalent_penalties",
    "gradient_descent",
    "lasso",
    "lasso_path",
    "load_dataset",
    "lwlr",
    "lwlr_path",
    "ols",
    "polynomial",
    "predict_rows",
    "prepare",
    "read_table",
    "ridge",
    "ridge_path",
    "sample_rows",
    "score",
    "summarize",
]
