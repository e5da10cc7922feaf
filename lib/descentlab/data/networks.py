"""A network that suits a data set."""

import numpy as np

from ..core.datasets import Dataset
from ..core.networks import MLP


def default_network(data: Dataset) -> MLP:
    """An MLP that is large enough to learn `data`, and small enough to train while you watch."""
    inputs, outputs = data.train.x.shape[1], len(data.classes) or 1
    hidden: tuple[int, ...]
    if not isinstance(data.train.x, np.ndarray):  # sparse, like IMDB: nearly a linear problem
        hidden = (16,)
    elif inputs <= 3:  # few features, so the boundary needs depth to bend
        hidden = (32, 32)
    elif inputs <= 200:  # a table
        hidden = (64,)
    elif inputs <= 1000:  # MNIST
        hidden = (250,)
    else:  # CIFAR-10: each hidden unit costs thousands of weights
        hidden = (96,)
    return MLP(inputs, *hidden, outputs)
