"""Locally weighted linear regression (LWLR): a line for each query."""
