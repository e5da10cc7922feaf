"""Your own data: a CSV file as a classification set. pandas loads when a file is opened."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .report import TableDataset
from .source import Source

if TYPE_CHECKING:
    from .table import Table


def open_table(
    source: Source,
    *,
    name: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    keep_case: bool = False,
) -> "Table":
    """Read a path, bytes or an open file once, to see its columns before choosing a label.

    `name` is the file's name, for bytes. The other options overrule what would be worked out.
    """
    from .table import Table

    return Table(source, name, separator, decimal, header, encoding, keep_case)


def read_table(
    source: Source,
    label: str | int | None = None,
    *,
    ignore: Sequence[str | int] = (),
    seed: int = 0,
    **options: Any,
) -> TableDataset:
    """A CSV file as a data set. `label` names the column of classes, or counts to it from 0.

    Columns in `ignore` are left out, and `seed` shuffles the split. `options` go to `open_table`.
    """
    return open_table(source, **options).dataset(label, ignore=ignore, seed=seed)
