"""A network that suits a data set."""

import numpy as np

from ..core.datasets import Dataset
from ..core.networks import MLP


def default_network(data: Dataset) -> MLP:
    """Large enough to learn the set, and small enough to watch while it does."""
    inputs, outputs = data.train.x.shape[1], len(data.classes)
    hidden: tuple[int, ...]
    if not isinstance(data.train.x, np.ndarray):  # sparse words: nearly a linear problem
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
