"""Record marks. Nothing is painted here."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...common.palette import INK
from ...core.arrays import Array
from .axes import Box
from .styles import (
    CLOSE,
    LINE,
    MOVE,
    NotPlain,
    Style,
    line_style,
    read,
    shape_style,
    text_style,
    with_short_names,
)

MARKER_SCALES = {"P": 1.2, "X": 1.2, "*": 1.5, "D": 0.85}  # so that all look the same size


class Mark(NamedTuple):
    """One thing in a panel."""

    kind: str  # "line", "arrow", "shape", "text", "tiles" or "image"
    xy: Array  # rows of (x, y)
    style: Style
    content: Any = None  # a shape's codes, the words, the tiles' colours, or the pixels
    space: str = "data"  # or "panel": from 0 to 1 across the panel


class Series(NamedTuple):
    """The numbers behind a line, dots or bars. They are what a CSV export holds."""

    name: str
    x: Array
    y: Array


class Pen:
    """One layer of a panel. Later marks lie on top.

    `style` takes Matplotlib's keywords. A mark with a rare one is drawn on `ax`, which is slower.
    A `name` puts a mark's numbers into the CSV export. With `space="panel"`, x and y run
    from 0 to 1 across the panel.
    """

    def __init__(self, box: Box, get_ax: Callable[[], Any]) -> None:
        self.box, self._get_ax = box, get_ax
        self.marks: list[Mark] = []
        self.series: list[Series] = []

    @property
    def ax(self) -> Any:
        """A real Matplotlib Axes, for what the marks cannot do. It is new in each frame."""
        return self._get_ax()

    def clear(self) -> None:
        """Remove every mark."""
        self.marks, self.series = [], []

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        color: Any = INK,
        *,
        name: str = "",
        space: str = "data",
        **style: Any,
    ) -> None:
        """A line through the points (x, y). A NaN leaves a gap."""
        xy = np.array(np.broadcast_arrays(x, y), float).reshape(2, -1).T
        label = style.pop("label", None)
        if space == "data":
            self.series.append(Series(name or label or "", xy[:, 0], xy[:, 1]))
        try:
            self.marks.append(
                Mark("line", xy, read(line_style, {"color": color, **style}), None, space)
            )
        except NotPlain:
            style = {"color": color, "lw": 2, "label": label, **with_short_names(style)}
            self.ax.plot(*xy.T, **self._in_space(space) | style)

    def dots(
        self, x: ArrayLike, y: ArrayLike, color: Any = INK, size: float = 8, **style: Any
    ) -> None:
        """A marker, `size` pixels wide, at each point (x, y)."""
        size *= MARKER_SCALES.get(style.get("marker", ""), 1)
        usual: Style = {"marker": "o", "ms": size, "mec": "white", "mew": 0.8, "ls": "none"}
        if style.get("marker") in ("x", "+"):  # these are all edge
            usual |= {"mec": color, "mew": 1.5}
        self.line(x, y, color, **usual | with_short_names(style))

    def path(self, points: ArrayLike, color: Any = INK, **style: Any) -> None:
        """`line`, for `points` in rows of (x, y)."""
        x, y = np.transpose(points)
        self.line(x, y, color, **style)

    def points(self, points: ArrayLike, color: Any = INK, size: float = 8, **style: Any) -> None:
        """`dots`, for one (x, y) or rows of them."""
        x, y = np.transpose(points)
        self.dots(x, y, color, size, **style)

    def text(
        self, x: float, y: float, words: str, color: Any = INK, *, space: str = "data", **style: Any
    ) -> None:
        """`words` at (x, y), as plain text: a $ in them is only a $."""
        try:
            plain = read(text_style, {"color": color, **style})
            self.marks.append(Mark("text", np.array([[x, y]], float), plain, str(words), space))
        except NotPlain:
            style = {"size": 12, "va": "center", **with_short_names(style)}
            style.pop("halo", None)
            self.ax.text(
                x, y, words, color=color, parse_math=False, **self._in_space(space), **style
            )

    def label(self, x: float, y: float, words: str, color: Any = INK, **style: Any) -> None:
        """`text` in bold with a white rim, to stay legible on top of lines."""
        self.text(x, y, words, color, **{"weight": "bold", "halo": True, **style})

    def arrow(self, tail: ArrayLike, tip: ArrayLike, color: Any = INK, **style: Any) -> None:
        """An arrow from the point `tail` to the point `tip`."""
        try:
            plain = read(line_style, {"color": color, "lw": 2.5, **style})
            self.marks.append(Mark("arrow", np.array([tail, tip], float), plain))
        except NotPlain:
            self.ax.annotate(
                "", tip, tail, arrowprops={"arrowstyle": "->", "color": color, "lw": 2.5, **style}
            )

    def shape(self, corners: ArrayLike, codes: Array | None = None, **style: Any) -> None:
        """A filled outline. `codes` are Matplotlib's path codes, for one with several parts."""
        xy = np.array(corners, float)
        try:
            self.marks.append(Mark("shape", xy, read(shape_style, style), codes))
        except NotPlain:
            from .matplotlib_axes import add_shape

            add_shape(self.ax, xy, codes, with_short_names(style))

    def bars(
        self,
        x: ArrayLike,
        heights: ArrayLike,
        width: float = 0.7,
        base: float = 0,
        *,
        name: str = "",
        **style: Any,
    ) -> None:
        """A bar `width` wide at each `x`, rising by its height from `base`."""
        x, heights = np.atleast_1d(x), np.atleast_1d(heights)
        self.series.append(Series(name, x, heights))
        across = x[:, None] + np.array([-0.5, -0.5, 0.5, 0.5, -0.5]) * width
        up = base + heights[:, None] * np.array([0, 1, 1, 0, 0])
        codes = np.tile(np.array([MOVE, LINE, LINE, LINE, CLOSE], np.uint8), len(x))
        self.shape(np.stack([across.ravel(), up.ravel()], axis=1), codes, **style)

    def tiles(self, corners: Array, colors: Array) -> None:
        """Many polygons, painted in order: `corners` is (tile, corner, 2), `colors` RGBA bytes."""
        self.marks.append(Mark("tiles", corners, {}, colors))

    def image(self, rgba: Array, extent: tuple[float, float, float, float]) -> None:
        """RGBA bytes, first row at the bottom, over the `extent` (left, right, bottom, top)."""
        if rgba.dtype == np.uint8 and rgba.shape[2:] == (4,):
            self.marks.append(Mark("image", np.reshape(extent, (2, 2)).T, {}, rgba))
        else:
            self.ax.imshow(rgba, extent=extent, origin="lower", aspect="auto")

    def _in_space(self, space: str) -> dict[str, Any]:
        return {"transform": self.ax.transAxes} if space == "panel" else {}
