"""What a training run leaves behind: its curves and its weights."""

import math
from dataclasses import dataclass, field

import numpy as np

from .activations import softmax
from .arrays import Array
from .datasets import Part
from .losses import CrossEntropy, Loss
from .networks import Network


@dataclass(eq=False, repr=False)
class History:
    """A run of `network` on `loss`. In Jupyter it draws itself. Regression has no accuracies."""

    network: Network
    loss: Loss
    weights: Array
    label: str = ""  # the name of what is predicted
    # One value for each epoch, and for a last part of one. Training figures are means over the
    # epoch's examples, each as it was met. Validation is measured at its end.
    epochs: list[float] = field(default_factory=list)
    train_loss: list[float] = field(default_factory=list)
    train_accuracy: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    validation_accuracy: list[float] = field(default_factory=list)
    # One value for each step.
    batch_loss: list[float] = field(default_factory=list)
    batch_accuracy: list[float] = field(default_factory=list)
    diverged: str = ""  # what went wrong, if the loss blew up or the run collapsed to guessing
    stopped: bool = False  # whether the loss grew so large that the run ended early

    @property
    def classifies(self) -> bool:
        return isinstance(self.loss, CrossEntropy)

    def predict(self, x: Array) -> Array:
        """For each row of `x`: the position of its class, or a number in the label's own units."""
        return self.loss.predict(self.network.outputs(self.weights, x))

    def probabilities(self, x: Array) -> Array:
        """For each row of `x`, the probability of each class."""
        if not self.classifies:
            raise ValueError("This network predicts a number, not a class. Use `predict`.")
        return softmax(self.network.outputs(self.weights, x))

    def score(self, part: Part) -> tuple[float, float]:
        """The loss on a `part` of the data, and the accuracy or the root-mean-square error."""
        return self.score_outputs(self.network.outputs(self.weights, part.x), part.y)

    def score_outputs(self, outputs: Array, y: Array) -> tuple[float, float]:
        """`score`, for `outputs` that are already computed and their labels `y`."""
        loss = self.loss.value(outputs, y)
        if not self.classifies:
            return loss, math.sqrt(loss)
        return loss, np.count_nonzero(self.loss.predict(outputs) == y) / len(y)

    def __repr__(self) -> str:
        if self.diverged or not self.epochs:
            return self.diverged or f"{self.network}, not yet trained for a whole epoch."
        if self.classifies:
            result = f"validation accuracy {self.validation_accuracy[-1]:.1%}"
        else:
            result = f"validation RMS error {math.sqrt(self.validation_loss[-1]):.4g}"
        return (
            f"{self.network} after epoch {round(self.epochs[-1], 2):g}: "
            f"training loss {self.train_loss[-1]:.3f}, {result}."
        )
