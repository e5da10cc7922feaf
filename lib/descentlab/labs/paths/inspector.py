"""The step inspector: one step of one optimizer, with its arrows, its memory and its sums."""

from typing import Any

import contourpy
import numpy as np

from ...common.formatting import number, vector
from ...common.palette import CONTOUR, INK, MUTED, Look
from ...core.arrays import Array
from ...live import SQUARE, Changes, Control, Panel, Pen, Settings, Table, Timeline
from ...live.picture.axes import Fitted, round_up
from ...surfaces.descent import Run
from ...surfaces.surface import Surface, starting_point
from ...surfaces.tracing import Trace, trace
from ..parts.open_lab import OpenLab
from ..parts.runs import Runs, draw_map, draw_path, runs_table
from ..parts.sliders import slider
from ..parts.surface_setup import SurfaceSetup
from .equations import filled_in, vector_text

VELOCITY = "#111111"
ARROWS: dict[str, dict[str, Any]] = {
    "step": {"lw": 4.5},
    "velocity": {"lw": 1.8},
    "gradient × −η": {"lw": 1.8, "ls": (0, (2.5, 1))},
}
AXES = (("x", MUTED, "--"), ("y", INK, "-"))


class Inspector(OpenLab[SurfaceSetup]):
    """It takes the same things as `Race`, and runs one optimizer at a time."""

    title = "Step inspector"
    layout = (SQUARE, SQUARE, (1, 1))
    height = 320
    margin = 12
    presets = {"Step 1": {"step": 1}, "Step 2": {"step": 2}, "Last step": {"step": None}}

    def make_setup(self, own: tuple[Any, ...], keywords: Changes) -> SurfaceSetup:
        return SurfaceSetup(own, keywords)

    def controls(self) -> dict[str, Control]:
        self._latest: tuple[Any, Trace, Run] | None = None
        return {
            "optimizer": self.setup.lineup.choose_one("Momentum"),
            **self.setup.controls(),
            "steps": slider("steps", 50),
            "step": Timeline(value=1),
        }

    @property
    def note_lines(self) -> int:  # type: ignore[override]
        return 6 if "optimizer" in self.shown else max(len(self.scene.notes), 2)

    def runs(self, s: Settings) -> Runs:
        """The whole run at the settings `s`, with its look."""
        return [(self._traced(s)[1], self._look(s))]

    def _look(self, s: Settings) -> Look:
        return self.setup.lineup.looks[s.optimizer]

    def _traced(self, s: Settings) -> tuple[Trace, Run]:
        """The path and the numbers come from one run, as a rule may draw random numbers."""
        surface, rule = self.setup.surface(s), self.setup.lineup.build(s.optimizer, s)
        key = (surface, s.optimizer, rule.settings, s.start, s.steps)
        if not self._latest or self._latest[0] != key:
            traced = trace(rule, starting_point(surface, s.start), [surface.objective] * s.steps)
            self._latest = key, traced, Run.along(surface, rule, traced.scored_path())
        return self._latest[1:]

    def table(self) -> Table:
        # Step t's memory and gradient go in row t, so the start has none.
        series = {
            s.name: ["", *s.y] for panel in self.scene.panels[2:] for s in panel.series if s.name
        }
        return (
            runs_table(self, self.runs(self.settings))
            | series
            | {"step": range(self.settings.steps + 1)}
        )

    def draw(self, s: Settings, contours: Panel, close: Panel, upper: Panel, lower: Panel) -> None:
        surface, look, (traced, run) = self.setup.surface(s), self._look(s), self._traced(s)
        t = min(self.step, len(run.path) - 1)
        draw_map(self, contours, surface, [(run.until(t), look)])
        memory = _memory(traced)
        series = {f"Memory {name}": values for name, values in memory.items()}
        series |= {"Gradient g": traced.gradients, "Step": np.diff(traced.thetas, axis=0)}
        for panel, (title, values) in zip((upper, lower), series.items(), strict=False):
            _draw_series(panel, title, values[: len(run.path) - 1], t, s.steps)

        here = run.path[max(t - 1, 0)]
        arrows = {}
        if t:
            rate = getattr(run.optimizer, "lr", 1)
            arrows["step"] = (run.path[t] - here, look.color)
            arrows["velocity"] = (traced.coasting(t), VELOCITY)
            arrows["gradient × −η"] = (-rate * traced.gradients[t - 1], MUTED)
        _draw_close_up(close, surface, run.path[: max(t, 1)], arrows, look)
        for name, (arrow, color) in arrows.items():  # the step is widest, so none can hide it
            width = 3.2 if name == "step" else 1.4
            contours.arrow(here, here + arrow, color, **ARROWS[name] | {"lw": width})

        if not t:
            self.note("Start", f"θ = {vector(here)}. {run.until(0).finding}")
            return
        slope = (
            f"g = {vector_text(traced.gradients[t - 1])} at θ = {vector_text(traced.thetas[t - 1])}"
        )
        lost = run.until(self.step).outcome == "diverged"
        after = f"f goes from {number(run.losses[t - 1])} to {number(run.losses[t])}"
        self.note(f"Step {t}", f"{slope}; {after}. {'It diverges.' * lost}", color=look.color)
        lines = filled_in(traced, t) or [
            *((name, vector(values[t - 1], 4)) for name, values in memory.items()),
            ("θ", vector(run.path[t], 4)),
        ]
        for line in lines:
            self.note(*line)


