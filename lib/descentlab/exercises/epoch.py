"""The batches exercise. Any shuffle is right, so it compares facts about an epoch, not rows."""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..common.palette import CONTOUR
from ..core.arrays import Array
from ..core.training import batches
from .drawing import YOURS
from .exercise import Attempt, Case, Exercise, Mistake, Parts, Symptom, Unusable, call_function

SIZES = "the list of batch sizes"
VISITS = "the count of visits to each row"
FRESH = "whether the next epoch has new batches"
SHUFFLED = "whether the rows are shuffled"


class Epochs(NamedTuple):
    count: int  # type: ignore[assignment]
    size: int
    first: list[Array]
    second: list[Array]


def _two_epochs(function: Any, count: int, size: int) -> Epochs:
    rng = np.random.default_rng(0)

    def epoch() -> list[Array]:
        # The lambda keeps rng from being copied: the second epoch must find it moved on.
        result = call_function((lambda: function(count, size, rng)) if callable(function) else None)
        found = [np.array(rows) for rows in islice(result, 3 * count)]  # it may never end
        if any(rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu") for rows in found):
            raise Unusable("not-row-numbers", "Each batch should be an array of whole row numbers.")
        return found

    return Epochs(count, size, epoch(), epoch())


def _rows(epoch: list[Array]) -> Array:
    return np.array([row for rows in epoch for row in rows], int)


def _facts(epochs: Epochs) -> Parts:
    rows = _rows(epochs.first)
    facts: Parts = {
        SIZES: sorted(map(len, epochs.first), reverse=True),
        VISITS: (rows[:, None] == np.arange(epochs.count)).sum(axis=0),
    }
    if 1 < epochs.size < epochs.count:  # then two fair shuffles all but never agree
        first, second = ({frozenset(r.tolist()) for r in e} for e in (epochs.first, epochs.second))
        facts |= {SHUFFLED: (np.diff(rows) != 1).any(), FRESH: first != second}
    return facts


def _when(test: Any) -> Symptom:
    return lambda attempt: attempt.parts and test(attempt.parts, attempt.result)


def _draw(figure: Any, attempt: Attempt) -> str:
    """Which rows each batch holds, and how many times each row is met."""
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    yours, reference = attempt.result.first, attempt.reference.result.first
    dots = {**YOURS, "linewidth": 0}
    for number, rows in enumerate(yours, start=1):
        left.plot(rows, np.full(len(rows), number), **dots)
    for row in np.flatnonzero(attempt.parts[VISITS] == 0):
        left.axvline(row, color=CONTOUR, linestyle=":")
    left.set(xlabel="row (a dotted line marks one that is never met)", ylabel="batch")
    right.bar(range(1, len(reference) + 1), list(map(len, reference)), color=CONTOUR)
    right.containers[0].set_label("reference")
    right.plot(range(1, len(yours) + 1), list(map(len, yours)), **{**dots, "markersize": 7})
    right.set(xlabel="batch", ylabel="rows in it")
    for axis in (left.yaxis, right.xaxis, right.yaxis):
        axis.get_major_locator().set_params(integer=True)
    return "The rows in each of your batches, and the size of each batch beside the reference."


BATCHES = Exercise(
    "batches",
    batches,
    "Shuffle the row numbers once with `rng.permutation`, then cut them into slices. A slice that "
    "runs past the end is simply shorter.",
    [
        Case(f"For {count} rows in batches of {size}", (count, size))
        for count, size in ((35, 10), (48, 16), (101, 4), (7, 1), (5, 5), (5, 8))
    ],
    [
        Mistake(
            "empty-batch",
            "One batch is empty. Look at the case where the batch size divides the count.",
            _when(lambda facts, e: 0 in facts[SIZES]),
        ),
        Mistake(
            "repeated-rows",
            "Some rows are met twice in one epoch. Shuffle once, then deal every row out once.",
            _when(lambda facts, e: facts[VISITS].max() > 1),
        ),
        Mistake(
            "dropped-last-batch",
            "The last, short batch is dropped, so its rows are not trained on. An epoch has "
            "⌈N/B⌉ steps, and N // B rounds down.",
            _when(lambda facts, e: list(facts[SIZES]) == [e.size] * ((e.count - 1) // e.size)),
        ),
        Mistake(
            "wrong-batch-size",
            "Every row is met once, but in batches of another size. All but one should hold "
            "exactly `batch_size` rows.",
            lambda a: a.parts and a.parts[VISITS].all() and a.differing(a.reference.parts) == SIZES,
        ),
        Mistake(
            "no-shuffle",
            "The rows come in their stored order. In a file sorted by class, each batch would "
            "hold one class. Use `rng`.",
            _when(lambda facts, e: not facts.get(SHUFFLED, True)),
        ),
        Mistake(
            "same-batches",
            "The next epoch has the same batches. Shuffle the rows before cutting them, with the "
            "`rng` that is passed in.",
            _when(lambda facts, e: not facts.get(FRESH, True)),
        ),
    ],
    _draw,
    returns="a list of arrays of row numbers",
    call=_two_epochs,
    read=_facts,
)
