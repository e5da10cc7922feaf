"""Turn a column into a network's inputs. Every statistic comes from the training rows alone."""

import re
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from .columns import FEW, Column

MOST_CATEGORIES = 50
FARTHEST = 1e4  # in standard deviations: a wild value must not overflow float32
ID = re.compile(r"(?:.*[ _.-])?id|id[ _].*|index|idx|row ?number|unnamed: \d+|n[or]\.?|#", re.I)


class Encoding(NamedTuple):
    """One standardised number a row or, given `categories`, a 1 under the row's category."""

    names: list[str]
    detail: str
    centre: float = 0.0
    spread: float = 1.0
    fill: float = 0.0
    categories: Array | None = None

    def apply(self, values: Array) -> Array:
        if self.categories is not None:
            return np.nan_to_num(values, nan=-1)[:, None] == self.categories
        with np.errstate(over="ignore"):
            scaled = (np.nan_to_num(values, nan=self.fill) - self.centre) / self.spread
        return scaled.clip(-FARTHEST, FARTHEST)[:, None]


@np.errstate(over="ignore")
def why_useless(column: Column, values: Array, position: int) -> str:
    """Why a network could learn nothing from these values of the column, if that is so."""
    present = values[~np.isnan(values)]
    distinct = len(np.unique(present))
    if not distinct:
        return "empty"
    if distinct == 1 and (column.kind == "numbers" or len(present) == len(values)):
        return "the same in every row"
    if column.kind == "dates":
        return "dates"
    if distinct <= max(len(present) / 2, min(FEW, len(present) - 1), 2):
        return ""
    if column.kind == "words":
        return f"text or an id: {distinct:,} different values in {len(present):,} rows"
    if (present % 1).any():
        return ""
    # "userid" is an id, but "lipid" is not: such a name counts only if no value repeats.
    if ID.fullmatch(column.name) or (
        column.name.lower().endswith("id") and distinct == len(values)
    ):
        return "an id, by its name"
    if len(values) >= 20 and (np.diff(column.values) == 1).mean() > 0.9:
        return "an id: it counts the rows"
    serial = present.min() >= 1000 or distinct == len(present) == np.ptp(present) + 1
    if position == 0 and not column.named and serial and distinct > max(0.9 * len(present), 20):
        return "an id: a first column of whole numbers that hardly repeat"
    return ""


def fit(column: Column, training: Array, missing: int) -> Encoding | None:
    """How to encode the column, given its training values. None if they are all alike."""
    if column.kind == "numbers":
        return _fit_numbers(column.name, training, missing)
    codes, counts = np.unique(np.nan_to_num(training, nan=-1), return_counts=True)
    if len(codes) == 1:
        return None
    kept = np.sort(codes[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]])
    names = [f"{column.name} = {column.words[int(c)] if c >= 0 else '(missing)'}" for c in kept]
    detail = f"one-hot, {len(kept)} categories"
    if rare := len(column.words) - (kept >= 0).sum():
        detail += f"; {rare:,} rarer, shown as all zeros"
    if missing:
        detail += f"; {missing:,} missing" + (", a category of their own" if kept[0] < 0 else "")
    return Encoding(names, detail, categories=kept)


def _fit_numbers(name: str, training: Array, missing: int) -> Encoding | None:
    present = training[~np.isnan(training)]
    if not len(present) or present.min() == present.max():
        return None
    size = abs(present).max()  # work in this unit, or the squares of huge numbers overflow
    median = np.median(present / size)
    filled = np.nan_to_num(training / size, nan=median)
    detail = "numbers, standardised"
    if missing:
        detail += f"; {missing:,} missing, set to the median, {median * size:.6g}"
    return Encoding([name], detail, filled.mean() * size, filled.std() * size, median * size)
