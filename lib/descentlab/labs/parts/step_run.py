"""A training run that is counted in steps, as a language model's is, and its curves."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...common.threads import training_threads
from ...core.arrays import Array
from ...core.base_optimizer import Optimizer, State
from ...core.datasets import Dataset
from ...core.networks import Network
from ...core.schedules import Schedule
from ...core.training import Training
from ...core.wrappers import Wrapper

SMOOTHING = 10  # the most batches that a point of a training curve averages


@dataclass(eq=False)
class StepCurve:
    """The figures of a run. Record `curve.arrays()`, and read it back as `StepCurve(**arrays)`."""

    # One value for each step. The gradient's norm is taken before any clipping.
    batch_loss: Any = field(default_factory=list)
    gradient_norm: Any = field(default_factory=list)
    # One value for each validation.
    steps: Any = field(default_factory=list)
    validation_loss: Any = field(default_factory=list)
    weight_norm: Any = field(default_factory=list)
    stopped: bool = False  # whether the loss grew so large that the run ended early

    @property
    def result(self) -> float:
        """The latest validation loss. It is infinite if the run diverged, or has none yet."""
        return np.inf if self.stopped or not len(self.steps) else float(self.validation_loss[-1])

    def smoothed(self) -> tuple[Array, Array]:
        """Each step, and the mean loss of the last few batches: fewer at the start, to not lag."""
        step = np.arange(1, len(self.batch_loss) + 1)
        count = np.minimum(1 + step // 5, SMOOTHING)
        sums = np.cumsum([0, *np.nan_to_num(np.asarray(self.batch_loss, float), nan=1e9)])
        return step, (sums[step] - sums[step - count]) / count

    def status(self) -> str:
        """How the run stands, in words."""
        taken = len(self.batch_loss)
        if self.stopped:
            return f"Diverged at step {taken - 1}."
        if not len(self.steps):
            return f"Step {taken}" + (f": batch loss {self.batch_loss[-1]:.2f}." if taken else ".")
        return f"Validation loss {self.result:.2f} after step {self.steps[-1]}."

    def arrays(self) -> dict[str, Array]:
        """The fields, in small types for a recording."""
        kinds = {"steps": np.int32, "stopped": bool}
        with np.errstate(over="ignore"):
            return {k: np.array(v, kinds.get(k, np.float32)) for k, v in vars(self).items()}


@dataclass(frozen=True)
class KeepGradient(Wrapper):
    """Steps as the `inner` rule does, and leaves the gradient in the state."""

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.latest_gradient = g
        return self.inner.step(theta, g, state, t)


class StepRun:
    """The run that `dl.train` makes of these arguments, a step at a time, and its `curve`.

    >>> import descentlab as dl
    >>> run = StepRun(dl.MLP(2, 8, 2), dl.Adam(0.01), dl.load("moons"), steps=20)
    >>> len(run.finish().batch_loss)
    20
    """

    def __init__(
        self,
        network: Network,
        optimizer: Optimizer,
        data: Dataset,
        steps: int,
        batch_size: int = 16,
        seed: int = 0,
        schedule: Schedule | None = None,
    ) -> None:
        self.training = Training(network, KeepGradient(optimizer), data, batch_size, seed, schedule)
        self.history = history = self.training.history
        self.curve = StepCurve(history.batch_loss, [], history.steps, history.validation_loss)
        self._remaining = self.training.take(steps)

    @property
    def gradient(self) -> Array:
        """The latest step's gradient, flat like θ."""
        return self.training.stepper.state.latest_gradient

    def grow(self) -> Iterator[None]:
        """Take the remaining steps, yielding after each: in a lab's `work`, `yield from` this."""
        curve, history = self.curve, self.history
        for _ in self._remaining:
            curve.gradient_norm.append(_norm(self.gradient))
            if len(curve.weight_norm) < len(curve.steps):
                curve.weight_norm.append(_norm(history.weights))
            curve.stopped = history.stopped
            yield

    @training_threads()  # as in a lab and in `dl.train`: the number of threads changes the rounding
    def finish(self) -> StepCurve:
        """Take the remaining steps now, and give the curve."""
        for _ in self.grow():
            pass
        return self.curve


def _norm(vector: Array) -> float:
    with np.errstate(all="ignore"):
        return float(np.linalg.norm(vector))
