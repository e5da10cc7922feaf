"""Tell a row of column names from a row of data, by comparing it with the rows below."""

from collections import Counter
from itertools import pairwise

from .cells import MISSING, is_number, is_word, key, number

Row = list[str]

SAMPLE = 40  # enough cells to tell a column of numbers from one of words


class Body:
    """What the first rows of data look like, column by column."""

    def __init__(self, rows: list[Row]) -> None:
        self.numeric: list[int] = []
        self.kinds: dict[int, Counter[str]] = {}  # columns that repeat a few words
        for position, cells in enumerate(zip(*rows, strict=True)):
            late = [cell for cell in cells if cell][-SAMPLE:]
            numbers, words = sum(map(is_number, late)), sum(map(is_word, late))
            if numbers > words:
                self.numeric.append(position)
                continue
            counts = Counter(key(cell) for cell in cells)
            if words and len(counts) <= 0.7 * len(cells):
                self.kinds[position] = counts

    def is_header(self, row: Row) -> bool:
        """For a row that is itself one of the rows."""
        words, numbers, strangers, regulars = self._evidence(row)
        if words and words >= len(numbers):
            return regulars <= strangers or words > 1
        if regulars:
            return strangers > regulars and not numbers
        if len(numbers) > 1 and len({round(b - a, 9) for a, b in pairwise(numbers)}) == 1:
            # Years or wavelengths as names, or the 0, 1, 2 that pandas writes.
            counts = len(numbers) > 2 and numbers[:2] == [0, 1]
            return numbers[0] < numbers[1] and bool(strangers or words or counts)
        return bool(words or (strangers and not numbers) or not (self.numeric or self.kinds))

    def is_caption(self, row: Row) -> bool:
        """Whether a row next to the header has words, such as units, where numbers belong."""
        _, numbers, _, regulars = self._evidence(row)
        said = any(key(row[position]) not in MISSING for position in self.numeric)
        return said and not numbers and not regulars

    def is_familiar(self, row: Row) -> bool:
        """Whether a row, however sparse, has a word that other rows have in that place."""
        return self._evidence(row)[3] > 0

    def _evidence(self, row: Row) -> tuple[int, list[float], int, int]:
        cells = [row[position] for position in self.numeric]
        seen = [
            counts[key(row[position])] > 1
            for position, counts in self.kinds.items()
            if key(row[position]) not in MISSING
        ]
        numbers = [number(cell, ".") for cell in cells if is_number(cell)]
        return sum(map(is_word, cells)), numbers, seen.count(False), seen.count(True)
