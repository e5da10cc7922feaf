"""Turn a column into a network's inputs. Every statistic comes from the training rows alone."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from .columns import FEW_VALUES, Column

MOST_CATEGORIES = 50
LARGEST_Z = 1e4  # in standard deviations: an outlier must not overflow float32


class Encoding(NamedTuple):
    """How a column becomes features: standardised, or one-hot if it has `categories`."""

    names: list[str]
    description: str
    mean: float = 0.0
    std: float = 1.0
    fill: float = 0.0
    categories: Array | None = None

    def apply(self, values: Array) -> Array:
        """A row of features for each of the column's `values`."""
        if self.categories is not None:
            return np.nan_to_num(values, nan=-1)[:, None] == self.categories
        with np.errstate(over="ignore"):
            scaled = (np.nan_to_num(values, nan=self.fill) - self.mean) / self.std
        return scaled.clip(-LARGEST_Z, LARGEST_Z).astype(np.float32)[:, None]


def why_unusable(column: Column, values: Array) -> str:
    """Why a network could learn nothing from these `values` of `column`. Otherwise ""."""
    present = values[~np.isnan(values)]
    distinct = len(np.unique(present))
    if not distinct:
        return "empty"
    if distinct == 1 and (column.kind == "numbers" or len(present) == len(values)):
        return "the same in every row"
    if column.kind == "dates":
        return "dates"
    hardly_repeats = distinct > max(len(present) / 2, min(FEW_VALUES, len(present) - 1), 2)
    if column.kind == "words" and hardly_repeats:
        return f"text or an id: {distinct:,} different values in {len(present):,} rows"
    return ""


def fit_encoding(column: Column, training: Array, missing: int) -> Encoding | None:
    """How to encode `column`, which has `missing` gaps. None if its `training` values are equal."""
    if column.kind == "numbers":
        return _fit_numbers(column.name, training, missing)
    codes, counts = np.unique(np.nan_to_num(training, nan=-1), return_counts=True)
    if len(codes) == 1:
        return None
    kept = np.sort(codes[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]])
    names = [f"{column.name} = {column.words[int(c)] if c >= 0 else '(missing)'}" for c in kept]
    description = f"one-hot, {len(kept)} categories"
    if rare := len(column.words) - (kept >= 0).sum():
        description += f"; {rare:,} rarer, shown as all zeros"
    if missing:
        own = ", a category of their own" if kept[0] < 0 else ""
        description += f"; {missing:,} missing{own}"
    return Encoding(names, description, categories=kept)


def _fit_numbers(name: str, training: Array, missing: int) -> Encoding | None:
    present = training[~np.isnan(training)]
    if not len(present) or present.min() == present.max():
        return None
    size = abs(present).max()  # work in this unit, or the squares of huge numbers overflow
    median = np.median(present / size)
    filled = np.nan_to_num(training / size, nan=median)
    description = "numbers, standardised"
    if missing:
        description += f"; {missing:,} missing, set to the median, {median * size:.6g}"
    return Encoding([name], description, filled.mean() * size, filled.std() * size, median * size)
