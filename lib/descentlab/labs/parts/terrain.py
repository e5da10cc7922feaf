"""Draw a surface from above, the paths on it, and their losses."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil, floor, log10
from typing import Any

import contourpy
import numpy as np

from ...common.palette import CONTOUR, INK, Look
from ...core.arrays import Array
from ...live import Panel, Pen
from ...surfaces.descent import Run
from ...surfaces.surface import Surface

RINGS = 20
COVERED: dict[str, Any] = {"lw": 8, "ms": 0, "alpha": 0.35}
LABEL_ROOM = 86  # a lab's right margin, where loss curves are named


@lru_cache(16)
def tracer(surface: Surface) -> tuple[Any, Array]:
    """Something that traces the surface's contours, and the heights to trace."""
    return trace_grid(*surface.grid(81), surface.even_contours)


def trace_grid(x: Array, y: Array, z: Array, even: bool) -> tuple[Any, Array]:
    trace = contourpy.contour_generator(
        x, y, z, line_type="ChunkCombinedNan", fill_type="ChunkCombinedCode"
    )
    if even:
        low, high = np.nanmin(z), np.nanmax(z)
        return trace, low + (high - low) * (np.arange(RINGS) + 0.3) / RINGS
    # Rings that enclose growing shares of the view show valley and slopes alike.
    return trace, np.unique(np.nanquantile(z, np.linspace(0.04, 0.97, RINGS) ** 2))


def paint_rings(pen: Pen, trace: Any, heights: Array) -> None:
    for depth, height in enumerate(heights[::-1], start=1):
        (points,), (codes,) = trace.filled(-np.inf, height)
        if points is not None:  # low ground is the most tinted
            tint = tuple(1 - np.array([0.14, 0.09, 0.04]) * depth / len(heights))
            pen.shape(points, codes, fc=tint, ec=CONTOUR, lw=0.8)


def paint_contours(pen: Pen, surface: Surface) -> None:
    paint_rings(pen, *tracer(surface))
    if surface.minima:
        pen.points(surface.minima, marker="+", size=11, mec=INK, mew=1.3)


def draw_ground(panel: Panel, surface: Surface, title: str = "", axes: str = "xy") -> None:
    left, right, bottom, top = surface.view
    panel.frame((left, right), (bottom, top), title or "Contours of f", *axes, grid=False)
    panel.backdrop(paint_contours, surface)


def draw_start(panel: Panel, surface: Surface, start: tuple[float, float]) -> None:
    """The ring that sets `start` when it is dragged. It stays where the surface is defined."""

    @np.errstate(all="ignore")
    def moved(x: float, y: float) -> dict[str, Any]:
        return {"start": rounded(x, y)} if np.isfinite(surface.value(rounded(x, y))) else {}

    panel.points(start, size=13, mfc="white", mec=INK, mew=2)
    panel.drag("The start", start, moved, prompt="drag the ring")


def rounded(x: float, y: float) -> tuple[float, float]:
    return float(f"{x:.3g}"), float(f"{y:.3g}")


def visible(surface: Surface, path: Array) -> Array:
    """A path up to where it has left the view for good. Beyond that it only scribbles across."""
    away = abs(path - path[0]).max(axis=1) / surface.width
    return path if away[-1] < 3 else path[: (~(away < 3)).argmax() + 1]


def draw_path(pen: Pen, path: Array, look: Look, **style: Any) -> None:
    """A dot at each step, while they can be told apart."""
    dots = {"marker": "o", "ms": 3.6, "mew": 0} if len(path) <= 301 else {}
    pen.path(path, look.color, **{"lw": 1.5, **dots, **style})


def draw_paths(pen: Pen, surface: Surface, paths: Sequence[tuple[Array, Look]]) -> None:
    for place, (path, look) in enumerate(paths, start=1):
        covered = any(_same(path, later) for later, _ in paths[place:])
        draw_path(pen, visible(surface, path), look, **(COVERED if covered else {}))
    for path, look in paths:  # last, so that no line hides one
        pen.points(path[-1], look.color, 10, marker=look.marker)


def _same(one: Array, other: Array) -> bool:
    """Whether one path would hide the other. The lower one is then drawn wide and pale."""
    return len(one) == len(other) > 2 and bool(abs(one - other).max() < 1e-6)


@lru_cache(16)
def loss_range(surface: Surface, decades: int) -> tuple[float, float]:
    """Fixed by the surface, so that a diverging run leaves the axes rather than stretching them."""
    power = ceil(log10(max(tracer(surface)[1][-1] - surface.floor, 1e-200)) + 0.2)
    return 10.0 ** (power - decades), 10.0**power


def draw_losses(
    panel: Panel,
    surface: Surface,
    runs: Sequence[tuple[Run, Look]],
    steps: int,
    decades: int = 10,
) -> None:
    low, high = loss_range(surface, decades)
    title = "Loss f" if abs(surface.floor) < 1e-9 else "Loss f, above its lowest in view"
    panel.frame((0, steps), (low, high), title, "step", log="y")
    labels = []
    for place, (run, look) in enumerate(runs, start=1):
        covered = any(_same(run.path, later.path) for later, _ in runs[place:])
        heights = np.maximum(run.losses - surface.floor, low / 1e6)
        panel.line(np.arange(len(heights)), heights, look.color, **(COVERED if covered else {}))
        # A curve that leaves the axes for good is named where it leaves.
        inside = np.flatnonzero((heights >= low) & (heights <= high))
        end = min(int(inside[-1]) + 1, len(heights) - 1) if len(inside) else 0
        height = min(max(heights[end], low), high)
        panel.dots(end, height, look.color, 9, marker=look.marker, clip_on=False)
        labels.append((end, height, look.label, look.color))
    panel.end_labels(labels)


def number(value: Any, digits: int = 3) -> str:
    """A number as the course writes it."""
    text = f"{value + 0.0:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.replace("-", "−")


def pair(values: Any, digits: int = 3) -> str:
    return f"({', '.join(number(value, digits) for value in values)})"


def round_up(value: float) -> float:
    """The next of 1, 2, 5, 10, 20, …: an axis that ends there seldom has to change."""
    power = 10.0 ** floor(log10(value))
    return next(stop * power for stop in (1, 2, 5, 10, 20) if stop * power >= value)


def gaps(one: Array, other: Array) -> Array:
    """The distance between two paths at each step that both have."""
    steps = min(len(one), len(other))
    return np.hypot(*(one[:steps] - other[:steps]).T)
