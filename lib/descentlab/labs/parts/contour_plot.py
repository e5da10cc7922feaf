"""Draw a surface from above."""

from functools import lru_cache
from math import ceil, log10
from typing import Any

import contourpy
import numpy as np

from ...common.palette import CONTOUR, INK
from ...core.arrays import Array
from ...live import Changes, Panel, Pen
from ...surfaces.surface import Surface

LEVELS = 20


@lru_cache(16)
def contours_of(surface: Surface) -> tuple[Any, Array]:
    """`grid_contours`, over the view of `surface`."""
    return grid_contours(*surface.grid(81), surface.even_contours)


def grid_contours(x: Array, y: Array, z: Array, even: bool = False) -> tuple[Any, Array]:
    """A contour generator for the heights `z` over (x, y), and the levels to draw."""
    generator = contourpy.contour_generator(
        x, y, z, line_type="ChunkCombinedNan", fill_type="ChunkCombinedCode"
    )
    if even:
        low, high = np.nanmin(z), np.nanmax(z)
        return generator, low + (high - low) * (np.arange(LEVELS) + 0.3) / LEVELS
    # Contours that enclose growing shares of the view show valley and slopes alike.
    return generator, np.unique(np.nanquantile(z, np.linspace(0.04, 0.97, LEVELS) ** 2))


@lru_cache(16)
def highest_power(surface: Surface) -> int:
    """The power of ten above the highest contour of `surface`, measured from its lowest point."""
    return ceil(log10(max(contours_of(surface)[1][-1] - surface.floor, 1e-200)) + 0.2)


def paint_levels(pen: Pen, generator: Any, levels: Array) -> None:
    """Filled contours of a `generator` at these `levels`. The lowest is the most tinted."""
    for depth, level in enumerate(levels[::-1], start=1):
        (points,), (codes,) = generator.filled(-np.inf, level)
        if points is not None:
            tint = tuple(1 - np.array([0.14, 0.09, 0.04]) * depth / len(levels))
            pen.shape(points, codes, fc=tint, ec=CONTOUR, lw=0.8)


def draw_contours(panel: Panel, surface: Surface, title: str = "") -> None:
    """Frame `panel` on the view of `surface`, with its contours and minima behind."""
    left, right, bottom, top = surface.view
    panel.frame((left, right), (bottom, top), title or "Contours of f", *surface.axes, grid=False)
    panel.backdrop(_paint_surface, surface)


def draw_start(panel: Panel, surface: Surface, start: tuple[float, float]) -> None:
    """The ring that sets `start` when it is dragged. It stays where `surface` is defined."""

    @np.errstate(all="ignore")
    def moved(x: float, y: float) -> Changes:
        return {"start": rounded(x, y)} if np.isfinite(surface.value(rounded(x, y))) else {}

    panel.points(start, size=13, mfc="white", mec=INK, mew=2)
    panel.drag("The start", start, moved, prompt="drag the ring")


def rounded(x: float, y: float) -> tuple[float, float]:
    """The point (x, y), to three digits."""
    return float(f"{x:.3g}"), float(f"{y:.3g}")


def _paint_surface(pen: Pen, surface: Surface) -> None:
    paint_levels(pen, *contours_of(surface))
    if surface.minima:
        pen.points(surface.minima, marker="+", size=11, mec=INK, mew=1.3)
