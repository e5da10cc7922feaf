"""The batches exercise. Any shuffle is right, so it compares an epoch's properties, not rows."""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.training import batches
from ..exercise import Attempt, Case, Exercise, Mistake, Parts, UnusableAnswer, call_function

SIZES = "the list of batch sizes"
USES = "the number of times that each row is used"
FRESH = "whether the next epoch has new batches"
SHUFFLED = "whether the rows are shuffled"


class Epochs(NamedTuple):
    """The batches of two epochs in a row, for `count` rows in batches of `size`."""

    count: int  # type: ignore[assignment]
    size: int
    first: list[Array]
    second: list[Array]


def _two_epochs(function: Any, count: int, size: int) -> Epochs:
    rng = np.random.default_rng(0)

    def epoch() -> list[Array]:
        # The lambda keeps rng from being copied: the second epoch needs new random numbers.
        result = call_function((lambda: function(count, size, rng)) if callable(function) else None)
        found = [np.array(rows) for rows in islice(result, 3 * count)]  # it may be endless
        if any(rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu") for rows in found):
            raise UnusableAnswer("not-row-numbers", "Each batch should be an array of integers.")
        return found

    return Epochs(count, size, epoch(), epoch())


def _properties(epochs: Epochs) -> Parts:
    rows = np.array([row for batch in epochs.first for row in batch], int)
    found: Parts = {
        SIZES: sorted(map(len, epochs.first), reverse=True),
        USES: (rows[:, None] == np.arange(epochs.count)).sum(axis=0),
    }
    if 1 < epochs.size < epochs.count:  # then two random shuffles almost never agree
        first, second = ({frozenset(r.tolist()) for r in e} for e in (epochs.first, epochs.second))
        found |= {SHUFFLED: (np.diff(rows) != 1).any(), FRESH: first != second}
    return found


def _dropped_last_batch(attempt: Attempt) -> bool:
    count, size = attempt.case.args
    return SIZES in attempt.parts and list(attempt.parts[SIZES]) == [size] * ((count - 1) // size)


BATCHES = Exercise(
    "batches",
    batches,
    "Shuffle the row numbers once with `rng.permutation`, then cut them into slices. A slice that "
    "runs past the end is simply shorter.",
    [
        Case(f"For {count} rows in batches of {size}", (count, size))
        for count, size in ((35, 10), (48, 16), (101, 4), (7, 1), (5, 5), (5, 8))
    ],
    {
        "empty-batch": Mistake(
            "One batch is empty. Look at the case where the batch size divides the count.",
            lambda a: a.parts and 0 in a.parts[SIZES],
        ),
        "repeated-rows": Mistake(
            "Some rows are used twice in one epoch. Shuffle once, then put each row in one batch.",
            lambda a: a.parts and a.parts[USES].max() > 1,
        ),
        "dropped-last-batch": Mistake(
            "The last, short batch is dropped, so its rows are not trained on. An epoch has "
            "⌈N/B⌉ steps, and N // B rounds down.",
            _dropped_last_batch,
        ),
        "wrong-batch-size": Mistake(
            "Every row is used once, but in batches of another size. All but one should hold "
            "exactly `batch_size` rows.",
            lambda a: np.all(a.parts.get(USES, 0)) and a.first_mismatch(a.reference.parts) == SIZES,
        ),
        "no-shuffle": Mistake(
            "The rows come in their stored order. In a file sorted by class, each batch would "
            "hold one class. Use `rng`.",
            lambda a: not a.parts.get(SHUFFLED, True),
        ),
        "same-batches": Mistake(
            "The next epoch has the same batches. Shuffle the rows before cutting them, with the "
            "`rng` that is passed in.",
            lambda a: not a.parts.get(FRESH, True),
        ),
    },
    returns="a list of arrays of row numbers",
    call=_two_epochs,
    read=_properties,
)
