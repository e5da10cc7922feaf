"""Work out what separates a file's cells, and rewrite the forms that a CSV reader cannot read."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

from .cells import is_number

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
QUOTED = r"""(?<!\S)("[^"\n]*"|'[^'\n]*')(?!\S)"""
GAP_BETWEEN_NUMBERS = re.compile(r"[\d.] {2,}[-+.]?\d")


def csv_rows(text: str, separator: str) -> Any:
    """A `csv.reader` of `text`, whose cells are divided by `separator`."""
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def find_separator(text: str) -> str:
    """The separator that cuts most rows of `text` into the same number of cells."""
    sample = "\n".join(text[:200_000].split("\n")[:200])
    # Commas must win clearly: decimal commas also cut rows evenly.
    scores = {s: _evenness(_rows(sample, s)) * (0.9 if s == "," else 1) for s in "\t;|,"}
    best = max(scores, key=scores.__getitem__)
    spaced = _rows(spaces_to_tabs(sample), "\t")
    if _evenness(spaced) >= 0.6 and (scores[best] < 0.2 or _is_aligned(sample, spaced, best)):
        return " "
    if scores[best] < 0.2:
        raise ValueError(
            "Found only one column: no commas, semicolons, tabs or spaces divide the rows evenly. "
            'A table needs a label and a feature. Give any other separator, as in separator=":".'
        )
    return best


def spaces_to_tabs(text: str) -> str:
    """`text` with one tab for each gap between aligned cells."""

    def convert(text: str, gap: str) -> str:
        stripped = "\n".join(line.strip() for line in text.split("\n"))
        return re.sub(f"{QUOTED}|{gap}", lambda match: match[1] or "\t", stripped)

    # A single space is inside a cell, as in "New York", if the rows come out more even that way.
    gaps = (r"[^\S\n]+", r"[^\S\n]{2,}|\t")
    return convert(text, max(gaps, key=lambda g: _evenness(_rows(convert(text[:50_000], g), "\t"))))


def double_the_quotes(text: str, separator: str) -> str:
    """`text` with "a, b" for 'a, b', unless `separator` then cuts its rows less evenly."""
    mark = re.escape(separator)
    cell = re.compile(rf"(?:^|(?<={mark})) *'([^'\n]*)' *(?={mark}|$)", re.MULTILINE)
    if '"' in text or "'" not in text:
        return text
    doubled = cell.sub(r'"\1"', text)
    before, after = (_evenness(_rows(version, separator)) for version in (text, doubled))
    return doubled if after >= before else text


def _is_aligned(sample: str, spaced: list[list[str]], rival: str) -> bool:
    """Whether spaces separate the cells, although the separator `rival` also cuts the rows."""
    rows = _rows(sample, rival)
    if rival == "\t":  # tabs among spaces, or as many tabs as it takes to line the cells up
        joined = sum(any(map(GAP_BETWEEN_NUMBERS.search, row)) for row in rows)
        lines = [line.strip().split("\t") for line in sample.split("\n") if "\t" in line.strip()]
        same_cells = len({len(line) - line.count("") for line in lines}) == 1
        padded = same_cells and _evenness(lines) < 1 and _evenness(spaced) >= _evenness(rows)
        return joined > len(rows) / 2 or padded

    def only_in_numbers_or_quotes(row: list[str]) -> bool:
        numbers = [cell for cell in row if is_number(cell) and cell.strip(rival) == cell]
        others = [cell for cell in row if cell not in numbers and " " not in cell]
        return len(numbers) > 1 and rival not in "".join(others)

    return sum(map(only_in_numbers_or_quotes, spaced)) > 0.8 * len(spaced)


def _rows(text: str, separator: str) -> list[list[str]]:
    """The first rows that are not blank."""
    try:
        rows = list(islice(csv_rows(text[:200_000], separator), 200))
    except csv.Error:
        return []
    return [row for row in rows if len(row) > 1 or "".join(row).strip()]


def _evenness(rows: list[list[str]]) -> float:
    """The fraction of `rows` that have the commonest number of cells, other than one."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values()) / len(rows) if widths else 0
