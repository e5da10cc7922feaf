"""One pair of axes: a backdrop that seldom changes, and marks that are redrawn every frame."""

from collections.abc import Callable, Mapping, Sequence
from math import log10
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ..common.palette import FAINT, INK, MUTED
from .pen import Pen

SQUARE = 0  # as a column's width: as wide as it is high
SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Range = tuple[float, float]


class Handle(NamedTuple):
    """Something to drag. `to` turns the pointer's place into new settings."""

    label: str
    at: tuple[float, float]
    to: Callable[[float, float], dict[str, Any]]
    relative: bool  # a drag moves it from where it is, not to where the pointer is


class Panel(Pen):
    """`ax` is an ordinary Matplotlib Axes: whatever is added to it is shown too."""

    def __init__(self, ax: Axes) -> None:
        super().__init__(ax, zorder=10)
        self.behind = Pen(ax, zorder=0)
        self.handle: Handle | None = None
        self.changed = {"axes", "behind"}  # what the browser has not yet seen
        self._axes: tuple[Any, ...] = ()
        self._backdrop: tuple[Any, ...] = ()
        ax.stale_callback = lambda *_: self.changed.add("axes")
        ax.patch.set_visible(False)
        ax.set_autoscale_on(False)
        ax.spines[:].set_color(FAINT)
        ax.tick_params(length=0, pad=5, labelsize=12, labelcolor=MUTED, grid_color="#edf0f3")

    def clear(self) -> None:
        super().clear()
        self.handle = None

    def frame(
        self,
        x: Range,
        y: Range,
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
        """Set the ranges and labels. `log` is "x", "y" or "xy"; `bare` hides the axes."""
        wanted = (x, y, title, xlabel, ylabel, log, grid, xticks, yticks, bare)
        if wanted == self._axes:
            return
        self._axes, ax = wanted, self.ax
        scales = {f"{name}scale": "log" if name in log else "linear" for name in "xy"}
        if tuple(scales.values()) != (ax.get_xscale(), ax.get_yscale()):
            ax.set(xlim=(1, 2), ylim=(1, 2))  # a range that suits either scale
            ax.set(**scales)
        ax.set(xlim=x, ylim=y)
        text: dict[str, Any] = {"parse_math": False, "size": 13}
        ax.set_title(title, loc="left", y=1, pad=7, color=INK, weight="bold", **text)
        ax.axison = not bare
        ax.yaxis.grid(grid)
        box = ax.bbox
        for axis, name, label, ticks, room, place in (
            (ax.xaxis, "x", xlabel, xticks, box.width / 65, (0.5, -21 / box.height)),
            (ax.yaxis, "y", ylabel, yticks, box.height / 45, (-38 / box.width, 0.5)),
        ):
            axis.set_label_text(label, color=MUTED, **text)
            axis.set_label_coords(*place)  # a fixed place spares measuring every tick
            axis.set_minor_locator(NullLocator())
            if ticks is not None:
                axis.set_ticks(list(ticks), list(ticks.values()), parse_math=False)
            elif name in log:
                axis.set_major_locator(LogLocator(numticks=max(int(room), 3) + 1))
                axis.set_major_formatter(FuncFormatter(tick_label))
            else:
                axis.set_major_locator(MaxNLocator(max(int(room), 3), steps=[1, 2, 5, 10]))
                axis.set_major_formatter(FuncFormatter(tick_label))
        self._backdrop = ()

    def backdrop(self, paint: Callable[..., None], *arguments: Any) -> None:
        """Call paint(pen, *arguments) behind the marks, unless the last call was the same."""
        if (paint, arguments) != self._backdrop:
            self._backdrop = ()
            self.behind.clear()
            self.changed.add("behind")
            paint(self.behind, *arguments)
            self._backdrop = (paint, arguments)

    def drag(
        self,
        label: str,
        at: tuple[float, float],
        to: Callable[[float, float], dict[str, Any]],
        relative: bool = False,
        prompt: str = "",
    ) -> None:
        """Let the mouse, a finger or the arrow keys move a point of this panel.

        `prompt` says so beside the title. A saved picture leaves it out.
        """
        self.handle = Handle(label, at, to, relative)
        if prompt:
            style: dict[str, Any] = {"ha": "right", "va": "baseline", "size": 12, "gid": "prompt"}
            self.text(
                1, 1 + 7 / self.ax.bbox.height, prompt, MUTED, transform=self.ax.transAxes, **style
            )

    def end_labels(self, labels: Sequence[tuple[float, float, str, str]], gap: float = 15) -> None:
        """Write each (x, y, words, colour) beside the end of its line, nudged clear of the rest."""
        if not labels:
            return
        box = self.ax.bbox
        pixels = np.nan_to_num(self.ax.transData.transform([end[:2] for end in labels]))
        order = np.argsort(pixels[:, 1], kind="stable")
        stairs = gap * np.arange(len(labels))
        lifted = np.maximum.accumulate(np.maximum(pixels[order, 1], box.y0 + 8) - stairs)
        pixels[order, 1] = np.minimum(lifted, box.y1 - 8 - stairs[-1]) + stairs
        pixels[:, 0] = np.clip(pixels[:, 0], box.x0, box.x1) + 9
        places = self.ax.transData.inverted().transform(pixels)
        for (x, y), (_, _, words, color) in zip(places, labels, strict=True):
            self.label(x, y, words, color)


def tick_label(value: float, _position: int | None = None) -> str:
    if value > 0 and not 1e-2 <= value <= 1e4 and abs(log10(value) - round(log10(value))) < 1e-9:
        return "10" + str(round(log10(value))).translate(SUPERSCRIPT)
    return f"{value:.6g}".replace("-", "−")
