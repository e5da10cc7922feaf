"""The update rules. θ is the parameters, g the gradient, η (`lr`) the learning rate.

Every rule works element by element, so the same lines move a point on a surface, all the weights
of a network, or a whole grid of settings at once.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .rule import Optimizer, State


def root(s: Array, eps: float, inside: bool) -> Array:
    """√s, kept away from zero by ε. Both places for ε are in common use."""
    return np.sqrt(s + eps) if inside else np.sqrt(s) + eps


@dataclass(frozen=True)
class GradientDescent(Optimizer):
    """θ ← θ − ηg"""

    lr: float = 0.1

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        return theta - self.lr * g


@dataclass(frozen=True)
class Momentum(Optimizer):
    """v ← βv + (1 − β)g,  θ ← θ − ηv"""

    lr: float = 0.1
    beta: float = 0.9
    memory = ("v",)

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.v = self.beta * state.v + (1 - self.beta) * g
        return theta - self.lr * state.v


@dataclass(frozen=True)
class HeavyBall(Optimizer):
    """u ← βu + ηg,  θ ← θ − u"""

    lr: float = 0.01
    beta: float = 0.9
    memory = ("u",)

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.u = self.beta * state.u + self.lr * g
        return theta - state.u


@dataclass(frozen=True)
class Nesterov(Optimizer):
    """u ← βu + ηg,  θ ← θ − (βu + ηg).  This θ is the textbook's look-ahead point."""

    lr: float = 0.01
    beta: float = 0.9
    memory = ("u",)

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.u = self.beta * state.u + self.lr * g
        return theta - (self.beta * state.u + self.lr * g)


@dataclass(frozen=True)
class Adagrad(Optimizer):
    """v ← v + g²,  θ ← θ − ηg/√(v + ε)"""

    lr: float = 0.1
    eps: float = 1e-8
    eps_inside: bool = True
    memory = ("v",)

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.v = state.v + g**2
        return theta - self.lr * g / root(state.v, self.eps, self.eps_inside)


@dataclass(frozen=True)
class RMSProp(Optimizer):
    """s ← γs + (1 − γ)g²,  θ ← θ − ηg/(√s + ε)"""

    lr: float = 0.1
    gamma: float = 0.9
    eps: float = 1e-8
    eps_inside: bool = False
    memory = ("s",)

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.s = self.gamma * state.s + (1 - self.gamma) * g**2
        return theta - self.lr * g / root(state.s, self.eps, self.eps_inside)


@dataclass(frozen=True)
class Adam(Optimizer):
    """m ← β₁m + (1 − β₁)g,  v ← β₂v + (1 − β₂)g²,  θ ← θ − ηm̂/(√v̂ + ε)"""

    lr: float = 0.001
    beta1: float = 0.9
    beta2: float = 0.999
    eps: float = 1e-8
    eps_inside: bool = False
    correct_bias: bool = True
    memory = ("m", "v")

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        m = state.m = self.beta1 * state.m + (1 - self.beta1) * g
        v = state.v = self.beta2 * state.v + (1 - self.beta2) * g**2
        if self.correct_bias:  # both averages start at 0, so at first they are too small
            m, v = m / (1 - self.beta1**t), v / (1 - self.beta2**t)
        return theta - self.lr * m / root(v, self.eps, self.eps_inside)


@dataclass(frozen=True)
class AdamW(Adam):
    """Adam, and also θ ← θ − ηλθ: a decay that never passes through the averages."""

    weight_decay: float = 0.01

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        return super().step(theta * (1 - self.lr * self.weight_decay), g, state, t)


OPTIMIZERS = (GradientDescent, Momentum, HeavyBall, Nesterov, Adagrad, RMSProp, Adam, AdamW)
