"""Draw a surface from above."""

from functools import lru_cache
from math import ceil, log10
from typing import Any

import numpy as np

from ...common.palette import INK
from ...core.arrays import Array
from ...live import Changes, Panel, Pen
from ...live.picture.contours import grid_contours, paint_levels
from ...surfaces.surface import Surface


@lru_cache(16)
def contours_of(surface: Surface) -> tuple[Any, Array]:
    """`grid_contours`, over the view of `surface`."""
    return grid_contours(*surface.grid(81), surface.even_contours)


@lru_cache(16)
def highest_power(surface: Surface) -> int:
    """The power of ten above the highest contour of `surface`, measured from its lowest point."""
    return ceil(log10(max(contours_of(surface)[1][-1] - surface.floor, 1e-200)) + 0.2)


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
