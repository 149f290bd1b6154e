"""Least squares, ridge and LASSO: one line for all the rows."""
