"""A method unlike the bundled ones: a weighted mean of y, with its own parameter and an option."""

from dataclasses import dataclass

import numpy as np

from linreg import Fit, Sweep
from linreg.methods.method import Method, Option, Parameter
from linreg.support.settings import Number


def shares(matrix, queries, reach, power):
    distances = np.linalg.norm(queries[:, None] - matrix, axis=2)
    nearness = 1 / (1 + (distances / reach) ** power)
    return nearness / nearness.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False, repr=False)
class MeanFit(Fit):
    reach: float
    power: float

    @property
    def df(self):
        return np.trace(shares(self.matrix, self.matrix, self.reach, self.power))

    def predict_terms(self, matrix):
        return shares(self.matrix, matrix, self.reach, self.power) @ self.y

    def _title(self):
        return f"Kernel mean, r = {self.reach:g}"


@dataclass(frozen=True, eq=False, repr=False)
class MeanSweep(Sweep):
    power: float

    @property
    def df(self):
        return np.array([self.at(reach).df for reach in self.values])

    def at(self, value):
        return MeanFit(self.rows, value, self.power)

    def predict_terms(self, matrix):
        return np.array([self.at(reach).predict_terms(matrix) for reach in self.values])

    def _title(self):
        return "Kernel means"


def solve(rows, values, power=4.0):
    default = np.ptp(rows.matrix) * np.geomspace(0.005, 0.5, 9)
    return MeanSweep(rows, default if values is None else values, power)


METHOD = Method(
    name="kernel_mean",
    label="Kernel mean",
    objective=r"\sum_i W_i(x) (y_i - b)^2",
    parameter=Parameter("reach", "r", "reach", "Reach r"),
    options=(Option("power", Number("power", "Power of the distance", 4.0, 1.0, 8.0)),),
    solve=solve,
    linear=False,
    equation=lambda reach, options: f"the mean of the rows within about {reach:g}",
)
