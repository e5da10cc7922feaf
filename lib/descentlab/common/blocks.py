"""Step a very long θ in blocks, which fit the processor's cache and can each have a core.

A rule that works element by element gives the same numbers either way, to the last bit.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..core import optimizers as rules
from ..core.arrays import Array
from ..core.base_optimizer import Optimizer, State, checked_step
from ..core.pieces import piece_map, pieces
from .elementwise import is_elementwise

FEWEST_WEIGHTS = 500_000  # below this, copying the blocks back costs more than they save
BLOCK_SIZE = 160_000
# These make enough passes over θ to gain. A user's rule may print or count, so it is called once.
RULES = (rules.Adagrad, rules.RMSProp, rules.Adam, rules.AdamW)


def step_in_blocks(rule: Optimizer, theta: Array, g: Array, state: State, t: int) -> Array:
    """The same as `checked_step`, but sooner."""
    kind = type(rule)
    # The placeholders of `is_elementwise` come here too, and refuse any question but `type`.
    is_long = type(theta) is np.ndarray and theta.ndim == 1 and len(theta) >= FEWEST_WEIGHTS
    gains = is_long and piece_map.get() is not map  # `map` has only one core
    if not (gains and kind in RULES and _is_still_elementwise(kind, kind.step)):
        return checked_step(rule, theta, g, state, t)
    memory, new_theta = vars(state), np.empty_like(theta)
    new_memory = {name: np.empty(len(theta), np.result_type(memory[name], g)) for name in memory}

    def step(block: slice) -> None:
        own = State(**{name: array[block] for name, array in memory.items()})
        new_theta[block] = checked_step(rule, theta[block], g[block], own, t)
        for name, array in new_memory.items():
            array[block] = getattr(own, name)

    list(piece_map.get()(step, pieces(len(theta), BLOCK_SIZE)))
    memory.update(new_memory)
    return new_theta


@cache
def _is_still_elementwise(kind: type[Optimizer], step: Callable[..., Array]) -> bool:
    """Students edit the rules, or give one another `step`. So ask again for each `step`."""
    return is_elementwise(kind(), varied=(), steps=100)
