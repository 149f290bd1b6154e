"""Least squares, locally weighted regression, ridge and LASSO."""

from linreg.errors import LinregError

__all__ = ["LinregError"]
