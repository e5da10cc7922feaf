"""Wrong `step` methods. Each alters the right rule's step, so none repeats its equation."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...core.arrays import Array
from ...core.base_optimizer import Optimizer, State
from ...surfaces.descent import descend
from ..exercise import Attempt, Mistake
from .cases import STEPS

WrongStep = Callable[[Any, Array, Array, State, int], Array]  # (the right rule, θ, g, state, t)
OfState = Callable[[Any, State, int], Any]  # a value worked out from (the right rule, state, t)


def step_mistake(message: str, *steps: WrongStep, harmless: bool = False) -> Mistake:
    """A mistake whose symptom is the path of one of `steps`. The rest is as in `Mistake`."""

    def symptom(attempt: Attempt) -> bool:
        right = attempt.reference.result
        # Copies of the right rule, each with a wrong `step` in place of its own.
        rules = (right.optimizer.unchecked(step=partial(step, right.optimizer)) for step in steps)
        runs = (descend(right.surface, rule, steps=STEPS) for rule in rules)
        return bool(attempt.parts) and any(map(attempt.gives, runs))

    return Mistake(message, symptom, harmless)


def with_settings(**settings: Callable[[Any, int], Any]) -> WrongStep:
    """The right step with other `settings`, each worked out from the rule and t."""

    def step(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
        changes = {name: value(rule, t) for name, value in settings.items()}
        return rule.unchecked(**changes).step(theta, g, state, t)

    return step


def with_memory(**arrays: OfState) -> WrongStep:
    """The right step, after these `arrays` of the state have been overwritten."""

    def step(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
        vars(state).update({name: value(rule, state, t) for name, value in arrays.items()})
        return rule.step(theta, g, state, t)

    return step


def with_t(change: Callable[[int], int]) -> WrongStep:
    """The right step with `change(t)` in place of t."""
    return lambda rule, theta, g, state, t: rule.step(theta, g, state, change(t))


def step_times(factor: OfState) -> WrongStep:
    """The right change in θ times a `factor`, which is given the updated state."""
    return lambda r, theta, g, s, t: theta + (r.step(theta, g, s, t) - theta) * factor(r, s, t)


def as_optimizer(make: Callable[[Any], Optimizer]) -> WrongStep:
    """The step of another optimizer, `make(the right rule)`."""

    def step(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
        if t == 1:
            vars(state).update(vars(make(rule).start(theta)))
        return make(rule).step(theta, g, state, t)

    return step


def memory_zeroed(which: slice) -> WrongStep:
    """The right step, with the arrays `memory[which]` back at zero before it."""
    return lambda r, *rest: with_memory(**dict.fromkeys(r.memory[which], lambda *_: 0))(r, *rest)


def added_twice(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
    """A wrong step in which each array is updated with += in place of =."""
    decays = [getattr(rule, n) for n in ("beta", "beta1", "gamma", "beta2") if hasattr(rule, n)]
    for name, decay in zip(rule.memory, decays or [1], strict=False):
        setattr(state, name, getattr(state, name) * (1 + 1 / decay))
    return rule.step(theta, g, state, t)


def one_step_late(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
    """A wrong step that makes the change in θ that the step before should have made."""
    move, state.move = getattr(state, "move", 0), rule.step(theta, g, state, t) - theta
    return theta + move


def in_place_of_square(term: Callable[[Array], Any]) -> WrongStep:
    """The right step, with `term(g)` added to the memory of squares in place of g²."""

    def step(rule: Any, theta: Array, g: Array, state: State, t: int) -> Array:
        decay = getattr(rule, "gamma", getattr(rule, "beta2", None))
        name = "s" if hasattr(state, "s") else "v"
        # Add the difference to the old memory, allowing for the decay that the step will apply.
        weight = 1 if decay is None else (1 - decay) / decay
        setattr(state, name, getattr(state, name) + weight * (term(g) - g**2))
        return rule.step(theta, g, state, t)

    return step
