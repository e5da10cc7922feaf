"""IMDB film reviews, each reduced to which of the commonest words it has."""

import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.datasets import Dataset, Part
from .files import IMDB, read_members
from .splits import split

CLASSES = ("negative", "positive")
VOCABULARY_SIZE = 10_000
WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")

Reviews = tuple[list[str], Array]  # each review's `words_of`, and each review's label


def words_of(text: str) -> str:
    """The distinct words of a review's `text`, in alphabetical order with spaces between."""
    return " ".join(sorted(set(WORD.findall(text.lower().replace("<br />", " ")))))


def read_reviews(path: Path) -> list[Reviews]:
    """Training, validation and test reviews, all from the training half of the archive at `path`.

    The split depends on the words alone, never on a file's name or place in the archive.
    """
    # Some reviews were posted twice. Each counts once, or not at all if its labels disagree.
    labels_of: dict[str, set[int]] = {}
    for folder, content in read_members(path, IMDB.members):
        labels_of.setdefault(words_of(content.decode()), set()).add(int(folder == "pos"))
    reviews = [words for words, labels in labels_of.items() if len(labels) == 1]
    y = np.array([min(labels_of[words]) for words in reviews])
    order = np.argsort([hashlib.sha256(words.encode()).hexdigest() for words in reviews])
    return [([reviews[row] for row in rows], y[rows]) for rows in split(y, order, 0.1, 0.2)]


def encode(name: str, parts: list[Reviews]) -> Dataset:
    """The set called `name`, with a column for each of the commonest words in `parts[0]`."""
    counts = Counter(word for review in parts[0][0] for word in review.split())
    words = sorted(counts, key=lambda word: (-counts[word], word))[:VOCABULARY_SIZE]
    column = {word: position for position, word in enumerate(words)}

    def part(reviews: list[str], y: Array) -> Part:
        rows = [sorted(column[w] for w in review.split() if w in column) for review in reviews]
        starts = np.cumsum([0, *map(len, rows)])
        return Part(_sparse_ones(np.concatenate(rows), starts, len(words)), y)

    train, validation, test = (part(*reviews) for reviews in parts)
    return Dataset(name, train, validation, test, CLASSES, features=tuple(words))


def _sparse_ones(columns: Array, starts: Array, width: int) -> Any:
    """A sparse array whose row i has ones at columns[starts[i] : starts[i + 1]]."""
    from scipy.sparse import csr_array  # slow to import, and only this set needs it

    ones = np.ones(len(columns), np.float32)
    shape = (len(starts) - 1, width)
    return csr_array((ones, columns.astype(np.int32), starts.astype(np.int32)), shape)


def read(path: Path) -> Dataset:
    """The full set, from the archive at `path`."""
    return encode("IMDB", read_reviews(path))


def read_sample(path: Path) -> Dataset:
    """The bundled sample, from the file at `path`."""
    with np.load(path) as file:
        words = tuple(file["words"].tolist())
        train, validation, test = (
            Part(
                _sparse_ones(file[f"{name}_columns"], file[f"{name}_starts"], len(words)),
                file[f"{name}_y"].astype(int),
            )
            for name in ("train", "validation", "test")
        )
    return Dataset("IMDB sample", train, validation, test, CLASSES, features=words)
