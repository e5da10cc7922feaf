"""Recognise row numbers and ids. In a file sorted by its label, they would give the label away."""

import re

import numpy as np

from ...core.arrays import Array
from ..arrays import SAVED_INDEX
from ..labels import names_a_measurement, words_in
from .columns import Column

ID_WORD = re.compile(
    r"(?:user|customer|cust|client|patient|passenger|person|student|employee|emp|subject|sample"
    r"|record|row|case|order|item|product|movie|obj|object|u|uu|gu|p)?id|idx"
)
# These can also be measurements, such as NO for nitric oxide, so their values must not repeat.
COUNTER = re.compile(r"(?:\w+ )?(?:no|nr|num|number)|row|line|obs|case|record|serial|sn|sno|[in]|")


def why_id(column: Column, columns: list[Column]) -> str:
    """Why `column`, one of a table's `columns`, is taken for row numbers or ids. Otherwise ""."""
    values = column.values[~np.isnan(column.values)]
    if column.kind != "numbers" or not len(values) or (values % 1).any() or values.min() < 0:
        return ""
    position, distinct = columns.index(column), len(np.unique(values))
    has_header = any(other.has_name for other in columns)
    if has_header and not any(other.has_name for other in columns[: position + 1]):
        return "row numbers: it comes first and has no name"
    few_values = distinct <= min(10, len(values) / 2)
    if SAVED_INDEX.fullmatch(column.name) and not few_values:
        return "row numbers, by its name"
    if distinct <= len(values) / 2 or len(values) < 6:
        return ""

    words, unique = words_in(column.name), distinct == len(values)
    if any(map(ID_WORD.fullmatch, words[:1] + words[-1:])):
        return "an id, by its name"
    if names_a_measurement(column.name) or column.name == "x":
        return ""
    # R calls its row names X when it reads them back, but X beside Y is a coordinate.
    from_r = re.fullmatch(r"X(\.\d)?", column.name) and all(c.name != "Y" for c in columns)
    counter = from_r or (COUNTER.fullmatch(" ".join(words)) and not re.search(r"\d", column.name))
    if counter and unique and distinct > 10:
        return "row numbers, by its name"
    if _counts_rows(values):
        return "row numbers or ids: whole numbers that repeat less than measurements would"
    hardly_repeats = unique or (values.min() >= 1000 and distinct > 0.9 * len(values))
    if position == 0 and not has_header and hardly_repeats and distinct > 20:
        return "an id: a first column of whole numbers that hardly repeat"
    return ""


def _counts_rows(values: Array) -> bool:
    """Whether whole numbers look like those of rows, which may have been filtered or shuffled."""
    levels, count, steps = np.unique(values), len(values), np.diff(values)
    span, repeats = levels[-1] - levels[0] + 1, count - len(levels)
    # Row numbers may start again from 0 where files were joined.
    if count >= 20 and np.mean(abs(steps) == 1) > 0.9:
        return True
    in_order = (steps >= 0).all() or (steps <= 0).all()
    if span > (100 if in_order else 5) * count:  # so sparse that nothing can be told
        return False
    from_start = levels[0] <= 5 * span / count
    if from_start and not repeats and (span == count or (in_order and count >= 20)):
        return True
    if np.gcd.reduce(np.diff(levels).astype(int)) > 1:
        return False  # a rounded measurement, or an experiment's settings: 200, 205, 210
    # Measurements coincide, as birthdays do: at least this often, if all values are equally likely.
    expected_repeats = count - span * (1 - np.exp(-count / span))
    return bool(expected_repeats > 7 + 4 * repeats)
