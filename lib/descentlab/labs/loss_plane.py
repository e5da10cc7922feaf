"""Contours again: a real network's loss, on a plane through its training path."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..common.palette import INK, MUTED
from ..core.datasets import Part
from ..live import Control, Panel, Pen, Settings, Timeline
from .parts.curves import LOSS_RANGE
from .parts.learning import LearningLab
from .parts.plane import Plane
from .parts.terrain import draw_path, number, paint_rings, trace_grid

MOMENTS = 30
CELLS = 21
EXAMPLES = 1000  # the loss is that of the first so many training examples


class LossPlane(LearningLab):
    title = "The real loss, on a plane"
    layout = (1.3, 1)
    note_lines = 2
    steering = ("step",)
    hidden = (*LearningLab.hidden, "gamma", "beta2", "eps")
    presets = {"Plain descent": {"optimizer": "GradientDescent"}, "Adam, too bold": {"lr": 0.03}}

    def controls(self) -> dict[str, Control]:
        return {
            "optimizer": self.lineup.choose_one("Adam"),
            **self.learning_controls(epochs=5),
            "step": Timeline("snapshot"),
        }

    def length(self, s: Settings) -> int:
        return MOMENTS

    def work(self, s: Settings) -> Iterator[None]:
        training, train = self.training(s, self.lineup.build(s.optimizer, s)), self.data(s).train
        self.history = history = training.history
        part, total = (
            Part(train.x[:EXAMPLES], train.y[:EXAMPLES]),
            s.epochs * training.steps_per_epoch,
        )
        self.plane: Plane | None = None
        self.moments = [(0, history.score(part)[0])]  # step, true loss
        self.total, weights = total, [history.weights.copy()]
        wanted = set(np.ceil(total * np.linspace(0, 1, MOMENTS + 1) ** 2))  # more of them early on
        for step, _ in enumerate(training.steps(s.epochs), start=1):
            if step in wanted:
                weights.append(history.weights.copy())
                with np.errstate(all="ignore"):
                    self.moments.append((step, history.score(part)[0]))
            yield
        if history.diverged or len(weights) < 3 or not self.moments[-1][1] < 1e4:
            return

        plane = Plane(np.array(weights))
        loss, middle = (
            plane.loss(training.network, part),
            (plane.path.max(0) + plane.path.min(0)) / 2,
        )
        box = self.scene.panels[0].ax.bbox
        shape = np.array([box.width / box.height, 1])  # equal scales on both axes
        half = 0.65 * max((np.ptp(plane.path, axis=0) / shape).max(), 1e-9) * shape
        a, b = np.meshgrid(*np.linspace(middle - half, middle + half, CELLS).T)
        losses = []
        for point in [*zip(a.flat, b.flat, strict=True), *plane.path]:
            losses.append(loss(*point))
            yield
        self.grid = a, b, np.reshape(losses[: a.size], a.shape)
        self.plane, self.shadow_losses = plane, losses[a.size :]

    def draw(self, s: Settings, ground: Panel, curves: Panel) -> None:
        look, shown = self.lineup.looks[s.optimizer], slice(self.step + 1)
        steps, losses = np.transpose(self.moments[shown])
        curves.frame((0, self.total), LOSS_RANGE, "Loss along the path", "step", log="y")
        curves.line(steps, losses.clip(1e-9, 1e9), look.color, marker="o", ms=4)
        curves.label(
            0, 0.007, "  ● the real path     ╌ its shadow on the plane", MUTED, weight="normal"
        )
        if not self.plane:
            ground.frame((0, 1), (0, 1), "Loss on the plane", bare=True)
            ground.backdrop(self._paint, None)
            words = (
                "Training, then measuring the plane…"
                if self.worker.job
                else "No plane for this run."
            )
            ground.text(0.5, 0.5, words, MUTED, ha="center")
            self.note(self.history.diverged or words)
            return
        a, b, _ = self.grid
        ground.frame(
            (a.min(), a.max()),
            (b.min(), b.max()),
            "Loss on the plane",
            "first direction",
            "second",
            grid=False,
        )
        ground.backdrop(self._paint, self.plane)
        path = self.plane.path[shown]
        draw_path(ground, path, look)
        ground.points(path[0], size=7)
        ground.label(path[0, 0], path[0, 1], "  start", INK)
        ground.points(path[-1], look.color, 11, marker=look.marker)
        curves.line(steps, np.maximum(self.shadow_losses[shown], 1e-9), INK, lw=1.3, ls="--")
        self.note(
            f"Step {steps[-1]:.0f}",
            f"The loss is {number(losses[-1])}; at the path’s shadow on the plane it is "
            f"{number(self.shadow_losses[len(path) - 1])}. "
            f"Both are over up to {EXAMPLES:,} training examples.",
            color=look.color,
        )
        weights = self.history.network.weight_count
        self.note(
            "The plane",
            f"has 2 of the {weights:,} directions, "
            f"and holds {self.plane.captured:.0%} of the path’s variance.",
        )

    def _paint(self, pen: Pen, plane: Plane | None) -> None:
        if plane:
            paint_rings(pen, *trace_grid(*self.grid, even=False))

    def summary(self) -> list[str]:
        if not self.plane:
            return ["No plane yet."]
        share = "more" if self.plane.captured > 0.8 else "no more"
        weights = self.history.network.weight_count
        return [f"2 of {weights:,} directions hold {share} than 80% of the path’s variance."]

    def table(self) -> dict[str, Any]:
        a, b = self.plane.path.T if self.plane else ((), ())
        steps, losses = zip(*self.moments, strict=True)
        return {"step": steps, "loss": losses, "first direction": a, "second direction": b}
