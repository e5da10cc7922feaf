"""Two shortcuts that save time. They change no result beyond rounding, and you can skip them."""

from typing import Any

import numpy as np

from .arrays import Array
from .base_optimizer import State
from .layers import Arrays, Dense

MOST_ACTIVE = (
    0.8  # with a larger share of non-zero inputs, picking them out costs more than it saves
)
LARGEST_BATCH = 1024  # in a larger batch, nearly every input is non-zero somewhere


class InputDense(Dense):
    """A first layer that leaves out inputs which are 0 all through a batch: a third of MNIST's."""

    def forward(self, weights: Arrays, x: Array) -> tuple[Array, Any]:
        (w, b), active = weights, None
        if isinstance(x, np.ndarray) and len(x) <= LARGEST_BATCH and self.inputs > 100:
            nonzero = x.any(axis=0)
            if nonzero.mean() < MOST_ACTIVE:
                active = np.flatnonzero(nonzero)
                x, w = x.take(active, axis=1), w.take(active, axis=0)
        return super().forward([w, b], x)[0], (x, active)

    def backward(self, weights: Arrays, saved: Any, delta: Array) -> tuple[Any, Arrays]:
        x, active = saved
        _, (dw, db) = super().backward(weights, x, delta)
        if active is not None:
            dw, rows = np.zeros(weights[0].shape, dw.dtype), dw
            dw[active] = rows
        return None, [dw, db]


def flush_subnormals(state: State) -> None:
    """Zero tiny values in `state`: a decaying average reaches subnormal floats, which are slow."""
    for each in vars(state).get("each", [state]):
        for memory in vars(each).values():
            if isinstance(memory, np.ndarray) and memory.dtype == np.float32:
                memory[abs(memory) < 1e-30] = 0
