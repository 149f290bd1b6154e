"""The rules that give a problem's rows their weights, and give new rows theirs."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import inputs
from linreg.design.frames import column_named
from linreg.design.weights import replicate_weights
from linreg.errors import LinregError
from linreg.support.arrays import Bools, Floats
from linreg.support.results import lazy
from linreg.support.weights import average_noise_weight, checked

MOST_POWER = 4.0


@dataclass(frozen=True, eq=False)
class ByColumn:
    column: str | None  # None if the weights came as a list

    @property
    def label(self) -> str:
        return self.column or "the weights given"

    def of(self, rows: pd.DataFrame) -> Floats:
        """The weights of these rows; NaN where they do not tell."""
        values = _numbers(rows, self.column)
        return np.where(values > 0, values, np.nan)


@dataclass(frozen=True, eq=False)
class ByPower:
    """1/xᵖ. A blank, at x = 0, counts as the least x above 0 among the training rows."""

    column: str
    power: float
    x: Floats  # of the training rows

    @lazy
    def sizes(self) -> Floats:
        """x, with the blanks so raised."""
        return np.maximum(self.x, self.x[self.x > 0].min())

    @property
    def label(self) -> str:
        return f"1/{self.column}^{self.power:g}"

    def of(self, rows: pd.DataFrame) -> Floats:
        with np.errstate(over="ignore"):
            weights = np.maximum(_numbers(rows, self.column), self.sizes.min()) ** -self.power
        return np.where(weights > 0, weights, np.nan)


@dataclass(frozen=True, eq=False)
class ByReplicates:
    """1 / the variance of y at a level. Along a single number, the SD is interpolated."""

    weights: pd.Series  # by level of the features
    column = None
    label = "1 / the variance of the replicates"

    def of(self, rows: pd.DataFrame) -> Floats:
        levels = self.weights.index
        if levels.nlevels == 1 and (x := levels.get_level_values(0)).dtype.kind in "iuf":
            order, sds = x.argsort(), self.weights.to_numpy() ** -0.5
            return np.interp(_numbers(rows, x.name), x[order], sds[order]) ** -2
        return self.weights.reindex(pd.MultiIndex.from_frame(rows[levels.names])).to_numpy()


Weighting = ByColumn | ByPower | ByReplicates


def _numbers(rows: pd.DataFrame, column: Any) -> Floats:
    if column not in rows:
        return np.full(len(rows), np.nan)
    values = pd.to_numeric(rows[column], errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True, eq=False)
class AskedWeights:
    """What `prepare` was asked for. `values` are the column's, by row number."""

    column: str | None
    values: pd.Series
    power: float | None
    replicates: bool

    @classmethod
    def checked(
        cls, frame: pd.DataFrame, target: str, weights: Any, power: Any, replicates: bool
    ) -> "AskedWeights":
        column = weights if isinstance(weights, str) else None
        if replicates and weights is not None:
            raise LinregError("Give weights or replicates=True, but not both.")
        if power is not None and not (
            column and isinstance(power, Real) and 0 <= float(power) <= MOST_POWER
        ):
            raise LinregError(
                f"weight_power must be from 0 to {MOST_POWER:g}, with weights naming a column."
            )
        if column == target:
            raise LinregError(f"{target!r} cannot be both the target and the source of weights.")
        index = pd.RangeIndex(1, len(frame) + 1, name="row")
        if weights is None:
            return cls(None, pd.Series(1.0, index), None, replicates)
        if column is None:
            inputs.check_same_order(frame, weights, "weights")
            return cls(None, pd.Series(checked(weights, len(frame)), index), None, False)
        values = inputs.numbers(column_named(frame, column), f"Column '{column}'")
        if (wrong := (values < 0) | np.isinf(values)).any():
            raise LinregError(
                f"Weights must be finite and not negative, but column '{column}' has "
                f"{values[wrong][0]:g} in row {wrong.argmax() + 1}."
            )
        return cls(column, pd.Series(values, index), None if power is None else float(power), False)

    @property
    def missing(self) -> Bools:
        return self.values.isna().to_numpy()

    @property
    def zero(self) -> Bools:
        return (self.values == 0).to_numpy() & (self.power is None)

    def learn(
        self, X: pd.DataFrame, y: pd.Series, X_test: pd.DataFrame
    ) -> tuple[Weighting, pd.Series]:
        """The rule, learnt from the training rows, and every row's weight by its number."""
        rule: Weighting
        own = self.values.loc[X.index.append(X_test.index)]
        if self.replicates:
            training = replicate_weights(X, y)
            by_level = pd.Series(training, pd.MultiIndex.from_frame(X))
            rule = ByReplicates(by_level[~by_level.index.duplicated()])
            tested = np.nan_to_num(rule.of(X_test), nan=average_noise_weight(training))
            weights = np.append(training, tested)
        elif self.column and self.power is not None:
            if not (x := own.to_numpy()[: len(X)]).any():
                raise LinregError(f"Column '{self.column}' is 0 in every training row.")
            rule = ByPower(self.column, float(self.power), x)
            weights = np.nan_to_num(rule.of(own.to_frame(self.column)))
        else:
            rule, weights = ByColumn(self.column), own.to_numpy()
        return rule, pd.Series(checked(weights, len(own), f"The weights, {rule.label},"), own.index)
