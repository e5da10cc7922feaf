"""A loss with two parameters, which can be drawn as a map."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array, floats
from ..core.stepping import Objective

Point = tuple[float, float]
View = tuple[float, float, float, float]  # left, right, bottom, top

LARGEST_COORDINATE = 1e100  # its square still fits in a float


@dataclass(frozen=True, eq=False)
class Surface:
    """A loss `f(x, y)` and its two slopes `df(x, y)`, which work on numbers and on arrays alike.

    `dl.surface` makes one, and works out the other fields.

    >>> cone = Surface("cone", lambda x, y: abs(x) + abs(y), lambda x, y: (np.sign(x), np.sign(y)))
    >>> cone.value([[1, 2], [0, -4]]), cone.gradient([1, -2])
    (array([3., 4.]), array([ 1., -1.]))
    """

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
    fixed_rates: bool = field(default=True, repr=False)  # a new view or start keeps the two rates
    source: str = field(default="", init=False, repr=False)  # Python that makes it; "" if unknown

    def made_by(self, source: str) -> Self:
        """The same surface, with the Python `source` that makes it. A changed copy has none."""
        twin = copy.copy(self)
        vars(twin)["source"] = source
        return twin

    def value(self, point: ArrayLike) -> Array:
        """The loss at a `point` (x, y), or at each row of an array of points."""
        x, y = _coordinates(point)
        return self.f(x, y) + np.zeros_like(x)  # a constant still gives one value a point

    def gradient(self, point: ArrayLike) -> Array:
        """The two slopes at a `point` (x, y), or at each row of an array of points."""
        x, y = _coordinates(point)
        return np.stack([slope + np.zeros_like(x) for slope in self.df(x, y)], axis=-1)

    @cached_property
    def objective(self) -> Objective:
        """The surface for the stepping loop. θ[0] is x and θ[1] is y: numbers, or a map's grids."""
        f, df = self.f, self.df

        def gradient(theta: Array) -> Array:
            g = np.empty(theta.shape)
            g[0], g[1] = df(theta[0], theta[1])
            return g

        return Objective(lambda theta: f(theta[0], theta[1]), gradient)

    def grid(self, size: int, view: View | None = None) -> tuple[Array, Array, Array]:
        """x, y and the loss on `size` × `size` points of a `view`. NaN where it is undefined."""
        left, right, bottom, top = view or self.view
        x, y = np.meshgrid(np.linspace(left, right, size), np.linspace(bottom, top, size))
        with np.errstate(all="ignore"):
            z = self.f(x, y) + np.zeros_like(x)
        return x, y, np.where(np.isfinite(z), z, np.nan)

    @cached_property
    def lowest_points(self) -> Array:
        """The `minima` as rows. If none is known, the lowest point of a coarse grid."""
        if self.minima:
            return np.array(self.minima, float)
        x, y, z = self.grid(33)
        lowest = np.where(np.isnan(z), np.inf, z).argmin()
        return np.array([[x.flat[lowest], y.flat[lowest]]])

    @cached_property
    def width(self) -> float:
        """The longer side of the view. "Near" and "far" are measured as fractions of it."""
        left, right, bottom, top = self.view
        return max(right - left, top - bottom)


def starting_point(surface: Surface, start: ArrayLike | None) -> Array:
    """`start` as two floats at which `surface` is defined. None means the surface's own start."""
    if not isinstance(surface, Surface):
        raise ValueError(f"Expected a surface such as dl.surface('bowl'), not {surface!r}.")
    point = floats(surface.start if start is None else start).astype(float)
    if point.shape != (2,) or not (abs(point) < LARGEST_COORDINATE).all():
        raise ValueError(f"start must be two finite numbers (x, y), not {start!r}.")
    with np.errstate(all="ignore"):
        if not np.isfinite(surface.f(point[0], point[1])):
            raise ValueError(f"The surface is not defined at the start {tuple(point.tolist())}.")
    return point


def _coordinates(point: ArrayLike) -> tuple[Array, Array]:
    point = floats(point)
    if point.shape[-1:] != (2,):
        raise ValueError(f"A point is two numbers (x, y), not an array of shape {point.shape}.")
    return point[..., 0], point[..., 1]
