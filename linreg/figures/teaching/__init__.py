"""The scenes of the Bias and variance and Foundations pages."""
