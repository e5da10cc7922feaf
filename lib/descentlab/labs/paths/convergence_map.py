"""The convergence map: how a run ends, over two settings at once."""

from collections.abc import Collection, Set
from math import floor, log10
from typing import Any

import numpy as np

from ...common.formatting import number, tick_label
from ...common.palette import INK, MUTED
from ...core.arrays import Array
from ...core.optimizers import GradientDescent, HeavyBall, Momentum, Nesterov
from ...live import (
    SQUARE,
    Changes,
    Choice,
    Control,
    Job,
    Panel,
    Pen,
    Settings,
    Slider,
    Table,
    in_browser,
)
from ...live.picture.colormaps import VIRIDIS, colorize
from ...surfaces.convergence import fill_map
from ..parts.contour_plot import highest_power
from ..parts.open_lab import OpenLab
from ..parts.runs import Runs, draw_map, note_outcomes
from ..parts.sliders import slider
from ..parts.surface_setup import SurfaceSetup

CELLS = 128
DRAFT_CELLS = 1024 if in_browser() else 4096  # few enough to follow a slider
DECADES = BANDS = 24
# The map of these rules ends at so many times the surface's own η.
REACH = {GradientDescent: 4, HeavyBall: 4, Nesterov: 4, Momentum: 40}
DRAFT_SECONDS = 0.025  # the wait before refining a draft: in a drag, a new value comes sooner


