"""`panel.ax`: a real Matplotlib Axes in the panel's place. Live, it is sent as an image."""

from collections.abc import Container
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ...common.palette import FAINT, GRID, INK, MUTED
from ...core.arrays import Array
from .axes import Axis, Box, Frame

SHARPNESS = 2  # image pixels to a pixel of the scene


def new_figure(size: tuple[int, int]) -> Figure:
    """A figure of this `size`, in which one point is one pixel of the scene."""
    return Figure((size[0] / 72, size[1] / 72), dpi=72, facecolor="none")


def add_axes(figure: Figure, box: Box) -> Axes:
    """Axes that fill `box`, and look like any other panel's."""
    ax = figure.add_axes(tuple(np.divide(box, np.tile(72 * figure.get_size_inches(), 2))))
    ax.patch.set_visible(False)
    ax.spines[:].set_color(FAINT)
    ax.tick_params(which="both", length=0, pad=5, labelsize=11, labelcolor=MUTED, grid_color=GRID)
    return ax


def apply_frame(ax: Axes, axes: Frame, unfitted: Container[str]) -> None:
    """Give `ax` the ranges and labels of `axes`. Matplotlib fits the ranges named in `unfitted`."""
    plain: dict[str, Any] = {"parse_math": False, "size": 12}
    ax.set_title(axes.title, loc="left", pad=7, color=INK, weight="bold", **plain)
    ax.axison = not axes.bare
    ax.yaxis.grid(axes.grid)
    for name, ours, theirs in (("x", axes.x, ax.xaxis), ("y", axes.y, ax.yaxis)):
        ax.set(**{f"{name}scale": "log" if ours.log else "linear"})
        theirs.set_label_text(ours.label, color=MUTED, **plain)
        if ours.ticks is not None:
            theirs.set_ticks(list(ours.ticks), list(ours.ticks.values()), parse_math=False)
        if name not in unfitted:
            ax.set(**{f"{name}lim": ours[:2]})


def frame_of(ax: Axes, marks: list[Array]) -> Frame:
    """The box and the ranges that `ax` ended with, for placing `marks`. It draws its own ticks."""
    for xy in marks:
        ax.update_datalim(xy.reshape(-1, 2))
    ax.autoscale_view()
    ax.apply_aspect()
    x = Axis(*ax.get_xlim(), ax.get_xscale() == "log", ax.get_xlabel())
    y = Axis(*ax.get_ylim(), ax.get_yscale() == "log", ax.get_ylabel())
    box = Box(*map(float, ax.bbox.bounds))
    return Frame(box, x, y, bare=True, transform=ax.transData.frozen())


def add_shape(ax: Axes, corners: Array, codes: Array | None, style: dict[str, Any]) -> None:
    """`Pen.shape`, for a `style` that only Matplotlib knows."""
    ax.add_patch(PathPatch(Path(corners, codes), **{"lw": 0, **style}))


def rasterise(figure: Figure) -> list[tuple[Array, list[float]]]:
    """The part of `figure` that has ink, if any: its RGBA bytes, and its corners in the scene."""
    figure.set_dpi(72 * SHARPNESS)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    rgba = np.asarray(canvas.buffer_rgba())[::-1]
    rows, columns = (np.flatnonzero(rgba[..., 3].any(axis)) for axis in (1, 0))
    if not len(rows):
        return []
    left, bottom, right, top = columns[0], rows[0], columns[-1] + 1, rows[-1] + 1
    corners = [int(edge) / SHARPNESS for edge in (left, bottom, right, top)]
    return [(rgba[bottom:top, left:right], corners)]
