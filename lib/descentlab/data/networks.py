"""A network that suits a data set."""

import numpy as np

from ..core.datasets import Dataset
from ..core.networks import MLP

IMDB_UNITS, MNIST_UNITS, CIFAR_UNITS = 16, 250, 96


def default_network(data: Dataset) -> MLP:
    """An MLP that is large enough to learn `data`, and small enough to train while you watch."""
    inputs, outputs = data.train.x.shape[1], len(data.classes) or 1
    hidden: tuple[int, ...]
    if not isinstance(data.train.x, np.ndarray):  # sparse, like IMDB: nearly a linear problem
        hidden = (IMDB_UNITS,)
    elif inputs <= 3:  # few features, so the boundary needs depth to bend
        hidden = (32, 32)
    elif inputs <= 200:  # a table
        hidden = (64,)
    elif inputs <= 1000:
        hidden = (MNIST_UNITS,)
    else:  # each hidden unit costs thousands of weights
        hidden = (CIFAR_UNITS,)
    return MLP(inputs, *hidden, outputs)
