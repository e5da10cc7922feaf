"""Whether a label is a set of classes or a number to predict. Arrays and tables share the rules."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..core.arrays import Array, require_choice

Task = Literal["classification", "regression"] | None
Labels = tuple[Array, tuple[str, ...]]  # y, and the names of the classes: () for regression

MOST_CLASSES = 100  # unless the user asks for classification
MOST_CODES = 20  # more different whole numbers are classes only if they count 0, 1, 2, …
MEASUREMENT = re.compile(
    r"(?:age|year|price|cost|salary|income|sale|amount|weight|mass|height|length|width|depth|size"
    r"|area|volume|distance|speed|temperature|pressure|dose|duration|hour|minute|score"
    r"|paid|bid|lipid|acid|fluid)s?"
)
CODE = re.compile(r"id|no|nr|number|index|row|code|class|label|group|band|range|category|type")


def words_in(name: str) -> list[str]:
    """The words of a column's `name`, in lower case.

    >>> words_in("SalePrice ($)"), words_in("userID"), words_in("PAID")
    (['sale', 'price'], ['user', 'id'], ['paid'])
    """
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def names_a_measurement(name: str) -> bool:
    """Whether `name` is like "age" or "weight (g)", and not like "age group" or "sale id"."""
    words = words_in(name)
    return any(map(MEASUREMENT.fullmatch, words)) and not any(map(CODE.fullmatch, words))


def is_continuous(numbers: Array, name: str) -> bool:
    """Whether the `numbers` of the label called `name` measure something, or stand for classes."""
    levels, counts = np.unique(numbers, return_counts=True)
    if _too_many(len(levels), len(numbers)) or (len(levels) > 5 and names_a_measurement(name)):
        return True
    if len(levels) <= 10:
        return False
    if levels[0] in (0, 1) and (np.diff(levels) == 1).all():
        # Classes are numbered so, but so are counts, whose largest values are rare.
        return len(levels) > MOST_CODES and counts[-3:].max() < counts.max() / 20
    return bool((levels % 1).any() or len(levels) > min(MOST_CODES, len(numbers) / 5))


def from_numbers(numbers: Array, name: str, task: Task) -> Labels:
    """The label called `name`, from its `numbers`. Without a `task`, `is_continuous` decides."""
    if task == "regression" or (task is None and is_continuous(numbers, name)):
        if numbers.min() == numbers.max():
            raise ValueError(f'The label "{name}" is {numbers[0]:g} in every row.')
        return numbers.astype(float), ()
    levels, y = np.unique(numbers, return_inverse=True)
    classes = [str(level + 0).removesuffix(".0") for level in levels]  # adding 0 turns −0 into 0
    return from_classes(y, classes, name, task)


def from_classes(y: Array, classes: Sequence[str], name: str, task: Task) -> Labels:
    """The label called `name`, checked against the `task`. `y` holds positions in `classes`."""
    require_choice("task", task, ["classification", "regression", None])
    if task == "regression":
        raise ValueError(f'Regression needs numbers, but the label "{name}" has classes.')
    if len(np.unique(y)) == 1:
        raise ValueError(f'The label "{name}" has only one class, "{classes[y[0]]}". It needs two.')
    if _too_many(len(classes), len(y), len(y) if task else MOST_CLASSES):
        limit = f'More than {MOST_CLASSES} need task="classification".'
        raise ValueError(
            f'The label "{name}" has {len(classes):,} different values in {len(y):,} rows: too '
            f"many for classes. {limit if len(classes) <= len(y) / 2 else 'They must repeat.'}"
        )
    return y, tuple(classes)


def _too_many(classes: int, rows: int, most: int = MOST_CLASSES) -> bool:
    return classes > min(most, max(rows / 2, 2))
