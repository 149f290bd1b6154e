"""Fits and sweeps, the registry, and one module for each method."""
