"""Train a network on mini-batches."""

import math
from collections.abc import Iterator

import numpy as np

from .arrays import Array, require_count
from .batches import batches
from .data.dataset import Dataset
from .history import History, score
from .network import MLP
from .rule import Optimizer, Stepper
from .schedules import Schedule

HOPELESS = 1e4  # guessing among ten classes has a loss of 2.3


class Training:
    """A run that advances one step at a time, so that a lab can draw it, pause it and steer it."""

    def __init__(
        self,
        network: MLP,
        optimizer: Optimizer,
        data: Dataset,
        batch_size: int = 128,
        seed: int = 0,
        schedule: Schedule | None = None,
    ) -> None:
        require_count("batch_size", batch_size)
        require_count("seed", seed, least=0)
        needed = (data.train.x.shape[1], len(data.classes))
        if (network.sizes[0], network.sizes[-1]) != needed:
            raise ValueError(
                f"{data.name} has {needed[0]} features and {needed[1]} classes, so the network's "
                f"first and last sizes must be those. It is {network}."
            )
        self.network, self.data, self.batch_size = network, data, batch_size
        self.steps_per_epoch = math.ceil(len(data.train.y) / batch_size)
        weights = network.initial_weights(seed, np.result_type(data.train.x.dtype, np.float32))
        self.stepper = Stepper(optimizer, weights, schedule)
        self.history = History(network, self.stepper.theta)
        self.shuffler = np.random.default_rng([seed, 1])  # apart from the weights' random numbers

    def steps(self, epochs: int) -> Iterator[None]:
        """Train for `epochs` more epochs, handing control back after each step."""
        require_count("epochs", epochs)
        for _ in range(epochs):
            sizes = []
            for rows in batches(len(self.data.train.y), self.batch_size, self.shuffler):
                self._step(rows)
                sizes.append(len(rows))
                if len(sizes) == self.steps_per_epoch or self.history.diverged:
                    self._end_epoch(sizes)
                if self.history.diverged:
                    return
                yield

    @np.errstate(all="ignore")  # a run that overflows gets a reason, not warnings
    def _step(self, rows: Array) -> None:
        history, stepper = self.history, self.stepper
        x, y = self.data.train.x[rows], self.data.train.y[rows]
        g, outputs = self.network.gradient(stepper.theta, x, y)
        loss, accuracy = score(outputs, y)
        history.batch_loss.append(loss)
        history.batch_accuracy.append(accuracy)
        if loss < HOPELESS:
            history.weights = stepper.advance(g)
            if stepper.t % 100 == 0:
                self._forget_dust()
        else:
            history.diverged = (
                f"Diverged at step {stepper.t}: the loss went from {history.batch_loss[0]:.2g} to "
                f"{loss:.2g}, as steps this large overshoot. Try η ten times smaller."
            )

    @np.errstate(all="ignore")
    def _end_epoch(self, sizes: list[int]) -> None:
        history, steps = self.history, len(sizes)
        # Weigh each batch by its size, or the short last one would count for too much.
        history.train_loss.append(float(np.average(history.batch_loss[-steps:], weights=sizes)))
        accuracy = float(np.average(history.batch_accuracy[-steps:], weights=sizes))
        history.train_accuracy.append(accuracy)
        loss, accuracy = history.score(self.data.validation)
        history.validation_loss.append(loss)
        history.validation_accuracy.append(accuracy)

    def _forget_dust(self) -> None:
        # An average that gets no gradient decays into subnormal floats, which are very slow.
        for memory in vars(self.stepper.state).values():
            if isinstance(memory, np.ndarray) and memory.dtype == np.float32:
                memory[abs(memory) < 1e-30] = 0


def train(
    network: MLP,
    optimizer: Optimizer,
    data: Dataset,
    epochs: int = 10,
    batch_size: int = 128,
    seed: int = 0,
    schedule: Schedule | None = None,
) -> History:
    """Train from a fresh start. The seed alone fixes the first weights and the batches."""
    training = Training(network, optimizer, data, batch_size, seed, schedule)
    for _ in training.steps(epochs):
        pass
    return training.history
