"""Follow a training run, and draw its loss and accuracy as they grow."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from ...common.palette import MUTED, Look
from ...core.arrays import Array
from ...core.training import Training
from ...live import Panel

POINTS = 250  # about as many as a curve needs
LOSS_RANGE = (0.003, 10)
ACCURACIES = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995)


class Curve:
    """A run, with its noisy batch figures smoothed into a line that grows at every step."""

    def __init__(self, training: Training, look: Look, epochs: int) -> None:
        self.training, self.history = training, training.history
        self.look, self.label = look, look.label
        self.settings: dict[str, Any] = {}  # for telling one run from another
        self.points: list[tuple[float, float, float]] = []  # epoch, loss, accuracy
        self.turns: list[tuple[float, str]] = []  # where settings changed in mid-run
        self._steps_per_epoch = training.steps_per_epoch
        self._stride = max(epochs * training.steps_per_epoch // POINTS, 1)
        self._steps = training.steps(10**9)
        self._smooth = (0.0, 0.0)

    @property
    def epoch(self) -> float:
        return len(self.history.batch_loss) / self._steps_per_epoch

    def grow(self, epochs: int) -> Iterator[None]:
        history = self.history
        while len(history.train_loss) < epochs and not history.diverged:
            next(self._steps, None)
            step = len(history.batch_loss)
            weight = 1 / min(1 + (step - 1) / 6, max(4 * self._stride, 12))  # no lag at the start
            loss, accuracy = self._smooth
            loss += weight * (history.batch_loss[-1] - loss)
            accuracy += weight * (history.batch_accuracy[-1] - accuracy)
            self._smooth = loss, accuracy
            if step <= 20 or step % self._stride == 0 or history.diverged:
                self.points.append((self.epoch, loss, accuracy))
            yield

    def validation(self) -> Array:
        history = self.history
        epochs = np.minimum(np.arange(1, len(history.validation_loss) + 1), self.epoch)
        return np.array([epochs, history.validation_loss, history.validation_accuracy])

    def retire(self) -> Self:
        """Let go of the weights and the data: a ghost is only its curves."""
        self._steps, self.history.weights = iter(()), np.empty(0)
        del self.training
        return self

    def status(self, epoch: int | None = None) -> str:
        """How it stands now, or how it stood after an earlier epoch."""
        history, done = self.history, len(self.history.train_loss)
        epoch = done if epoch is None else epoch
        if history.diverged and epoch == done:
            return history.diverged
        if not done:
            return f"Step {len(history.batch_loss)}, batch loss {history.batch_loss[-1]:.3f}."
        if not epoch:
            return "Before training: the weights are random."
        accuracy, labels = history.validation_accuracy[epoch - 1], self.training.data.validation.y
        guessing = accuracy < np.bincount(labels).max() / len(labels) + 0.02
        return (
            f"Epoch {epoch}: training loss {history.train_loss[epoch - 1]:.3f}, "
            f"validation loss {history.validation_loss[epoch - 1]:.3f}, "
            f"validation accuracy {accuracy:.1%}."
            + (" No better than guessing: is η far too large or small?" if guessing else "")
        )


def reach(data: str) -> tuple[tuple[float, float], float]:
    """The range of the loss axis and the top of the accuracy axis, for a data set's name."""
    known = {"CIFAR-10": ((0.3, 10), 0.7), "IMDB": (LOSS_RANGE, 0.95)}
    return known.get(data.removesuffix(" sample"), (LOSS_RANGE, 0.995))


def frame_curves(loss: Panel, accuracy: Panel, epochs: int, data: str) -> None:
    losses, best = reach(data)
    loss.frame((0, epochs), losses, "Loss", "epoch", log="y")
    frame_accuracy(accuracy, (0, epochs), best)


def frame_accuracy(
    panel: Panel,
    x: tuple[float, float],
    best: float,
    title: str = "Accuracy",
    xlabel: str = "epoch",
    **more: Any,
) -> None:
    """Accuracy is drawn as its error on a log scale: that spreads out the last few per cent."""
    marks = ACCURACIES if best > 0.9 else np.arange(0, best + 0.01, 0.1)
    ticks = {1 - a: f"{100 * a:g}%{'+' * int(a > 0.99)}" for a in marks if a <= best + 1e-9}
    panel.frame(x, (1, 1 - best), title, xlabel, **{"log": "y", "yticks": ticks, **more})


def draw_curve(loss: Panel, accuracy: Panel, rows: Any, color: str, **style: Any) -> None:
    """`rows` holds the epochs, the losses and the accuracies."""
    epochs, losses, accuracies = np.asarray(rows, float)
    loss.line(epochs, np.clip(np.nan_to_num(losses, nan=1e9), 1e-9, 1e9), color, **style)
    # 100% has no place on this scale. Hold it at a top that is close, but let it leave a lower one.
    top = accuracy.ax.get_ylim()[1]
    accuracy.line(epochs, np.maximum(1 - accuracies, top if top < 0.01 else 1e-6), color, **style)


def draw_run(loss: Panel, accuracy: Panel, curve: Curve, faint: bool = False) -> None:
    """A thin line for training, step by step. A marker for validation, after each epoch."""
    look, validation = curve.look, curve.validation()
    draw_curve(
        loss,
        accuracy,
        np.transpose(curve.points),
        look.color,
        lw=1.2,
        alpha=0.35 if faint else 0.75,
    )
    every = max(validation.shape[1] // 20, 1)
    marks = {"marker": look.marker, "ms": 8, "mew": 0, "markevery": every}
    draw_curve(loss, accuracy, validation, look.color, lw=2.2, **marks)
    if curve.history.diverged:
        loss.dots(curve.epoch, LOSS_RANGE[1], look.color, 12, marker="X", clip_on=False)
        loss.label(curve.epoch, 0.6 * LOSS_RANGE[1], "  diverged", look.color)
    if len(curve.points) == 1:
        draw_curve(loss, accuracy, np.transpose(curve.points), look.color, marker="o", ms=3)


def draw_key(panel: Panel, color: str = MUTED, marker: str = "o") -> None:
    across = {"transform": panel.ax.transAxes}
    panel.line([0.04, 0.12], [0.13, 0.13], color, lw=1.2, **across)
    panel.line([0.04, 0.12], [0.06, 0.06], color, lw=2.2, **across)
    panel.dots(0.08, 0.06, color, 7, marker=marker, **across)
    panel.text(0.14, 0.13, "training", MUTED, **across)
    panel.text(0.14, 0.06, "validation", MUTED, **across)


def name_curves(accuracy: Panel, curves: Sequence[Curve], epochs: int) -> None:
    ends = [curve for curve in curves if curve.history.validation_accuracy]
    errors = [max(1 - curve.history.validation_accuracy[-1], 1e-3) for curve in ends]
    accuracy.end_labels(
        [(epochs, e, c.label, c.look.color) for c, e in zip(ends, errors, strict=True)]
    )
