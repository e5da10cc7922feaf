"""A file, read once. Any of its columns can then be tried as the label."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path

from ...core.arrays import require_count
from .assembly import assemble
from .cells import clean, key, quoted
from .columns import Cells, Column
from .grid import SEPARATORS, find_separator, read_grid
from .labels import likely_label
from .layout import distinct_names, find_layout
from .report import TableDataset
from .source import Source, read_text


class Table:
    def __init__(
        self,
        source: Source,
        name: str | None,
        separator: str | None,
        decimal: str | None,
        header: bool | None,
        encoding: str | None,
        keep_case: bool,
    ) -> None:
        _check_options(separator, decimal, header)
        options = {"separator": separator, "decimal": decimal, "header": header}
        options |= {"encoding": encoding, "keep_case": keep_case or None}
        self._options = {option: value for option, value in options.items() if value is not None}
        self._path, text, found = read_text(source, name, encoding)
        self.name = Path(self._path).name

        if hint := re.match(r'"?sep=([,;\t|])"?[,;\t|]*\n', text):  # Excel's way of saying it
            separator, text = separator or hint[1], text[hint.end() - 1 :]
        separator = separator or find_separator(text)
        grid = read_grid(text, separator)
        names, rows, notes = find_layout(grid, header)
        how = f"Read as {found}, separated by {SEPARATORS.get(separator, repr(separator))}."
        if not encoding and not found.startswith("utf"):
            how += ' If letters look wrong, save as "CSV UTF-8" or give the encoding.'
        self._notes, self.rows = [how, *notes], len(rows)

        lines = grid.lines[rows]
        typed = [
            Cells(title, grid.cells.iloc[:, position].to_numpy()[rows], lines)
            for position, title in enumerate(distinct_names(names))
        ]
        # A column that does not show its decimal mark goes by the rest of the file.
        own = [{decimal} if decimal else cells.marks() for cells in typed]
        self._columns = [
            cells.column(bool(title), marks or set().union(*own), separator, keep_case)
            for cells, marks, title in zip(typed, own, names, strict=True)
        ]
        self.columns = tuple(column.name for column in self._columns)

    @cached_property
    def likely_label(self) -> str | None:
        """A guess at the column of classes. None if no column could be one."""
        column = likely_label(self._columns)
        return column.name if column else None

    def dataset(
        self, label: str | int | None, *, ignore: Sequence[str | int] = (), seed: int = 0
    ) -> TableDataset:
        require_count("seed", seed, least=0)
        if label is None:
            guess = f" Perhaps label={_code(self.likely_label)}." if self.likely_label else ""
            raise ValueError(f"Say which column is the label.{guess} {self._listing()}")
        chosen = self._find(label)
        ignored = [self._find(c) for c in ([ignore] if isinstance(ignore, str | int) else ignore)]
        parts, features, report = assemble(self._columns, chosen, ignored, seed, self._notes)
        choices = {"ignore": [column.name for column in ignored], "seed": int(seed)}
        arguments = {"label": chosen.name, **{k: v for k, v in choices.items() if v}}
        given = ", ".join(f"{k}={_code(v)}" for k, v in (arguments | self._options).items())
        train, validation, test = parts
        return TableDataset(
            self.name,
            train,
            validation,
            test,
            tuple(report.classes),
            features=features,
            report=report,
        ).made_by(f"dl.read_table({_code(self._path)}, {given})")

    def __repr__(self) -> str:
        return f"{self.name}: {self.rows:,} rows. {self._listing()}"

    def _find(self, wanted: object) -> Column:
        count = len(self._columns)
        if isinstance(wanted, Integral) and not isinstance(wanted, bool):
            if not -count <= int(wanted) < count:
                raise ValueError(f"There is no column {wanted}: they count from 0 to {count - 1}.")
            return self._columns[int(wanted)]
        if not isinstance(wanted, str):
            raise ValueError(f"Give a column's name or its position from 0, not {wanted!r}.")
        found = [column for column in self._columns if column.name == wanted]
        found = found or [c for c in self._columns if _loosely(c.name) == _loosely(wanted)]
        if len(found) != 1:
            amount = "Several columns are" if found else "No column is"
            raise ValueError(f"{amount} called {quoted(wanted)}. {self._listing()}")
        return found[0]

    def _listing(self) -> str:
        more = f" and {len(self.columns) - 40:,} more" if len(self.columns) > 40 else ""
        return f"The columns are {', '.join(map(quoted, self.columns[:40]))}{more}."


def _check_options(separator: object, decimal: object, header: object) -> None:
    one_sign = isinstance(separator, str) and re.fullmatch(r"[\t !#-/:-@\[-`{-~]", separator)
    if separator is not None and not one_sign:
        raise ValueError(f'separator must be one sign, such as ";", not {separator!r}.')
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if header is not None and not isinstance(header, bool):
        raise ValueError(f"header must be True or False, not {header!r}.")


def _loosely(name: str) -> str:
    return re.sub(r"[ _.-]", "", key(clean(name)))


def _code(value: object) -> str:
    return repr(value) if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)
