"""The classic first experiment, recorded: plain SGD for 200 epochs on all of MNIST."""

import numpy as np

from ..common.palette import LOOKS, MUTED
from ..core.arrays import Array
from ..live import Control, Lab, Panel, Settings, Timeline
from ..study import recorded
from ..study.results import CURVES
from .parts.curves import draw_curve, draw_key, frame_curves

BLUE = LOOKS["GradientDescent"].color


class ClassicRun(Lab):
    title = "The classic run on all of MNIST (recorded)"
    layout = (1, 1)
    height = 310
    margin = 10
    note_lines = 2
    presets = {"Epoch 1": {"step": 1}, "Epoch 10": {"step": 10}, "Epoch 100": {"step": 100}}

    def controls(self) -> dict[str, Control]:
        classic = recorded().classic
        assert classic
        self.classic = classic
        return {"step": Timeline("epoch")}

    def length(self, s: Settings) -> int:
        return self.classic.settings["epochs"]

    def table(self) -> dict[str, Array]:
        curves = {name: getattr(self.classic.best, name)[0] for name in CURVES}
        return {"epoch": np.arange(1, self.length(self.settings) + 1), **curves}

    def draw(self, s: Settings, loss: Panel, accuracy: Panel) -> None:
        epoch, about = max(self.step, 1), self.classic.settings
        epochs, *curves = (column[:epoch] for column in self.table().values())
        frame_curves(loss, accuracy, self.length(s), "MNIST")
        draw_curve(loss, accuracy, [epochs, *curves[:2]], BLUE, lw=1.2)
        draw_curve(loss, accuracy, [epochs, *curves[2:]], BLUE, marker="o", ms=7, markevery=20)
        draw_key(loss, BLUE)
        now = "loss {:.3f}, accuracy {:.1%}".format
        last = [curve[-1] for curve in curves]
        self.note(f"Epoch {epoch}", f"Training {now(*last[:2])}. Validation {now(*last[2:])}.")
        self.note(
            f"SGD, η = {self.classic.best_rate:g}, batches of {about['batch_size']}, "
            f"{about['examples'][0]:,} training digits.",
            color=MUTED,
        )
