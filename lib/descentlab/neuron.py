"""One sigmoid neuron with four features, of which the second is mostly zero."""

import numpy as np

from .activations import logsig
from .arrays import Array
from .rule import Optimizer
from .tracing import Trace, trace

TRUE_WEIGHTS = np.array([1.0, 2.0, -1.5, -0.5])
NOISE = 0.1  # with exact targets, a large η would cost nothing


def rare_feature_examples(share: float, count: int = 500) -> tuple[Array, Array]:
    """x₂ is non-zero in about this share of the examples. TRUE_WEIGHTS give the noisy targets."""
    rng = np.random.default_rng(2)
    x = rng.normal(0, 1, (count, 4))
    x[:, 1] = np.sign(x[:, 1]) * (rng.random(count) < share)
    return x, logsig(x @ TRUE_WEIGHTS) + np.random.default_rng(5).normal(0, NOISE, count)


def neuron_gradient(w: Array, x: Array, y: float) -> Array:
    """The gradient of ½(f − y)² with f = logsig(w·x). Where xᵢ is 0, so is wᵢ's gradient."""
    f = logsig(w @ x)
    return (f - y) * f * (1 - f) * x


def train_neuron(optimizer: Optimizer, x: Array, y: Array) -> Trace:
    """One step for each example, from zero weights."""
    return trace(
        optimizer, np.zeros(4), lambda w, t: neuron_gradient(w, x[t - 1], y[t - 1]), len(y)
    )
