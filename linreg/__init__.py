"""Least squares, locally weighted regression, ridge and LASSO."""

from linreg.datasets import load_dataset
from linreg.design.terms import polynomial
from linreg.design.weights import replicate_weights
from linreg.errors import LinregError
from linreg.evaluation.cross_validation import CrossValidation, cross_validate
from linreg.methods.descent import Descent, gradient_descent
from linreg.methods.fit import Fit, LinearFit
from linreg.methods.lasso import LassoPath, lasso, lasso_path
from linreg.methods.lwlr import LocalFit, LocalPath, lwlr, lwlr_path
from linreg.methods.nested import anova
from linreg.methods.ols import LeastSquaresFit, ols
from linreg.methods.registry import METHODS, equivalent_penalties
from linreg.methods.ridge import RidgePath, ridge, ridge_path
from linreg.methods.sweep import Sweep
from linreg.support.estimates import estimate_scores
from linreg.support.sampling import sample_rows
from linreg.support.scores import Scores, score
from linreg.tables import Table, read_table, summarize
from linreg.teaching.simulation import Decomposition, Experiment, bias_variance
from linreg.workflow.candidates import Candidate
from linreg.workflow.comparison import Comparison, compare
from linreg.workflow.inverse import inverse_predict
from linreg.workflow.overview import correlations
from linreg.workflow.prediction import predict_rows
from linreg.workflow.problem import prepare
from linreg.workflow.scored_rows import scored_rows
from linreg.workflow.side_by_side import SideBySide, side_by_side

__all__ = [
    "METHODS",
    "Candidate",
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
    "SideBySide",
    "Sweep",
    "Table",
    "anova",
    "bias_variance",
    "compare",
    "correlations",
    "cross_validate",
    "equivalent_penalties",
    "estimate_scores",
    "gradient_descent",
    "inverse_predict",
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
    "replicate_weights",
    "ridge",
    "ridge_path",
    "sample_rows",
    "score",
    "scored_rows",
    "side_by_side",
    "summarize",
]
