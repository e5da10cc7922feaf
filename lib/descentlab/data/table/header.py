"""Tell a row of column names from a row of data, by comparing it with the rows below."""

from collections import Counter
from itertools import pairwise

from .cells import MISSING, is_number, is_word, normalise, parse_number

Row = list[str]

SAMPLE_SIZE = 40  # enough cells to tell a column of numbers from one of words


class ColumnProfile:
    """Which columns of the first `rows` hold numbers, and which repeat a few words."""

    def __init__(self, rows: list[Row]) -> None:
        self.numeric: list[int] = []
        self.categorical: dict[int, Counter[str]] = {}  # columns that repeat a few words
        for position, cells in enumerate(zip(*rows, strict=True)):
            last = [cell for cell in cells if cell][-SAMPLE_SIZE:]
            numbers, words = sum(map(is_number, last)), sum(map(is_word, last))
            if numbers > words:
                self.numeric.append(position)
                continue
            counts = Counter(normalise(cell) for cell in cells)
            if words and len(counts) <= 0.7 * len(cells):
                self.categorical[position] = counts

    def is_header(self, row: Row) -> bool:
        """Whether `row`, which is one of the profiled rows, holds names rather than data."""
        words, numbers, new, known = self._evidence(row)
        if words and words >= len(numbers):
            return known <= new or words > 1
        if known:
            return new > known and not numbers
        if len(numbers) > 1 and len({round(b - a, 9) for a, b in pairwise(numbers)}) == 1:
            # Evenly spaced names: years, wavelengths, or the 0, 1, 2 that pandas writes.
            from_pandas = numbers[:2] == [0, 1] and (len(numbers) > 2 or not row[0])
            return numbers[0] < numbers[1] and bool(new or words or from_pandas)
        return bool(words or (new and not numbers) or not (self.numeric or self.categorical))

    def is_header_like(self, row: Row) -> bool:
        """Whether a `row` next to the header has words, such as units, where numbers belong."""
        _, numbers, _, known = self._evidence(row)
        has_text = any(normalise(row[position]) not in MISSING for position in self.numeric)
        return has_text and not numbers and not known

    def has_known_word(self, row: Row) -> bool:
        """Whether `row`, however sparse, has a word that other rows have in that place."""
        return self._evidence(row)[3] > 0

    def _evidence(self, row: Row) -> tuple[int, list[float], int, int]:
        """In numeric columns: how many words `row` has, and its numbers.

        In categorical columns: how many of its words no other row has, and how many others do.
        """
        cells = [row[position] for position in self.numeric]
        seen = [
            counts[normalise(row[position])] > 1
            for position, counts in self.categorical.items()
            if normalise(row[position]) not in MISSING
        ]
        numbers = [parse_number(cell, ".") for cell in cells if is_number(cell)]
        return sum(map(is_word, cells)), numbers, seen.count(False), seen.count(True)