def _memory(traced: Trace) -> dict[str, Array]:
    """What the optimizer keeps for x and y. A counter or a list of its own is left out."""
    states = [vars(state) for state in traced.states[1:]]
    names = [name for name in vars(traced.states[-1]) if states]
    kept = (n for n in names if all(getattr(s.get(n), "shape", ()) == (2,) for s in states))
    return {name: traced.memory(name) for name in kept}


def _draw_series(panel: Panel, title: str, values: Array, t: int, steps: int) -> None:
    values = np.clip(np.nan_to_num(values), -1e30, 1e30)
    top = round_up(abs(values).max(initial=1e-30))
    low = -top if (values < 0).any() else 0
    panel.frame((0, steps), Fitted(low, top), title)
    low, top = panel.axes.y[:2]  # in a drag, they may have been held
    panel.frame((0, steps), (low, top), title, yticks={y: number(y) for y in (low, 0, top)})
    when = np.arange(1, len(values) + 1)
    for column, (axis, color, dashes) in zip(values.T, AXES, strict=True):
        panel.line(when, column, color, lw=1.3, ls=dashes, name=f"{title} {axis}")
        panel.dots(when[max(t - 1, 0) : t], column[max(t - 1, 0) : t], color, 7)
    panel.text(1, 1.16, "╌ x  — y", MUTED, ha="right", size=12, space="panel")


def _draw_close_up(
    panel: Panel, surface: Surface, path: Array, arrows: dict[str, Any], look: Look
) -> None:
    """Drawn in units of its own half-width, so that the axes need not change with the zoom."""
    here, step = path[-1], abs(arrows["step"][0]).max() if arrows else surface.width / 8
    velocity = np.nan_to_num(abs(arrows["velocity"][0]).max()) if arrows else 0
    radius = max(1.7 * max(step, velocity), 1e-12 * abs(here).max(), 1e-150)
    panel.frame((-1, 1), (-1, 1), "Close-up of this step", grid=False, xticks={}, yticks={})
    _draw_local_contours(panel, surface, here, radius)
    draw_path(panel, (path[-4:] - here) / radius, look, alpha=0.4)
    labels = []
    for name, (arrow, color) in arrows.items():
        tip = arrow / radius
        if (length := abs(tip).max()) > 0.01:
            tip = tip * min(1, 0.95 / length)
            panel.arrow((0, 0), tip, color, **ARROWS[name])
            labels.append((name, color, "" if length <= 0.95 else ", shortened"))
    upwards = any(arrow[1] > 0.4 * radius for arrow, _ in arrows.values())
    top = -0.58 if upwards else 0.88  # the key keeps out of the arrows' way
    for row, (name, color, cut_short) in enumerate(labels):
        panel.line((-0.93, -0.73), [top - 0.15 * row] * 2, color, **ARROWS[name])
        panel.label(-0.66, top - 0.15 * row, name + cut_short, color, size=12)
    panel.dots(0, 0, size=7)
    panel.text(0, -1.12, f"this view is {number(2 * radius, 2)} wide", MUTED, ha="center", size=12)


def _draw_local_contours(pen: Pen, surface: Surface, here: Array, radius: float) -> None:
    (x, y), side = here, np.linspace(-1, 1, 21)
    z = surface.grid(len(side), (x - radius, x + radius, y - radius, y + radius))[2]
    if np.isfinite(z).any():
        tracer = contourpy.contour_generator(side, side, z, line_type="ChunkCombinedNan")
        levels = np.linspace(np.nanmin(z), np.nanmax(z), 10)[1:-1]
        found: Any = tracer.multi_lines(levels)
        rings = [np.vstack([ring, [np.nan, np.nan]]) for ((ring,),) in found if ring is not None]
        if rings:
            pen.path(np.vstack(rings), CONTOUR, lw=0.8)
