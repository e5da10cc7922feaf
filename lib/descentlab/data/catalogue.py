"""Data sets by name."""

from functools import cache
from pathlib import Path

import numpy as np

from .dataset import Dataset, Part

BUNDLED = Path(__file__).parent / "bundled"


@cache
def load(name: str) -> Dataset:
    """The bundled sample of a data set."""
    if name != "mnist":
        raise ValueError(f"No data set is called {name!r}. Choose from mnist.")
    with np.load(BUNDLED / "mnist.npz") as file:
        train, validation, test = (
            Part(file[f"{part}_x"] / np.float32(255), file[f"{part}_y"].astype(int))
            for part in ("train", "validation", "test")
        )
    return Dataset("MNIST sample", train, validation, test, tuple("0123456789"), (28, 28))
