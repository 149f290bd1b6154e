"""Least squares, locally weighted regression, ridge and LASSO."""

from linreg.datasets import load_dataset
from linreg.errors import LinregError
from linreg.problem import prepare

__all__ = ["LinregError", "load_dataset", "prepare"]
