"""The one exception that the package raises for bad input."""


class LinregError(ValueError):
    """A refusal of bad input. The message names the column, row or parameter at fault."""
