"""Read each column as numbers, words or dates. Each distinct cell is parsed only once."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Array
from .cells import DATE, MISSING, MISSING_NUMBER, clean, normalise, parse_number, quoted

MOSTLY = 0.9  # with this fraction of numbers, the other cells are mistakes and not categories
FEW_VALUES = 10  # except among so few different values, as in 0, 1, 2, 3+
SAMPLE_SIZE = 200
WITH_UNIT = re.compile(r"[-+−]?[\d.,]*\d\s?((?:[^\W\d_]|°)[^\s\d]{0,9})")

Locate = Callable[[int], str]  # from a row's position to "on line 7" or "in row 5"


@dataclass(frozen=True, eq=False)
class Column:
    """A column after parsing."""

    name: str
    has_name: bool  # False if `name` was made from its position
    kind: str  # "numbers", "words" or "dates"
    values: Array  # numbers, or positions in `words`; NaN where a cell is missing
    words: tuple[str, ...] = ()
    note: str = ""  # what was corrected or assumed
    texts: Array | None = None  # each number as it was written, if they are few enough for classes


def read_columns(
    names: list[str],
    cells: Iterable[pd.Series],
    locate: Locate,
    decimal: str | None,
    usual_decimal: str | None,
    keep_case: bool,
) -> list[Column]:
    """Parse the `cells` of each column. `names` may be empty or repeated; `locate` is for messages.

    `decimal` and `keep_case` are the user's. `usual_decimal` applies if no cell shows the mark.
    """
    counts = Counter(names)
    parsed: list[Column | TextColumn] = []
    for position, (given, series) in enumerate(zip(names, cells, strict=True)):
        name = given if given and counts[given] == 1 else f"{given or 'column'} {position}"
        typed = _from_dtype(name, bool(given), series)
        parsed.append(typed or TextColumn(name, bool(given), series, locate))
    # A column that does not show its decimal mark follows the rest of the table.
    shown = {
        c: {decimal} if decimal else c.decimal_marks() for c in parsed if isinstance(c, TextColumn)
    }
    elsewhere = set().union(*shown.values()) or set(usual_decimal or "")
    return [
        c if isinstance(c, Column) else c.parse(shown[c] or elsewhere, keep_case) for c in parsed
    ]


def _from_dtype(name: str, has_name: bool, series: pd.Series) -> Column | None:
    """A DataFrame's column whose type says what it holds. None for text, which needs parsing."""
    if series.dtype.kind == "m":
        series = series.dt.total_seconds()
    if series.dtype == "float32" and series.nunique() <= SAMPLE_SIZE:
        series = series.astype(str).astype(float)  # or the class 0.1 would be 0.10000000149
    if series.dtype.kind in "iuf":
        return Column(name, has_name, "numbers", _finite(series.to_numpy(float, na_value=np.nan)))
    if series.dtype.kind == "M" or series.dtype == "category":
        codes, words = pd.factorize(series, sort=True)
        kind = "dates" if series.dtype.kind == "M" else "words"
        values = np.where(codes < 0, np.nan, codes)
        return Column(name, has_name, kind, values, tuple(words.astype(str)))
    return None


