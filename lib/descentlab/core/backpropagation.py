"""Both passes of a ReLU network with cross-entropy, as lesson 08 derives them.

`layers.py` cuts the same steps into layers, from which other networks can be built.
"""

from .activations import relu
from .arrays import Array
from .losses import cross_entropy_gradient

Weights = tuple[Array, Array]  # one layer's W, of shape (inputs, outputs), and its biases b


def forward(layers: list[Weights], x: Array) -> list[Array]:
    """The input, each hidden layer's activations, and last the raw outputs. A row is an example."""
    activations = [x]
    for depth, (w, b) in enumerate(layers, start=1):
        z = activations[-1] @ w + b
        activations.append(z if depth == len(layers) else relu(z))
    return activations


def backward(layers: list[Weights], activations: list[Array], labels: Array) -> list[Weights]:
    """The gradient of the mean cross-entropy for each layer's W and b."""
    delta = cross_entropy_gradient(activations[-1], labels)  # (p − y) / batch size
    gradients = []
    for depth in reversed(range(len(layers))):
        w, a = layers[depth][0], activations[depth]
        gradients.append((a.T @ delta, delta.sum(axis=0)))
        if depth > 0:
            delta = (delta @ w.T) * (a > 0)  # a ReLU that was off passes nothing back
    return gradients[::-1]
