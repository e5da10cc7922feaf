"""Divide examples among the parts of a data set."""

import numpy as np

from ..core.arrays import Array, require_count

HELD_OUT = 0.15  # of a user's rows for validation, and as many again for the test
FEWEST_PATTERNS = 30  # with fewer different rows, holding one out would hide it from training


def split(labels: Array, order: Array, *fractions: float, sizes: Array | int = 1) -> list[Array]:
    """A stratified split: the rows of the training part, then those of each held-out part.

    labels: each row's class. Every part gets the classes in the same proportions
    order: a shuffle of the row numbers
    fractions: how much of the data each held-out part gets
    sizes: how many examples each row stands for

    >>> split(np.array([0, 0, 0, 0, 1, 1, 1, 1]), np.arange(8), 0.25)
    [array([1, 5, 2, 6, 3, 7]), array([0, 4])]
    """
    labels, sizes = labels[order], np.broadcast_to(sizes, len(order))[order]
    place = np.empty(len(order))  # how far through its own class each row comes, from 0 to 1
    for label in np.unique(labels):
        own = sizes[labels == label]
        place[labels == label] = (np.cumsum(own) - own / 2) / own.sum()
    # Sorted by place, the classes take turns, so any stretch has them in proportion.
    mixed = np.argsort(place, kind="stable")
    ends = np.cumsum([round(fraction * sizes.sum()) for fraction in fractions])
    cuts = np.searchsorted(np.cumsum(sizes[mixed]) - sizes[mixed] / 2, ends)
    *held_out, training = np.split(order[mixed], cuts)
    return [training, *held_out]


def fixed_shuffle(count: int) -> Array:
    """The same shuffle of `count` rows for everyone: NumPy's old generator never changes."""
    return np.random.RandomState(0).permutation(count)


def split_examples(x: Array, y: Array, seed: int) -> tuple[list[Array], str]:
    """The training, validation and test rows of a user's data, and a note about duplicate rows.

    Rows that are equal in `x` go to the same part, or the test would repeat the training.
    `y` holds classes as integers, or a regression's label as floats. `seed` fixes the shuffle.
    """
    require_count("seed", seed, least=0)
    groups, note = _duplicate_groups(x), ""
    distinct = groups.max() + 1
    if distinct < min(FEWEST_PATTERNS, len(y) / 2):
        groups = np.arange(len(y))
        note = f"The features form only {distinct} patterns, so the same ones are in every part."
    elif distinct < len(y):
        note = f"Rows that repeat another's features and share its part: {len(y) - distinct:,}."

    if y.dtype.kind == "f":  # stratify by quantile, so that each part has low and high values
        bands = np.clip(len(y) // 20, 1, 10)
        y = np.digitize(y, np.quantile(y, np.arange(1, bands) / bands))
    _, first_rows, sizes = np.unique(groups, return_index=True, return_counts=True)
    labels, rng = y[first_rows], np.random.default_rng(seed)
    order = rng.permutation(len(sizes))
    # A group that would fill half of its class's held-out rows comes last, and so is trained on.
    large = sizes > np.maximum(HELD_OUT * np.bincount(y)[labels] / 2, 1)
    order = order[np.argsort(large[order], kind="stable")]
    parts = split(labels, order, HELD_OUT, HELD_OUT, sizes=sizes)
    if np.bincount(y).max() < 3 or not all(map(len, parts)):
        raise ValueError(
            f"{len(y):,} rows are too few to share among training, validation and test"
            + (f", as only {distinct} of them differ." if distinct < len(y) else ".")
        )
    rows = rng.permutation(len(y))
    return [rows[np.isin(groups[rows], part)] for part in parts], note


def _duplicate_groups(x: Array) -> Array:
    """A number for each row of `x`, in order of appearance. Equal rows get the same number."""
    # A row's hash is a sum with random weights. If two collide, they only go to the same part.
    rng = np.random.default_rng(0)
    if isinstance(x, np.ndarray):
        bits = np.add(x, 0.0, order="C").view(np.uint16)  # adding 0 turns −0 into 0
        hashes = np.einsum("ij,j", bits, rng.integers(2**64, size=bits.shape[1], dtype=np.uint64))
    else:
        hashes = x @ rng.random(x.shape[1])
    _, first_rows, groups = np.unique(hashes, return_index=True, return_inverse=True)
    return first_rows.argsort().argsort()[groups]
