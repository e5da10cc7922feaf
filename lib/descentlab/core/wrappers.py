"""Rules that hold another rule, and change what goes into it or comes out of it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .arrays import Array, Shape, flatten, unflatten
from .base_optimizer import Optimizer, Positive, State, checked_step, require_optimizer


@dataclass(frozen=True)
class Wrapper(Optimizer):
    """Subclass this, and call `self.inner.step` from your `step`.

    The `inner` rule's settings count as the wrapper's, so sliders and schedules reach them.
    """

    inner: Optimizer

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        return self.inner.step(theta, g, state, t)

    def start(self, theta: Array) -> State:
        return State(**vars(self.inner.start(theta)), **vars(super().start(theta)))

    def scored_weights(self, theta: Array, state: State) -> Array:
        return self.inner.scored_weights(theta, state)

    @property
    def name(self) -> str:
        return f"{type(self).__name__} {getattr(self.inner, 'name', '')}"

    @property
    def settings(self) -> dict[str, Any]:
        own = super().settings
        return require_optimizer(own.pop("inner")).settings | own

    def but(self, **changes: Any) -> Self:
        own = {name: changes.pop(name) for name in list(changes) if name in vars(self)}
        return replace(self, **{"inner": self.inner.but(**changes), **own})

    def unchecked(self, **changes: Any) -> Self:
        own = {name: changes.pop(name) for name in list(changes) if name in vars(self)}
        return super().unchecked(**{"inner": self.inner.unchecked(**changes), **own})

    def __getattr__(self, name: str) -> Any:
        if name == "inner" or name.startswith("_"):  # asked of a copy that is still being made
            raise AttributeError(name)
        return getattr(self.inner, name)


@dataclass(frozen=True)
class Clipped(Wrapper):
    """g ← g·min(1, norm/|g|), then the `inner` rule. |g| is taken over all the weights.

    >>> from descentlab import GradientDescent, Stepper
    >>> Stepper(Clipped(GradientDescent(lr=1), norm=1), [0, 0]).advance(np.array([30.0, 40.0]))
    array([-0.6, -0.8])
    """

    norm: Positive = 1.0

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        length = float(np.linalg.norm(g.astype(float)))  # in float32 the squares can overflow
        return self.inner.step(theta, g * (self.norm / max(length, self.norm)), state, t)


@dataclass(frozen=True)
class EachArray(Wrapper):
    """Cuts θ into arrays of the given `shapes`, and steps each with a state of its own."""

    shapes: tuple[Shape, ...] = ()

    def start(self, theta: Array) -> State:
        return State(each=[self.inner.start(w) for w in unflatten(theta, self.shapes)])

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        arrays = zip(
            unflatten(theta, self.shapes), unflatten(g, self.shapes), state.each, strict=True
        )
        return flatten(checked_step(self.inner, w, dw, own, t) for w, dw, own in arrays)

    def scored_weights(self, theta: Array, state: State) -> Array:
        return flatten(map(self.inner.scored_weights, unflatten(theta, self.shapes), state.each))


def with_shapes(rule: Optimizer, shapes: tuple[Shape, ...]) -> Optimizer:
    """`rule`, with `EachArray` put round whichever part of it has `by_layer` set."""
    if rule.by_layer:
        return EachArray(rule, shapes)
    held = {k: with_shapes(v, shapes) for k, v in vars(rule).items() if isinstance(v, Optimizer)}
    return rule.unchecked(**held) if held else rule
