"""MNIST and Fashion-MNIST: grey pictures of 28 × 28 pixels, in one file format."""

import gzip
from pathlib import Path

import numpy as np

from ..core.arrays import Array
from ..core.datasets import Dataset, Part
from .splits import fixed_shuffle, split

SHAPE = (28, 28)
DIGITS = tuple("0123456789")
CLOTHES = (
    *("T-shirt", "trousers", "pullover", "dress", "coat"),
    *("sandal", "shirt", "sneaker", "bag", "ankle boot"),
)


def read_idx(path: Path) -> Array:
    """The array in the IDX file at `path`. Byte 3 counts its axes, and their lengths follow."""
    raw = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(raw, ">u4", count=raw[3], offset=4)
    return np.frombuffer(raw, np.uint8, offset=4 + shape.nbytes).reshape(shape.tolist())


def _part(pixels: Array, labels: Array) -> Part:
    return Part(pixels.reshape(len(labels), -1) / np.float32(255), labels.astype(int))


def read(name: str, classes: tuple[str, ...], *paths: Path) -> Dataset:
    """The set called `name`, with these `classes`, from the `paths` of its four IDX files."""
    x, y, test_x, test_y = map(read_idx, paths)
    train, validation = (_part(x[r], y[r]) for r in split(y, fixed_shuffle(len(y)), 1 / 12))
    return Dataset(name, train, validation, _part(test_x, test_y), classes, SHAPE)


def read_sample(path: Path) -> Dataset:
    """The bundled sample, from the file at `path`."""
    with np.load(path) as file:
        train, validation, test = (
            _part(file[f"{name}_x"], file[f"{name}_y"]) for name in ("train", "validation", "test")
        )
    return Dataset("MNIST sample", train, validation, test, DIGITS, SHAPE)
