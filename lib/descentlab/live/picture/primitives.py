"""Turn marks and axes into pixels. Both painters take the result, so they show the same picture.

A primitive is a dict. Its "kind" is "path", "stamps" (one outline at many points), "tiles", "image"
or "text". As in Matplotlib, y points up.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...common.palette import FAINT, GRID, INK, MUTED
from ...core.arrays import Array
from .axes import Frame
from .labels import OFFSET, EndLabel, label_heights, text_width
from .panel import Panel
from .pen import Mark
from .scene import LEFT, RIGHT, WIDTH, Scene
from .styles import Style, line_style, read, text_style

Primitive = dict[str, Any]
FAR = 1e5  # pixels; a browser drops lines whose ends are much further out


def of_scene(scene: Scene) -> tuple[list[Primitive], list[Primitive]]:
    """For a still picture: the backdrops and axes of `scene`, and what is in front of them."""
    behind, in_front = [], []
    for panel in [] if scene.blank else scene.panels:
        behind += of_marks(panel.behind.marks, panel.axes) + of_axes(panel.axes)
        in_front += of_marks(panel.marks, panel.axes) + of_end_labels(panel)
    return behind, in_front


@np.errstate(all="ignore")
def of_marks(marks: Iterable[Mark], axes: Frame) -> list[Primitive]:
    """The primitives of `marks`, in a panel with these `axes`."""
    box, found = [round(axes.box.left), round(axes.box.bottom)], []
    box += [round(axes.box.right), round(axes.box.top)]
    for kind, points, style, content, space in marks:
        if not len(points):
            continue
        xy = _pulled_in(axes.to_pixels(points, space))
        if kind == "text":
            found += text(xy[0, 0], xy[0, 1], content, style)
        elif kind == "line":
            found += _line(xy, style, box)
        elif kind == "arrow":
            if np.hypot(*(xy[1] - xy[0])) > 1:
                found += _line(_arrow_outline(*xy), style, box)
        elif kind == "shape":
            found.append({"kind": "path", "xy": xy, "codes": content, **style})
        elif kind == "tiles":
            found.append({"kind": "tiles", "xy": xy, "corners": xy.shape[1], "colors": content})
        else:
            found.append(image(content, [*xy[0].tolist(), *xy[1].tolist()]))
    for primitive in found:
        primitive["clip"] = box if primitive.get("clip", primitive["kind"] != "text") else None
    return found


def of_axes(axes: Frame) -> list[Primitive]:
    """The title, the box, the ticks and the labels of `axes`."""
    box = axes.box
    heading = {"weight": "bold", "va": "baseline", "room": box.width + RIGHT + LEFT / 2}
    found = _words(box.left, box.top + 7, axes.title, INK, **heading)
    if axes.bare:
        return found
    xticks = axes.x.shown_ticks(max(int(box.width / 55), 3))
    for value, label in xticks.items():
        x, room = box.left + box.width * axes.x.fraction(value), max(box.width / len(xticks), 14)
        found += _words(x, box.bottom - 11, label, size=12, ha="center", room=room + 6)
    yticks = axes.y.shown_ticks(max(int(box.height / 42), 3))
    for value, label in yticks.items():
        y, room = (
            box.bottom + box.height * axes.y.fraction(value),
            LEFT - (21 if axes.y.label else 2),
        )
        found += _words(box.left - 5, y, label, size=12, ha="right", room=room)
        found += _thin_line([(box.left, y), (box.right, y)], GRID) if axes.grid else []
    corners = axes.to_pixels([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)], "panel")
    x, y = corners[:4].mean(axis=0)
    found += _thin_line(corners, FAINT)
    found += _words(x, box.bottom - 27, axes.x.label, ha="center", room=box.width + LEFT)
    return found + _words(box.left - 48, y, axes.y.label, ha="center", rotation=90, room=box.height)


@np.errstate(all="ignore")
def of_end_labels(panel: Panel) -> list[Primitive]:
    """The `panel`'s end labels. One that had to move is joined to its line's end."""
    if not panel.labels:
        return []
    box, found = panel.axes.box, []
    pixels = np.nan_to_num(panel.axes.to_pixels([label[:2] for label in panel.labels]))
    pixels = pixels.clip((box.left, box.bottom), (box.right, box.top)).tolist()
    ends = [EndLabel(x, y, *label[2:]) for (x, y), label in zip(pixels, panel.labels, strict=True)]
    for (x, y, words, color), height in zip(ends, label_heights(ends, box), strict=True):
        if abs(height - y) > 9:
            found += _thin_line([(x + 3, y), (x + OFFSET - 1, height)], color)
        found += _words(x + OFFSET, height, words, color, weight="bold", halo=True)
    return found


def of_prompt(panel: Panel) -> list[Primitive]:
    """The words that invite a drag, if they fit beside the `panel`'s title."""
    room = panel.box.width - text_width(panel.axes.title) + 10
    words = panel.handle.prompt if panel.handle and room > 50 else ""
    where = panel.box.right, panel.box.top + 7
    return _words(*where, words, size=12, ha="right", va="baseline", room=room)


