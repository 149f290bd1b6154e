"""The RSS of two coefficients: a bowl whose contours are ellipses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linreg.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Bowl:
    """RSS(w) = least + (w − bottom)ᵀ gram (w − bottom)."""

    bottom: Floats
    gram: Floats
    least: float

    def rss(self, w: ArrayLike) -> Floats:
        """At points of shape (..., 2)."""
        offset = np.asarray(w) - self.bottom
        return self.least + np.vecdot(offset @ self.gram, offset)

    def contours(self, rss: ArrayLike, points: int = 121) -> Floats:
        """(2, ..., points): both coordinates of the ellipse at each level of RSS."""
        curvatures, axes = np.linalg.eigh(self.gram)
        ellipse = axes / np.sqrt(curvatures) @ circle(points)
        radii = np.sqrt(np.asarray(rss) - self.least)[..., None]
        return np.stack([self.bottom[j] + radii * ellipse[j] for j in range(2)])

    def rings(self, through: ArrayLike, count: int) -> Floats:
        """Contours, closer together near the bottom, with the outermost through the point."""
        shares = (np.arange(1, count + 1) / count) ** 1.6
        return self.contours(self.least + (self.rss(through) - self.least) * shares**2)

    @property
    def elongation(self) -> float:
        """A contour's length over its width."""
        return float(np.sqrt(np.linalg.cond(self.gram)))


def circle(points: int) -> Floats:
    """(2, points): the unit circle, closed."""
    angles = np.linspace(0, 2 * np.pi, points)
    return np.stack([np.cos(angles), np.sin(angles)])
