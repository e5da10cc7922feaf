"""The update rules. θ is the parameters, g the gradient, and η (`lr`) the learning rate.

These rules work element by element, so the same lines move a point on a surface, all the weights
of a network, or a whole grid of settings at once. A class added here appears in every lab.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .base_optimizer import Fraction, NonNegative, Optimizer, Positive, State


def root(s: Array, eps: float, inside: bool) -> Array:
    """√s, kept away from zero by `eps`, which is added `inside` the root or after it."""
    return np.sqrt(s + eps) if inside else np.sqrt(s) + eps


@dataclass(frozen=True)
class GradientDescent(Optimizer):
    """θ ← θ − ηg

    lr: η, the learning rate
    """

    lr: Positive = 0.1
    network_lr = 0.1

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        return theta - self.lr * g


@dataclass(frozen=True)
class Momentum(Optimizer):
    """v ← βv + (1 − β)g,  θ ← θ − ηv

    lr: η, the learning rate
    beta: β, how much of the running average v each step keeps
    """

    lr: Positive = 0.1
    beta: Fraction = 0.9
    memory = ("v",)
    network_lr = 0.1

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.v = self.beta * state.v + (1 - self.beta) * g
        return theta - self.lr * state.v


@dataclass(frozen=True)
class HeavyBall(Optimizer):
    """u ← βu + ηg,  θ ← θ − u

    lr: η, the learning rate. This is `Momentum` at the rate η/(1 − β)
    beta: β, how much of the velocity u each step keeps
    """

    lr: Positive = 0.01
    beta: Fraction = 0.9
    memory = ("u",)
    network_lr = 0.01

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.u = self.beta * state.u + self.lr * g
        return theta - state.u


@dataclass(frozen=True)
class Nesterov(Optimizer):
    """u ← βu + ηg,  θ ← θ − (βu + ηg)

    This θ is the textbook's look-ahead point. `lr` and `beta` are as in `HeavyBall`.
    """

    lr: Positive = 0.01
    beta: Fraction = 0.9
    memory = ("u",)
    network_lr = 0.01

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.u = self.beta * state.u + self.lr * g
        return theta - (self.beta * state.u + self.lr * g)


@dataclass(frozen=True)
class Adagrad(Optimizer):
    """v ← v + g²,  θ ← θ − ηg/√(v + ε)

    lr: η, the learning rate: the length of each parameter's first step
    eps: ε, which keeps the divisor above 0
    eps_inside: whether ε is added inside the root or after it
    """

    lr: Positive = 0.1
    eps: Positive = 1e-8
    eps_inside: bool = True
    memory = ("v",)
    network_lr = 0.01

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.v = state.v + g**2
        return theta - self.lr * g / root(state.v, self.eps, self.eps_inside)


@dataclass(frozen=True)
class RMSProp(Optimizer):
    """s ← γs + (1 − γ)g²,  θ ← θ − ηg/(√s + ε)

    lr: η, the learning rate: about the length of each parameter's step
    gamma: γ, how much of the running average s of squared gradients each step keeps
    eps, eps_inside: as in `Adagrad`
    """

    lr: Positive = 0.1
    gamma: Fraction = 0.9
    eps: Positive = 1e-8
    eps_inside: bool = False
    memory = ("s",)

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        state.s = self.gamma * state.s + (1 - self.gamma) * g**2
        return theta - self.lr * g / root(state.s, self.eps, self.eps_inside)


@dataclass(frozen=True)
class Adam(Optimizer):
    """m ← β₁m + (1 − β₁)g,  v ← β₂v + (1 − β₂)g²,
    m̂ = m/(1 − β₁ᵗ),  v̂ = v/(1 − β₂ᵗ),  θ ← θ − ηm̂/(√v̂ + ε)

    lr: η, the learning rate: about the length of each parameter's step
    beta1: β₁, how much of the running average m of gradients each step keeps
    beta2: β₂, the same for the running average v of squared gradients
    eps: ε, which keeps the divisor above 0
    eps_inside: whether ε is added inside the root or after it
    correct_bias: whether to step with m̂ and v̂, or with m and v as they are

    >>> adam, theta = Adam(lr=0.1), np.zeros(2)
    >>> adam.step(theta, np.array([1000.0, -0.5]), adam.start(theta), t=1).round(6)
    array([-0.1,  0.1])
    """

    lr: Positive = 0.001
    beta1: Fraction = 0.9
    beta2: Fraction = 0.999
    eps: Positive = 1e-8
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
    """m ← β₁m + (1 − β₁)g,  v ← β₂v + (1 − β₂)g²,
    m̂ = m/(1 − β₁ᵗ),  v̂ = v/(1 − β₂ᵗ),  θ ← (1 − ηλ)θ − ηm̂/(√v̂ + ε)

    weight_decay: λ, a pull towards 0 that never passes through the averages
    The other settings are `Adam`'s.
    """

    weight_decay: NonNegative = 0.01

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        return super().step(theta * (1 - self.lr * self.weight_decay), g, state, t)


OPTIMIZERS: tuple[type[Optimizer], ...] = tuple(  # every class above
    rule for rule in globals().values() if isinstance(rule, type) and rule.__module__ == __name__
)
