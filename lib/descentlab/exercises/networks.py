"""The small networks that both passes are checked on.

The first case has square layers and as many examples as units. There a missing transpose gives
wrong numbers instead of an error, and the numbers tell which one it is.
"""

from itertools import pairwise

import numpy as np

from ..core.arrays import Array
from ..core.backpropagation import Weights
from .exercise import raises


def _network(examples: int, *sizes: int) -> tuple[str, list[Weights], Array, Array]:
    rng = np.random.default_rng(1)
    layers = [(rng.normal(0, 0.8, pair), rng.normal(0.2, 0.4, pair[1])) for pair in pairwise(sizes)]
    label = f"For a {'-'.join(map(str, sizes))} network and a batch of {examples}"
    x, labels = rng.normal(0, 1, (examples, sizes[0])), rng.integers(sizes[-1], size=examples)
    return label, layers, x, labels


NETWORKS = [_network(3, 3, 3, 3), _network(5, 2, 4, 3), _network(4, 3, 5, 6, 2), _network(1, 4, 3)]
SHAPE_ERROR = raises("matmul|not aligned")


def transposed(layers: list[Weights]) -> list[Weights]:
    return [(w.T, b) for w, b in layers]
