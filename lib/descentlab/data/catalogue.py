"""Data sets by name."""

import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.datasets import Dataset
from . import cifar, files, imdb, mnist
from .download import fetch, local_copies
from .generated import SHAPES, generate

BUNDLED = Path(__file__).parent / "bundled"


class Published(NamedTuple):
    title: str
    megabytes: int
    files: tuple[files.File, ...]
    read: Callable[..., Dataset]  # takes the path of each file


PUBLISHED = {
    "mnist": Published("MNIST", 12, files.MNIST, partial(mnist.read, "MNIST", mnist.DIGITS)),
    "fashion-mnist": Published(
        "Fashion-MNIST",
        31,
        files.FASHION_MNIST,
        partial(mnist.read, "Fashion-MNIST", mnist.CLOTHES),
    ),
    "cifar-10": Published("CIFAR-10", 170, (files.CIFAR_10,), cifar.read),
    "imdb": Published("IMDB", 84, (files.IMDB,), imdb.read),
}
SAMPLES = {"mnist": mnist.read_sample, "imdb": imdb.read_sample}
NICKNAMES = {"fashion": "fashion-mnist", "cifar": "cifar-10", "spirals": "spiral"}

_latest: dict[str, Dataset] = {}  # full sets are large, so only one is kept in memory


def load(name: str, full: bool = False) -> Dataset:
    """A data set: mnist, fashion-mnist, cifar-10, imdb, spiral, moons, circles or xor.

    MNIST and IMDB come as bundled samples. `full=True` gives the whole of a published set, and
    downloads it the first time. The arrays are shared between calls, so they are read-only.
    """
    name = _recognise(name)
    if name in SHAPES or (name in SAMPLES and not full):
        return _small(name)
    published = PUBLISHED[name]
    source = f'dl.load("{name}", full=True)'
    if not full:
        raise ValueError(
            f"No sample of {published.title} is bundled. {source} gives the whole set, "
            f"and downloads {published.megabytes} MB the first time."
        )
    if name not in _latest:
        paths = [fetch(file) for file in published.files]
        _latest.clear()
        _latest[name] = _finish(published.read(*paths), source)
    return _latest[name]


def available() -> dict[str, Callable[[], Dataset]]:
    """A loader for each set that this computer has already, under the set's `name`."""
    samples = {f"{PUBLISHED[name].title} sample": partial(load, name) for name in SAMPLES}
    shapes = {title: partial(load, name) for name, (title, *_) in SHAPES.items()}
    full = {
        published.title: partial(load, name, full=True)
        for name, published in PUBLISHED.items()
        if all(map(local_copies, published.files))
    }
    return {**samples, **shapes, **full}


def _recognise(name: object) -> str:
    def bare(text: object) -> str:
        return re.sub(r"[\s_-]", "", str(text).lower())

    names = [*PUBLISHED, *SHAPES]
    spellings = {bare(known): known for known in names} | NICKNAMES
    if bare(name) not in spellings:
        raise ValueError(f"No data set is called {name!r}. Choose from {', '.join(names)}.")
    return spellings[bare(name)]


@cache
def _small(name: str) -> Dataset:
    data = generate(name) if name in SHAPES else SAMPLES[name](BUNDLED / f"{name}.npz")
    return _finish(data, f'dl.load("{name}")')


def _finish(data: Dataset, source: str) -> Dataset:
    for x, y in (data.train, data.validation, data.test):
        arrays = [x] if isinstance(x, np.ndarray) else [x.data, x.indices, x.indptr]
        for array in (*arrays, y):
            array.flags.writeable = False
    return data.made_by(source)
