"""One sigmoid neuron with four features, of which the second is mostly zero."""

import numpy as np

from ...core.activations import logsig
from ...core.arrays import Array
from ...core.base_optimizer import Optimizer
from ...core.stepping import Objective
from ...surfaces.tracing import Trace, trace

TRUE_WEIGHTS = np.array([1.0, 2.0, -1.5, -0.5])
EXAMPLES = 500
NOISE = 0.1  # with exact targets, a large η would cost nothing


def rare_feature_examples(share: float) -> tuple[Array, Array]:
    """x₂ is non-zero in about this share of the examples. TRUE_WEIGHTS give the noisy targets."""
    rng = np.random.default_rng(2)
    x = rng.normal(0, 1, (EXAMPLES, 4))
    x[:, 1] = np.sign(x[:, 1]) * (rng.random(EXAMPLES) < share)
    return x, logsig(x @ TRUE_WEIGHTS) + np.random.default_rng(5).normal(0, NOISE, EXAMPLES)


def example_loss(x: Array, y: float) -> Objective:
    """½(f − y)² with f = logsig(w·x), as a function of w. Where xᵢ is 0, so is wᵢ's gradient."""

    def gradient(w: Array) -> Array:
        f = logsig(w @ x)
        return (f - y) * f * (1 - f) * x

    return Objective(lambda w: (logsig(w @ x) - y) ** 2 / 2, gradient)


def train_neuron(optimizer: Optimizer, x: Array, y: Array) -> Trace:
    """One step for each example, from zero weights."""
    return trace(optimizer, np.zeros(4), map(example_loss, x, y))
