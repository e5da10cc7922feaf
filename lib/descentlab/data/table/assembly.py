"""From columns and a choice of label to the three parts of a data set, and its report."""

import numpy as np

from ...core.datasets import Part
from .cells import quoted
from .columns import Column
from .features import Encoding, fit, why_useless
from .labels import read_classes
from .parts import share_rows
from .report import ColumnReport, Report

MOST_INPUTS = 100_000_000  # rows × features: 400 MB
RARE = 7  # 15% of fewer rows than this is less than one row


def assemble(
    columns: list[Column], label: Column, ignored: list[Column], seed: int, notes: list[str]
) -> tuple[list[Part], tuple[str, ...], Report]:
    """The parts, the names of the features, and the report."""
    y, classes = read_classes(label)
    rows = np.flatnonzero(~np.isnan(label.values))
    fates = dict.fromkeys(ignored, ("left out", "as asked"))
    fates[label] = "label", f"{len(classes)} classes"
    for position, column in enumerate(columns):
        if column not in fates and (why := why_useless(column, column.values[rows], position)):
            fates[column] = "left out", why
    useful = [column for column in columns if column not in fates]
    _require_features(bool(useful), fates)
    shares, about_repeats = share_rows([column.values[rows] for column in useful], y, seed)

    encodings: dict[Column, Encoding] = {}
    for column in useful:
        missing = int(np.isnan(column.values[rows]).sum())
        if encoding := fit(column, column.values[rows[shares[0]]], missing):
            fate = "encoded" if column.kind == "words" else "filled in" if missing else "used"
            encodings[column], fates[column] = encoding, (fate, encoding.detail)
        else:
            fates[column] = "left out", "the same in every training row"
    _require_features(bool(encodings), fates)
    names = tuple(name for encoding in encodings.values() for name in encoding.names)
    if len(rows) * len(names) > MOST_INPUTS:
        raise ValueError(
            f"{len(rows):,} rows of {len(names):,} features are over the limit of {MOST_INPUTS:,} "
            "numbers. Use fewer rows, or name some text columns in `ignore`."
        )
    parts = []
    for share in shares:
        blocks = [
            way.apply(c.values[rows[share]]).astype(np.float32) for c, way in encodings.items()
        ]
        parts.append(Part(np.hstack(blocks), y[share]))

    counts = dict(zip(classes, np.bincount(y).tolist(), strict=True))
    notes = [*notes, about_repeats, _about_rare(counts)]
    lines = tuple(_line(column, *fates[column]) for column in columns)
    total = len(label.values)
    return parts, names, Report(total, total - len(y), counts, lines, tuple(filter(None, notes)))


def _line(column: Column, fate: str, reason: str) -> ColumnReport:
    extra = f"; {column.note}" if column.note and fate != "left out" else ""
    return ColumnReport(column.name, fate, reason + extra)


def _about_rare(counts: dict[str, int]) -> str:
    rare = ", ".join(quoted(name) for name, count in counts.items() if count < RARE)
    return rare and f"Kept, but with too few rows to learn or test well: {rare}."


def _require_features(any_left: bool, fates: dict[Column, tuple[str, str]]) -> None:
    if not any_left:
        reasons = [f" {quoted(c.name)}: {why}." for c, (f, why) in fates.items() if f != "label"]
        raise ValueError(f"No column is left to learn from.{''.join(reasons[:10])}")
