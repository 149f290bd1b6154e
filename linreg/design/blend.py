"""Rows that lie among real ones, such as a row that is one third in each of three levels."""

from dataclasses import dataclass, replace

import pandas as pd

from linreg.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Blend:
    """Each row of `base`, moved by a weighted mean of the steps from `origins` to `rows`.

    The steps are taken in the terms, so any fit predicts a blend as it would a table.
    """

    base: pd.DataFrame
    weights: Floats  # (rows of base, steps)
    origins: pd.DataFrame
    rows: pd.DataFrame

    def unmixed(self) -> "Blend":
        """With each category at the level that `origins` has; itself, if it is so already."""
        labels = self.rows.select_dtypes("category").columns
        levels = {name: self.origins[name].to_numpy() for name in labels}
        if all((self.rows[name].to_numpy() == level).all() for name, level in levels.items()):
            return self
        return replace(self, rows=self.rows.assign(**levels))

    def take(self, some: slice) -> "Blend":
        return replace(self, base=self.base.iloc[some], weights=self.weights[some])
