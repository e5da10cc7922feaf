"""Read each column as numbers, words or dates. Each distinct cell is looked at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Array
from .cells import DATE, MISSING, NO_NUMBER, clean, key, number, quoted

MOSTLY = 0.9  # with this share of numbers, the other cells are mistakes and not categories
FEW = 10  # except among so few values, as in 0, 1, 2, 3+
SAMPLE = 200


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: str  # "numbers", "words" or "dates"
    values: Array  # numbers, or positions in `words`; NaN where a cell is missing
    words: tuple[str, ...] = ()
    note: str = ""  # what was put right
    named: bool = True  # whether the name is the file's own


class Cells:
    """A column as typed, with each distinct cell read both with a decimal point and a comma."""

    def __init__(self, name: str, cells: Array, lines: Array) -> None:
        self.name, self.lines = name, lines
        codes, self.texts = pd.factorize(cells)
        self.codes, self.counts = codes.astype(np.int32), np.bincount(codes)
        self.point = _plain_numbers(self.texts)
        self.plain = ~np.isnan(self.point)
        self.comma = np.full(len(self.texts), np.nan)  # for now, only where it is not plain
        rest = (text.strip() for text in self.texts[~self.plain])
        swapped = ["" if text[-4:-3] == "," else text.replace(",", ".") for text in rest]
        self.comma[~self.plain] = _plain_numbers(swapped)
        self.strange = np.zeros(len(self.texts), bool)  # neither a number nor missing
        # pandas has read 2.5 and 2,5 quickly. The rest, as 2,500 or $3, needs a closer look.
        for i in np.flatnonzero(np.isnan(self.point) & np.isnan(self.comma)):
            text = clean(self.texts[i])
            if not text[:1].isalpha():  # a column of names has no need of one
                self.point[i], self.comma[i] = number(text, "."), number(text, ",")
            self.strange[i] = key(text) not in NO_NUMBER
        readable = ~(np.isnan(self.point) & np.isnan(self.comma))
        self.strange &= ~readable
        good, bad = self.counts[readable].sum(), self.counts[self.strange].sum()
        enough = bad == 0 or (len(self.texts) > FEW and good >= MOSTLY * (good + bad))
        self.numeric = bool(good and enough)

    def marks(self) -> set[str]:
        """The decimal marks that the column must be using: 1,5 shows one, but 1,500 does not."""
        if not self.numeric:
            return set()
        found = {","} if (np.isnan(self.point) & ~np.isnan(self.comma)).any() else set()
        candidates = self.texts[~np.isnan(self.point)]
        if any("." in text and np.isnan(number(clean(text), ",")) for text in candidates):
            found.add(".")
        return found

    def column(self, named: bool, marks: set[str], separator: str, keep_case: bool) -> Column:
        """`marks` are the decimal marks to go by, if the column has cells that could use either."""
        sample = [clean(text) for text in self.texts[:SAMPLE]]
        dated = [bool(DATE.fullmatch(text)) for text in sample if key(text) not in NO_NUMBER]
        if self.numeric and not (dated and all(dated)):
            values, note = self._numbers(marks, separator)
            return Column(self.name, "numbers", values[self.codes], (), note, named)
        values, words, note = self._words(keep_case)
        kind = "dates" if dated and np.mean(dated) >= MOSTLY else "words"
        return Column(self.name, kind, values[self.codes], words, note, named)

    def _numbers(self, marks: set[str], separator: str) -> tuple[Array, str]:
        point, comma, notes = self.point, self.comma, []
        if marks != {"."}:  # only now can 1.234 be more than a thousand
            for i in np.flatnonzero(self.plain):
                comma[i] = number(self.texts[i].strip(), ",") if "." in self.texts[i] else np.nan
        doubtful = abs(point - comma) > 1e-9 * abs(point)
        if doubtful.any():
            if len(marks) != 1 and (marks or separator != ","):
                raise ValueError(
                    f"In column {quoted(self.name)}, {self._example(doubtful)} could have a "
                    'decimal point or a decimal comma. Say which: decimal="." or decimal=",".'
                )
            meant = (comma if marks == {","} else point)[doubtful.argmax()]
            notes.append(f"{self._example(doubtful)} is read as {meant:.12g}")
        if self.strange.any():
            count = self.counts[self.strange].sum()
            notes.append(f"{count:,} not readable as numbers, first {self._example(self.strange)}")
        first, second = (comma, point) if marks == {","} else (point, comma)
        return np.where(np.isnan(first), second, first), "; ".join(notes)

    def _words(self, keep_case: bool) -> tuple[Array, tuple[str, ...], str]:
        texts = [clean(text) for text in self.texts]
        keys = [None if key(text) in MISSING else key(text, keep_case) for text in texts]
        shown: dict[Any, str] = {}
        note = ""
        for i in np.argsort(-self.counts, kind="stable"):  # the commonest spelling stands for all
            if keys[i] is not None and shown.setdefault(keys[i], texts[i]) != texts[i]:
                note = (
                    note or f"spellings joined, as {quoted(texts[i])} to {quoted(shown[keys[i]])}"
                )
        position = {word: i for i, word in enumerate(sorted(shown))}
        values = np.array([position.get(word, np.nan) for word in keys], float)
        return values, tuple(shown[word] for word in position), note

    def _example(self, which: Array) -> str:
        row = which[self.codes].argmax()
        return f"{quoted(clean(self.texts[self.codes[row]]))} on line {self.lines[row]}"


def _plain_numbers(texts: Array | list[str]) -> Array:
    numbers = np.array(pd.to_numeric(texts, errors="coerce"), float)
    return np.where(np.isinf(numbers), np.nan, numbers)
