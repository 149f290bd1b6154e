"""The table of methods, from which the app and cross-validation work."""

from typing import Any

from linreg.design import inputs
from linreg.errors import LinregError
from linreg.methods import lasso, lwlr, ols, ridge
from linreg.methods.method import Method
from linreg.support.wording import listing

METHODS: dict[str, Method] = {
    module.METHOD.name: module.METHOD for module in (ols, lwlr, ridge, lasso)
}


def find_method(name: str) -> Method:
    """The method of this name."""
    if not isinstance(name, str) or name not in METHODS:
        raise LinregError(f"method must be one of {', '.join(METHODS)}, not {name!r}.")
    return METHODS[name]


def equivalent_penalties(method: str, lam: float, y: Any) -> dict[str, float]:
    """The penalty that gives the same fit in other libraries, on standardised features.

    y is the training target: the conversions depend on its length and its standard deviation.
    """
    for found in METHODS.values():
        if found.name == method and found.equivalents and found.parameter:
            return found.equivalents(found.parameter.one(lam), inputs.target(y))
    known = [name for name, found in METHODS.items() if found.equivalents]
    raise LinregError(f"method must be {listing(known, str, last=' or ')}, not {method!r}.")
