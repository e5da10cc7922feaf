"""Share the rows among training, validation and test: shuffled, by class, and repeats together."""

import numpy as np
import pandas as pd

from ...core.arrays import Array

HELD_OUT = 0.15  # for validation, and as much again for the test
FEWEST_PATTERNS = 30


def share_rows(features: list[Array], y: Array, seed: int) -> tuple[list[Array], str]:
    """The rows of each part, and a note about repeated rows if there are any."""
    groups, note = _groups(features), ""
    distinct = groups.max() + 1
    if distinct < min(FEWEST_PATTERNS, len(y) / 2):
        # Holding out a whole pattern would hide much of what there is to learn.
        groups = np.arange(len(y))
        note = f"The features form only {distinct} patterns, so the same ones are in every part."
    elif distinct < len(y):
        note = f"Rows that repeat another's features and share its part: {len(y) - distinct:,}."

    rng = np.random.default_rng(seed)
    sizes, classes = np.bincount(groups), y[np.unique(groups, return_index=True)[1]]
    order, part = rng.permutation(len(sizes)), np.empty(len(sizes), int)
    for label in np.unique(classes):
        mine = order[classes[order] == label]
        total = sizes[mine].sum()
        held = max(round(HELD_OUT * total), 1) if total >= 3 else 0
        mine = mine[np.argsort(sizes[mine] <= held / 2, kind="stable")]  # big groups train
        before = np.cumsum(sizes[mine]) - sizes[mine]
        part[mine] = np.digitize(before, [total - 2 * held, total - held])
    rows = rng.permutation(len(y))
    parts = [rows[part[groups[rows]] == which] for which in range(3)]
    if not all(map(len, parts)):
        raise ValueError(
            f"{len(y):,} rows are too few to share among training, validation and test. "
            "Some class needs at least three different rows."
        )
    return parts, note


def _groups(features: list[Array]) -> Array:
    """The same number for rows with the same features, counting up in order of appearance."""
    groups = np.zeros(len(features[0]), np.int64)
    for values in features:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        groups = pd.factorize(groups * len(distinct) + codes)[0]
    return groups
