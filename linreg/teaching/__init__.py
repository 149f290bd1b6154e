"""Bias and variance, the bootstrap, and the lessons' numbers."""
