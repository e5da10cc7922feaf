"""Rebuild the bundled samples from the full sets: python tools/make_samples.py"""

from pathlib import Path
from typing import Any

import numpy as np

from descentlab.data import files, imdb
from descentlab.data.catalogue import BUNDLED
from descentlab.data.download import fetch
from descentlab.data.mnist import read_idx

IMDB_SIZES = {"train": 5000, "validation": 1000, "test": 2000}


def mnist_sample() -> dict[str, Any]:
    """The arrays of mnist.npz: a fixed random draw from the full set."""
    x, y, test_x, test_y = (read_idx(fetch(file)) for file in files.MNIST)
    rng = np.random.default_rng(0)
    order, test = rng.permutation(len(y)), rng.permutation(len(test_y))[:2000]
    train, validation = order[:10_000], order[-2000:]
    return {
        "train_x": x[train].reshape(-1, 784),
        "train_y": y[train],
        "validation_x": x[validation].reshape(-1, 784),
        "validation_y": y[validation],
        "test_x": test_x[test].reshape(-1, 784),
        "test_y": test_y[test],
    }


def imdb_sample() -> dict[str, Any]:
    """The arrays of imdb.npz: the vocabulary, and which words each review has."""
    # Each full part is shuffled and its classes alternate, so its first rows are a fair sample.
    full = zip(imdb.read_reviews(fetch(files.IMDB)), IMDB_SIZES.values(), strict=True)
    data = imdb.encode("IMDB sample", [(reviews[:size], y[:size]) for (reviews, y), size in full])
    arrays = {"words": np.array(data.features)}
    for name in IMDB_SIZES:
        x, y = getattr(data, name)
        arrays[f"{name}_columns"] = x.indices.astype(np.uint16)
        arrays[f"{name}_starts"] = x.indptr
        arrays[f"{name}_y"] = y.astype(np.uint8)
    return arrays


def main(folder: Path = BUNDLED) -> None:
    """Write both samples into `folder`."""
    np.savez_compressed(folder / "mnist.npz", **mnist_sample())
    np.savez_compressed(folder / "imdb.npz", **imdb_sample())


if __name__ == "__main__":
    main()
