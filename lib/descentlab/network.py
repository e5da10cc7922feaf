"""A multilayer perceptron, with both passes written out."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from .activations import relu
from .arrays import Array, require_count
from .losses import cross_entropy_gradient

Layer = tuple[Array, Array]  # weights W of shape (inputs, outputs), and biases b

MOST_WEIGHTS = 100_000_000


def forward(layers: list[Layer], x: Array) -> list[Array]:
    """The input, each hidden layer's activations, and last the raw outputs. A row is an example."""
    activations = [x]
    for depth, (w, b) in enumerate(layers, start=1):
        z = activations[-1] @ w + b
        activations.append(z if depth == len(layers) else relu(z))
    return activations


def backward(layers: list[Layer], activations: list[Array], labels: Array) -> list[Layer]:
    """The gradient of the mean cross-entropy for each layer's W and b."""
    delta = cross_entropy_gradient(activations[-1], labels)  # (p − y) / batch size
    gradients = []
    for depth in reversed(range(len(layers))):
        w, a = layers[depth][0], activations[depth]
        gradients.append((a.T @ delta, delta.sum(axis=0)))
        if depth > 0:
            delta = (delta @ w.T) * (a > 0)  # a ReLU that was off passes nothing back
    return gradients[::-1]


def flattened(layers: Iterable[Iterable[Array]]) -> Array:
    return np.concatenate([part.ravel() for layer in layers for part in layer])


class MLP:
    """The shape of a network: MLP(784, 250, 10) has 784 inputs, 250 ReLU units and 10 outputs.

    Its weights live outside it in one flat vector θ, which is all that an optimizer sees.
    """

    forward = staticmethod(forward)
    backward = staticmethod(backward)

    def __init__(self, *sizes: int) -> None:
        if len(sizes) < 2:
            raise ValueError("An MLP needs at least two sizes: its inputs and its outputs.")
        for size in sizes:
            require_count("A layer's size", size)
        self.sizes = sizes
        self.weight_count = sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
        require_count("The number of weights", self.weight_count, most=MOST_WEIGHTS)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(str, self.sizes))})"

    def layers(self, theta: Array) -> list[Layer]:
        """Each layer's W and b, as views into θ."""
        layers = []
        for inputs, outputs in pairwise(self.sizes):
            w, theta = theta[: inputs * outputs], theta[inputs * outputs :]
            b, theta = theta[:outputs], theta[outputs:]
            layers.append((w.reshape(inputs, outputs), b))
        return layers

    def initial_weights(self, seed: int = 0, dtype: DTypeLike = np.float32) -> Array:
        """Glorot's start: weights small enough to keep signals the same size, and zero biases."""
        rng = np.random.default_rng(seed)
        theta = np.zeros(self.weight_count, dtype)
        for w, _ in self.layers(theta):
            limit = np.sqrt(6 / sum(w.shape))
            w[:] = rng.uniform(-limit, limit, w.shape)
        return theta

    def outputs(self, theta: Array, x: Array) -> Array:
        """The raw outputs for each row of x. Softmax turns them into probabilities."""
        return self.forward(self.layers(theta), x)[-1]

    def gradient(self, theta: Array, x: Array, labels: Array) -> tuple[Array, Array]:
        """The gradient for one batch, flat like θ, and the outputs that it came from."""
        if self._may_skip_inputs(x) and (lit := x.any(axis=0)).mean() < 0.8:
            return self._gradient_of_lit_inputs(theta, x, labels, np.flatnonzero(lit))
        layers = self.layers(theta)
        activations = self.forward(layers, x)
        gradients = self.backward(layers, activations, labels)
        return flattened(gradients), activations[-1]

    # The rest is only for speed. An input that is 0 all through a batch adds nothing to the
    # outputs, and its weights get no gradient. In MNIST that is a third of the pixels.

    def _may_skip_inputs(self, x: Array) -> bool:
        # Other passes than ours may need every input, and a sparse matrix skips its zeros anyway.
        return (self.forward, self.backward) == (forward, backward) and isinstance(x, np.ndarray)

    def _gradient_of_lit_inputs(
        self, theta: Array, x: Array, labels: Array, lit: Array
    ) -> tuple[Array, Array]:
        (w, b), *later = self.layers(theta)
        layers = [(w.take(lit, axis=0), b), *later]
        activations = forward(layers, x.take(lit, axis=1))
        (dw, db), *later = backward(layers, activations, labels)
        g = np.zeros_like(theta)
        g[: w.size].reshape(w.shape)[lit] = dw
        g[w.size :] = flattened([(db,), *later])
        return g, activations[-1]
