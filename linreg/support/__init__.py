"""Limits, progress, sampling and small types, which every layer uses."""
