"""How wrong a network's outputs are."""

import numpy as np
from numpy.typing import ArrayLike

from .activations import log_softmax, softmax
from .arrays import Array


def cross_entropy(outputs: ArrayLike, labels: ArrayLike) -> float:
    """The mean of −log p(right class). `outputs` are raw, one row an example: before softmax."""
    log_p, labels = np.atleast_2d(log_softmax(outputs)), np.atleast_1d(labels)
    rows, classes = log_p.shape
    if labels.shape != (rows,):
        raise ValueError(f"{rows} rows of outputs need {rows} labels, not shape {labels.shape}.")
    if labels.dtype.kind not in "iu" or labels.min() < 0 or labels.max() >= classes:
        raise ValueError(f"labels must be whole numbers from 0 to {classes - 1}.")
    return float(-log_p[np.arange(rows), labels].sum() / rows)


def cross_entropy_gradient(outputs: Array, labels: Array) -> Array:
    """The gradient with respect to the raw outputs: p − y, over the batch size."""
    delta = softmax(outputs)
    delta[np.arange(len(labels)), labels] -= 1  # y is 1 for the right class, 0 elsewhere
    return delta / len(labels)
