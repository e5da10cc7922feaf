"""How a run ends, for every pair of values of two settings."""

from collections.abc import Iterator, Mapping
from itertools import product, repeat
from math import ceil, prod, sqrt
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..common.elementwise import is_elementwise
from ..core.arrays import Array, require_count
from ..core.base_optimizer import Optimizer, require_optimizer
from ..core.stepping import Stepper
from .descent import MOST_STEPS
from .surface import Surface, starting_point

MOST_CELLS = 4_000_000
CELLS_PER_PASS = 40_000  # this many stay in the processor's cache through all their steps

Stage = Literal["draft", "confirmed", "cell by cell"]


def convergence_map(
    surface: Surface,
    optimizer: Optimizer,
    start: ArrayLike | None = None,
    steps: int = 100,
    **settings: ArrayLike,
) -> Array:
    """The highest loss in the last tenth of a run, for each pair of values of two `settings`.

    Columns follow the first setting and rows the second. A run that overflows gives inf.
    `surface`, `optimizer`, `start` and `steps` are as in `descend`.

    >>> import descentlab as dl
    >>> dl.convergence_map(dl.surface("bowl"), dl.HeavyBall(), lr=[0.05, 0.12], beta=[0, 0.5]) < 1
    array([[ True, False],
           [ True,  True]])
    """
    known = list(require_optimizer(optimizer).settings)
    if len(settings) != 2 or not set(settings) <= set(known):
        raise ValueError(f"Give values for two of {known}, not for {list(settings)}.")
    *_, (_, losses) = fill_map(surface, optimizer, start, steps, settings)
    return losses


def fill_map(
    surface: Surface,
    optimizer: Optimizer,
    start: ArrayLike | None,
    steps: int,
    settings: Mapping[str, ArrayLike],
    cells_per_pass: int = CELLS_PER_PASS,
) -> Iterator[tuple[Stage, Array]]:
    """Yield `convergence_map`'s array as it fills, from coarse to fine, with its stage.

    An element-wise rule runs `cells_per_pass` at once, in "draft" stages. Any other goes
    "cell by cell". In both, a cell not yet run holds a neighbour's loss or NaN. The last stage is
    "confirmed". A setting that the optimizer lacks, such as "_0", is an axis that changes nothing.
    """
    require_count("steps", steps, 1, MOST_STEPS)
    point = starting_point(surface, start)
    (across, columns), (up, rows) = axes = [(k, np.ravel(v)) for k, v in settings.items()]
    require_count("The number of cells", prod(len(values) for _, values in axes), most=MOST_CELLS)
    varied = [name for name in settings if name in optimizer.settings]
    losses = np.full((len(rows), len(columns)), np.nan)

    def changes(column_value: Any, row_value: Any) -> dict[str, Any]:
        return {k: v for k, v in ((across, column_value), (up, row_value)) if k in varied}

    corners = [changes(end(columns).item(), end(rows).item()) for end in (np.min, np.max)]
    # `but` refuses a value out of range. It also redoes whatever a rule works out from its settings
    # when it is made, which would be left stale in a rule that is handed arrays.
    plain = [_same(optimizer.but(**corner), optimizer.unchecked(**corner)) for corner in corners]

    if all(plain) and is_elementwise(optimizer, varied, steps):
        gap = ceil(sqrt(losses.size / cells_per_pass))  # a pass takes one cell in gap × gap
        for row, column in product(range(min(gap, len(rows))), range(min(gap, len(columns)))):
            # θ has shape (2, rows, columns), and each setting broadcasts against it.
            values = changes(1.0 * columns[None, column::gap], 1.0 * rows[row::gap, None])
            cells = losses[row::gap, column::gap]
            starts = point[:, None, None] * np.ones(cells.shape)
            cells[:] = _late_loss(surface, optimizer.unchecked(**values), starts, steps)
            if row == column == 0:
                losses[:] = cells[np.ix_(*(np.arange(n) // gap for n in losses.shape))]
            yield "draft", losses
    else:
        for size in (16, 8, 4, 2, 1):
            for row, column in product(range(0, len(rows), size), range(0, len(columns), size)):
                if size == 16 or row % (2 * size) or column % (2 * size):  # not run already
                    rule = optimizer.but(**changes(columns[column].item(), rows[row].item()))
                    loss = _late_loss(surface, rule, point, steps)
                    losses[row : row + size, column : column + size] = loss
                    yield "cell by cell", losses
    yield "confirmed", losses


@np.errstate(all="ignore")
def _late_loss(surface: Surface, optimizer: Optimizer, start: Array, steps: int) -> Array:
    """The highest loss in the last tenth of a run. The last loss alone may be a lucky one."""
    stepper, highest = Stepper(optimizer, start), np.full(start.shape[1:], -np.inf)
    for _ in stepper.run(repeat(surface.objective, steps)):
        if stepper.t > 0.9 * steps:
            highest = np.maximum(highest, surface.objective.value(stepper.weights))
    return np.where(np.isfinite(highest), highest, np.inf)


def _same(one: Any, other: Any) -> bool:
    """Whether two rules hold the same values, in their fields and outside them."""
    if isinstance(one, Optimizer) and isinstance(other, Optimizer):
        ours, theirs = vars(one), vars(other)
        return ours.keys() == theirs.keys() and all(_same(ours[k], theirs[k]) for k in ours)
    return one is other or (one == other) is True
