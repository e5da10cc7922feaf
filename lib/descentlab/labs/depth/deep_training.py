"""Train the deep network, and watch each layer's gradient and dead units."""

from math import ceil

import numpy as np

from ...common.formatting import exact
from ...common.palette import INK, MUTED
from ...core.optimizers import GradientDescent
from ...live import Choice, Control, Job, Lab, Panel, Settings, Slider, Table, decades, in_browser
from ..parts.sliders import MEDIUM, slider
from ..parts.step_plot import draw_step_curves
from ..parts.step_run import StepRun
from .deep_network import (
    BATCH_SIZE,
    DEPTH,
    DESIGNS,
    EPOCHS,
    INITS,
    WIDTH,
    deep_network,
    design_choice,
    digits,
    measure,
)

EVERY, WATCHED = 60, 200  # the layers are measured every so many steps, on so many digits


class DeepTraining(Lab):
    """SGD on 20 hidden layers. `run.history` is the run, and `sizes` the latest measurement."""

    title = f"Training {DEPTH} hidden layers"
    layout = (1, 1, 1)
    height = 290
    note_lines = 2
    hidden = ("seed",)
    presets = {
        "Glorot": {"init": "glorot", "lr": 0.01},
        "He": {"init": "he", "lr": 0.01},
        "Too bold": {"init": "he", "lr": 0.3},
        "All zero": {"init": "zeros", "lr": 0.01},
    }

    def controls(self) -> dict[str, Control]:
        return {
            "lr": Slider(slider("lr").label, 0.01, decades(1e-4, 3, MEDIUM)),
            "init": Choice("first weights", "glorot", INITS | {"zeros": "All zero"}),
            "design": design_choice(),
            "seed": Slider("seed", 0, range(10)),
        }

    def work_is_short(self) -> bool:
        return not in_browser()

    def work(self, s: Settings) -> Job:
        data, network = digits(), deep_network("he" if s.init == "zeros" else s.init, s.design)
        self.steps = EPOCHS * ceil(len(data.train.y) / BATCH_SIZE)
        self.run = StepRun(network, GradientDescent(s.lr), data, self.steps, BATCH_SIZE, s.seed)
        if s.init == "zeros":
            self.run.training.stepper.theta[:] = 0
        history, watched = self.run.history, [array[:WATCHED] for array in data.train]
        self.first = self.sizes = measure(network, history.weights, *watched)
        for step, _ in enumerate(self.run.grow(), start=1):
            if step % EVERY == 0 or step == self.steps or history.stopped:
                self.sizes = measure(network, history.weights, *watched)
            yield None

    def table(self) -> Table:
        return {
            "layer": range(1, DEPTH + 1),
            "gradient": self.sizes.gradients,
            "dead": 100 * self.sizes.dead,
            **self.scene.table(),
        }

    def summary(self) -> list[str]:
        history = self.run.history
        learned = not history.stopped and history.validation_accuracy[-1] > 0.5
        return [
            f"η = {exact(self.settings.lr)}: it does {'not ' * (not learned)}get most digits right."
        ]

    def draw(self, s: Settings, loss: Panel, gradients: Panel, dead: Panel) -> None:
        look, history = DESIGNS[s.design].look, self.run.history
        loss.frame((0, self.steps), (0, 3), "Loss", "step")
        draw_step_curves(loss, [self.run.curve], look.color, marker=look.marker)

        layers, span = np.arange(1, DEPTH + 1), (0, DEPTH + 1)
        gradients.frame(span, (1e-14, 100), "Gradient of W, mean square", "layer", log="y")
        dead.frame(span, (0, 105), "Dead units, %", "layer")
        lowest = gradients.axes.y.start
        gradients.line(layers, np.maximum(self.first.gradients, lowest), INK, lw=1.2, ls="--")
        latest = np.maximum(self.sizes.gradients, lowest)
        gradients.dots(layers, latest, look.color, 7, marker=look.marker)
        if not self.sizes.gradients.any():
            gradients.label(0.5, 0.1, "Exactly 0", look.color, ha="center", space="panel")
        dead.bars(layers, 100 * self.sizes.dead, fc=look.color)
        dead.line(layers, 100 * self.first.dead, INK, lw=1.2, ls="--")

        accuracy = history.validation_accuracy[-1:] if not history.stopped else []
        self.note(
            self.run.curve.status()
            + "".join(f" Accuracy {a:.1%}." for a in accuracy)
            + " Lower η." * history.stopped
        )
        self.note(
            f"Dashed: before training. Each layer has {WIDTH} ReLU units. "
            f"One counts as dead if it gives 0 for all of {WATCHED} digits.",
            color=MUTED,
        )
