"""Slow, plain versions of the four methods, to check linreg's predictions against."""

import numpy as np
from sklearn.linear_model import lars_path

from linreg.support.arrays import Floats


class PlainFits:
    """Each method takes its λ or k, and predicts at the given points."""

    def __init__(self, X: Floats, y: Floats, points: Floats) -> None:
        self.X, self.y, self.points, self.spread = X, y, points, X.std(axis=0)
        self.scaled_points = (points - X.mean(axis=0)) / self.spread
        # The R of a QR decomposition has the same least-squares problems as all the rows.
        rows = np.column_stack([(X - X.mean(axis=0)) / self.spread, y - y.mean()])
        root = np.asarray(np.linalg.qr(rows, mode="r"))
        self.columns, self.target = root[:, :-1], root[:, -1]

    def ols(self, _: float) -> Floats:
        return self._predict(np.linalg.lstsq(self.columns, self.target)[0])

    def ridge(self, lam: float) -> Floats:
        left, values, right = np.linalg.svd(self.columns, full_matrices=False)
        return self._predict(values / (values**2 + lam) * (self.target @ left) @ right)

    def lasso(self, lam: float) -> Floats:
        alpha = lam / (2 * len(self.target))
        path = lars_path(self.columns, self.target, method="lasso", alpha_min=alpha, max_iter=10**5)
        return self._predict(path[2][:, -1])

    def lwlr(self, k: float) -> Floats:
        return np.array([self._local_line(point, k) for point in self.points])

    def _predict(self, weights: Floats) -> Floats:
        return self.y.mean() + self.scaled_points @ weights

    def _local_line(self, point: Floats, k: float) -> float:
        offsets = (self.X - point) / (self.spread if len(point) > 1 else 1)
        squares = np.vecdot(offsets, offsets)
        roots = np.exp((squares.min() - squares) / (4 * k**2))
        near = roots > 1e-20
        rows = np.column_stack([roots[near], offsets[near] * roots[near, None]])
        return np.linalg.lstsq(rows, self.y[near] * roots[near], rcond=1e-12)[0][0]
