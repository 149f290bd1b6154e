"""Bytes to cells: one module for each format."""
