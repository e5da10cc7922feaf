"""Train a network on mini-batches."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from .arrays import Array, require_count
from .base_optimizer import Optimizer
from .datasets import Dataset
from .failures import blow_up, collapse
from .history import History
from .networks import Network
from .schedules import Schedule
from .speed import flush_subnormals
from .stepping import Objective, Stepper
from .wrappers import with_shapes

SHORT_RUN_POINTS = 10  # how many times a run of less than two epochs is validated


def batches(count: int, batch_size: int, rng: np.random.Generator) -> list[Array]:
    """The row numbers of each batch. The last one is short unless the size divides the count."""
    require_count("batch_size", batch_size)
    order = rng.permutation(count)
    return [order[first : first + batch_size] for first in range(0, count, batch_size)]


class Training:
    """A run that advances a step at a time, so that a lab can draw it, pause it and steer it.

    The arguments are those of `dl.train`. `batch_size` may be changed between steps.
    """

    def __init__(
        self,
        network: Network,
        optimizer: Optimizer,
        data: Dataset,
        batch_size: int = 128,
        seed: int = 0,
        schedule: Schedule | None = None,
    ) -> None:
        require_count("batch_size", batch_size)
        require_count("seed", seed, least=0)
        if not isinstance(data, Dataset):
            swapped = isinstance(optimizer, Dataset) or isinstance(network, Dataset)
            order = "The order is network, optimizer, data."
            hint = order if swapped else "dl.dataset(x, y) makes one from arrays."
            raise ValueError(f"data must be a data set. {hint}")
        if isinstance(network, type) or not hasattr(network, "initial_weights"):
            raise ValueError(f"Expected a network such as dl.MLP(2, 16, 2), not {network!r}.")
        # Text is whole numbers, whose type says nothing of the precision wanted.
        given = data.train.x.dtype if data.train.x.dtype.kind == "f" else np.float32
        theta = network.initial_weights(seed, np.result_type(given, np.float32))
        _require_fit(network, theta, data)
        self.network, self.data, self.batch_size = network, data, batch_size
        self.stepper = Stepper(optimizer, theta, schedule, getattr(network, "shapes", ()))
        with_shapes(optimizer, self.stepper.shapes)  # refuses `by_layer` if there are no shapes
        columns = None if data.encoded else data.features
        self.history = History(network, data.loss, self.stepper.theta, data.label, columns)
        self.shuffler = np.random.default_rng([seed, 1])  # apart from the weights' random numbers
        self.examples_seen = 0
        self._order = np.empty(0, int)  # this epoch's shuffle of the rows
        self._sizes: list[int] = []  # of the batches since the last validation
        self._peak = -math.inf  # the highest loss of a batch so far

    @property
    def epoch(self) -> float:
        """How many passes over the training data have been made."""
        return self.examples_seen / len(self.data.train.y)

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(len(self.data.train.y) / self.batch_size)

    def steps(self, epochs: int) -> Iterator[None]:
        """Train for `epochs` more epochs, handing control back after each step."""
        require_count("epochs", epochs)
        end = math.floor(self.epoch) + epochs
        while self.epoch < end and not self.history.stopped:
            self.step()
            yield

    def take(self, steps: int) -> Iterator[None]:
        """Train for so many more `steps`, handing control back after each, and validate.

        A run of less than two epochs is validated ten times on the way, or fewer if validation
        would otherwise go through more examples than training.
        """
        require_count("steps", steps)
        every = steps
        if steps < 2 * self.steps_per_epoch:
            affordable = len(self.data.validation.y) / self.batch_size
            every = math.ceil(max(steps / SHORT_RUN_POINTS, affordable))
        for done, _ in enumerate(islice(self.steps(epochs=steps), steps), start=1):
            if done % every == 0 or done == steps:
                self.validate()
            yield

    @np.errstate(all="ignore")  # a run that overflows gets a reason, not warnings
    def step(self) -> None:
        """Take the next batch, step on its gradient, and record its loss."""
        count = len(self.data.train.y)
        done = self.examples_seen % count
        if done == 0:
            self._order = self.shuffler.permutation(count)
        rows = self._order[done : done + self.batch_size]
        x, y, loss = self.data.train.x[rows], self.data.train.y[rows], self.data.loss
        # A short last batch takes a shorter step, or each of its examples would count for more.
        weight = len(rows) / min(self.batch_size, count)
        network = self.network  # were `self` in the objective, a dropped run would linger in memory
        other_loss = () if self.data.classes else (loss,)  # cross-entropy is the default
        outputs: list[Array] = []  # kept from the gradient, which saves a second forward pass

        def value(theta: Array) -> float:
            return weight * loss.value(network.outputs(theta, x), y) / loss.unit

        def gradient(theta: Array) -> Array:
            g, found = network.gradient(theta, x, y, *other_loss)
            outputs.append(found)
            return g if weight == 1 else weight * g

        theta = self.stepper.theta
        if not self.history.batch_loss:
            self.history.first_weights = theta.copy()
        next(self.stepper.run([Objective(value, gradient)]))
        self._record(theta, outputs[0], y)
        if self.history.stopped or self.examples_seen % count == 0:
            self.validate()
        if self.stepper.t % 100 == 0:
            flush_subnormals(self.stepper.state)

    def _record(self, theta: Array, outputs: Array, y: Array) -> None:
        """Score the `outputs` that `theta` gave for a batch, and stop if the loss has blown up."""
        history = self.history
        loss, accuracy = history.score_outputs(outputs, y)
        if not loss <= self._peak:  # a NaN counts as a peak
            history.peak_weights, self._peak = theta.copy(), loss
        history.batch_loss.append(loss)
        if history.classifies:
            history.batch_accuracy.append(accuracy)
        self._sizes.append(len(y))
        self.examples_seen += len(y)
        if reason := blow_up(history, self.data, self.stepper.optimizer):
            history.diverged, history.stopped = reason, True
        else:
            history.weights = self.stepper.weights

    @np.errstate(all="ignore")
    def validate(self) -> None:
        """Add a point to the history's curves, unless no step was taken since the last."""
        history, sizes, self._sizes = self.history, self._sizes, []
        if not sizes:
            return
        outputs = self.network.outputs(history.weights, self.data.validation.x)
        loss, accuracy = history.score_outputs(outputs, self.data.validation.y)
        recent = slice(-len(sizes), None)
        history.epochs.append(self.epoch)
        history.steps.append(len(history.batch_loss))
        history.train_loss.append(float(np.average(history.batch_loss[recent], weights=sizes)))
        history.validation_loss.append(loss)
        if history.classifies:
            mean = float(np.average(history.batch_accuracy[recent], weights=sizes))
            history.train_accuracy.append(mean)
            history.validation_accuracy.append(accuracy)
        if not history.stopped:
            history.diverged = collapse(history, self.data, self.stepper.optimizer, outputs)


