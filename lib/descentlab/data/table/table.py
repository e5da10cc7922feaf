"""A table, read once. Any of its columns can then be tried as the label."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from numbers import Integral
from pathlib import Path

import pandas as pd

from ...core.arrays import require_choice
from ..labels import Task
from .assembly import assemble
from .cells import clean, normalise, quoted
from .columns import Column, read_columns
from .grid import read_grid
from .label_column import likely_label
from .layout import find_layout
from .report import TableDataset
from .separators import SEPARATORS
from .source import Source, read_text


@dataclass(frozen=True)
class Options:
    """How the user asked for a table to be read, as in `open_table`. None means work it out."""

    separator: str | None
    decimal: str | None
    header: bool | None
    encoding: str | None
    keep_case: bool

    def __post_init__(self) -> None:
        one_sign = re.fullmatch(r"[\t !#-/:-@\[-`{-~]", str(self.separator))
        if self.separator is not None and not (one_sign and isinstance(self.separator, str)):
            raise ValueError(f'separator must be one sign, such as ";", not {self.separator!r}.')
        require_choice("decimal", self.decimal, [".", ",", None])
        if self.header is not None and not isinstance(self.header, bool):
            raise ValueError(f"header must be True or False, not {self.header!r}.")


class Table:
    """What `open_table(source, name=name, **options)` gives.

    It has a `name`, a number of `rows` and the names of its `columns`.
    """

    def __init__(self, source: Source | pd.DataFrame, name: str | None, options: Options) -> None:
        self._options = options
        self._path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        self._given_name = None if name == self._path else name
        self._frame_names: list[object] = []  # a DataFrame's names need not be text
        if isinstance(source, pd.DataFrame):
            own_name = "Your table"
            self._read_frame(source)
        else:
            path = self._path or getattr(source, "name", None)
            own_name = Path(path).name if isinstance(path, str) else "table.csv"
            self._read_file(source, name or own_name)
        self.name = self._given_name or own_name
        self.rows = len(self._columns[0].values)
        self.columns = tuple(column.name for column in self._columns)

    def _read_file(self, source: Source, name: str) -> None:
        options = self._options
        text, encoding = read_text(source, name, options.encoding)
        grid = read_grid(text, options.separator)
        names, rows, notes = find_layout(grid, options.header)
        separators = SEPARATORS.get(grid.separator, repr(grid.separator))
        how = f"Read as {encoding}, separated by {separators}."
        if not options.encoding and not encoding.startswith("utf"):
            how += ' If letters look wrong, save as "CSV UTF-8" or give the encoding.'
        self._notes = [how, *notes]
        self._columns = read_columns(
            names,
            (grid.cells.iloc[:, position].iloc[rows] for position in range(len(names))),
            lambda row: f"on line {grid.lines[rows[row]]}",
            options.decimal,
            "." if grid.separator in ", " else None,
            options.keep_case,
        )

    def _read_frame(self, frame: pd.DataFrame) -> None:
        for option in ("separator", "header", "encoding"):
            if getattr(self._options, option) is not None:
                raise ValueError(f"{option} is for files. A DataFrame has its columns already.")
        if frame.empty:
            raise ValueError(f"The DataFrame is empty: its shape is {frame.shape}.")
        self._frame_names, self._notes = list(frame.columns), []
        levels = (name if isinstance(name, tuple) else [name] for name in frame.columns)
        self._columns = read_columns(
            [clean(" ".join(map(str, name))) for name in levels],
            (column for _, column in frame.items()),
            lambda row: f"in row {row}",
            self._options.decimal,
            ".",
            self._options.keep_case,
        )

    @cached_property
    def likely_label(self) -> str | None:
        """A guess at the label: a column of classes, or else a continuous one, or else None."""
        column = likely_label(self._columns)
        return column.name if column else None

    def dataset(
        self,
        label: str | int | None,
        *,
        ignore: Sequence[str | int] = (),
        include: Sequence[str | int] = (),
        seed: int = 0,
        task: Task = None,
    ) -> TableDataset:
        """The data set that predicts `label`. The arguments are those of `read_table`."""
        if label is None:
            guess = f" Perhaps label={_code(self.likely_label)}." if self.likely_label else ""
            raise ValueError(f"Say which column is the label.{guess} {self._listing()}")
        chosen, ignored, included = self._find(label), self._all(ignore), self._all(include)
        data = assemble(
            self.name, self._columns, chosen, ignored, included, seed, task, self._notes
        )
        if self._path is None:  # no Python can bring back an upload, an open file or a DataFrame
            return data
        arguments = {
            "label": chosen.name,
            "ignore": [column.name for column in ignored] or None,
            "include": [column.name for column in included] or None,
            "seed": int(seed) or None,
            "task": task,
            "name": self._given_name,
            **asdict(self._options),
            "keep_case": bool(self._options.keep_case) or None,
        }
        given = ", ".join(f"{k}={_code(v)}" for k, v in arguments.items() if v is not None)
        return data.made_by(f"dl.read_table({_code(self._path)}, {given})")

    def __repr__(self) -> str:
        return f"{self.name}: {self.rows:,} rows. {self._listing()}"

    def _all(self, wanted: Sequence[str | int]) -> list[Column]:
        return list(map(self._find, [wanted] if isinstance(wanted, str | Integral) else wanted))

    def _find(self, wanted: object) -> Column:
        count = len(self._columns)
        if self._frame_names.count(wanted) == 1 and not isinstance(wanted, bool):
            return self._columns[self._frame_names.index(wanted)]
        if isinstance(wanted, Integral) and not isinstance(wanted, bool):
            if not -count <= int(wanted) < count:
                raise ValueError(f"There is no column {wanted}: they count from 0 to {count - 1}.")
            return self._columns[int(wanted)]
        if not isinstance(wanted, str):
            raise ValueError(f"Give a column's name or its position from 0, not {wanted!r}.")
        found = [column for column in self._columns if column.name == wanted]
        found = found or [c for c in self._columns if _bare(c.name) == _bare(wanted)]
        if len(found) != 1:
            amount = "Several columns are" if found else "No column is"
            raise ValueError(f"{amount} called {quoted(wanted)}. {self._listing()}")
        return found[0]

    def _listing(self) -> str:
        more = f" and {len(self.columns) - 40:,} more" if len(self.columns) > 40 else ""
        return f"The columns are {', '.join(map(quoted, self.columns[:40]))}{more}."


def _bare(name: str) -> str:
    return re.sub(r"[ _.-]", "", normalise(clean(name)))


def _code(value: object) -> str:
    return repr(value) if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)