class TextColumn:
    """The `cells` of a column as text, each read both with a decimal point and with a comma."""

    def __init__(self, name: str, has_name: bool, cells: pd.Series, locate: Locate) -> None:
        self.name, self.has_name, self.locate = name, has_name, locate
        texts = cells.to_numpy(object)
        if pd.api.types.infer_dtype(texts, skipna=False) != "string":  # a DataFrame's objects
            texts = np.where(cells.isna(), "", np.array(list(map(str, texts)), object))
        codes, self.texts = pd.factorize(texts)
        self.codes, self.counts = codes.astype(np.int32), np.bincount(codes)
        self.texts, self.unit = _without_unit(self.texts)
        # pandas reads 2.5 and 2,5 quickly. A plain number's reading with a comma is left for later.
        self.with_point = _plain_numbers(self.texts)
        self.plain = ~np.isnan(self.with_point)
        self.with_comma = np.full(len(self.texts), np.nan)
        rest = (text.strip() for text in self.texts[~self.plain])
        swapped = ["" if text[-4:-3] == "," else text.replace(",", ".") for text in rest]
        self.with_comma[~self.plain] = _plain_numbers(swapped)
        # The others, such as 2,500 or $3, are parsed one at a time.
        self.unreadable = np.zeros(len(self.texts), bool)  # neither a number nor missing
        for i in np.flatnonzero(np.isnan(self.with_point) & np.isnan(self.with_comma)):
            text = clean(self.texts[i])
            if not text[:1].isalpha():  # saves time in a column of names
                self.with_point[i], self.with_comma[i] = (parse_number(text, m) for m in ".,")
            self.unreadable[i] = normalise(text) not in MISSING_NUMBER
        readable = ~(np.isnan(self.with_point) & np.isnan(self.with_comma))
        self.unreadable &= ~readable
        good, bad = self.counts[readable].sum(), self.counts[self.unreadable].sum()
        enough = bad == 0 or (len(self.texts) > FEW_VALUES and good >= MOSTLY * (good + bad))
        self.numeric = bool(good and enough)

    def decimal_marks(self) -> set[str]:
        """The decimal marks that the column must be using: 1,5 shows one, but 1,500 does not."""
        if not self.numeric:
            return set()
        marks = {","} if (np.isnan(self.with_point) & ~np.isnan(self.with_comma)).any() else set()
        candidates = self.texts[~np.isnan(self.with_point)]
        if any("." in text and np.isnan(parse_number(clean(text), ",")) for text in candidates):
            marks.add(".")
        return marks

    def parse(self, marks: set[str], keep_case: bool) -> Column:
        """The finished column. Decimal `marks` settle 1,500; `keep_case` tells a from A."""
        sample = [clean(text) for text in self.texts[:SAMPLE_SIZE]]
        dated = [bool(DATE.fullmatch(t)) for t in sample if normalise(t) not in MISSING_NUMBER]
        if self.numeric and not (dated and all(dated)):
            values, note = self._numbers(marks)
            texts = self.texts[self.codes] if len(self.texts) <= SAMPLE_SIZE else None
            return Column(self.name, self.has_name, "numbers", values[self.codes], (), note, texts)
        values, words, note = self._words(keep_case)
        kind = "dates" if dated and np.mean(dated) >= MOSTLY else "words"
        return Column(self.name, self.has_name, kind, values[self.codes], words, note)

    def _numbers(self, marks: set[str]) -> tuple[Array, str]:
        point, comma, notes = self.with_point, self.with_comma, []
        if self.unit:
            notes.append(f"in {quoted(self.unit)}")
        if marks != {"."}:  # then 1.234 may mean 1234
            for i in np.flatnonzero(self.plain):
                if "." in self.texts[i]:
                    comma[i] = parse_number(self.texts[i].strip(), ",")
        first, second = (comma, point) if marks == {","} else (point, comma)
        ambiguous = abs(point - comma) > 1e-9 * abs(point)
        if ambiguous.any():
            if len(marks) != 1:
                raise ValueError(
                    f"In column {quoted(self.name)}, {self._example(ambiguous)} could have a "
                    'decimal point or a decimal comma. Say which: decimal="." or decimal=",".'
                )
            notes.append(f"{self._example(ambiguous)} is read as {first[ambiguous.argmax()]:.12g}")
        if self.unreadable.any():
            count, example = self.counts[self.unreadable].sum(), self._example(self.unreadable)
            notes.append(f"{count:,} not readable as numbers, first {example}")
        return np.where(np.isnan(first), second, first), "; ".join(notes)

    def _words(self, keep_case: bool) -> tuple[Array, tuple[str, ...], str]:
        texts = [clean(text) for text in self.texts]
        forms = (normalise(text, keep_case) for text in texts)
        keys = [None if form.casefold() in MISSING else form for form in forms]
        shown: dict[Any, str] = {}
        note = ""
        for i in np.argsort(-self.counts, kind="stable"):  # the commonest spelling stands for all
            if keys[i] is not None and shown.setdefault(keys[i], texts[i]) != texts[i] and not note:
                note = f"spellings joined, as {quoted(texts[i])} to {quoted(shown[keys[i]])}"
        position = {word: i for i, word in enumerate(sorted(shown))}
        values = np.array([position.get(word, np.nan) for word in keys], float)
        return values, tuple(shown[word] for word in position), note

    def _example(self, which: Array) -> str:
        row = int(which[self.codes].argmax())
        return f"{quoted(clean(self.texts[self.codes[row]]))} {self.locate(row)}"


def _without_unit(texts: Array) -> tuple[Array, str]:
    """If the distinct `texts` are like "3.5 kg" and "12 kg": their numbers, and the unit."""
    matches = [WITH_UNIT.fullmatch(text.strip()) for text in texts[:SAMPLE_SIZE]]
    units = Counter(match[1] for match in matches if match)
    for unit, count in units.most_common(1):
        if count > FEW_VALUES and count >= MOSTLY * len(matches):
            return np.array([text.strip().removesuffix(unit) for text in texts], object), unit
    return texts, ""


def _plain_numbers(texts: Array | list[str]) -> Array:
    return _finite(np.array(pd.to_numeric(texts, errors="coerce"), float))


def _finite(numbers: Array) -> Array:
    return np.where(np.isfinite(numbers), numbers, np.nan)
