"""An optimizer that is not in the library, as a student would bring one."""

from dataclasses import dataclass

import numpy as np

import descentlab as dl


@dataclass(frozen=True)
class Lion(dl.Optimizer):
    """θ ← θ − η sign(β₁m + (1 − β₁)g),  m ← β₂m + (1 − β₂)g"""

    lr: float = 0.02
    beta1: float = 0.9
    beta2: float = 0.99
    memory = ("m",)

    def step(self, theta, g, state, t):
        direction = np.sign(self.beta1 * state.m + (1 - self.beta1) * g)
        state.m = self.beta2 * state.m + (1 - self.beta2) * g
        return theta - self.lr * direction