class MapAxis:
    """A slider's range as CELLS values, evenly spaced or, for a wide range, by equal ratios."""

    def __init__(self, control: Any, span: tuple[float, float] | None = None) -> None:
        self.slider: Slider = control
        low, high = span or (control.stops[0], control.stops[-1])
        self.log = low > 0 and high / low > 50
        self.ends = np.log10([low, high]) if self.log else np.array([low, high])
        self.values = self.value(np.arange(CELLS))
        self.values = self.values.round().astype(int) if control.whole else self.values

    def value(self, cell: Any) -> Any:
        """The setting at this `cell` of the map."""
        along = np.interp(cell, (0, CELLS - 1), self.ends)
        return 10**along if self.log else along

    def cell(self, value: Any) -> Any:
        """The map's cell, not rounded, for a setting's `value`."""
        low, high = self.ends
        return ((np.log10(value) if self.log else value) - low) / (high - low) * (CELLS - 1)

    def ticks(self) -> dict[float, str]:
        """Labels for the axis, by cell."""
        low, high = self.ends
        if self.log:
            marks = 10 ** np.arange(np.ceil(low), high + 1e-9, 1 + (high - low) // 7)
        else:
            marks = np.array([self.slider.nearest(v) for v in np.linspace(low, high, 6)])
        return {float(self.cell(mark)): tick_label(mark) for mark in marks}


class ConvergenceMap(OpenLab[SurfaceSetup]):
    """It takes what `Race` takes. `across` and `up` name two sliders, such as "lr" and "beta"."""

    title = "Convergence map"
    layout = (1, 0.04, SQUARE)
    note_lines = 2
    presets = {"Turned bowl": {"surface": "turned bowl"}, "Rosenbrock": {"surface": "rosenbrock"}}

    def make_setup(self, own: tuple[Any, ...], keywords: Changes) -> SurfaceSetup:
        return SurfaceSetup(own, keywords)

    def controls(self) -> dict[str, Control]:
        shared = self.setup.controls()
        optimizer = self.setup.lineup.choose_one("HeavyBall")
        self._names = {
            k: c.label.split("  ")[0] for k, c in shared.items() if isinstance(c, Slider)
        }
        self._axes = {key: MapAxis(shared[key]) for key in self._names}
        self._version, self._stage = 0, "draft"
        across, up = self._usual_axes(optimizer.value)
        return {
            "optimizer": optimizer,
            "surface": shared["surface"],
            "across": Choice("across the map", across, self._names),
            "up": Choice("up the map", up, self._names),
            **shared,
            "steps": slider("steps", 100, high=500),
        }

    @property
    def view_settings(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._axis_sliders(self.settings)  # these move the ring, not the map

    def suggest(self, s: Settings, changed: Collection[str], given: Set[str]) -> Changes:
        changes = super().suggest(s, changed, given)
        if "optimizer" in changed:
            changes["across"], changes["up"] = self._usual_axes(s.optimizer)
        return changes

    def _axis_sliders(self, s: Settings) -> tuple[str, ...]:
        """A rule of the user's may have its own slider for the setting that an axis names."""
        return tuple(self.setup.lineup.slider_of(s.optimizer, key) for key in (s.across, s.up))

    def _axis_label(self, s: Settings, key: str) -> str:
        """The slider's label, except that the shared β is β₁ to a rule that calls it so."""
        is_beta1 = key == "beta" == self.setup.lineup.sliders[s.optimizer].get("beta1")
        return f"β₁  of {s.optimizer}" if is_beta1 else self._axes[key].slider.label

    def _usual_axes(self, name: str) -> list[str]:
        fed = [key for key in self.setup.lineup.sliders[name].values() if key in self._names]
        return list(dict.fromkeys([*fed, "lr", "beta"]))[:2]

    def _rates(self, s: Settings) -> tuple[float, float] | None:
        """For a rule whose step is η times a slope, the range of η in which anything happens."""
        reach = REACH.get(type(self.setup.lineup.rules[s.optimizer]))
        if not reach:
            return None
        least, *_, most = self._axes["lr"].slider.stops
        high = min(max(reach * self.setup.surface(s).lr, 100 * least), most)
        return max(high / 400, least), high

    def work_is_short(self) -> bool:
        return self._stage != "cell by cell"  # which takes many seconds

    def is_draft(self) -> bool:
        return True  # only a whole map is worth saving

    def work(self, s: Settings) -> Job:
        fields = {key: field for field, key in self.setup.lineup.sliders[s.optimizer].items()}
        optimizer, values = self.setup.lineup.build(s.optimizer, s), {}
        self._axes["lr"] = MapAxis(self.store.controls["lr"], self._rates(s))
        for key in self._axis_sliders(s):
            if key in fields and fields[key] not in values:
                values[fields[key]] = self._axes[key].values
            else:  # the rule does not depend on this axis: one row or column says it all
                values[f"_{len(values)}"] = np.zeros(1)
        pauses = iter([DRAFT_SECONDS])
        stages = fill_map(self.setup.surface(s), optimizer, s.start, s.steps, values, DRAFT_CELLS)
        for count, (stage, losses) in enumerate(stages, 1):
            self._stage, self.losses = stage, np.broadcast_to(losses, (CELLS, CELLS))
            self._progress = f"{count:,} of {losses.size:,}"  # cell by cell, a stage is one run
            self._version += 1
            if stage != "confirmed":
                yield next(pauses, None)

    def runs(self, s: Settings) -> Runs:
        """The run at the settings `s`, with its look."""
        return self.setup.runs(s)

    def draw(self, s: Settings, chart: Panel, key: Panel, contours: Panel) -> None:
        surface, runs = self.setup.surface(s), self.runs(s)
        x_key, y_key = self._axis_sliders(s)
        across, up, edges = self._axes[x_key], self._axes[y_key], (-0.5, CELLS - 0.5)
        chart.frame(
            *(edges, edges, "Late loss", self._axis_label(s, x_key), self._axis_label(s, y_key)),
            grid=False,
            xticks=across.ticks(),
            yticks=up.ticks(),
        )
        chart.backdrop(self._paint, self._version)
        low, high = self._powers()
        ticks = {
            power: tick_label(10.0**power)
            for power in np.arange(high, low - 1, -1 - (high - low) // 7)
        }
        key.frame((0, 1), (low, high), grid=False, xticks={}, yticks=ticks)
        key.backdrop(_paint_key, low, high)

        at = float(across.cell(getattr(s, x_key))), float(up.cell(getattr(s, y_key)))
        on_map = all(-1 < cell < CELLS for cell in at)  # a slider reaches further than the map
        if on_map:
            chart.points(at, size=14, mfc="none", mec="white", mew=4.5, clip_on=False)
            chart.points(at, size=14, mfc="none", mec=INK, mew=2, clip_on=False)
        chart.drag(
            "The settings",
            at,
            lambda x, y: {
                y_key: up.slider.nearest(up.value(y)),
                x_key: across.slider.nearest(across.value(x)),
            },
            prompt="click or drag",
        )
        draw_map(self, contours, surface, runs)
        note_outcomes(self, runs)
        self.note(
            self._caption(s) if on_map else "These settings are off the edge of the map.",
            color=MUTED,
        )

    def _powers(self) -> tuple[int, int]:
        """The ends of the colour scale: down to the map's lowest loss, within reason."""
        surface = self.setup.surface(self.settings)
        most = 10.0 ** highest_power(surface)
        least = most / 10.0**DECADES
        lowest = np.fmin.reduce(self.losses - surface.floor, axis=None, initial=most / 1e4)
        return floor(round(log10(max(lowest, least)), 6)), round(log10(most))

    def _caption(self, s: Settings) -> str:
        keys = self._axis_sliders(s)
        if keys[0] == keys[1]:
            return "Both axes are the same setting. Choose another for one of them."
        if idle := [self._names[key] for key in keys if key in set(self.unused(s))]:
            return f"This optimizer has no {' or '.join(idle)}, so nothing changes along that axis."
        if self._stage == "cell by cell":
            return (
                "This rule does not work element by element, so each cell is a run of its own. "
                f"The map sharpens as they are done: {self._progress} so far."
            )
        lowest = (self.losses - self.setup.surface(s).floor).min()
        return (
            "Colour: the highest loss in the last tenth of a run. Blank: worse than the start. "
            f"Lowest on the map: {number(lowest, 1) if lowest > 1e-25 else '≈ 0'}."
        )

    def _paint(self, pen: Pen, _version: int) -> None:
        s, surface = self.settings, self.setup.surface(self.settings)
        low, high = self._powers()
        heights = np.log10(np.fmax(self.losses - surface.floor, 10.0**low)).clip(max=high)
        pixels = _colors((heights - low) / (high - low))
        pixels[~(self.losses <= surface.value(s.start))] = 0
        pen.image(pixels, (-0.5, CELLS - 0.5, -0.5, CELLS - 0.5))
        kind = type(self.setup.lineup.rules[s.optimizer])
        on_a_bowl = s.surface in ("bowl", "turned bowl") and self._axis_sliders(s) == ("lr", "beta")
        if on_a_bowl and kind in (HeavyBall, Momentum):
            beta = self._axes["beta"].values
            limit = 2 * (1 + beta) / 20 / (1 - beta if kind is Momentum else 1)  # λ is 20
            pen.line(self._axes["lr"].cell(limit), np.arange(CELLS), "#c2185b", ls="--")
            pen.label(self._axes["lr"].cell(limit[16]) + 3, 8, "unstable", "#c2185b")

    def table(self) -> Table:
        self.finish()
        s = self.settings
        x, y = np.meshgrid(*(self._axes[key].values for key in self._axis_sliders(s)))
        return {s.across: x.ravel(), s.up: y.ravel(), "late loss": self.losses.ravel()}


def _paint_key(pen: Pen, low: float, high: float) -> None:
    pen.image(_colors((np.arange(BANDS)[:, None] + 0.5) / BANDS), (0, 1, low, high))


def _colors(shares: Array) -> Array:
    """Yellow for 0 and dark blue for 1, in bands that show the map's contours."""
    return colorize(1 - np.floor(shares * BANDS) / (BANDS - 1), VIRIDIS)
