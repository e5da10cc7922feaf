"""One pair of axes: a backdrop that seldom changes, and marks that are redrawn every frame."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .axes import Axis, Box, Fitted, Frame, Range, fit
from .labels import EndLabel
from .pen import Pen


class Handle(NamedTuple):
    """Something to drag. `to` turns the pointer's place into new settings."""

    label: str
    at: tuple[float, float]
    to: Callable[[float, float], dict[str, Any]]
    relative: bool  # a drag moves it from where it is, not to where the pointer is
    prompt: str


class Panel(Pen):
    """A `Pen` with axes, in the given `box`. `new_axes` makes the Matplotlib Axes behind `ax`."""

    def __init__(self, box: Box, new_axes: Callable[[Box], Any]) -> None:
        super().__init__(box, self._matplotlib_axes)
        self.behind = Pen(box, self._matplotlib_axes)
        self.axes = Frame(box)
        self.handle: Handle | None = None
        self.labels: list[EndLabel] = []
        self.matplotlib: Any = None  # the Axes, if this frame has used `ax`
        self._new_axes = new_axes
        self._backdrop: tuple[Any, ...] = ()  # the call that painted `behind`
        self.begin("fit")

    def frame(
        self,
        x: Range | None = None,
        y: Range | None = None,
        title: str = "",
        xlabel: str = "",
        ylabel: str = "",
        *,
        log: str = "",
        grid: bool = True,
        xticks: Mapping[Any, str] | None = None,
        yticks: Mapping[Any, str] | None = None,
        bare: bool = False,
    ) -> None:
        """Set the ranges `x` and `y`, and the labels. A range of None is fitted to the marks.

        log: which axes are logarithmic: "x", "y" or "xy"
        grid: whether to draw a level line at each tick of y
        xticks, yticks: places and their labels, in place of round numbers
        bare: whether to hide the axes
        """
        before = self.axes if title == self.axes.title else None
        self._unfitted = {name for name, span in (("x", x), ("y", y)) if span is None}
        self._framed, self._before = True, before
        self.axes = Frame(
            self.box,
            self._axis(x, before and before.x, "x" in log, xlabel, xticks),
            self._axis(y, before and before.y, "y" in log, ylabel, yticks),
            *(title, grid, bare),
        )
        if self.matplotlib:
            self._frame_matplotlib()

    def backdrop(self, paint: Callable[..., None], *arguments: Any) -> None:
        """Call paint(pen, *arguments) behind the marks, unless the last call was the same."""
        self._backdrop_wanted = True
        if (paint, arguments) != self._backdrop:
            self._backdrop = ()
            self.behind.clear()
            paint(self.behind, *arguments)
            if not self.matplotlib:  # what is drawn on `ax` lasts for one frame only
                self._backdrop = (paint, arguments)

    def drag(
        self,
        label: str,
        at: tuple[float, float],
        to: Callable[[float, float], dict[str, Any]],
        relative: bool = False,
        prompt: str = "",
    ) -> None:
        """Let the mouse, a finger or the arrow keys move the point `at`, which is called `label`.

        to: takes the new x and y, and gives the settings to change
        relative: whether a drag moves the point from where it is, not to the pointer
        prompt: words beside the title. A saved picture leaves them out
        """
        self.handle = Handle(label, at, to, relative, prompt)

    def end_labels(self, labels: Iterable[tuple[float, float, str, str]]) -> None:
        """Write each (x, y, words, colour) of `labels` beside that point, clear of the others."""
        self.labels += [EndLabel(*label) for label in labels]

    def begin(self, refit: str) -> None:
        """Start a frame. `refit` is what fitted ranges may do: "fit", only "grow", or "hold"."""
        self.clear()
        self.handle, self.labels, self.matplotlib = None, [], None
        self._refit, self._framed, self._backdrop_wanted = refit, False, False

    def end(self) -> None:
        """Finish a frame: drop a backdrop that it did not ask for, and settle its ranges."""
        if not self._backdrop_wanted and self.behind.marks:
            self.behind.clear()
            self._backdrop = ()
        if not self._framed and not self.matplotlib:
            self.frame()
        marks = [m for m in (*self.behind.marks, *self.marks) if m.space == "data"]
        if self.matplotlib:
            from .matplotlib_axes import frame_of

            self.axes = frame_of(self.matplotlib, [mark.xy for mark in marks])
        elif self._unfitted:
            xy = np.concatenate([np.empty((0, 2)), *(mark.xy.reshape(-1, 2) for mark in marks)])
            for name in self._unfitted:
                axis, before = getattr(self.axes, name), getattr(self._before, name, None)
                fitted: Any = self._axis(fit(xy[:, "xy".index(name)], axis.log), before, *axis[2:])
                self.axes = self.axes._replace(**{name: fitted})

    def _axis(self, span: Range | None, before: Axis | None, log: bool, *labels: Any) -> Axis:
        start, end = span or (1, 10)
        if not np.isfinite([start, end]).all() or start == end or (log and min(start, end) <= 0):
            kind = "positive" if log else "finite"
            raise ValueError(f"An axis needs two different {kind} ends, not {span}.")
        if isinstance(span, Fitted) and before and before.log == log:
            if self._refit == "hold":
                start, end = before[:2]
            elif self._refit == "grow":
                low, high = min(start, end, *before[:2]), max(start, end, *before[:2])
                start, end = (low, high) if start < end else (high, low)
        return Axis(start, end, log, *labels)

    def _matplotlib_axes(self) -> Any:
        if not self.matplotlib:
            self.matplotlib = self._new_axes(self.box)
            if self._framed:
                self._frame_matplotlib()
        return self.matplotlib

    def _frame_matplotlib(self) -> None:
        from .matplotlib_axes import apply_frame

        apply_frame(self.matplotlib, self.axes, self._unfitted)
