"""A Matplotlib renderer that writes down what it is asked to draw, for the browser to paint.

Rasterising a figure takes tens of milliseconds. Listing its lines takes about one, and the list
is sharp at any size.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import Transform

from ..core.arrays import Array

FAR = 1e5  # pixels; a browser drops lines whose ends are much further out


@lru_cache(1024)
def css(red: float, green: float, blue: float, alpha: float = 1) -> str:
    return f"rgba({red * 255:.0f},{green * 255:.0f},{blue * 255:.0f},{alpha:.3g})"


class Recorder(RendererBase):
    """Each mark is a small dict. Its arrays go into one binary buffer, as [offset, length]."""

    def __init__(self, width: int, height: int) -> None:
        super().__init__()
        self.size = width, height
        self.marks: list[dict[str, Any]] = []
        self.buffer = bytearray()
        self._offsets: dict[bytes, int] = {}
        self._styles: WeakKeyDictionary[Artist, Any] = WeakKeyDictionary()

    def record(self, artist: Artist) -> list[dict[str, Any]]:
        self.marks = []
        artist.draw(self)
        return self.marks

    def record_each(self, artists: Iterable[Artist]) -> list[dict[str, Any]]:
        """For artists whose style never changes: a line seen before needs only its new points."""
        marks = []
        for artist in artists:
            if not isinstance(artist, Line2D) or artist.get_markevery():
                marks += self.record(artist)
                continue
            xy = np.array(artist.get_data(), float).T
            if not len(xy):
                continue
            if artist not in self._styles:
                self._styles[artist] = self._style_of(artist)
            points = self._points(artist.get_transform().transform(xy))
            for mark, stamp in self._styles[artist]:
                shape = {key: self._store(array) for key, array in stamp.items()}
                marks.append({**mark, **shape, "at" if stamp else "xy": points})
        return marks

    def _style_of(self, line: Line2D) -> list[tuple[dict[str, Any], dict[str, Array]]]:
        """Let Matplotlib draw the line once. Keep each mark, and the outline of its marker."""
        sketch, style = Recorder(*self.size), []
        for mark in sketch.record(line):
            kinds = {"xy": np.float32, "codes": np.uint8} if mark["kind"] == "stamps" else {}
            stamp: dict[str, Array] = {
                key: np.frombuffer(sketch.buffer, kind, mark[key][1], mark[key][0])
                for key, kind in kinds.items()
                if mark[key]
            }
            style.append((mark, stamp))
        return style

    def take_buffer(self) -> bytearray:
        buffer, self.buffer, self._offsets = self.buffer, bytearray(), {}
        return buffer

    def draw_path(self, gc: Any, path: Path, transform: Transform, rgbFace: Any = None) -> None:
        self._mark("path", gc, rgbFace, **self._outline(path, transform))

    def draw_markers(
        self,
        gc: Any,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        at = self._points(trans.transform(path.vertices))
        self._mark("stamps", gc, rgbFace, at=at, **self._outline(marker_path, marker_trans))

    def draw_path_collection(  # type: ignore[override]
        self, gc: Any, transform: Any, paths: Any, *args: Any, **more: Any
    ) -> None:
        shapes, offsets, _, faces, edges = args[:5]
        plain_tiles = len(faces) == len(paths) > 0 and np.array_equal(faces, edges)
        if not plain_tiles or len(shapes) or np.any(offsets):
            super().draw_path_collection(gc, transform, paths, *args, **more)
            return
        # A mesh has hundreds of tiles: send them as one mark, not one each.
        corners = [path.vertices for path in paths]
        self._mark(
            "tiles",
            gc,
            xy=self._points(transform.transform(np.concatenate(corners))),
            counts=self._store(np.array([len(tile) for tile in corners], np.float32)),
            colors=self._store((faces * 255).astype(np.uint8)),
        )

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        height, width = im.shape[:2]
        corner, opposite = (
            ([0, 0], [width, height])
            if transform is None
            else transform.transform([(0, 0), (1, 1)]).tolist()
        )
        box = [x + corner[0], y + corner[1], opposite[0] - corner[0], opposite[1] - corner[1]]
        self._mark("image", gc, pixels=self._store(im), shape=[width, height], box=box)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        # The browser's font has its own widths, so say which end of the text must stay put.
        align = mtext.get_horizontalalignment() if mtext and angle != 90 else "center"
        width = self.get_text_width_height_descent(s, prop, ismath)[0]
        self._mark(
            "text",
            gc,
            text=s,
            place=[float(x), float(y), angle],
            align=align,
            shift=width * {"left": 0, "center": 0.5, "right": 1}[align],
            size=prop.get_size(),
            bold=prop.get_weight() == "bold",
            halo=bool(mtext and mtext.get_gid() == "halo"),
        )

    def get_text_width_height_descent(
        self, s: str, prop: Any, ismath: Any
    ) -> tuple[float, float, float]:
        size = prop.get_size()
        return 0.55 * size * len(s), size, 0.22 * size

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.size

    def flipy(self) -> bool:
        return False

    def option_scale_image(self) -> bool:
        return True  # images go at their own size; the browser enlarges them

    def option_image_nocomposite(self) -> bool:
        return True

    def _mark(self, kind: str, gc: Any, face: Any = None, **mark: Any) -> None:
        mark.update(kind=kind, stroke=css(*gc.get_rgb()), width=gc.get_linewidth())
        if face is not None:
            alpha = (gc.get_alpha(),) if gc.get_forced_alpha() else face[3:]
            mark["fill"] = css(*face[:3], *alpha)
        if (dash := gc.get_dashes()[1]) is not None:
            mark["dash"] = list(map(float, dash))
        if (clip := gc.get_clip_rectangle()) is not None:
            mark["clip"] = [round(edge) for edge in clip.get_points().ravel().tolist()]
        self.marks.append(mark)

    def _outline(self, path: Path, transform: Transform) -> dict[str, Any]:
        codes = None if path.codes is None else self._store(np.asarray(path.codes, np.uint8))
        return {"xy": self._points(transform.transform(path.vertices)), "codes": codes}

    def _points(self, xy: Array) -> list[int]:
        if not abs(xy).max(initial=0) <= FAR:  # pull far points in, keeping their direction
            xy = xy / np.fmax(abs(xy).max(axis=1, keepdims=True) / FAR, 1)
        return self._store(xy.astype(np.float32))

    def _store(self, array: Array) -> list[int]:
        content = array.tobytes()
        if content not in self._offsets:  # a line and its markers share their points
            self._offsets[content] = len(self.buffer)
            self.buffer += content + bytes(-len(content) % 4)  # floats must start at 4n
        return [self._offsets[content], array.size]
