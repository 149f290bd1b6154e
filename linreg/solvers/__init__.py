"""Numerical routes. They take and return arrays, and trust their input."""
