"""Measure a surface within a view: its heights on a grid, its floor and its local minima."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...core.arrays import Array
from ..surface import Point, Surface, View
from .simplex import minimize

CELLS = 64  # even, so that no cell's middle is on an axis, where poles tend to be
MOST_MINIMA = 12
NEAR = 0.004  # as a fraction of the view: two points this close are one


@dataclass(frozen=True, eq=False)
class Survey:
    """What was measured of a `surface` in one `view`."""

    surface: Surface
    view: View
    points: Array  # the middle of each cell
    heights: Array  # infinite where the surface is undefined
    ends: Array  # where the searches downhill ended, lowest first

    @cached_property
    def defined(self) -> Array:
        """The heights that are finite."""
        return self.heights[np.isfinite(self.heights)]

    @cached_property
    def floor(self) -> float:
        """The lowest height found."""
        return float(min([self.defined.min(), *height(self.surface, self.ends)]))

    @cached_property
    def typical_height(self) -> float:
        """The median height above the floor. Tolerances on height are fractions of it.

        It is capped where f grows so fast that the median says nothing about its low parts.
        """
        low, median = np.quantile(self.defined, [0.02, 0.5], method="higher") - self.floor
        return float(min(median, 1000 * low or median))

    @cached_property
    def local_minima(self) -> list[Point]:
        """The local minima that are single points, not valleys, lowest first."""
        found: list[Point] = []
        radius = NEAR * (self.view[1] - self.view[0])
        for point in self.ends:
            is_new = all(np.hypot(*(point - other)) > radius for other in found)
            if is_new and _is_isolated_minimum(self.surface, point, radius):
                found.append((float(point[0]), float(point[1])))
        return found

    @cached_property
    def minima(self) -> tuple[Point, ...]:
        """The local minima that are as low as the floor."""
        level = self.floor + 1e-9 * self.typical_height
        return tuple(sorted(p for p in self.local_minima if self.surface.value(p) <= level))


def survey(surface: Surface, *views: View) -> list[Survey]:
    """A survey of each of the `views` in which `surface` is defined at all."""
    grids = [(view, cell_centres(view)) for view in views]
    measured = [(view, points, height(surface, points)) for view, points in grids]
    measured = [grid for grid in measured if np.isfinite(grid[2]).any()]
    if not measured:
        return []
    starts = []
    for _, points, heights in measured:
        lowest = grid_minima(heights)
        starts.append(points[lowest][heights[lowest].argsort()[:MOST_MINIMA]])
    owner = np.repeat(np.arange(len(starts)), [len(some) for some in starts])
    edges = np.array([view for view, _, _ in measured], float)[owner]
    ends = minimize(partial(height, surface), np.vstack(starts), edges[:, ::2], edges[:, 1::2])
    return [
        Survey(surface, view, points, heights, _bounded_ends(surface, ends[owner == index], view))
        for index, (view, points, heights) in enumerate(measured)
    ]


def height(surface: Surface, points: Array) -> Array:
    """The loss of `surface` at `points`, and infinity where it is undefined."""
    z = surface.value(points)
    return np.where(np.isfinite(z), z, np.inf)


def within(points: Array, view: View) -> Array:
    """Whether each of `points` is inside `view`."""
    return np.asarray(((points >= view[::2]) & (points <= view[1::2])).all(axis=-1))


def grid_minima(heights: Array) -> Array:
    """The cells of `heights` with no lower neighbour. Of equal neighbours, the first counts."""
    padded = np.pad(heights, 1, constant_values=np.inf)
    around = [padded[i : i + CELLS, j : j + CELLS] for i in range(3) for j in range(3)]
    return (heights < np.min(around[:4], axis=0)) & (heights <= np.min(around[5:], axis=0))


def cell_centres(view: View) -> Array:
    """The points of a grid over `view`, with shape (rows, columns, 2)."""
    x, y = (np.linspace(*ends, 2 * CELLS + 1)[1::2] for ends in (view[:2], view[2:]))
    return np.stack(np.meshgrid(x, y), axis=-1)


def _bounded_ends(surface: Surface, ends: Array, view: View) -> Array:
    """The searches' `ends`, rounded and sorted by height, without those that fell into a pole."""
    width = view[1] - view[0]
    # The search ends at 0.99999997. Prefer the roundest point nearby that is no higher.
    rounded = np.stack([*(ends.round(digits) for digits in range(10)), ends]) + 0.0
    good = height(surface, rounded) <= height(surface, ends)
    good &= (abs(rounded - ends) < NEAR * width).all(axis=-1) & within(rounded, view)
    ends = rounded[good.argmax(axis=0), np.arange(len(ends))]
    # A pole, as of log(x), has no bottom: much of its depth lies very close to the end.
    z, angles = height(surface, ends), np.arange(8) + 0.1
    rise = [height(surface, _circle(ends[:, None], r * width, angles)) for r in (1e-7, 1e-2)]
    close, far = (np.where(np.isfinite(ring), ring - z[:, None], 0).max(axis=1) for ring in rise)
    bounded = close <= 0.15 * far + 16 * np.spacing(abs(z))
    return ends[bounded][z[bounded].argsort(kind="stable")]


def _is_isolated_minimum(surface: Surface, point: Array, radius: float) -> bool:
    """Whether f is higher all round a circle. Each pass looks closer at the lowest direction."""
    here, angle, spread, highest = height(surface, point), 0.0, np.pi, 0.0
    for _ in range(10):
        angles = angle + np.linspace(-spread, spread, 41)
        rise = height(surface, _circle(point, radius, angles)) - here
        highest = max(highest, rise.max())  # infinite at the domain's edge: no minimum there
        if rise.min() <= 1e-11 * highest + 16 * np.spacing(abs(here)):
            return False
        angle, spread = angles[rise.argmin()], spread / 20
    return True


def _circle(centre: Array, radius: float, angles: Array) -> Array:
    return centre + radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
