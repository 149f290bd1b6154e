"""The table of methods, from which the app and cross-validation work."""

from typing import Any

from linreg.design import inputs
from linreg.errors import LinregError
from linreg.methods import lasso, lwlr, ols, ridge
from linreg.methods.method import Method
from linreg.support.scores import sd_of
from linreg.support.weights import total_weight, weights_of
from linreg.support.wording import listing

METHODS: dict[str, Method] = {
    module.METHOD.name: module.METHOD for module in (ols, lwlr, ridge, lasso)
}


def find_method(name: str) -> Method:
    """The method of this name."""
    if not isinstance(name, str) or name not in METHODS:
        raise LinregError(f"method must be one of {', '.join(METHODS)}, not {name!r}.")
    return METHODS[name]


def equivalent_penalties(
    method: str, lam: float, y: Any, *, weights: Any = None
) -> dict[str, float]:
    """The penalty that gives the same fit in other libraries, on standardised features.

    y is the training target: the conversions depend on its length and its standard deviation.
    """
    for found in METHODS.values():
        if found.name == method and found.equivalents and found.parameter:
            target = inputs.target(y)
            w = weights_of(weights, len(target), y)
            sizes = total_weight(w, len(target)), float(sd_of(target, w))
            return found.equivalents(found.parameter.one(lam), *sizes)
    known = [name for name, found in METHODS.items() if found.equivalents]
    raise LinregError(f"method must be {listing(known, str, last=' or ')}, not {method!r}.")
