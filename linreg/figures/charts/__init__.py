"""The charts and scenes of an analysis."""
