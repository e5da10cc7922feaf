"""The classic first experiment, recorded: plain SGD for 200 epochs on all of MNIST."""

import numpy as np

from ...common.palette import LOOKS, MUTED
from ...live import Control, Lab, Panel, Settings, Table, Timeline, fit
from ...study import recorded
from ...study.results import CURVES
from ..parts.curve_plot import draw_key, error_height, frame_accuracy

BLUE = LOOKS["GradientDescent"].color


class ClassicRun(Lab):
    """Scrub through the epochs of the study's longest run."""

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
        self.curves = np.array([getattr(classic.best, name)[0] for name in CURVES])
        return {"step": Timeline("epoch")}

    def length(self, s: Settings) -> int:
        return self.classic.settings["epochs"]

    def table(self) -> Table:
        epoch = max(self.step, 1)
        return {
            "epoch": range(1, epoch + 1),
            **dict(zip(CURVES, self.curves[:, :epoch], strict=True)),
        }

    def draw(self, s: Settings, loss: Panel, accuracy: Panel) -> None:
        epoch, about, span = max(self.step, 1), self.classic.settings, (0, self.length(s))
        epochs, curves = np.arange(1, epoch + 1), self.curves[:, :epoch]
        loss.frame(span, fit(self.curves[::2], log=True), "Loss", "epoch", log="y")
        frame_accuracy(accuracy, span, self.curves[1::2])
        thin, marked = {"lw": 1.2}, {"marker": "o", "ms": 7, "markevery": 20}
        for (losses, accuracies), style in ((curves[:2], thin), (curves[2:], marked)):
            loss.line(epochs, losses, BLUE, **style)
            accuracy.line(epochs, error_height(accuracy, accuracies), BLUE, **style)
        draw_key(loss, BLUE)
        now, last = "loss {:.3f}, accuracy {:.1%}".format, curves[:, -1]
        self.note(f"Epoch {epoch}", f"Training {now(*last[:2])}. Validation {now(*last[2:])}.")
        self.note(
            f"SGD, η = {self.classic.best_rate:g}, batches of {about['batch_size']}, "
            f"{about['examples'][0]:,} training digits.",
            color=MUTED,
        )
