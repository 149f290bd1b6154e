"""The rows at which a category's adjusted means are taken, as R's emmeans defines them."""

from typing import Any

import numpy as np
import pandas as pd

from linreg.design.formula import Factor
from linreg.design.matrix import Design
from linreg.design.products import Product
from linreg.design.terms import Coding, Dummies
from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.wording import listed


def balanced_rows(design: Design, X: Any, category: str) -> tuple[tuple[Any, ...], Floats]:
    """The levels, and the terms at each: numbers at their means in X, other levels counting alike.

    The mean of a product over every combination of levels is the product of its factors' means, so
    the combinations are never listed.
    """
    if category not in design.levels:
        known = f"Its categories are {listed(list(design.levels))}." if design.levels else ""
        raise LinregError(f"The fit has no category {category!r}. {known}".strip())
    levels = design.levels[category]
    columns = design.columns(design.in_order(X))

    def means(factor: Factor, coding: Coding | None) -> Floats:
        if isinstance(coding, Dummies):
            count = len(coding.levels)
            shares = np.eye(count) if coding.feature == category else np.full((1, count), 1 / count)
            return shares if coding.baseline is None else np.delete(shares, coding.baseline, 1)
        alone = Product((factor,), (coding,))
        centre = {name: pd.Series([columns[name].mean()]) for name in factor.features}
        alone.fill(terms := np.zeros((1, alone.width)), {factor: factor.cells(centre)})
        return terms

    blocks = []
    for product in design.products:
        block = np.ones((len(levels), 1))
        for factor, coding in zip(product.factors, product.codings, strict=True):
            block = (means(factor, coding)[:, :, None] * block[:, None]).reshape(len(levels), -1)
        blocks.append(block)
    return levels, np.hstack(blocks)
