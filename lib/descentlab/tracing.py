"""A run with everything kept: each gradient, and the optimizer's memory after each step."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array
from .rule import Optimizer, State, Stepper


class Trace(NamedTuple):
    optimizer: Optimizer
    thetas: Array  # start included
    gradients: Array  # row t − 1 is the gradient that step t used
    states: list[State]  # start included

    def memory(self, name: str) -> Array:
        """One of the optimizer's arrays, after each step."""
        return np.array([getattr(state, name) for state in self.states[1:]])

    def coasting(self, t: int) -> Array:
        """Where step t would have gone on its memory alone, had the gradient been zero."""
        theta, state = self.thetas[t - 1], copy.deepcopy(self.states[t - 1])
        with np.errstate(all="ignore"):
            return self.optimizer.step(theta.copy(), np.zeros_like(theta), state, t) - theta


def trace(
    optimizer: Optimizer, start: ArrayLike, gradient: Callable[[Array, int], ArrayLike], steps: int
) -> Trace:
    """`gradient(theta, t)` may change with the step t, as it does when examples come one by one."""
    stepper = Stepper(optimizer, start)
    thetas, gradients = np.empty((2, steps + 1, *stepper.theta.shape))
    thetas[0] = stepper.theta
    states = [_snapshot(stepper.state)]
    with np.errstate(all="ignore"):
        for t in range(1, steps + 1):
            gradients[t] = gradient(stepper.theta, t)
            thetas[t] = stepper.advance(gradients[t].copy())
            states.append(_snapshot(stepper.state))
    return Trace(optimizer, thetas, gradients[1:], states)


def _snapshot(state: State) -> State:
    return State(**{name: copy.copy(value) for name, value in vars(state).items()})
