"""Wrong update rules, each made by bending the right one. None repeats its equation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.base_optimizer import Optimizer, State
from .exercise import Attempt, Symptom
from .trials import walk

Bend = Callable[[Any, Array, Array, State, int], Array]  # a `step`, given the right rule first


class Bent(Optimizer):
    def __init__(self, rule: Optimizer, bend: Bend) -> None:
        self.rule, self.bend = rule, bend

    def start(self, theta: Array) -> State:
        return self.rule.start(theta)

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        return self.bend(self.rule, theta, g, state, t)


def moves_like(*bends: Bend) -> Symptom:
    def symptom(attempt: Attempt) -> bool:
        rule, (_, bowl) = attempt.reference.result.optimizer, attempt.case.args
        return bool(attempt.parts) and any(attempt.gives(walk(Bent(rule, b), bowl)) for b in bends)

    return symptom


def changed(**settings: Callable[[Any, int], Any]) -> Bend:
    """The right rule with other settings, each worked out from the rule and t."""

    def bend(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
        changes = {name: value(rule, t) for name, value in settings.items()}
        return rule.unchecked(**changes).step(theta, g, state, t)

    return bend


def longer(factor: Callable[[Any, State, int], Any]) -> Bend:
    """The right step times `factor(rule, the updated state, t)`."""
    return lambda r, theta, g, s, t: theta + (r.step(theta, g, s, t) - theta) * factor(r, s, t)


def at_time(clock: Callable[[int], int]) -> Bend:
    return lambda rule, theta, g, state, t: rule.step(theta, g, state, clock(t))


def acting_as(make: Callable[[Any], Optimizer]) -> Bend:
    """Another optimizer altogether, made from the right one's settings."""

    def bend(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
        other = make(rule)
        if t == 1:
            vars(state).update(vars(other.start(theta)))
        return other.step(theta, g, state, t)

    return bend


def forgetting(which: slice) -> Bend:
    """Some of the arrays in `memory` are back at zero before every step."""

    def bend(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
        vars(state).update(dict.fromkeys(rule.memory[which], 0 * theta))
        return rule.step(theta, g, state, t)

    return bend


def added_twice(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
    """As if each array were updated with += in place of =."""
    decays = [getattr(rule, n) for n in ("beta", "beta1", "gamma", "beta2") if hasattr(rule, n)]
    for name, decay in zip(rule.memory, decays or [1], strict=False):
        setattr(state, name, getattr(state, name) * (1 + 1 / decay))
    return rule.step(theta, g, state, t)


def one_step_late(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
    move, state.move = getattr(state, "move", 0), rule.step(theta, g, state, t) - theta
    return theta + move


def gathering(term: Callable[[Array], Any]) -> Bend:
    """The memory of squares gathers `term(g)` in place of g²."""

    def bend(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
        decay = getattr(rule, "gamma", getattr(rule, "beta2", None))
        name = "s" if hasattr(state, "s") else "v"
        # Slip the difference into the old memory, where the decay is about to shrink it.
        weight = 1 if decay is None else (1 - decay) / decay
        setattr(state, name, getattr(state, name) + weight * (term(g) - g**2))
        return rule.step(theta, g, state, t)

    return bend


def size(rule: Any, state: State, t: int) -> Array:
    """The root that an adaptive rule has just divided by."""
    squares = getattr(state, rule.memory[-1])
    return np.sqrt(squares / (1 - getattr(rule, "beta2", 0) ** t))


def storing_corrected(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
    theta = rule.step(theta, g, state, t)
    state.m, state.v = state.m / (1 - rule.beta1**t), state.v / (1 - rule.beta2**t)
    return theta


def overwriting(by: Callable[[Any, State, int], Array], name: str = "v_max") -> Bend:
    """AMSGrad, with one of its arrays overwritten before each step."""

    def bend(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
        setattr(state, name, by(rule, state, t))
        return rule.step(theta, g, state, t)

    return bend
