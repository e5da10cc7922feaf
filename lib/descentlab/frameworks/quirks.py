"""Where a framework departs from the course's rules. Each class wraps the rule that follows it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.base_optimizer import Optimizer, State
from ..core.optimizers import Adam, HeavyBall, Nesterov


@dataclass(frozen=True)
class DecayInGradient(Optimizer):
    """g ← g + λθ before the rule sees it: PyTorch's weight_decay, except in AdamW."""

    weight_decay: float = 0.0

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        return super().step(theta, g + self.weight_decay * theta, state, t)


@dataclass(frozen=True)
class DecayApart(Optimizer):
    """θ ← θ − ηλθ beside the rule: Keras gives every optimizer the decay of AdamW."""

    weight_decay: float = 0.0

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        return super().step(theta, g, state, t) - self.lr * self.weight_decay * theta


@dataclass(frozen=True)
class Dampened(HeavyBall):
    """Only 1 − dampening of each gradient is added to the momentum, but all of the first."""

    dampening: float = 0.0

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        dampening = self.dampening * (t > 1) * (self.beta > 0)  # no momentum, no dampening
        return super().step(theta, (1 - dampening) * g, state, t)


class RateLast(Optimizer):
    """The memory holds gradients, not steps: η multiplies last. It shows only if η changes."""

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        at_unit_rate: Any = super(RateLast, self.unchecked(lr=1.0))
        return theta + self.lr * at_unit_rate.step(np.zeros_like(theta), g, state, t)


@dataclass(frozen=True)
class FallingRate(Optimizer):
    """Step t uses the rate η/(1 + (t − 1)·lr_decay)."""

    lr_decay: float = 0.0

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        slower = self.unchecked(lr=self.lr / (1 + (t - 1) * self.lr_decay))
        return super(FallingRate, slower).step(theta, g, state, t)


@dataclass(frozen=True)
class HeadStart(Optimizer):
    """The memory of squared gradients starts at `initial`, not at zero."""

    initial: float = 0.0

    def start(self, theta: Array) -> State:
        state = super().start(theta)
        squares = self.memory[0]
        setattr(state, squares, getattr(state, squares) + self.initial)
        return state


@dataclass(frozen=True)
class ThenMomentum(Optimizer):
    """The rule's step is not taken, but handed to a heavy ball in place of ηg."""

    momentum: float = 0.0

    def start(self, theta: Array) -> State:
        return State(**vars(super().start(theta)), u=np.zeros_like(theta))

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        push = -super().step(np.zeros_like(theta), g, state, t)
        return self.ball().unchecked(lr=1.0, beta=self.momentum).step(theta, push, state, t)

    def ball(self) -> Optimizer:
        return HeavyBall()


class ThenNesterov(ThenMomentum):
    """The rule's step is not taken, but handed to Nesterov's momentum in place of ηg."""

    def ball(self) -> Optimizer:
        return Nesterov()


class EpsBeforeCorrection(Adam):
    """ε is added to √v, not √v̂, so it acts as ε/√(1 − β₂ᵗ): large at first."""

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        larger = self.unchecked(eps=self.eps / (1 - self.beta2**t) ** 0.5)
        return super(EpsBeforeCorrection, larger).step(theta, g, state, t)
