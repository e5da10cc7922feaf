"""What a training run leaves behind: its curves and its weights."""

from dataclasses import dataclass, field

from .activations import softmax
from .arrays import Array
from .data.dataset import Part
from .losses import cross_entropy
from .network import MLP


@dataclass(eq=False, repr=False)
class History:
    network: MLP
    weights: Array
    # One value an epoch. The training figures are means over its examples, as each was met.
    train_loss: list[float] = field(default_factory=list)
    train_accuracy: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    validation_accuracy: list[float] = field(default_factory=list)
    # One value a step.
    batch_loss: list[float] = field(default_factory=list)
    batch_accuracy: list[float] = field(default_factory=list)
    diverged: str = ""  # why the run stopped early, if it did

    def probabilities(self, x: Array) -> Array:
        return softmax(self.network.outputs(self.weights, x))

    def score(self, part: Part) -> tuple[float, float]:
        """The loss and the accuracy of the present weights on a part of the data."""
        return score(self.network.outputs(self.weights, part.x), part.y)

    def __repr__(self) -> str:
        if self.diverged or not self.train_loss:
            return self.diverged or f"{self.network}, not yet trained for a whole epoch."
        return (
            f"{self.network} after epoch {len(self.train_loss)}: training loss "
            f"{self.train_loss[-1]:.3f}, validation accuracy {self.validation_accuracy[-1]:.1%}."
        )


def score(outputs: Array, labels: Array) -> tuple[float, float]:
    return cross_entropy(outputs, labels), float((outputs.argmax(axis=1) == labels).mean())
