"""Cut text into rows and cells."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...core.arrays import Array

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
MOST_COLUMNS = 5_000
MOST_CELLS = 50_000_000


class Grid(NamedTuple):
    cells: pd.DataFrame  # as typed; short rows are padded with ""
    lines: Array  # the line of the file on which each row starts
    widths: Array  # how many cells each row was written with
    filled: Array  # how many of those hold anything


def find_separator(text: str) -> str:
    """The one that cuts most rows into the same number of cells."""

    def agreement(separator: str) -> float:
        try:
            rows = list(islice(_reader(text[:200_000], separator), 200))
        except csv.Error:
            return 0
        widths = [len(row) for row in rows if len(row) > 1 or "".join(row).strip()]
        usual = Counter(width for width in widths if width > 1).most_common(1)
        return usual[0][1] / len(widths) if usual else 0

    # Commas must win clearly: decimal commas also cut rows evenly.
    scores = {mark: agreement(mark) * (0.9 if mark == "," else 1) for mark in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < 0.2:
        raise ValueError(
            "Found only one column: no commas, semicolons or tabs divide the rows. A table needs "
            'a label and a feature. For another separator, give it, as in separator=" ".'
        )
    return best


def read_grid(text: str, separator: str) -> Grid:
    # pandas pads short rows without a word and keeps no line numbers, so measure the rows first.
    lines, widths, filled = np.fromiter(_measure(text, separator), np.dtype((np.int32, 3))).T
    if widths.max() > MOST_COLUMNS or len(widths) * int(widths.max()) > MOST_CELLS:
        raise ValueError(
            f"{len(widths):,} rows of {widths.max():,} columns are over the limit of "
            f"{MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
        )
    # A first row of full width tells pandas how many columns to expect.
    ruler = separator.join("x" * max(widths.max(), 1))
    cells = pd.read_csv(
        io.BytesIO(f"{ruler}\n{text}".encode()),
        sep=separator,
        dtype=object,
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
    )
    return Grid(cells.reindex(range(len(lines)), fill_value=""), lines, widths, filled)


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _measure(text: str, separator: str) -> Iterator[tuple[int, int, int]]:
    # An open quote swallows what follows it, and so the empty row added here goes missing.
    reader, line = _reader(text + "\n\n", separator), 1
    previous = None
    try:
        for row in reader:
            if previous:
                yield previous
            previous = line, len(row), len(row) - list(map(str.strip, row)).count("")
            if reader.line_num > line and any(_holds_rows(c, separator, len(row)) for c in row):
                raise csv.Error
            line = reader.line_num + 1
        if previous and previous[1]:
            line = previous[0]
            raise csv.Error
    except csv.Error:
        raise ValueError(f'Line {line} opens a quote (") and does not close it.') from None


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    """Whether a cell of several lines is really rows, caught between two stray quotes."""
    inner = cell.split("\n")[1:-1]
    return width > 2 and bool(inner) and all(s.count(separator) == width - 1 for s in inner)
