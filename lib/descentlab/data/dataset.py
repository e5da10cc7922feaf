"""A classification set, in the three parts that an honest experiment needs."""

from dataclasses import dataclass
from typing import NamedTuple

from ..arrays import Array


class Part(NamedTuple):
    x: Array  # one row of float32 features an example
    y: Array  # each example's position in `classes`


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    name: str
    train: Part  # to learn the weights
    validation: Part  # to choose the settings
    test: Part  # to look at once, at the end
    classes: tuple[str, ...]
    image_shape: tuple[int, ...] | None = None  # a row reshaped to this is a picture
    source: str = ""  # the Python that makes this set
    features: tuple[str, ...] = ()  # a name for each column of x, where columns have names

    def __repr__(self) -> str:
        return (
            f"{self.name}: {len(self.train.y):,} training, {len(self.validation.y):,} validation "
            f"and {len(self.test.y):,} test examples; {self.train.x.shape[1]:,} features; "
            f"{len(self.classes)} classes."
        )
