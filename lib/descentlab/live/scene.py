"""A lab's picture: a Matplotlib figure of panels, and the lines of text under it."""

from typing import Any, NamedTuple

from matplotlib.figure import Figure

from .panel import SQUARE, Panel
from .recorder import Recorder

WIDTH = 920  # one unit is a CSS pixel at full size, and a point to Matplotlib
LEFT, RIGHT, BELOW, ABOVE = 56, 12, 40, 26  # room around each panel, for its ticks and title

Layout = tuple[float | tuple[float, ...], ...]


class Note(NamedTuple):
    cells: tuple[str, ...]  # notes line up in columns
    color: str  # of the first cell


class Scene:
    """`layout` has a share of the width for each column, or a tuple for panels stacked in one."""

    def __init__(self, layout: Layout, height: int, margin: int) -> None:
        self.size = WIDTH, height
        self.figure = Figure((WIDTH / 72, height / 72), dpi=72, facecolor="white")
        self.panels = [Panel(self.figure.add_axes(box)) for box in _boxes(layout, height, margin)]
        self.notes: list[Note] = []
        self._recorder = Recorder(*self.size)

    def clear(self) -> None:
        self.notes = []
        for panel in self.panels:
            panel.clear()

    def record(self, everything: bool = False) -> tuple[dict[str, Any], bytearray]:
        """What the browser needs for a frame: the moving marks, and still ones that changed."""
        record = self._recorder.record
        still, moving, handles = {}, [], []
        for index, panel in enumerate(self.panels):
            for name, artist in (("behind", panel.behind), ("axes", panel.ax)):
                if everything or name in panel.changed:
                    still[f"{index} {name}"] = record(artist)
            panel.changed.clear()
            moving += self._recorder.record_each(artist for _, artist in panel.marks)
            if handle := panel.handle:
                at = panel.ax.transData.transform(handle.at).clip(-1e6, 1e6).tolist()
                box = panel.ax.bbox.get_points().ravel().tolist()
                handles.append([index, handle.label, at, box, handle.relative])
        frame = {"still": still, "moving": moving, "handles": handles, "notes": self.notes}
        return frame, self._recorder.take_buffer()

    def dragged(self, index: int, x: float, y: float) -> dict[str, Any]:
        """The settings that follow from dragging a panel's handle to a pixel."""
        panel = self.panels[index]
        place = panel.ax.transData.inverted().transform((x, y)).tolist()
        return panel.handle.to(*place) if panel.handle else {}


def _boxes(layout: Layout, height: int, margin: int) -> list[tuple[float, float, float, float]]:
    columns = [column if isinstance(column, tuple) else (column,) for column in layout]
    side = height - BELOW - ABOVE
    shares = sum(column[0] for column in columns)
    squares = sum(column[0] == SQUARE for column in columns)
    spare = WIDTH - margin - len(columns) * (LEFT + RIGHT) - squares * side
    boxes, left = [], 0 if shares else spare / 2
    for column in columns:
        width = side if column[0] == SQUARE else spare * column[0] / shares
        band = height / len(column)
        for row in reversed(range(len(column))):
            box = (left + LEFT, row * band + BELOW, width, band - BELOW - ABOVE)
            boxes.append((box[0] / WIDTH, box[1] / height, box[2] / WIDTH, box[3] / height))
        left += LEFT + width + RIGHT
    return boxes
