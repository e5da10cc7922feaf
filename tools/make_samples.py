"""Rebuild the bundled MNIST sample: python tools/make_samples.py FOLDER_WITH_THE_OFFICIAL_FILES"""

import gzip
import sys
from pathlib import Path

import numpy as np

from descentlab.arrays import Array
from descentlab.data.catalogue import BUNDLED


def read(folder: Path, prefix: str) -> tuple[Array, Array]:
    images = gzip.decompress((folder / f"{prefix}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{prefix}-labels-idx1-ubyte.gz").read_bytes())
    x = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784)
    return x, np.frombuffer(labels, np.uint8, offset=8)


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    (x, y), (test_x, test_y) = read(folder, "train"), read(folder, "t10k")
    order, test = rng.permutation(len(y)), rng.permutation(len(test_y))[:2000]
    train, validation = order[:10_000], order[-2000:]
    np.savez_compressed(
        BUNDLED / "mnist.npz",
        train_x=x[train],
        train_y=y[train],
        validation_x=x[validation],
        validation_y=y[validation],
        test_x=test_x[test],
        test_y=test_y[test],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
