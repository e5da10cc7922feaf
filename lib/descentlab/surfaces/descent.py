"""Let an optimizer walk down a surface."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array, floats, require_count
from ..core.base_optimizer import Optimizer
from ..core.schedules import Schedule
from ..core.stepping import Stepper
from .surface import Surface
from .verdicts import Verdict, judge

MOST_STEPS = 1_000_000
HUGE = 1e100  # a path ends here, while its square can still be computed


class Advice(NamedTuple):
    text: str
    settings: tuple[str, ...]  # what it says to change: an optimizer's fields, "steps" or "start"


@dataclass(frozen=True, eq=False)
class Run:
    """A path, start included. It is cut short only where its numbers overflow or are undefined."""

    surface: Surface
    optimizer: Optimizer
    path: Array
    losses: Array
    lost_at: Array | None = None  # the first point that could not be kept

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.surface, self.path, self.losses, self.lost_at)

    @property
    def outcome(self) -> str:
        """As of the last step: converged, descending, stalled, cycling or diverged."""
        return self.verdict.outcome

    @property
    def finding(self) -> str:
        """What the path shows, in one sentence."""
        return self.verdict.reason.split(". ")[0].rstrip(".") + "."

    @property
    def advice(self) -> tuple[Advice, ...]:
        """What to try next."""
        texts = [text.rstrip(".") + "." for text in self.verdict.reason.split(". ")[1:]]
        return tuple(
            Advice(t, ("lr",) * ("η" in t) + ("steps",) * ("more steps" in t)) for t in texts
        )

    @property
    def reason(self) -> str:
        return self.verdict.reason

    def until(self, step: int) -> "Run":
        """The same run, as it stood after `step` steps."""
        if step >= len(self.path) - (self.lost_at is None):
            return self
        return Run(self.surface, self.optimizer, self.path[: step + 1], self.losses[: step + 1])

    def __repr__(self) -> str:
        steps = len(self.path) - 1
        return f"{self.optimizer.name}, {steps} steps, f = {self.losses[-1]:.3g}. {self.reason}"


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
    """Take `steps` steps from `start`. `noise` is the spread of an error added to each gradient."""
    require_count("steps", steps, 0, MOST_STEPS)
    require_count("seed", seed, least=0)
    if not 0 <= noise < np.inf:
        raise ValueError(f"noise must be a finite number, at least 0, not {noise!r}.")
    path = np.empty((steps + 1, 2))
    path[0] = starting_point(surface, start)
    stepper = Stepper(optimizer, path[0], schedule)
    errors = np.random.default_rng(seed).normal(0, noise, path.shape) if noise else None

    with np.errstate(all="ignore"):  # a run that overflows gets a verdict, not warnings
        for t in range(1, steps + 1):
            g = np.array(surface.df(stepper.theta[0], stepper.theta[1]), float)
            path[t] = stepper.advance(g if errors is None else g + errors[t])
    return run_along(surface, optimizer, path)


def run_along(surface: Surface, optimizer: Optimizer, path: Array) -> Run:
    """The run whose `path` is already known, cut short where its numbers overflow."""
    with np.errstate(all="ignore"):
        losses = surface.value(path)
    kept = np.isfinite(losses) & (abs(path) < HUGE).all(axis=1)
    if kept.all():
        return Run(surface, optimizer, path, losses)
    end = kept.argmin()
    return Run(surface, optimizer, path[:end], losses[:end], lost_at=path[end])


def starting_point(surface: Surface, start: ArrayLike | None) -> Array:
    if not isinstance(surface, Surface):
        raise ValueError(f"Expected a surface such as dl.surface('bowl'), not {surface!r}.")
    point = floats(surface.start if start is None else start).astype(float)
    if point.shape != (2,) or not (abs(point) < HUGE).all():
        raise ValueError(f"start must be two finite numbers (x, y), not {start!r}.")
    with np.errstate(all="ignore"):
        if not np.isfinite(surface.value(point)):
            raise ValueError(f"The surface is not defined at the start {tuple(point.tolist())}.")
    return point
