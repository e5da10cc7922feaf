"""The points that an optimizer visited on a surface, and the verdict on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..core.arrays import Array, is_number
from ..core.base_optimizer import Optimizer
from ..core.schedules import Schedule
from .findings import Outcome, Verdict
from .surface import LARGEST_COORDINATE, Surface
from .verdicts import judge

PathMaker = Callable[[Optimizer, Array, int, Schedule | None], Array]  # also: the start, the steps


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory:
    """A path, start included. It is cut short only where its numbers overflow or are undefined."""

    surface: Surface
    optimizer: Optimizer
    path: Array
    losses: Array
    lost_at: Array | None = None  # the first point that could not be kept
    steps_lost: int = 0  # how many steps were cut off
    schedule: Schedule | None = None

    @classmethod
    def along(cls, surface: Surface, optimizer: Optimizer, path: Array, **fields: Any) -> Self:
        """From the whole `path` of an `optimizer` on a `surface`, and any other `fields`."""
        with np.errstate(all="ignore"):
            losses = surface.value(path)
        kept = np.isfinite(losses) & (abs(path) < LARGEST_COORDINATE).all(axis=1)
        if kept.all():
            return cls(surface, optimizer, path, losses, **fields)
        end = int(kept.argmin())
        fields |= {"lost_at": path[end], "steps_lost": len(path) - end}
        return cls(surface, optimizer, path[:end], losses[:end], **fields)

    @property
    def steps(self) -> int:
        """How many steps were asked for."""
        return len(self.path) - 1 + self.steps_lost

    @cached_property
    def verdict(self) -> Verdict:
        """The finding, as a value that code can compare."""
        lr, decay = getattr(self.optimizer, "lr", 0), getattr(self.optimizer, "weight_decay", 0)
        decay = lr * decay if decay and is_number(decay) and is_number(lr) else 0
        if decay and self.schedule and self.steps:
            decay *= self.schedule(self.steps)
        return judge(self.surface, self.path, self.losses, self.lost_at, decay)

    @property
    def outcome(self) -> Outcome:
        """As of the last step: converged, descending, stalled, cycling or diverged."""
        return self.verdict.finding.outcome

    @property
    def finding(self) -> str:
        """What the path shows, in one sentence with no advice in it."""
        return self.verdict.finding.sentence.format(step=self.verdict.step)
