"""A loss with two parameters, x and y: small enough to draw, hard enough to learn from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array, floats
from ..core.stepping import Objective

Point = tuple[float, float]
View = tuple[float, float, float, float]  # left, right, bottom, top


@dataclass(frozen=True, eq=False)
class Surface:
    """`f(x, y)` and its two slopes `df(x, y)` work on numbers and on arrays alike."""

    name: str
    f: Callable[[Any, Any], Any] = field(repr=False)
    df: Callable[[Any, Any], tuple[Any, Any]] = field(repr=False)
    view: View = (-4, 4, -4, 4)
    start: Point = (-3, 3)
    floor: float = 0.0  # the lowest loss in view: loss curves show the height above it
    minima: tuple[Point, ...] = ()  # where that loss is reached
    lr: float = 0.05  # a rate at which plain descent does well here
    adaptive_lr: float = 0.1  # the same for rules that divide by the gradient's size
    axes: tuple[str, str] = ("x", "y")  # the names of the two parameters
    even_contours: bool = False  # equal steps in height; otherwise they widen with it
    source: str = field(default="", repr=False)  # the Python that makes this surface

    def value(self, point: ArrayLike) -> Array:
        """The loss at a point (x, y), or at each row of an array of points."""
        x, y = _coordinates(point)
        return self.f(x, y) + np.zeros_like(x)  # a constant still gives one value a point

    def gradient(self, point: ArrayLike) -> Array:
        x, y = _coordinates(point)
        return np.stack([slope + np.zeros_like(x) for slope in self.df(x, y)], axis=-1)

    @cached_property
    def objective(self) -> Objective:
        """The surface as the stepping loop sees it: θ holds x, then y."""
        return Objective(
            lambda theta: self.f(theta[0], theta[1]),
            lambda theta: np.array(self.df(theta[0], theta[1]), float),
        )

    def grid(self, size: int, view: View | None = None) -> tuple[Array, Array, Array]:
        """x, y and the loss on a square grid over the view. NaN where the loss is undefined."""
        left, right, bottom, top = view or self.view
        x, y = np.meshgrid(np.linspace(left, right, size), np.linspace(bottom, top, size))
        with np.errstate(all="ignore"):
            z = self.f(x, y) + np.zeros_like(x)
        return x, y, np.where(np.isfinite(z), z, np.nan)

    @property
    def width(self) -> float:
        """The size of the view: the yardstick for "near" and "far"."""
        left, right, bottom, top = self.view
        return max(right - left, top - bottom)


def _coordinates(point: ArrayLike) -> tuple[Array, Array]:
    point = floats(point)
    if point.shape[-1:] != (2,):
        raise ValueError(f"A point is two numbers (x, y), not an array of shape {point.shape}.")
    return point[..., 0], point[..., 1]
