"""A lab's picture: its panels, and the lines of text under them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from .axes import Box
from .panel import Panel

WIDTH = 920  # one unit is a CSS pixel at full size, and a point to Matplotlib
LEFT, RIGHT, BELOW, ABOVE = 56, 12, 38, 24  # room around each panel, for its ticks and title
SQUARE = 0  # as a column's width: as wide as it is high

Layout = tuple[float | tuple[float, ...], ...]
Table = dict[str, Iterable[Any]]


class Note(NamedTuple):
    """A line of text under the picture."""

    cells: tuple[str, ...]  # notes line up in columns
    color: str  # of the first cell


class Scene:
    """Panels in a picture `height` pixels high, with a `margin` on the right for labels.

    `layout` has a share of the width for each column, or a tuple for panels stacked in one.
    """

    def __init__(self, layout: Layout = (1,), height: int = 350, margin: int = 0) -> None:
        self.size = WIDTH, height
        self.panels = [Panel(box, self._new_axes) for box in _boxes(layout, height, margin)]
        self.notes: list[Note] = []
        self.blank = True  # until a drawing has succeeded
        self.figure: Any = None  # holds the Axes of the panels that have used `ax`

    @contextmanager
    def drawing(self, refit: str = "fit") -> Iterator[list[Panel]]:
        """Draw afresh on the panels that this gives. `refit` is as in `Panel.begin`."""
        self.clear()
        for panel in self.panels:
            panel.begin(refit)
        yield self.panels
        for panel in self.panels:
            panel.end()
        self.blank = False

    def clear(self) -> None:
        """Show nothing until the next drawing."""
        self.notes, self.blank, self.figure = [], True, None

    def dragged(self, index: int, x: float, y: float) -> dict[str, Any]:
        """The settings that come of dragging the handle of panel `index` to the pixel (x, y)."""
        panel = self.panels[index]
        return panel.handle.to(*panel.axes.to_data(x, y)) if panel.handle else {}

    def table(self) -> Table:
        """The numbers of each named mark or, if none has a name, of every line and set of bars."""
        drawn = [(panel.axes, series) for panel in self.panels for series in panel.series]
        columns: Table = {}
        named = [(axes, series) for axes, series in drawn if series.name]
        for count, (axes, (name, x, y)) in enumerate(named or drawn, start=1):
            name = name or f"{axes.y.label or axes.title or 'y'} {count}"
            across = axes.x.label or "x"
            if not np.array_equal(columns.setdefault(across, x), x):  # type: ignore[arg-type]
                columns[f"{across} of {name}"] = x
            columns[f"{name} {count}" if name in columns else name] = y
        return columns

    def _new_axes(self, box: Box) -> Any:
        from .matplotlib_axes import add_axes, new_figure

        self.figure = self.figure or new_figure(self.size)
        return add_axes(self.figure, box)


def _boxes(layout: Layout, height: int, margin: int) -> list[Box]:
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
            boxes.append(Box(left + LEFT, row * band + BELOW, width, band - BELOW - ABOVE))
        left += LEFT + width + RIGHT
    return boxes
