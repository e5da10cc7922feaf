"""Draw each frame from scratch, while Matplotlib's artists are quietly reused."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.typing import ArrayLike

from ..common.palette import INK
from ..core.arrays import Array

A = TypeVar("A", bound=Artist)
MARKER_SCALES = {"P": 1.2, "X": 1.2, "*": 1.5, "D": 0.85}  # so that all look the same size


class Pen(Artist):
    """One layer of a panel. Later marks lie on top. `style` is Matplotlib's, and must be hashable.

    Making an artist costs far more than moving it, so a mark takes over an artist of the same
    kind and style from the last frame.
    """

    def __init__(self, ax: Axes, zorder: float) -> None:
        super().__init__()
        self.ax = ax
        self.set(animated=True, zorder=zorder)  # the axes leave it out, except when saving
        ax.add_artist(self)
        self.marks: list[tuple[Any, Artist]] = []
        self._spare: dict[Any, list[Any]] = {}

    def clear(self) -> None:
        self._spare = defaultdict(list)
        for key, artist in self.marks:
            self._spare[key].append(artist)
        self.marks = []

    def draw(self, renderer: Any) -> None:
        for _, artist in self.marks:
            artist.draw(renderer)

    def line(self, x: ArrayLike, y: ArrayLike, color: str = INK, **style: Any) -> None:
        """A line through the points. A NaN leaves a gap."""
        style = {"color": color, "lw": 2, "solid_capstyle": "round", **style}
        self._artist(Line2D, style, lambda: Line2D([], [])).set_data(x, y)

    def dots(
        self, x: ArrayLike, y: ArrayLike, color: str = INK, size: float = 8, **style: Any
    ) -> None:
        size *= MARKER_SCALES.get(style.get("marker", ""), 1)
        style = {"marker": "o", "ms": size, "mec": "white", "mew": 0.8, "ls": "none", **style}
        self.line(np.atleast_1d(x), np.atleast_1d(y), color, **style)

    def path(self, points: ArrayLike, color: str = INK, **style: Any) -> None:
        """`line`, for rows of (x, y)."""
        x, y = np.transpose(points)
        self.line(x, y, color, **style)

    def points(self, points: ArrayLike, color: str = INK, size: float = 8, **style: Any) -> None:
        """`dots`, for one (x, y) or rows of them."""
        x, y = np.transpose(points)
        self.dots(x, y, color, size, **style)

    def text(self, x: float, y: float, words: str, color: str = INK, **style: Any) -> None:
        """One line of plain text: a $ in it is only a $."""
        style = {"color": color, "size": 13, "va": "center", "clip_on": False, **style}
        text = self._artist(Text, style, lambda: Text(parse_math=False))
        text.set_text(words)
        text.set_position((x, y))

    def label(self, x: float, y: float, words: str, color: str = INK, **style: Any) -> None:
        """Text with a pale rim, to stay legible on top of lines."""
        self.text(x, y, words, color, **{"weight": "bold", "gid": "halo", **style})

    def arrow(self, tail: ArrayLike, tip: ArrayLike, color: str = INK, **style: Any) -> None:
        start, end = self.ax.transData.transform(np.array([tail, tip], float))
        length = np.hypot(*(end - start))
        if not 1 < length < 1e9:
            return
        back = (start - end) / length * min(10, 0.6 * length)  # the head is sized in pixels
        side = 0.45 * np.array([-back[1], back[0]])
        outline = np.array([start, end, end + back + side, end, end + back - side])
        x, y = self.ax.transData.inverted().transform(outline).T
        self.line(x, y, color, **{"lw": 2.5, **style})

    def shape(self, corners: ArrayLike, codes: Array | None = None, **style: Any) -> None:
        """A filled outline. `codes` are Matplotlib's path codes, for one with several parts."""
        patch = self._artist(PathPatch, {"lw": 0, **style}, lambda: PathPatch(Path([(0, 0)])))
        patch.set_path(Path(np.asarray(corners, float), codes))

    def bars(
        self, x: ArrayLike, heights: ArrayLike, width: float = 0.7, base: float = 0, **style: Any
    ) -> None:
        across = np.atleast_1d(x)[:, None] + np.array([-0.5, -0.5, 0.5, 0.5]) * width
        up = base + np.atleast_1d(heights)[:, None] * np.array([0, 1, 1, 0])
        self.shape(np.stack([across.ravel(), up.ravel()], axis=1), **style)

    def tiles(self, corners: Array, colors: Array) -> None:
        """Many small polygons, each with its own RGBA colour, painted in order."""
        tiles = self._artist(PolyCollection, {"lw": 0.6}, lambda: PolyCollection([]))
        tiles.set_verts(list(corners), closed=False)
        tiles.set_color(colors)  # type: ignore[arg-type]

    def image(self, rgba: Array, extent: tuple[float, float, float, float]) -> None:
        """Pixels as bytes, with the first row at the bottom."""
        image = self._artist(
            AxesImage, {}, lambda: AxesImage(self.ax, interpolation="none", origin="lower")
        )
        image.set_data(rgba)
        image.set_extent(extent)

    def _artist(self, kind: type[A], style: dict[str, Any], make: Callable[[], A]) -> A:
        key = (kind, *{**style, "transform": id(style.get("transform"))}.items())
        if self._spare.get(key):
            artist: A = self._spare[key].pop()
        else:
            artist = make()
            artist.set_figure(self.ax.figure)
            artist.set_transform(self.ax.transData)
            artist.set_clip_box(self.ax.bbox)
            artist.update(style)
        self.marks.append((key, artist))
        return artist
