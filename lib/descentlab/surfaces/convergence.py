"""How a run ends, for every pair of values of two settings."""

from collections.abc import Iterator
from itertools import product
from math import ceil, prod, sqrt
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array, require_count
from ..core.base_optimizer import Optimizer
from ..core.optimizers import OPTIMIZERS
from ..core.stepping import Stepper
from .descent import MOST_STEPS, starting_point
from .surface import Surface

MOST_CELLS = 4_000_000
BLOCK = 4096  # this many cells stay in the processor's cache through all their steps
SPOT_CHECKS = 16

Stage = Literal["draft", "confirmed", "cell by cell"]


def convergence_map(
    surface: Surface,
    optimizer: Optimizer,
    start: ArrayLike | None = None,
    steps: int = 100,
    **settings: ArrayLike,
) -> Array:
    """The late loss for each pair of settings: convergence_map(bowl, dl.Adam(), lr=…, beta1=…).

    Columns follow the first setting and rows the second. A run that overflows gives inf.
    """
    if len(settings) != 2 or not set(settings) <= set(optimizer.settings):
        known = list(optimizer.settings)
        raise ValueError(f"Give values for two of {known}, not for {list(settings)}.")
    *_, (_, losses) = fill_map(surface, optimizer, start, steps, settings)
    return losses


def fill_map(
    surface: Surface,
    optimizer: Optimizer,
    start: ArrayLike | None,
    steps: int,
    settings: dict[str, ArrayLike],
) -> Iterator[tuple[Stage, Array]]:
    """Yield the map as it stands, from coarse to fine, so that there is soon something to see."""
    require_count("steps", steps, 1, MOST_STEPS)
    point, axes = starting_point(surface, start), _axes(optimizer, settings)
    (across, columns), (up, rows) = axes.items()
    losses = np.empty((len(rows), len(columns)))

    def many_runs(some_rows: slice, some_columns: slice) -> Array:
        """θ has shape (2, rows, columns) and each setting broadcasts against it: one run a cell."""
        values = {across: columns[None, some_columns], up: rows[some_rows, None]}
        starts = point[:, None, None] * np.ones(losses[some_rows, some_columns].shape)
        return late_loss(surface, optimizer.unchecked(**values), starts, steps)

    def one_run(row: Any, column: Any) -> Array:
        values = {across: columns[column].item(), up: rows[row].item()}
        return late_loss(surface, optimizer.unchecked(**values), point, steps)

    try:
        gap = ceil(sqrt(losses.size / BLOCK))  # each pass takes one cell of every gap × gap square
        for row, column in product(range(min(gap, len(rows))), range(min(gap, len(columns)))):
            cells = np.s_[row::gap, column::gap]
            losses[cells] = found = many_runs(*cells)
            if row == column == 0:  # the first pass stands in for the others until they come
                losses[:] = found[np.ix_(*(np.arange(n) // gap for n in losses.shape))]
            yield "draft", losses
        # A rule that takes a norm or branches on a setting would mix the cells, or raise. So unless
        # the rule is one of ours, real runs from the best cell to the worst must confirm the map.
        for cell in [] if type(optimizer) in OPTIMIZERS else _best_to_worst(losses):
            if not np.isclose(one_run(*cell), losses[cell], rtol=1e-6, atol=1e-25):
                break
            yield "draft", losses
        else:
            yield "confirmed", losses
            return
    except Exception:  # if the rule itself is at fault, the first single run says so
        pass

    losses[:] = np.nan
    for size in (16, 8, 4, 2, 1):
        for row, column in product(range(0, len(rows), size), range(0, len(columns), size)):
            if size == 16 or row % (2 * size) or column % (2 * size):
                losses[row : row + size, column : column + size] = one_run(row, column)
                yield "cell by cell", losses


def late_loss(surface: Surface, optimizer: Optimizer, start: Array, steps: int) -> Array:
    """The highest loss in the last tenth of a run. One step is only one phase of an oscillation."""
    stepper = Stepper(optimizer, start)
    highest = np.full(start.shape[1:], -np.inf)
    with np.errstate(all="ignore"):
        for t in range(1, steps + 1):
            g = np.empty_like(stepper.theta)
            g[0], g[1] = surface.df(stepper.theta[0], stepper.theta[1])
            x, y = stepper.advance(g)
            if t > 0.9 * steps:
                highest = np.maximum(highest, surface.f(x, y))
    return np.where(np.isfinite(highest), highest, np.inf)


def _best_to_worst(losses: Array) -> list[tuple[Any, ...]]:
    ranks = np.linspace(0, losses.size - 1, SPOT_CHECKS, dtype=int)
    return [np.unravel_index(cell, losses.shape) for cell in np.argsort(losses, axis=None)[ranks]]


def _axes(optimizer: Optimizer, settings: dict[str, ArrayLike]) -> dict[str, Array]:
    axes = {name: np.ravel(values) for name, values in settings.items()}
    require_count("The number of cells", prod(map(len, axes.values())), most=MOST_CELLS)
    for name, values in axes.items():
        for end in (values.min(), values.max()) if name in optimizer.settings else ():
            optimizer.but(**{name: end.item()})  # refuses a value outside the setting's range
    return axes