def text(x: float, y: float, words: str, style: Style) -> list[Primitive]:
    """`words` at the pixel (x, y), with no more room than there is to the picture's edge."""
    if not (words and 0 < x < WIDTH and abs(y) < FAR):
        return []
    to_edge = {"left": WIDTH - x, "right": x, "center": 2 * min(x, WIDTH - x)}[style["align"]]
    room = style["room"] if style["angle"] else min(style["room"], max(to_edge - 2, 1))
    lines = words.split("\n")
    heights = y + 1.2 * style["size"] * ((len(lines) - 1) / 2 - np.arange(len(lines)))
    return [
        {**style, "kind": "text", "text": line, "x": float(x), "y": height, "room": float(room)}
        for line, height in zip(lines, heights.tolist(), strict=True)
    ]


def image(rgba: Array, corners: list[float]) -> Primitive:
    """RGBA bytes whose first pixel is at the first two of `corners`, and last at the other two."""
    return {"kind": "image", "pixels": rgba, "shape": rgba.shape[1::-1], "corners": corners}


def _words(x: float, y: float, words: str, color: str = MUTED, **style: Any) -> list[Primitive]:
    return text(x, y, words, read(text_style, {"color": color, **style}))


def _line(xy: Array, style: Style, box: list[int] | None = None) -> list[Primitive]:
    found = [{"kind": "path", "xy": xy, **style["path"]}] if "path" in style else []
    for path in found:
        # A browser works out every dash, seen or not: half a second for a run that diverges.
        if box and path.get("dash") and path.get("clip", True) and (abs(xy) > 2 * WIDTH).any():
            path["xy"] = _parts_inside(xy, np.reshape(box, (2, 1, 2)))
    if "stamps" in style:
        at = xy if style["every"] == 1 else xy[:: style["every"]]
        found.append({"kind": "stamps", "at": at, **style["stamps"]})
    return found


def _parts_inside(xy: Array, corners: Array) -> Array:
    """The parts of the line `xy` between the two `corners` of a box, with NaN between them."""
    start, step = xy[:-1], np.diff(xy, axis=0)
    sides = (corners - start) / step  # how far along each segment it crosses each side of the box
    enter, leave = sides.min(0).max(1, initial=0), sides.max(0).min(1, initial=1)
    along = np.stack([enter, leave, np.where(leave < 1, np.nan, 1)], axis=1)
    along[~(enter <= leave)] = np.nan
    return (start[:, None] + along[..., None] * step[:, None]).reshape(-1, 2).astype(np.float32)


def _thin_line(points: Any, color: str) -> list[Primitive]:
    style = read(line_style, {"color": color, "lw": 0.8, "clip_on": False})
    return _line(np.array(points, np.float32), style)


def _arrow_outline(start: Array, end: Array) -> Array:
    length = np.hypot(*(end - start))
    back = (start - end) / length * min(10, 0.6 * length)
    side = 0.45 * np.array([-back[1], back[0]])
    return np.array([start, end, end + back + side, end, end + back - side], np.float32)


def _pulled_in(xy: Array) -> Array:
    """Bring very far points nearer, keeping their direction."""
    if not abs(xy).max() <= FAR:
        xy = xy / np.fmax(abs(xy).max(axis=-1, keepdims=True) / FAR, 1)
    return xy.astype(np.float32)
