"""Find the table in a grid: its names, its rows of data, and the lines that are neither."""

import re
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from .cells import clean, is_word, normalise, quoted
from .grid import Grid
from .header import ColumnProfile, Row

SAMPLE_CELLS = 20_000
TOTAL = re.compile(
    r"(?:grand )?(?:totals?|sum|mean|average|summe|gesamt|totale?|итого|合计|合計):?"
)


class Layout(NamedTuple):
    """Where the table is in a grid, and notes on the lines that were skipped."""

    names: list[str]  # "" where the file gives none
    rows: Array  # positions in the grid
    notes: list[str]


def find_layout(grid: Grid, header: bool | None) -> Layout:
    """The table in `grid`. Whether it has a `header` is worked out if that is None."""
    rows, notes = np.flatnonzero(grid.filled), []

    def note_skipped(row: int, what: str) -> None:
        text = quoted(" ".join(filter(None, _cells(grid, [row])[0])))
        notes.append(f"Line {grid.lines[row]} is {what}, not data: {text}.")

    if not len(rows):
        raise ValueError("The file has separators, but nothing between them.")
    # Start at the first row that has two cells, then take back sparse rows of data above it.
    usual = np.median(grid.filled[rows])
    first = int(np.argmax(grid.filled[rows] >= min(usual, 2)))
    sample = rows[first : first + max(SAMPLE_CELLS // grid.cells.shape[1], 30)]
    cells = _cells(grid, sample)
    profile = ColumnProfile(cells)
    while first and profile.has_known_word((above := _cells(grid, [int(rows[first - 1])]))[0]):
        first, sample, cells = first - 1, np.r_[rows[first - 1], sample], above + cells
    head, start = _find_header(grid, sample, cells, profile, header)
    for index, row in enumerate(rows[: first + start], -first):
        if index != head:
            note_skipped(int(row), "a title" if head is None or index < head else "a second header")
    rows = rows[first + start :]

    while len(rows) and (what := _footer(grid, rows, profile, usual)):
        note_skipped(int(rows[-1]), what)
        rows = rows[:-1]
    if head is None:
        notes.append("No header was found, so the columns are numbered. If wrong: header=True.")
        names = [""] * (int(np.median(grid.widths[rows])) if len(rows) else 0)
    else:
        names = cells[head][: grid.widths[sample[head]]]
        repeats = _rows_equal_to(grid, rows, int(sample[head]))
        if len(repeats):
            notes.append(f"The header comes again, and is skipped, on {_where(grid, repeats)}.")
            rows = np.setdiff1d(rows, repeats)
    if not len(rows):
        raise ValueError("The file has a header, but no rows of data.")
    names = _match_widths(grid, rows, names, notes)
    while names and not names[-1] and not _is_filled(grid, rows, len(names) - 1).any():
        names.pop()  # only a separator at the end of each line
    return Layout(names, rows, notes)


def _find_header(
    grid: Grid, sample: Array, cells: list[Row], profile: ColumnProfile, header: bool | None
) -> tuple[int | None, int]:
    """Where in the sample the header is, if anywhere, and where the data starts."""
    filled, widths = grid.filled[sample], grid.widths[sample]
    fullest, width = np.quantile(filled, 0.75), np.median(widths)

    def is_title(index: int) -> bool:
        sparse = filled[index] <= fullest / 2
        comment = cells[index][0].startswith("#") and widths[index] != width
        narrow = widths[index] < min(width, fullest) and filled[index] < filled[index + 1]
        header_follows = any(map(profile.is_header_like, cells[index + 1 : index + 6]))
        # Spaces cut a title into words, which can be more than the table has columns.
        wide = grid.separator == " " and widths[index] > width
        if wide and is_word(cells[index][0]) and not profile.has_known_word(cells[index]):
            return header_follows or not header
        return bool(comment or (sparse and narrow) or ((sparse or narrow) and header_follows))

    top = 0
    while top < len(sample) - 2 and is_title(top):
        top += 1
    if header is False or (header is None and not profile.is_header(cells[top])):
        return None, top
    start = top + 1
    while start < min(top + 5, len(sample) - 1) and profile.is_header_like(cells[start]):
        start += 1
    return max(range(top, start), key=lambda index: len(set(cells[index]) - {""})), start


def _footer(grid: Grid, rows: Array, profile: ColumnProfile, usual: float) -> str:
    """What the last of `rows` is, if it is not data. A row of data has `usual` filled cells."""
    (cells,) = _cells(grid, rows[-1:])
    position, text = next(((i, cell) for i, cell in enumerate(cells) if cell), (0, ""))
    if TOTAL.fullmatch(normalise(text)):
        column = grid.cells.iloc[:, position].to_numpy()
        if (column == column[rows[-1]]).sum() == 1:
            return "a summary"
    alone = grid.filled[rows[-1]] == 1 and (usual > 2 or grid.widths[rows[-1]] == 1)
    return "a footnote" if alone and not profile.has_known_word(cells) else ""


def _match_widths(grid: Grid, rows: Array, names: Row, notes: list[str]) -> Row:
    """A name for each column, after checking that the rows have as many cells as that."""
    width, widths = len(names), grid.widths[rows]
    for position in range(width, grid.cells.shape[1]):
        long = rows[_is_filled(grid, rows, position)]
        if len(long) == len(rows) and widths.max() == width + 1:
            first = grid.cells.iloc[rows, 0]
            fractions = first.str.fullmatch(r"\s*-?\d*[.,]\d+\s*").mean() > 0.5
            if first.is_unique and not fractions:  # R writes no name above its row names
                notes.append("The header is one name short: the first column is taken to lack it.")
                return ["", *names]
        if len(long):
            raise ValueError(
                f"The table has {width} columns, but there are more cells on {_where(grid, long)}. "
                "Put quotes round any text or number that contains the separator."
                + (
                    ' If tabs only line the cells up, give separator=" ".'
                    * (grid.separator == "\t")
                )
            )
    multiline = np.flatnonzero(np.diff(grid.lines) > 1)
    if len(multiline):
        notes.append(f"A quoted cell runs over several lines, from {_where(grid, multiline)}.")
    short = rows[widths < max((i + 1 for i, name in enumerate(names) if name), default=width)]
    if len(short) and grid.separator == " ":
        raise ValueError(
            f"The table has {width} columns, but there are fewer cells on {_where(grid, short)}. "
            "Spaces do not show which cell is missing: write ? in its place."
        )
    if len(short):
        notes.append(f"Too few cells on {_where(grid, short)}: the last ones count as missing.")
    return names


def _cells(grid: Grid, rows: Array | list[int]) -> list[Row]:
    return [[clean(cell) for cell in row] for row in grid.cells.iloc[rows].to_numpy()]


def _is_filled(grid: Grid, rows: Array, position: int) -> Array:
    return np.array([bool(cell.strip()) for cell in grid.cells.iloc[rows, position].to_numpy()])


def _rows_equal_to(grid: Grid, rows: Array, original: int) -> Array:
    for position in range(grid.cells.shape[1]):
        column = grid.cells.iloc[:, position].to_numpy()
        rows = rows[column[rows] == column[original]]
    return rows


def _where(grid: Grid, rows: Array) -> str:
    more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return f"line {grid.lines[rows[0]]}{more}"
