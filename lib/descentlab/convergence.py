"""How a run ends, for every pair of values of two settings."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, require_count
from .descent import MOST_STEPS, starting_point
from .optimizers import OPTIMIZERS
from .rule import Optimizer, Stepper, check_setting
from .surfaces import Surface

MOST_CELLS = 4_000_000
BLOCK = 4096  # this many cells stay in the processor's cache through all their steps
SPOT_CHECKS = 16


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
    *_, losses = fill_map(surface, optimizer, start, steps, settings)
    return losses


def fill_map(
    surface: Surface,
    optimizer: Optimizer,
    start: ArrayLike | None,
    steps: int,
    settings: dict[str, ArrayLike],
) -> Iterator[Array]:
    """Yield the map as it stands: once if the rule broadcasts, otherwise after each cell."""
    require_count("steps", steps, 1, MOST_STEPS)
    point, grids = starting_point(surface, start), _grids(settings)
    shape = next(iter(grids.values())).shape

    def one_run(cell: tuple[Any, ...]) -> Array:
        values = {name: grid[cell].item() for name, grid in grids.items()}
        return late_loss(surface, optimizer.unchecked(**values), point, steps)

    # A rule that takes a norm or branches on a setting would mix the cells, or raise. So unless
    # the rule is one of ours, real runs from the best cell to the worst must confirm the map.
    try:
        losses = _all_at_once(surface, optimizer, point, steps, grids)
        ranked = np.argsort(losses, axis=None)[
            np.linspace(0, losses.size - 1, SPOT_CHECKS, dtype=int)
        ]
        trusted = type(optimizer) in OPTIMIZERS or all(
            np.isclose(one_run(cell), losses[cell], rtol=1e-6, atol=1e-25)
            for cell in zip(*np.unravel_index(ranked, shape), strict=True)
        )
    except Exception:  # if the rule itself is at fault, the first single run says so
        trusted = False
    if trusted:
        yield losses
        return

    losses = np.full(shape, np.nan)
    for size in (16, 8, 4, 2, 1):  # coarse to fine, so that there is soon something to see
        for row, column in product(range(0, shape[0], size), range(0, shape[1], size)):
            if size == 16 or row % (2 * size) or column % (2 * size):
                losses[row : row + size, column : column + size] = one_run((row, column))
                yield losses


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


def _all_at_once(
    surface: Surface, optimizer: Optimizer, point: Array, steps: int, grids: dict[str, Array]
) -> Array:
    """θ has shape (2, rows, columns) and each setting broadcasts against it: one run a cell."""
    (across, columns), (up, rows) = grids.items()
    height = max(BLOCK // columns.shape[1], 1)
    blocks = []
    for first in range(0, len(rows), height):
        part = slice(first, first + height)
        rule = optimizer.unchecked(**{across: columns[:1], up: rows[part, :1]})
        starts = point[:, None, None] * np.ones(rows[part].shape)
        blocks.append(late_loss(surface, rule, starts, steps))
    return np.concatenate(blocks)


def _grids(settings: dict[str, ArrayLike]) -> dict[str, Array]:
    axes = [np.ravel(values) for values in settings.values()]
    require_count("The number of cells", axes[0].size * axes[1].size, most=MOST_CELLS)
    for name, values in zip(settings, axes, strict=True):
        check_setting(name, values.min().item())
        check_setting(name, values.max().item())
    return dict(zip(settings, np.meshgrid(*axes), strict=True))
