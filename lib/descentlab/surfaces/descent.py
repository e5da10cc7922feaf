"""Run an optimizer on a surface."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import repeat
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..common.formatting import counted
from ..core.arrays import Array, is_number, require_count
from ..core.base_optimizer import Optimizer
from ..core.schedules import Schedule
from ..core.stepping import Objective, Stepper
from .advice import Advice, advise
from .surface import Surface, starting_point
from .trajectory import PathMaker, Trajectory

MOST_STEPS = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Run(Trajectory):
    """What `descend` returns: `path` and `losses`, the `outcome`, and the `reason` for it."""

    make_path: PathMaker | None = None  # repeats this run with changes; by default, without noise

    @cached_property
    def advice(self) -> tuple[Advice, ...]:
        """Changes that each make this run end lower. Finding them takes several more runs."""
        return advise(self, self.make_path or partial(_path, self.surface, 0, 0))

    @property
    def reason(self) -> str:
        """The finding, followed by the advice."""
        return " ".join([self.finding, *(advice.text for advice in self.advice)])

    def until(self, step: int) -> Self:
        """The same run, as it stood after `step` steps."""
        if step >= self.steps:
            return self
        if step >= len(self.path):
            return replace(self, steps_lost=step + 1 - len(self.path))
        path, losses = self.path[: step + 1], self.losses[: step + 1]
        return replace(self, path=path, losses=losses, lost_at=None, steps_lost=0)

    def __repr__(self) -> str:
        steps = counted(len(self.path) - 1, "step")
        return f"{self.optimizer.name}, {steps}, f = {self.losses[-1]:.3g}. {self.reason}"


def descend(
    surface: Surface,
    optimizer: Optimizer,
    start: ArrayLike | None = None,
    steps: int = 100,
    *,
    schedule: Schedule | None = None,
    noise: float = 0,
    seed: int = 0,
) -> Run:
    """Take `steps` steps with `optimizer` on `surface`, from `start` or the surface's own start.

    schedule: gives a factor on η for each step
    noise: the standard deviation of an error added to each slope
    seed: fixes those errors

    >>> import descentlab as dl
    >>> run = dl.descend(dl.surface("bowl"), dl.GradientDescent(lr=0.11))
    >>> run.outcome, run.reason
    ('diverged', 'Diverged at step 1: from there each step overshoots more. Lower η to 0.06.')
    """
    require_count("steps", steps, 0, MOST_STEPS)
    require_count("seed", seed, least=0)
    if not (is_number(noise) and noise >= 0):
        raise ValueError(f"noise must be a finite number, at least 0, not {noise!r}.")
    make_path = partial(_path, surface, noise, seed)
    path = make_path(optimizer, starting_point(surface, start), steps, schedule)
    return Run.along(surface, optimizer, path, schedule=schedule, make_path=make_path)


@np.errstate(all="ignore")  # a run that overflows gets a verdict, not warnings
def record_path(stepper: Stepper, objectives: Iterable[Objective], steps: int) -> Array:
    """The `stepper`'s weights now, and after its step on each of so many `objectives`."""
    path = np.empty((steps + 1, 2))
    path[0] = stepper.theta
    scored_weights, state = stepper.optimizer.scored_weights, stepper.state
    for t, _ in enumerate(stepper.run(objectives), start=1):
        path[t] = scored_weights(stepper.theta, state)
    return path


def _path(
    surface: Surface,
    noise: float,
    seed: int,
    optimizer: Optimizer,
    start: Array,
    steps: int,
    schedule: Schedule | None,
) -> Array:
    exact = surface.objective
    objectives = _noisy(exact, noise, seed, steps) if noise else repeat(exact, steps)
    return record_path(Stepper(optimizer, start, schedule), objectives, steps)


def _noisy(exact: Objective, noise: float, seed: int, steps: int) -> Iterator[Objective]:
    """Within one step, every call of the gradient has the same error, as it would on one batch."""
    errors = np.random.default_rng(seed).normal(0, noise, (steps + 1, 2))
    noisy = Objective(exact.value, lambda theta: exact.gradient(theta) + errors[t])
    for t in range(1, steps + 1):  # noqa: B007 (the lambda reads it)
        yield noisy
