"""What the residuals of least squares show, and the changes that would cure it.

A finding must be both clear and large enough to matter. Each module is one check.
"""
