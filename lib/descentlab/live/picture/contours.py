"""Filled contours of heights on a grid."""

from typing import Any

import contourpy
import numpy as np

from ...common.palette import CONTOUR
from ...core.arrays import Array
from .pen import Pen

LEVELS = 20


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


def paint_levels(pen: Pen, generator: Any, levels: Array) -> None:
    """Filled contours of a `generator` at these `levels`. The lowest is the most tinted."""
    for depth, level in enumerate(levels[::-1], start=1):
        (points,), (codes,) = generator.filled(-np.inf, level)
        if points is not None:
            tint = tuple(1 - np.array([0.14, 0.09, 0.04]) * depth / len(levels))
            pen.shape(points, codes, fc=tint, ec=CONTOUR, lw=0.8)
