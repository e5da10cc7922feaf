"""The step inspector: one step of one optimizer, with its arrows, its memory and its sums."""

from typing import Any

import contourpy
import numpy as np

from ..common.palette import CONTOUR, INK, MUTED, Look
from ..core.arrays import Array
from ..live import SQUARE, Control, Panel, Pen, Settings, Timeline
from ..surfaces.descent import Run
from ..surfaces.surface import Surface
from ..surfaces.tracing import Trace, trace
from .parts.equations import filled_in, vector
from .parts.sliders import slider
from .parts.terrain import draw_path, number, pair, round_up
from .parts.walk import AnyWalk

VELOCITY = "#111111"
ARROWS: dict[str, dict[str, Any]] = {
    "step": {"lw": 4.5},
    "velocity": {"lw": 1.8},
    "gradient × −η": {"lw": 1.8, "ls": (0, (2.5, 1))},
}
AXES = (("x", MUTED, "--"), ("y", INK, "-"))


class Inspector(AnyWalk):
    title = "Step inspector"
    layout = (SQUARE, SQUARE, (1, 1))
    height = 300
    margin = 12
    presets = {"Step 1": {"step": 1}, "Step 2": {"step": 2}, "Last step": {"step": None}}

    def controls(self) -> dict[str, Control]:
        self._traced: tuple[Run, Trace] | None = None
        return {
            "optimizer": self.lineup.choose_one("Momentum"),
            **self.walk_controls(),
            "steps": slider("steps", 50),
            "step": Timeline(value=1),
        }

    @property
    def note_lines(self) -> int:  # type: ignore[override]
        return 6 if "optimizer" in self.shown else max(len(self.scene.notes), 2)

    def trace(self, run: Run) -> Trace:
        if not self._traced or self._traced[0] is not run:
            self._traced = (
                run,
                trace(run.optimizer, run.path[0], [run.surface.objective] * (len(run.path) - 1)),
            )
        return self._traced[1]

    def draw(self, s: Settings, ground: Panel, close: Panel, upper: Panel, lower: Panel) -> None:
        land, ((run, look),) = self.land(s), self.runs(s)
        traced, t = self.trace(run), min(self.step, len(run.path) - 1)
        self.draw_map(s, ground, land, [(run.until(t), look)])
        memory = _memory(traced)
        series = {f"Memory {name}": values for name, values in memory.items()}
        series |= {"Gradient g": traced.gradients, "Step": np.diff(traced.thetas, axis=0)}
        for panel, (title, values) in zip((upper, lower), series.items(), strict=False):
            _draw_series(panel, title, values, t, s.steps)

        here = run.path[max(t - 1, 0)]
        arrows = {}
        if t:
            rate = getattr(run.optimizer, "lr", 1)
            arrows["step"] = (run.path[t] - here, look.color)
            arrows["velocity"] = (traced.coasting(t), VELOCITY)
            arrows["gradient × −η"] = (-rate * traced.gradients[t - 1], MUTED)
        _draw_close_up(close, land, run.path[: max(t, 1)], arrows, look)
        for arrow, color in arrows.values():
            ground.arrow(here, here + arrow, color, lw=1.8)

        if not t:
            self.note("Start", f"θ = {pair(here)}. {run.until(0).reason}")
            return
        slope = f"g = {vector(traced.gradients[t - 1])} at θ = {vector(here)}"
        lost = run.until(self.step).outcome == "diverged"
        after = f"f goes from {number(run.losses[t - 1])} to {number(run.losses[t])}"
        self.note(f"Step {t}", f"{slope}; {after}. {'It diverges.' * lost}", color=look.color)
        lines = filled_in(traced, t) or [
            *((name, pair(values[t - 1], 4)) for name, values in memory.items()),
            ("θ", pair(run.path[t], 4)),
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
    panel.frame((0, steps), (low, top), title, yticks={y: number(y) for y in (low, 0, top)})
    when = np.arange(1, len(values) + 1)
    for column, (_, color, dashes) in zip(values.T, AXES, strict=True):
        panel.line(when, column, color, lw=1.3, ls=dashes)
        panel.dots(when[max(t - 1, 0) : t], column[max(t - 1, 0) : t], color, 7, clip_on=False)
    panel.text(1, 1.16, "╌ x  — y", MUTED, ha="right", size=12, transform=panel.ax.transAxes)


def _draw_close_up(
    panel: Panel, land: Surface, path: Array, arrows: dict[str, Any], look: Look
) -> None:
    """Drawn in units of its own half-width, so that the axes need not change with the zoom."""
    here, step = path[-1], abs(arrows["step"][0]).max() if arrows else land.width / 8
    velocity = np.nan_to_num(abs(arrows["velocity"][0]).max()) if arrows else 0
    radius = max(1.7 * max(step, velocity), 1e-12 * abs(here).max(), 1e-150)
    panel.frame((-1, 1), (-1, 1), "Close-up of this step", grid=False, xticks={}, yticks={})
    _draw_local_contours(panel, land, here, radius)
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


def _draw_local_contours(pen: Pen, land: Surface, here: Array, radius: float) -> None:
    (x, y), side = here, np.linspace(-1, 1, 21)
    z = land.grid(len(side), (x - radius, x + radius, y - radius, y + radius))[2]
    if np.isfinite(z).any():
        tracer = contourpy.contour_generator(side, side, z, line_type="ChunkCombinedNan")
        levels = np.linspace(np.nanmin(z), np.nanmax(z), 10)[1:-1]
        found: Any = tracer.multi_lines(levels)
        rings = [np.vstack([ring, [np.nan, np.nan]]) for ((ring,),) in found if ring is not None]
        if rings:
            pen.path(np.vstack(rings), CONTOUR, lw=0.8)
