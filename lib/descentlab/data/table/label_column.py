"""Read a column as the label, and guess which column is meant to be the label."""

import re
from contextlib import suppress

import numpy as np

from ..labels import MOST_CODES, Labels, Task, from_classes, from_numbers, is_continuous
from .cells import clean, quoted
from .columns import Column
from .ids import why_id

LABEL_NAME = re.compile(
    r"(?:.*[ _.])?(?:label|class|target|outcome|species|diagnosis|survived|quality|variety|churn)"
    r"|y|category|result",
    re.IGNORECASE,
)


def read_label(column: Column, task: Task) -> Labels:
    """y for the rows in which `column` has a value, and the classes. `task` may overrule."""
    present = ~np.isnan(column.values)
    values = column.values[present]
    if not len(values):
        raise ValueError(f"Column {quoted(column.name)} is empty, so it cannot be the label.")
    if column.kind != "numbers":
        return from_classes(values.astype(int), column.words, column.name, task)
    if column.texts is None or task == "regression" or not (values % 1).any():
        return from_numbers(values, column.name, task)

    # As codes, 1.1 and 1.10 differ, so the number of decimals tells classes apart as well.
    decimals = np.where(values % 1, [_decimals(text) for text in column.texts[present]], 0)
    codes, y = np.unique(np.column_stack([values, decimals]), axis=0, return_inverse=True)
    told_apart = len(np.unique(values)) < len(codes) <= min(MOST_CODES, len(values) / 5)
    if task is None and is_continuous(y if told_apart else values, column.name):
        return from_numbers(values, column.name, "regression")
    classes = [f"{value:.{int(n)}f}" if n else f"{value + 0:.15g}" for value, n in codes]
    return from_classes(y.ravel(), classes, column.name, task)


def _decimals(text: str) -> int:
    match = re.search(r"[.,](\d+)$", clean(text))
    return len(match[1]) if match else 0


def likely_label(columns: list[Column]) -> Column | None:
    """The likeliest label among `columns`: one of classes, or else a continuous one.

    Of several, it is one that is named like a label, or else the last, or else the first.
    """
    candidates = [column for column in columns if not why_id(column, columns)]
    ranks = {}
    for position, column in enumerate(candidates):
        with suppress(ValueError):  # it cannot be a label
            has_classes = bool(read_label(column, None)[1])
            ranks[column] = (
                has_classes,
                np.isnan(column.values).mean() < 0.5,
                bool(LABEL_NAME.fullmatch(column.name)),
                column is candidates[-1],
                has_classes and position == 0,
                column.kind == "words",
                position,
            )
    return max(ranks, key=ranks.__getitem__, default=None)
