"""Two shortcuts that save time. They change no result beyond rounding, and you can skip them."""

from typing import Any

import numpy as np

from .arrays import Array
from .base_optimizer import State
from .layers import Arrays, Dense

MOST_ACTIVE = 0.8  # if more of the inputs are non-zero, picking them costs more than it saves
LARGEST_BATCH = 1024  # in a larger batch, nearly every input is non-zero somewhere


class InputDense(Dense):
    """A first layer that leaves out inputs which are 0 all through a batch: a third of MNIST's."""

    def forward(self, weights: Arrays, x: Array) -> tuple[Array, Any]:
        if np.shape(x)[-1:] != (self.inputs,):
            raise ValueError(
                f"The network has {self.inputs} inputs, but x has shape {np.shape(x)}."
            )
        (w, b), active = weights, None
        most = MOST_ACTIVE * self.inputs
        suits = self.inputs > 100 and isinstance(x, np.ndarray) and len(x) <= LARGEST_BATCH
        if suits and x.ndim == 2 and np.count_nonzero(x[:1]) < most:  # one row often settles it
            nonzero = x.any(axis=0)
            if np.count_nonzero(nonzero) < most:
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
    for each in [state, *vars(state).get("each", [])]:  # with `by_layer`, each array has a state
        for memory in vars(each).values():
            if isinstance(memory, np.ndarray) and memory.dtype == np.float32:
                memory[abs(memory) < 1e-30] = 0
