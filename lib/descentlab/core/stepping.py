"""The one loop. Surfaces, maps, the step inspector, the line fit and training all run it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, Shape, floats
from .base_optimizer import Optimizer, checked_step, require_optimizer
from .schedules import Schedule
from .wrappers import with_shapes


class Objective(NamedTuple):
    """One step's loss, as two functions of θ. A rule finds it at `state.objective`."""

    value: Callable[[Array], Any]
    gradient: Callable[[Array], Array]

    def hessian_vector(self, theta: Array, v: Array) -> Array:
        """Hv: how fast the gradient changes as `theta` moves along `v`, by central differences."""
        at, v = theta.astype(float), np.asarray(v, float)  # float32 cannot hold so small a nudge
        g, estimates = self.gradient(at), []
        for nudge in (1e-5, 1e-7, 1e-9):
            h = nudge * (1 + abs(at).max()) / (np.linalg.norm(v) or 1)
            ahead, behind = (self.gradient(at + h * v) - g) / h, (g - self.gradient(at - h * v)) / h
            estimates.append((np.linalg.norm(ahead - behind), (ahead + behind) / 2))
            if estimates[-1][0] <= 1e-3 * np.linalg.norm(ahead):
                break  # the two sides agree, so the nudge crossed no kink of a ReLU
        return min(estimates, key=lambda estimate: estimate[0])[1].astype(theta.dtype)


class Stepper:
    """One run of an `optimizer` from `theta`: where it is, what it remembers, and its step count t.

    schedule: gives a factor on η for each t
    shapes: those of a network's arrays within θ, for a rule with `by_layer`

    >>> from descentlab import Momentum
    >>> Stepper(Momentum(lr=0.1, beta=0.9), theta=[3.0]).advance(np.array([60.0]))
    array([2.4])
    """

    # Calls `rule.step`. The package swaps in one that can share a very long θ among the cores.
    _take_step = staticmethod(checked_step)

    def __init__(
        self,
        optimizer: Optimizer,
        theta: ArrayLike,
        schedule: Schedule | None = None,
        shapes: tuple[Shape, ...] = (),
    ) -> None:
        if schedule is not None and not (callable(schedule) and hasattr(optimizer, "lr")):
            raise ValueError("A schedule is a function of the step t, for a rule that has an lr.")
        self.schedule, self.shapes = schedule, shapes
        self.use(optimizer)
        self.theta = floats(theta).copy()
        self.state = self.optimizer.start(self.theta)
        self.t = 0

    def use(self, optimizer: Optimizer) -> None:
        """Go on with another `optimizer` of the same kind, keeping the memory."""
        require_optimizer(optimizer)
        self.optimizer = with_shapes(optimizer, self.shapes) if self.shapes else optimizer

    def run(self, objectives: Iterable[Objective]) -> Iterator[Array]:
        """Take one step on each of `objectives`. After each, yield the gradient that it used."""
        for objective in objectives:
            self.state.objective = objective
            g = objective.gradient(self.theta)
            self.advance(g)
            yield g

    def advance(self, g: Array) -> Array:
        """Take one step with the gradient `g`, and return the new θ."""
        rule, t = self.optimizer, self.t + 1  # a step that raises is not counted
        if self.schedule:
            factor = self.schedule(t)
            if callable(factor) or factor is None or not factor >= 0:
                raise ValueError(f"schedule({t}) must be a number from 0 up, not {factor!r}.")
            rule = rule.unchecked(lr=rule.lr * float(factor))
        self.theta, self.t = self._take_step(rule, self.theta, g, self.state, t), t
        return self.theta

    @property
    def weights(self) -> Array:
        """The weights to report: θ, unless the rule names others."""
        return self.optimizer.scored_weights(self.theta, self.state)
