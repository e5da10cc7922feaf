"""Pack a scene for `web/paint.js`. Listing lines is far quicker than rasterising them."""

from typing import Any

import numpy as np

from . import primitives
from .notes import of_notes
from .panel import Panel
from .primitives import Primitive
from .scene import Scene


class CanvasPainter:
    """Remembers what the browser has of a `scene`, and packs only the layers that differ."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._sources: dict[str, Any] = {}  # what each layer was last packed from

    def frame(
        self, everything: bool = False, dragging: bool = False
    ) -> tuple[dict[str, Any], bytearray]:
        """A message, and the buffer that holds its arrays. `everything` is for a new canvas.

        While `dragging`, the moving marks go in every frame, so that repaints count its frames.
        """
        if everything:
            self._sources = {}
        scene, buffer = self.scene, _Buffer()
        if scene.blank:
            self._sources = {}
            return {"blank": True}, buffer.content
        still: dict[str, list[Primitive]] = {}
        moving: list[Primitive] = []
        for index, panel in enumerate(scene.panels):
            moving += self._place_backdrop(str(index), panel, still, dragging)
        for panel in scene.panels:
            moving += primitives.of_marks(panel.marks, panel.axes) + primitives.of_end_labels(panel)
        message: dict[str, Any] = {"handles": self._handles()}
        packed = buffer.pack(moving)
        if self._is_new("moving", (packed, bytes(buffer.content))) or dragging:
            message["moving"] = packed
        message["still"] = {name: buffer.pack(found) for name, found in still.items()}
        if self._is_new("matplotlib", _Same(scene.figure)):
            message["still"]["matplotlib"] = buffer.pack(self._matplotlib_image())
        return message, buffer.content

    def _place_backdrop(
        self, name: str, panel: Panel, still: dict[str, list[Primitive]], dragging: bool
    ) -> list[Primitive]:
        """Put the `panel`'s backdrop and axes in `still` if need be, or return them as moving.

        A change to one still layer repaints them all. So one that a drag keeps changing is moving.
        """
        marks, axes, prompt = panel.behind.marks, panel.axes, primitives.of_prompt(panel)
        changed = self._is_new(f"{name} backdrop", (_Same(marks), axes, prompt))
        moves = changed and dragging and self._sources.get(f"{name} changed", False)
        self._sources[f"{name} changed"] = changed and dragging
        switched = self._is_new(f"{name} moves", moves)
        if not (changed or switched):
            return []
        found = primitives.of_marks(marks, axes) + primitives.of_axes(axes) + prompt
        if switched or not moves:
            still[name] = [] if moves else found
        return found if moves else []

    def _is_new(self, layer: str, source: Any) -> bool:
        before, self._sources[layer] = self._sources.get(layer), source
        return bool(before != source)

    def _handles(self) -> list[Any]:
        handles = []
        for index, panel in enumerate(self.scene.panels):
            if handle := panel.handle:
                at = np.nan_to_num(panel.axes.to_pixels(handle.at)).clip(-1e6, 1e6).tolist()
                box = panel.axes.to_pixels([(0, 0), (1, 1)], "panel").ravel().tolist()
                handles.append([index, handle.label, at, box, handle.relative])
        return handles

    def _matplotlib_image(self) -> list[Primitive]:
        if not self.scene.figure:
            return []
        from .matplotlib_axes import rasterise

        return [primitives.image(*found) for found in rasterise(self.scene.figure)]


def pack_still(scene: Scene) -> tuple[dict[str, Any], bytearray]:
    """The whole `scene` with its notes, for `web/print.js`, and the buffer that has its arrays."""
    buffer, (behind, in_front) = _Buffer(), primitives.of_scene(scene)
    notes, below = of_notes(scene.notes)
    marks = buffer.pack(behind + in_front + notes)
    return {"marks": marks, "size": scene.size, "below": below}, buffer.content


class _Same:
    """Equal only to another that holds the very same object."""

    def __init__(self, thing: object) -> None:
        self.thing = thing

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self.thing is other.thing


class _Buffer:
    """All of a message's arrays, end to end. In the message each becomes [offset, length]."""

    def __init__(self) -> None:
        self.content = bytearray()
        self._offsets: dict[bytes, int] = {}

    def pack(self, found: list[Primitive]) -> list[Primitive]:
        return [
            {k: self._store(v) if isinstance(v, np.ndarray) else v for k, v in primitive.items()}
            for primitive in found
        ]

    def _store(self, array: Any) -> list[int]:
        content = array.tobytes()
        if content not in self._offsets:  # a line and its markers share their points
            self._offsets[content] = len(self.content)
            self.content += content + bytes(-len(content) % 4)  # floats must start at 4n
        return [self._offsets[content], array.size]
