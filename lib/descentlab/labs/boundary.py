"""A network learns points in the plane, and its decision boundary moves."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array

from ..common.palette import MUTED
from ..core.activations import softmax
from ..core.arrays import Array
from ..core.datasets import Dataset
from ..core.networks import MLP
from ..data.generated import SHAPES
from ..exercises import check
from ..live import SQUARE, Choice, Control, Panel, Pen, Settings, Slider, Timeline
from .parts.bars import CLASS_COLORS, CLASS_MARKERS
from .parts.curves import Curve
from .parts.learning import LearningLab, curve_table, floor_of
from .parts.lineup import tag

CELLS = 96
LOSS_RANGE = (1e-4, 10)
PACE = 0.035  # seconds an epoch: left alone, it would be over before the eye could follow


class Boundary(LearningLab):
    """Boundary(forward=my_forward, backward=my_backward) trains with your own two passes."""

    title = "A decision boundary"
    layout = (SQUARE, 1)
    height = 360
    note_lines = 2
    opening = "Spiral"
    steering = ("step",)
    presets = {"Too few units": {"units": 4}, "Plain descent": {"optimizer": "GradientDescent"}}

    def __init__(
        self,
        *own: Any,
        forward: Callable[..., Any] | None = None,
        backward: Callable[..., Any] | None = None,
        **settings: Any,
    ) -> None:
        given = {"forward": forward, "backward": backward}
        self.passes = {n: f for n, f in given.items() if f and check(f, n).status != "unwritten"}
        super().__init__(*own, **settings)
        self.arguments += tuple(f"{name}={f.__name__}" for name, f in given.items() if f)

    def controls(self) -> dict[str, Control]:
        controls = self.learning_controls(batch_size=32, epochs=100)
        flat = [
            *(data.name for data in self.given(Dataset)),
            *(name for name, *_ in SHAPES.values()),
        ]
        controls["lr"].value = self.lineup.own_lr or 0.01
        return {
            "optimizer": self.lineup.choose_one("Adam"),
            **controls,
            "data": Choice("data", flat[0] if self.given(Dataset) else self.opening, flat),
            "units": Slider("units in each hidden layer", 32, range(1, 65)),
            "step": Timeline("epoch"),
        }

    def length(self, s: Settings) -> int:
        return s.epochs

    def network(self, s: Settings) -> MLP:
        sizes = (2, s.units, s.units, len(self.data(s).classes))
        network = MLP(*sizes) if not self.given(MLP) else copy(self.given(MLP)[0])
        vars(network).update(self.passes)
        return network

    def work(self, s: Settings) -> Iterator[float | None]:
        if (features := self.data(s).train.x.shape[1]) != 2:
            raise ValueError(f"A boundary can be drawn for 2 features. {s.data} has {features}.")
        training = self.training(s, self.lineup.build(s.optimizer, s))
        self.curve = Curve(training, self.lineup.looks[s.optimizer], s.epochs)
        self.weights = [training.history.weights.copy()]  # after each epoch
        for _ in self.curve.grow(s.epochs):
            new_epoch = len(training.history.train_loss) == len(self.weights)
            if new_epoch:
                self.weights.append(training.history.weights.copy())
            yield PACE if new_epoch else None

    def draw(self, s: Settings, plane: Panel, loss: Panel) -> None:
        history, look, data = self.curve.history, self.curve.look, self.data(s)
        epoch = min(self.step, len(self.weights) - 1)
        edge = max(1.1, round(1.1 * float(abs(data.train.x).max()), 1))
        plane.frame((-edge, edge), (-edge, edge), "What it would answer", "x₁", "x₂", grid=False)
        _draw_regions(plane, history.network, self.weights[epoch], edge)
        for label in range(len(data.classes)):
            points = data.train.x[data.train.y == label][:300]
            plane.points(
                points, CLASS_COLORS[label % 6], 6, marker=CLASS_MARKERS[label % 6], mew=0.5
            )

        loss.frame((0, s.epochs), LOSS_RANGE, "Loss", "epoch", log="y")
        when = np.arange(1, epoch + 1)
        for values, width in ((history.train_loss, 1.2), (history.validation_loss, 2.2)):
            loss.line(when, np.clip(values[:epoch], 1e-9, 1e9), look.color, lw=width)
        loss.label(
            s.epochs,
            6,
            "thin: training     thick: validation  ",
            MUTED,
            ha="right",
            weight="normal",
        )
        self.note(tag(look), self.curve.status(epoch), color=look.color)
        whose = {
            n: "yours" if n in self.passes else "the library’s" for n in ("forward", "backward")
        }
        self.note(
            "Forward pass: {forward}. Backward pass: {backward}.".format(**whose), color=MUTED
        )

    def summary(self) -> list[str]:
        accuracy = [0, *self.curve.history.validation_accuracy][: self.step + 1][-1]
        return [f"{self.settings.data}: {floor_of(accuracy)}.", super().summary()[-1]]

    def table(self) -> Any:
        return curve_table([self.curve])


def _draw_regions(pen: Pen, network: MLP, weights: Array, edge: float) -> None:
    side = np.linspace(-edge, edge, CELLS, dtype=np.float32)
    points = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    with np.errstate(all="ignore"):
        p = np.nan_to_num(softmax(network.outputs(weights, points)))
    pixels = p @ to_rgba_array([CLASS_COLORS[label % 6] for label in range(p.shape[1])])
    pixels[:, 3] = 0.1 + 0.28 * p.max(axis=1) ** 2  # unsure is pale
    pen.image((255 * pixels).astype(np.uint8).reshape(CELLS, CELLS, 4), (-edge, edge, -edge, edge))
