"""Small data and a small network that the core's tests share."""

import numpy as np

import descentlab as dl


def split(x, y, classes=("a", "b")):
    """The first 5/7 of the rows for training, and 1/7 each for validation and test."""
    a, b = len(y) * 5 // 7, len(y) * 6 // 7
    return dl.Dataset("made up", (x[:a], y[:a]), (x[a:b], y[a:b]), (x[b:], y[b:]), classes)


X = np.random.default_rng(0).normal(size=(70, 2))
Y = (X[:, 0] * X[:, 1] > 0).astype(int)
XOR = split(X, Y)
NETWORK = dl.MLP(2, 8, 2)
