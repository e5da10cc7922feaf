"""CIFAR-10: colour photographs of 32 × 32 pixels."""

from pathlib import Path

import numpy as np

from ..core.arrays import Array
from ..core.datasets import Dataset, Part
from .files import CIFAR_10, read_members
from .splits import fixed_shuffle, split

SHAPE = (32, 32, 3)
CLASSES = ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")


def read(path: Path) -> Dataset:
    """The full set, from the archive at `path`, standardised by its training part."""
    # The floats alone take 737 MB. So each part's bytes are freed as soon as it is converted,
    # and the scaling is done in place.
    records = _records(path)
    train, validation, test = (_part(records.pop(0)) for _ in range(3))
    mean = float(train.x.mean(dtype=float))
    mean_square = np.einsum("ij,ij", train.x, train.x, dtype=float) / train.x.size
    std = float(np.sqrt(mean_square - mean**2))
    for x, _ in (train, validation, test):
        x -= mean
        x /= std
    return Dataset("CIFAR-10", train, validation, test, CLASSES, SHAPE)


def _records(path: Path) -> list[Array]:
    """The rows of each part as they are stored: a label, then 3,072 bytes of picture."""
    batches = dict(read_members(path, CIFAR_10.members))
    test_count = len(batches["test_batch"]) // 3073
    joined = b"".join(batches.pop(name) for name in sorted(batches))  # the test batch comes last
    records = np.frombuffer(joined, np.uint8).reshape(-1, 3073)
    rest, test = records[:-test_count], records[-test_count:].copy()
    return [*(rest[rows] for rows in split(rest[:, 0], fixed_shuffle(len(rest)), 0.1)), test]


def _part(records: Array) -> Part:
    # The file has a red, a green and a blue plane. Matplotlib wants the colour last.
    pictures = records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
    x = pictures.astype(np.float32, order="C").reshape(len(records), -1)
    return Part(x, records[:, 0].astype(int))
