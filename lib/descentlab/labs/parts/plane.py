"""A flat slice through a network's weights, chosen to hold as much of a path as a plane can."""

from collections.abc import Callable

import numpy as np

from ...core.activations import relu
from ...core.arrays import Array
from ...core.datasets import Part
from ...core.losses import cross_entropy
from ...core.networks import MLP


class Plane:
    """The two principal directions of a path, given as one row of weights a moment."""

    def __init__(self, path: Array) -> None:
        self.centre = path.mean(axis=0)
        offsets = path - self.centre
        # A few dozen moments span few directions, so work with their small table of dot products.
        variances, mixes = np.linalg.eigh((offsets @ offsets.T).astype(float))
        lengths = np.sqrt(np.maximum(variances[:-3:-1], 1e-30))
        mixes = mixes[:, :-3:-1]
        mixes = mixes * np.where(mixes[0] > 0, -1, 1)  # the start is at the lower left
        self.directions = (mixes / lengths).T.astype(path.dtype) @ offsets
        self.path = mixes * lengths  # the path's shadow on the plane
        self.captured = float((lengths**2).sum() / max(variances.sum(), 2e-30))

    def weights(self, a: float, b: float) -> Array:
        return self.centre + np.array([a, b], self.centre.dtype) @ self.directions

    def loss(self, network: MLP, part: Part) -> Callable[[float, float], float]:
        """The network's true loss at each point (a, b) of the plane."""
        pieces = [network.layers(theta) for theta in (self.centre, *self.directions)]
        # The first layer is the costly one, and it is linear in (a, b): compute it three times.
        first = np.array([part.x @ layers[0][0] + layers[0][1] for layers in pieces])

        def loss(a: float, b: float) -> float:
            z = np.tensordot(np.array([1, a, b], first.dtype), first, 1)
            rest = network.layers(self.weights(a, b))[1:]
            return cross_entropy(network.forward(rest, relu(z))[-1] if rest else z, part.y)

        return loss
