"""Where a framework departs from the course's rules. Each class changes the `inner` rule."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.base_optimizer import Fraction, NonNegative, State
from ..core.wrappers import Wrapper


@dataclass(frozen=True)
class L2Penalty(Wrapper):
    """g ← g + λθ, where λ is `weight_decay`. PyTorch decays weights so, except in AdamW."""

    weight_decay: NonNegative

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        return self.inner.step(theta, g + self.weight_decay * theta, state, t)


@dataclass(frozen=True)
class DecoupledDecay(Wrapper):
    """θ ← θ − ηλθ, where λ is `weight_decay`. Keras gives every optimizer this decay of AdamW's."""

    weight_decay: NonNegative

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        return self.inner.step(theta, g, state, t) - self.lr * self.weight_decay * theta


@dataclass(frozen=True)
class Dampened(Wrapper):
    """Only 1 − `dampening` of each gradient is added to the momentum, but all of the first."""

    dampening: NonNegative

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        dampening = self.dampening * (t > 1) * (self.beta > 0)  # PyTorch ignores it at β = 0
        return self.inner.step(theta, (1 - dampening) * g, state, t)


@dataclass(frozen=True)
class RateDecay(Wrapper):
    """Step t uses the rate η/(1 + (t − 1)·`lr_decay`)."""

    lr_decay: NonNegative

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        slower = self.inner.unchecked(lr=self.lr / (1 + (t - 1) * self.lr_decay))
        return slower.step(theta, g, state, t)


class RateAfterMomentum(Wrapper):
    """The momentum sums gradients, and η multiplies the sum. The path differs only if η changes."""

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        at_unit_rate = self.inner.unchecked(lr=1.0).step(np.zeros_like(theta), g, state, t)
        return theta + self.lr * at_unit_rate


@dataclass(frozen=True)
class MomentumOnSteps(Wrapper):
    """u ← `momentum`·u + the inner rule's step,  θ ← θ − u"""

    momentum: Fraction
    memory = ("u",)
    looks_ahead = False

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        step = -self.inner.step(np.zeros_like(theta), g, state, t)
        state.u = self.momentum * state.u + step
        return theta - (self.momentum * state.u + step if self.looks_ahead else state.u)


class NesterovOnSteps(MomentumOnSteps):
    """The same u, and θ ← θ − (`momentum`·u + the inner rule's step)."""

    looks_ahead = True


@dataclass(frozen=True)
class InitialAccumulator(Wrapper):
    """The sum or average of squared gradients starts at `initial`, not at zero."""

    initial: NonNegative

    def start(self, theta: Array) -> State:
        return State(**{name: np.zeros_like(theta) + self.initial for name in self.inner.memory})


class EpsBeforeCorrection(Wrapper):
    """Adam's ε is added to √v, not √v̂, so it acts as ε/√(1 − β₂ᵗ), which is large at first."""

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        larger = self.inner.unchecked(eps=self.eps / (1 - self.beta2**t) ** 0.5)
        return larger.step(theta, g, state, t)
