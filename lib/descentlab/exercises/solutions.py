"""The three solutions that are not part of the library itself."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.base_optimizer import State
from ..core.optimizers import Adam, root


@dataclass(frozen=True)
class AMSGrad(Adam):
    """Adam, dividing by the largest v so far. This is PyTorch's form. The settings are Adam's."""

    memory = ("m", "v", "v_max")  # type: ignore[assignment]

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        super().step(theta, g, state, t)  # only to update m and v
        m, v = state.m, np.maximum(state.v_max, state.v)
        state.v_max = v
        if self.correct_bias:
            m, v = m / (1 - self.beta1**t), v / (1 - self.beta2**t)
        return theta - self.lr * m / root(v, self.eps, self.eps_inside)


def heavy_ball_rate(lr: float, beta: float) -> float:
    """The η at which heavy ball takes the same steps as averaged momentum at (lr, beta)."""
    return lr * (1 - beta)


def best_rate(rates: Array, validation: Array, test: Array) -> float:
    """The rate with the best mean validation accuracy. `test` must not be used.

    `validation` and `test` have a row for each of `rates`, and a column for each seed.
    """
    return rates[validation.mean(axis=1).argmax()]
