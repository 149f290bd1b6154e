"""The left side of a formula: the target on the scale where it is fitted, and the way back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from linreg.design import inputs
from linreg.design.expressions import FUNCTIONS, backticked, numeral, undefined
from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks

# Function -> the Box–Cox power that gives the same fit.
TRANSFORMS = {"log": 0.0, "log2": 0.0, "log10": 0.0, "log1p": 0.0, "sqrt": 0.5}
MOST_POWER = 5
_LOG_OF_BASE = {"log": 1.0, "log2": np.log(2), "log10": np.log(10)}
_ROUND_TRIP, _LARGEST_SCORED = 1e-6, 1e140
_SMEARED_EXACTLY, _MOST_RESIDUALS = 512, 20_000


@dataclass(frozen=True)
class Response:
    column: str
    function: str = ""  # none, one of `TRANSFORMS`, or "boxcox"
    power: float = 1.0  # of "boxcox"

    @property
    def text(self) -> str:
        return self._around(backticked(self.column))

    @property
    def label(self) -> str:
        return self._around(self.column)

    def _around(self, name: str) -> str:
        if self.function == "boxcox":
            return f"boxcox({name}, {numeral(self.power)})"
        return f"{self.function}({name})" if self.function else name

    def transform(self, y: Floats) -> Floats:
        """NaN or infinite where it is undefined."""
        with np.errstate(all="ignore"):
            if self.function == "boxcox":
                return special.boxcox(y, self.power)
            return FUNCTIONS[self.function](y) if self.function else y

    def log_jacobian(self, y: Floats) -> float:
        """The sum over the rows of the log of the transform's slope."""
        if not self.function:
            return 0.0
        power = self.power if self.function == "boxcox" else TRANSFORMS[self.function]
        factor = 2 if self.function == "sqrt" else _LOG_OF_BASE.get(self.function, 1)
        logs = special.xlogy(power - 1, y + (self.function == "log1p"))
        return float(logs.sum() - len(y) * np.log(factor))

    def of(self, column: pd.Series) -> pd.Series:
        """The target's column on this scale. A row that has no value there is refused."""
        values = self.transform(inputs.numbers(column, f"The target '{self.column}'"))
        if not (finite := np.isfinite(values)).all():
            raise undefined(self.label, (self.column,), {self.column: column}, int(finite.argmin()))
        if self.function == "boxcox" and not self.keeps_digits(column.to_numpy(float)):
            raise LinregError(
                f"{self.label} rounds away the differences between rows. Take a power nearer 0, "
                f"or give '{self.column}' in units that make it nearer 1."
            )
        return pd.Series(values, column.index, name=self.label)

    def keeps_digits(self, y: Floats) -> bool:
        """Whether y can be restored. (yᵖ − 1)/p is all but constant where yᵖ is tiny."""
        ends = np.array([y.min(), y.max()]) if len(y) else y
        missed = np.abs(self.restore(self.transform(ends)) - ends)
        return bool((missed <= _ROUND_TRIP * np.abs(ends).max(initial=0)).all())

    def unless_applied(self, y: Any) -> Any:
        """Only the raw target, known by its name, is transformed. Any other y is on this scale."""
        raw = self.function and isinstance(y, pd.Series) and y.name == self.column
        return self.of(y) if raw else y

    def restore(self, z: Floats) -> Floats:
        """In the target's own units. A fit beyond all that the scale can hold gives 0 or inf."""
        with np.errstate(all="ignore"):
            if self.function in _LOG_OF_BASE:
                return np.exp(z * _LOG_OF_BASE[self.function])
            if self.function == "log1p":
                return np.expm1(z)
            if self.function == "sqrt":
                return np.maximum(z, 0) ** 2
            if self.function and self.power:
                return np.exp(np.log1p(np.maximum(self.power * z, -1)) / self.power)
            return np.exp(z) if self.function else z

    def restore_finite(self, z: Floats) -> Floats:
        """For scores: a wild prediction stops where its square is still a number."""
        return np.minimum(self.restore(z), _LARGEST_SCORED)

    def smeared(self, z: Floats, residuals: Floats) -> Floats:
        """Duan's estimate of the mean: each fit plus every residual, restored and averaged.

        It is exact for a log, and otherwise up to 512 fits and 20,000 residuals, which then stand
        for the rest. It is NaN where a negative power leaves the mean infinite.
        """
        if self.function in _LOG_OF_BASE:
            return self.restore(z) * self.restore(residuals).mean()
        if len(residuals) > _MOST_RESIDUALS:  # the means of equal slices of their distribution
            slices = np.array_split(np.sort(residuals), _MOST_RESIDUALS)
            residuals, shares = np.array([(s.mean(), len(s)) for s in slices]).T
        else:
            shares = np.ones(len(residuals))
        known = np.isfinite(z)
        nodes = np.unique(z[known])
        if not len(nodes):
            return np.full(len(z), np.nan)
        if len(nodes) > _SMEARED_EXACTLY:
            ranks = np.linspace(0, len(nodes) - 1, _SMEARED_EXACTLY // 2).round().astype(int)
            nodes = np.union1d(nodes[ranks], np.linspace(nodes[0], nodes[-1], len(ranks)))
        blocks = row_blocks(len(nodes), len(residuals))
        sums = [self.restore(nodes[b, None] + residuals) @ shares for b in blocks]
        means = np.concatenate(sums) / shares.sum()
        # On the fitted scale the mean is all but parallel to the fit.
        with np.errstate(invalid="ignore"):
            found = self.restore(np.interp(z, nodes, self.transform(means)))
        return np.where(np.isfinite(np.interp(z, nodes, means)), found, np.nan)
