"""Cut text into rows and cells."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.arrays import Array
from .separators import csv_rows, double_the_quotes, find_separator, spaces_to_tabs

MOST_COLUMNS = 5_000
MOST_CELLS = 50_000_000


class Grid(NamedTuple):
    """Every row of a file, whether or not it is data."""

    separator: str
    cells: pd.DataFrame  # as typed; short rows are padded with ""
    lines: Array  # the line of the file on which each row starts
    widths: Array  # how many cells each row was written with
    filled: Array  # how many of those hold anything


def read_grid(text: str, separator: str | None) -> Grid:
    """The cells of `text`. The `separator` is worked out if it is None."""
    if hint := re.match(r'"?sep=([,;\t|])"?[,;\t|]*\n', text):  # Excel's way to name it
        separator, text = separator or hint[1], text[hint.end() - 1 :]
    found = separator or find_separator(text)
    text, separator = (spaces_to_tabs(text), "\t") if found == " " else (text, found)
    text = double_the_quotes(text, separator)
    # pandas pads short rows silently and keeps no line numbers, so measure the rows first.
    lines, widths, filled = np.fromiter(_measure(text, separator), np.dtype((np.int32, 3))).T
    if widths.max() > MOST_COLUMNS or len(widths) * int(widths.max()) > MOST_CELLS:
        raise ValueError(
            f"{len(widths):,} rows of {widths.max():,} columns are over the limit of "
            f"{MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
        )
    # A first row of full width tells pandas how many columns to expect.
    full_row = separator.join("x" * max(widths.max(), 1))
    cells = pd.read_csv(
        io.BytesIO(f"{full_row}\n{text}".encode()),
        sep=separator,
        dtype=object,
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
    )
    return Grid(found, cells.reindex(range(len(lines)), fill_value=""), lines, widths, filled)


def _measure(text: str, separator: str) -> Iterator[tuple[int, int, int]]:
    """Each row's line number, its number of cells, and how many of them are filled."""
    # An empty row is added. If it does not come out last, an unclosed quote has taken it in.
    reader, line = csv_rows(text + "\n\n", separator), 1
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
