"""One epoch: every example once, in a new order, a batch at a time."""

import numpy as np

from .arrays import Array, require_count


def batches(count: int, batch_size: int, rng: np.random.Generator) -> list[Array]:
    """The row numbers of each batch. The last one is short unless the size divides the count."""
    require_count("batch_size", batch_size)
    order = rng.permutation(count)
    return [order[first : first + batch_size] for first in range(0, count, batch_size)]
