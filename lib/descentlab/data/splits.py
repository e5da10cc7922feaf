"""Divide examples among the parts of a data set."""

import numpy as np

from ..core.arrays import Array


def split(labels: Array, order: Array, *shares: float) -> list[Array]:
    """The row numbers of each part: first what is left over, then one part for each share.

    `order` is a shuffle of all the rows. Every part gets the classes in the same proportions.
    """
    place = np.empty(len(order))  # how far through its own class each example comes, from 0 to 1
    for label in np.unique(labels):
        members = labels[order] == label
        place[members] = (np.arange(members.sum()) + 0.5) / members.sum()
    mixed = order[np.argsort(place, kind="stable")]
    ends = np.cumsum([round(share * len(order)) for share in shares])
    *parts, rest = np.split(mixed, ends)
    return [rest, *parts]


def shuffle(count: int) -> Array:
    """The same shuffle for everyone. Only NumPy's old generator promises never to change."""
    return np.random.RandomState(0).permutation(count)
