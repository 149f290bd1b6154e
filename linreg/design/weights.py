"""Weights that are estimated from the rows themselves."""

from typing import Any

import pandas as pd

from linreg.design import inputs
from linreg.errors import LinregError
from linreg.support.arrays import Floats


def replicate_weights(X: Any, y: Any) -> Floats:
    """For each row, 1 / the variance of y among the rows that have the same X."""
    table = pd.DataFrame(inputs.as_table(X)[0])
    inputs.check_same_order(X, y)
    keys = [column.to_numpy() for _, column in table.items()]
    levels = pd.Series(inputs.target(y, len(table))).groupby(keys, dropna=False)
    faults = (
        (levels.transform("size") < 2, "No other row has the same features as row {}"),
        (levels.transform("nunique") < 2, "Row {} and its replicates all have the same target"),
    )
    for faulty, cause in faults:
        if faulty.any():
            row = int(faulty.argmax())
            named = table.index[row] if table.index.name == "row" else row + 1
            raise LinregError(f"{cause.format(named)}, so replicates cannot give it a weight.")
    return 1 / levels.transform("var").to_numpy()
