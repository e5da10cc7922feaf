"""Fit a line y = wx + b: the smallest model that learns from data."""

import numpy as np

from ..core.arrays import Array
from ..core.base_optimizer import Optimizer
from ..core.schedules import Schedule
from ..core.stepping import Stepper
from ..core.training import batches
from .surface import Surface


def noisy_line(count: int = 100, seed: int = 0) -> tuple[Array, Array]:
    """Points scattered about y = 2x + 1."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 2, count)
    return x, 2 * x + 1 + rng.normal(0, 1, count)


def line_gradient(w: float, b: float, x: Array, y: Array) -> tuple[float, float]:
    """(dw, db) of the mean squared error over the points x, y."""
    error = y - (w * x + b)
    return -2 * float(x @ error) / len(x), -2 * float(error.sum()) / len(x)


def line_loss(x: Array, y: Array) -> Surface:
    """The mean squared error over all the points, as a surface over (w, b)."""
    w0, b0 = np.polyfit(x, y, 1)
    least, mean_x, mean_xx = np.mean((y - (w0 * x + b0)) ** 2), x.mean(), np.mean(x**2)
    # Multiplied out about the best line, the mean no longer needs a pass over the points.
    return Surface(
        "line",
        lambda w, b: least + mean_xx * (w - w0) ** 2 + (b - b0) * (2 * mean_x * (w - w0) + b - b0),
        lambda w, b: (
            2 * (mean_xx * (w - w0) + mean_x * (b - b0)),
            2 * (mean_x * (w - w0) + b - b0),
        ),
        view=(-2, 4, -2.5, 3.5),
        start=(-1.5, -2),
        floor=least,
        minima=((w0, b0),),
    )


def fit_line(
    x: Array,
    y: Array,
    optimizer: Optimizer,
    batch_size: int,
    epochs: int,
    start: tuple[float, float] = (-1.5, -2),
    summed: bool = False,
    schedule: Schedule | None = None,
) -> tuple[Array, list[Array]]:
    """The path of (w, b), start included, and the rows that each step looked at."""
    rng = np.random.default_rng(0)
    looked_at = [rows for _ in range(epochs) for rows in batches(len(x), batch_size, rng)]
    stepper = Stepper(optimizer, start, schedule)
    path = np.empty((len(looked_at) + 1, 2))
    path[0] = start
    with np.errstate(all="ignore"):  # too large a rate is there to be seen
        for t, rows in enumerate(looked_at, start=1):
            g = np.array(line_gradient(stepper.theta[0], stepper.theta[1], x[rows], y[rows]))
            path[t] = stepper.advance(g * len(rows) if summed else g)
    return path, looked_at