@np.errstate(all="ignore")
def _require_fit(network: Network, theta: Array, data: Dataset) -> None:
    inputs, outputs = data.train.x.shape[1], len(data.classes) or 1
    fits = getattr(network, "sizes", [inputs])[0] == inputs
    x, y = (array[:1] for array in data.train)
    if not fits or np.shape(network.outputs(theta, x)) != (*y.shape, outputs):
        if y.ndim > 1:
            raise ValueError(
                f"{data.name} is text, so the network must predict one of {outputs} characters at "
                f"each position, as dl.Transformer({outputs}) does. It is {network}."
            )
        task = f"{outputs} classes" if data.classes else "1 number to predict"
        raise ValueError(
            f"{data.name} has {inputs} features and {task}, so the network needs {inputs} "
            f"inputs and {outputs} output{'s' * (outputs > 1)}. It is {network}."
        )


def train(
    network: Network,
    optimizer: Optimizer,
    data: Dataset,
    epochs: int | None = None,
    batch_size: int = 128,
    seed: int = 0,
    schedule: Schedule | None = None,
    *,
    steps: int | None = None,
) -> History:
    """Train `network` on `data` with `optimizer`, from a fresh start.

    epochs, steps: how long, in passes over the data or in updates. The default is 10 epochs
    batch_size: the number of examples in a step
    seed: fixes the first weights and the batches, whatever the optimizer
    schedule: gives a factor on η for each step

    >>> import descentlab as dl
    >>> history = dl.train(dl.MLP(2, 16, 2), dl.Adam(0.01), dl.load("moons"), steps=300)
    >>> history.validation_accuracy[-1] > 0.95
    True
    """
    training = Training(network, optimizer, data, batch_size, seed, schedule)
    if steps is None:
        run = training.steps(10 if epochs is None else epochs)
    elif epochs is None:
        run = training.take(steps)
    else:
        raise ValueError("Give epochs or steps, not both.")
    for _ in run:
        pass
    return training.history
