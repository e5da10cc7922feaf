"""Colour scales, as a few colours to blend between."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Array

# Viridis is by Stéfan van der Walt and Nathaniel Smith; the others follow Cynthia Brewer's scales.
VIRIDIS = ("#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30",
           "#fde725")  # fmt: skip
BLUES = ("#f7fbff", "#c6dbef", "#6baed6", "#2171b5", "#08306b")
BLUE_TO_RED = ("#053061", "#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b", "#67001f")
GREYS = ("#ffffff", "#000000")


def rgba(colors: Sequence[str]) -> Array:
    """A row of four bytes for each "#rrggbb" of `colors`."""
    return np.array([[*bytes.fromhex(color[1:]), 255] for color in colors], np.uint8)


def colorize(values: ArrayLike, scale: Sequence[str]) -> Array:
    """RGBA bytes for `values` from 0 to 1, along the colours of `scale`."""
    known, wanted = np.linspace(0, 1, len(scale)), np.linspace(0, 1, 256)
    table = np.stack([np.interp(wanted, known, channel) for channel in rgba(scale).T], axis=-1)
    return table.round().astype(np.uint8)[(255 * np.nan_to_num(values).clip(0, 1)).astype(int)]
