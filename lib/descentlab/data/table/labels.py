"""The column of classes: whether it can be one, and which column is most likely meant."""

import re

import numpy as np

from ...core.arrays import Array
from .cells import quoted
from .columns import Column

MOST_CLASSES = 100
MOST_LEVELS = 20  # more different numbers than this are a measurement, unless they count 0, 1, 2…
LIKELY = re.compile(
    r"(?:.*[ _.])?(?:label|class|target|outcome|species|diagnosis|survived|quality|variety|churn)"
    r"|y|category|result",
    re.IGNORECASE,
)


def read_classes(column: Column) -> tuple[Array, tuple[str, ...]]:
    """The class of each row that has one, and the names of the classes."""
    present, name = column.values[~np.isnan(column.values)], quoted(column.name)
    levels, y = np.unique(present, return_inverse=True)
    if not len(levels):
        raise ValueError(f"Column {name} is empty, so it cannot be the label.")
    too_many = len(levels) > min(MOST_CLASSES, max(len(y) / 2, 2))
    if column.kind == "numbers":
        counting = levels[0] in (0, 1) and (np.diff(levels) == 1).all()
        if too_many or (len(levels) > MOST_LEVELS and not counting):
            raise ValueError(
                f"Column {name} is continuous: {len(levels):,} different numbers from "
                f"{levels[0]:g} to {levels[-1]:g}. A label must have a few classes. "
                "Choose another column, or group the numbers into bands."
            )
        classes = tuple(f"{level + 0:.15g}" for level in levels)
    elif too_many:
        raise ValueError(
            f"Column {name} has {len(levels):,} different values in {len(y):,} rows: too many for "
            f"classes. A label may have {MOST_CLASSES}, and needs several rows of each."
        )
    else:
        classes = column.words
    if len(classes) == 1:
        raise ValueError(f"Column {name} has only one class, {quoted(classes[0])}. It needs two.")
    return y, classes


def likely_label(columns: list[Column]) -> Column | None:
    """Of the columns that could be labels: one named like one, else the last, else the first."""

    def merit(column: Column) -> tuple[int, ...]:
        named, words = bool(LIKELY.fullmatch(column.name)), column.kind == "words"
        complete = np.isnan(column.values).mean() < 0.5
        at = columns.index(column)
        return bool(complete), named, at == len(columns) - 1, at == 0, words, at

    for column in sorted(columns, key=merit, reverse=True):
        try:
            read_classes(column)
        except ValueError:
            continue
        return column
    return None
