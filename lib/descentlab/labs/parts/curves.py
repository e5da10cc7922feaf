"""Follow a training run, and keep what a lab needs to draw it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...common.formatting import number
from ...common.palette import Look
from ...core.arrays import Array
from ...core.history import History
from ...core.training import Training
from ...live import Table

GIF_FRAMES = 30
POINTS = 250  # about as many as a curve needs
SNAPSHOT_BYTES = 40e6  # beyond this, only every second snapshot of the weights is kept, and so on


class Curve:
    """A `history` in its `look`, with its noisy batch figures smoothed into a line.

    Its rows are (epoch, loss, score). The score is the accuracy or, in regression, the RMS error.
    """

    def __init__(self, history: History, look: Look) -> None:
        self.history, self.look, self.label = history, look, look.label
        self.points: list[tuple[float, float, float]] = []
        self._loss = self._accuracy = 0.0  # running averages

    @property
    def epoch(self) -> float:
        return self.points[-1][0] if self.points else 0

    def add_step(self, step: int, epoch: float, total_steps: int) -> None:
        """Take in the batch of this `step`, which ended at `epoch`, of about `total_steps`."""
        history, stride = self.history, max(total_steps // POINTS, 1)
        weight = 1 / min(1 + (step - 1) / 6, max(4 * stride, 12))  # no lag at the start
        self._loss += weight * (history.batch_loss[step - 1] - self._loss)
        if history.classifies:
            self._accuracy += weight * (history.batch_accuracy[step - 1] - self._accuracy)
        if step <= 20 or step % stride == 0 or epoch % 1 == 0 or history.stopped:
            score = self._accuracy if history.classifies else self._loss**0.5
            self.points.append((epoch, self._loss, score))

    def training(self) -> Array:
        """The smoothed line, as three rows."""
        return np.reshape(self.points, (-1, 3)).T

    def validation(self) -> Array:
        """The figures after each epoch, as three rows."""
        history = self.history
        losses = history.validation_loss
        scores = history.validation_accuracy if history.classifies else np.sqrt(losses)
        return np.array([history.epochs, losses, scores])

    def status(self, epoch: int | None = None) -> str:
        """How it stands now, or how it stood after an earlier `epoch`."""
        history, done = self.history, len(self.history.epochs)
        epoch = done if epoch is None else epoch
        if history.diverged and epoch == done:
            return history.diverged
        if not done and history.batch_loss:
            return f"Step {len(history.batch_loss)}, batch loss {_figure(history.batch_loss[-1])}."
        if not epoch:
            return "Before training: the weights are random."
        _, loss, score = self.validation()[:, epoch - 1]
        result = f"accuracy {score:.1%}" if history.classifies else f"RMS error {rms_text(score)}"
        return (
            f"Epoch {epoch}: training loss {_figure(history.train_loss[epoch - 1])}, "
            f"validation loss {_figure(loss)}, validation {result}."
        )

    def until(self, epoch: float) -> "Curve":
        """The same curve as it stood at `epoch`."""
        if epoch >= self.epoch:
            return self
        history, done = self.history, int(np.searchsorted(self.history.epochs, epoch, "right"))
        steps = max(int(len(history.batch_loss) * epoch / self.epoch), 1)
        lists: dict[str, Any] = {
            name: values[: steps if name.startswith("batch") else done]
            for name, values in vars(history).items()
            if isinstance(values, list)
        }
        earlier = Curve(replace(history, **lists, diverged="", stopped=False), self.look)
        earlier.label, earlier.points = self.label, [p for p in self.points if p[0] <= epoch]
        return earlier


class LiveRun:
    """A `training` in progress, and its curve. With `snapshots` it keeps each epoch's weights."""

    def __init__(self, training: Training, look: Look, snapshots: bool = False) -> None:
        self.training, self.history = training, training.history
        self.curve = Curve(training.history, look)
        self.snapshots = {0: training.history.weights.copy()} if snapshots else {}
        self._every = 1

    def grow(self, epochs: int) -> Iterator[None]:
        """Train until `epochs` are done in all, yielding after each step."""
        training, history = self.training, self.history
        while training.epoch < epochs and not history.stopped:
            training.step()
            total_steps = epochs * training.steps_per_epoch
            self.curve.add_step(len(history.batch_loss), training.epoch, total_steps)
            if self.snapshots and training.epoch % 1 == 0 and not history.stopped:
                self._keep_snapshot(int(training.epoch))
            yield

    def snapshot(self, epoch: int) -> tuple[int, Array]:
        """The latest kept epoch that is not after `epoch`, and its weights."""
        return max(((e, w) for e, w in self.snapshots.items() if e <= epoch), key=lambda k: k[0])

    def _keep_snapshot(self, epoch: int) -> None:
        weights = self.history.weights
        if len(self.snapshots) * weights.nbytes > SNAPSHOT_BYTES:
            self._every *= 2
        self.snapshots = {e: w for e, w in self.snapshots.items() if e % self._every == 0}
        self.snapshots[epoch] = weights.copy()


def rough_result(history: History, epoch: int | None = None) -> str:
    """A statement on the last or a given `epoch` that holds whatever a processor's rounding."""
    if not history.epochs[:epoch] or (history.stopped and epoch is None):
        return "diverged" if history.stopped else "not trained"
    if not history.classifies:
        share = history.validation_loss[:epoch][-1] / history.loss.unit
        side = "under" if share < 0.25 else "at least"
        return f"validation RMS error {side} half of the label’s standard deviation"
    passed = [
        mark for mark in (0.5, 0.7, 0.8, 0.94) if history.validation_accuracy[:epoch][-1] > mark
    ]
    return f"validation accuracy {f'above {passed[-1]:.0%}' if passed else 'at most 50%'}"


def curves_table(curves: Iterable[Curve]) -> Table:
    """The figures of each epoch, and the smoothed line, for each of `curves`."""
    table: Table = {}
    for count, curve in enumerate(curves, start=1):
        history, run = curve.history, f"{count}. {curve.label}"
        score = "accuracy" if history.classifies else "rms_error"
        epochs, losses, scores = curve.validation()
        train_scores = history.train_accuracy if history.classifies else np.sqrt(history.train_loss)
        columns = {
            "epoch": epochs,
            "train_loss": history.train_loss,
            f"train_{score}": train_scores,
        }
        columns |= {"validation_loss": losses, f"validation_{score}": scores}
        names = ("smoothed epoch", "smoothed train_loss", f"smoothed train_{score}")
        columns |= dict(zip(names, curve.training(), strict=True))
        table |= {f"{run} {name}": column for name, column in columns.items()}
    return table


def rms_text(error: float) -> str:
    """An RMS `error`, written as a person would write the label: 20,890 and not 2.089e4."""
    return f"{error:,.0f}" if 1000 <= error < 1e12 else number(error, 4)


def _figure(loss: float) -> str:
    return f"{loss:.3f}" if 0.01 <= loss < 1000 else number(loss)


class Replay:
    """The `epoch` up to which a lab shows its curves: infinite, except while it makes a GIF."""

    epoch = np.inf

    def frames(self, last_epoch: float) -> Iterator[None]:
        """Show the curves as they grew up to `last_epoch`, without training again."""
        try:
            for frame in range(1, GIF_FRAMES + 1):
                self.epoch = last_epoch * frame / GIF_FRAMES
                yield
        finally:
            self.epoch = np.inf
