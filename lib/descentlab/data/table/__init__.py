"""A CSV file or a DataFrame as a data set. pandas is imported only when a table is opened.

A file goes through `source` (text), `separators` and `grid` (cells), `layout` (header and rows)
and `columns` (numbers or words). `assembly` then makes the data set, and `report` describes it.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..labels import Task
from .report import TableDataset
from .source import Source

if TYPE_CHECKING:
    from pandas import DataFrame

    from .table import Table


def open_table(
    source: "Source | DataFrame",
    *,
    name: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    keep_case: bool = False,
) -> "Table":
    r"""Read a table once, to see its columns before you choose a label with `Table.dataset`.

    source: a path, bytes, an open file or a DataFrame, whose index is never a feature
    name: what labs and messages call the table. By default, the file's name
    separator, decimal, header, encoding: worked out from the file, unless you give them, as in
        separator=";", decimal=",", header=False, encoding="cp1251"
    keep_case: whether "a" and "A" are different values

    >>> table = open_table(b"size;kind\n1,5;owl\n2,5;gull\n1,7;owl\n2,9;gull\n")
    >>> table.columns, table.likely_label
    (('size', 'kind'), 'kind')
    """
    from .table import Options, Table

    return Table(source, name, Options(separator, decimal, header, encoding, keep_case))


def read_table(
    source: "Source | DataFrame",
    label: str | int | None = None,
    *,
    ignore: Sequence[str | int] = (),
    include: Sequence[str | int] = (),
    seed: int = 0,
    task: Task = None,
    **options: Any,
) -> TableDataset:
    """A table as a data set: scaled, encoded and split. Its `report` says what was done.

    source: a path, bytes, an open file or a DataFrame, whose index is never a feature
    label: the column to predict, by its name or by its position from 0
    ignore: columns to leave out
    include: columns to use although they look like row numbers or ids
    seed: fixes the split
    task: "classification" or "regression". By default, a continuous label is regression
    options: those of `open_table`

    >>> import pandas as pd
    >>> cars = pd.DataFrame({"weight": range(900, 1900, 25), "fuel": ["petrol", "diesel"] * 20})
    >>> cars["mpg"] = 50_000 / cars.weight
    >>> data = read_table(cars, label="mpg")
    >>> data.features, data.classes
    (('weight', 'fuel = diesel', 'fuel = petrol'), ())
    >>> read_table(cars, label="fuel").classes
    ('diesel', 'petrol')
    """
    table = open_table(source, **options)
    return table.dataset(label, ignore=ignore, include=include, seed=seed, task=task)
