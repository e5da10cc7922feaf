"""From columns and a choice of label to a data set and its report."""

import numpy as np

from ...core.arrays import Array
from ...core.datasets import Part
from ..labels import Task
from ..splits import split_examples
from .cells import quoted
from .columns import Column
from .features import Encoding, fit_encoding, why_unusable
from .ids import why_id
from .label_column import read_label
from .report import ColumnReport, TableDataset, TableReport

MOST_INPUTS = 100_000_000  # rows × features: 400 MB
RARE_CLASS = 7  # 15% of fewer rows than this is less than one row

Fates = dict[Column, tuple[str, str]]  # what became of each column, and why


def assemble(
    name: str,
    columns: list[Column],
    label: Column,
    ignored: list[Column],
    included: list[Column],
    seed: int,
    task: Task,
    notes: list[str],
) -> TableDataset:
    """The data set called `name`, made of `columns`. Its report starts with the given `notes`.

    `label`, `ignored` and `included` are among the columns. `seed` and `task` are the user's.
    """
    y, classes = read_label(label, task)
    rows = np.flatnonzero(~np.isnan(label.values))
    fates: Fates = dict.fromkeys(ignored, ("left out", "as asked"))
    span = f"regression, on numbers from {y.min():g} to {y.max():g}"
    fates[label] = "label", f"{len(classes)} classes" if classes else span
    for column in columns:
        if column in included and column in fates:
            raise ValueError(f"{quoted(column.name)} is in `include`, but is ignored or the label.")
        if column in included or column in fates:
            continue
        if why := why_unusable(column, column.values[rows]) or why_id(column, columns):
            fates[column] = "left out", why
    usable = [column for column in columns if column not in fates]
    _require_features(bool(usable), fates)
    raw = np.column_stack([column.values[rows] for column in usable])
    splits, about_duplicates = split_examples(raw, y, seed)
    del raw  # frees its memory for the encoded features

    encodings: dict[Column, Encoding] = {}
    for column in usable:
        missing = int(np.isnan(column.values[rows]).sum())
        if encoding := fit_encoding(column, column.values[rows[splits[0]]], missing):
            fate = "encoded" if column.words else "filled in" if missing else "used"
            encodings[column], fates[column] = encoding, (fate, encoding.description)
        else:
            fates[column] = "left out", "the same in every training row"
    _require_features(bool(encodings), fates)
    features = tuple(feature for encoding in encodings.values() for feature in encoding.names)
    if len(rows) * len(features) > MOST_INPUTS:
        raise ValueError(
            f"{len(rows):,} rows of {len(features):,} features are over the limit of "
            f"{MOST_INPUTS:,} numbers. Use fewer rows, or name some text columns in `ignore`."
        )

    def part(split: Array) -> Part:
        blocks = [encoding.apply(c.values[rows[split]]) for c, encoding in encodings.items()]
        return Part(np.hstack(blocks, dtype=np.float32), y[split])

    counts = dict(zip(classes, np.bincount(y).tolist(), strict=True)) if classes else {}
    report = TableReport(
        rows=len(label.values),
        unlabelled=len(label.values) - len(y),
        classes=counts,
        columns=tuple(_column_report(column, *fates[column]) for column in columns),
        notes=tuple(filter(None, [*notes, about_duplicates, _about_rare_classes(counts)])),
    )
    train, validation, test = map(part, splits)
    return TableDataset(
        name, train, validation, test, classes, features=features, label=label.name, report=report
    )


def _column_report(column: Column, fate: str, reason: str) -> ColumnReport:
    extra = f"; {column.note}" if column.note and fate != "left out" else ""
    return ColumnReport(column.name, fate, reason + extra)


def _about_rare_classes(counts: dict[str, int]) -> str:
    rare = ", ".join(quoted(name) for name, count in counts.items() if count < RARE_CLASS)
    return rare and f"Kept, but with too few rows to learn or test well: {rare}."


def _require_features(any_left: bool, fates: Fates) -> None:
    if not any_left:
        reasons = [f" {quoted(c.name)}: {why}." for c, (f, why) in fates.items() if f != "label"]
        advice = " To use a column all the same, name it in `include`." if reasons else ""
        raise ValueError(f"No column is left to learn from.{''.join(reasons[:10])}{advice}")
