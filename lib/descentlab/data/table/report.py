"""What was understood of a table, as text and as HTML."""

from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

from ...core.datasets import Dataset


class ColumnReport(NamedTuple):
    """What became of one column, and why."""

    name: str
    fate: str  # "label", "used", "filled in", "encoded" or "left out"
    reason: str


@dataclass(frozen=True, repr=False)
class TableReport:
    """What became of each row and column of a table."""

    rows: int  # rows of data, with a label or without
    unlabelled: int
    classes: dict[str, int]  # how many rows each has; empty for regression
    columns: tuple[ColumnReport, ...]
    notes: tuple[str, ...]  # how the file was read, and each line that is not data

    def _summary(self) -> list[str]:
        without = f", including {self.unlabelled:,} left out for having no label"
        counts = ", ".join(f"{name} ({count:,})" for name, count in self.classes.items())
        regression = "Regression: the label is a number, and is predicted in its own units."
        task = f"Classes: {counts}." if self.classes else regression
        return [f"{self.rows:,} rows{without if self.unlabelled else ''}.", task]

    def __repr__(self) -> str:
        width = max(len(column.name) for column in self.columns)
        table = [f"  {name:{width}}  {fate:9}  {reason}" for name, fate, reason in self.columns]
        return "\n".join([*self._summary(), *table, *self.notes])

    def _repr_html_(self) -> str:
        rows = [_row("th", ("Column", "What happened", "Why, or how"))]
        rows += [_row("td", column) for column in self.columns]
        return _without_mathjax(
            "".join(f"<p>{escape(line)}</p>" for line in self._summary())
            + f"<table>{''.join(rows)}</table>"
            + f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in self.notes)}</ul>"
        )


@dataclass(frozen=True, eq=False, repr=False)
class TableDataset(Dataset):
    """A data set that was read from a table, with the `report` of how."""

    encoded = True
    report: TableReport = field(kw_only=True)

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n{self.report}"

    def _repr_html_(self) -> str:
        return _without_mathjax(
            f"<p><b>{escape(super().__repr__())}</b></p>{self.report._repr_html_()}"
        )


def _row(tag: str, cells: tuple[str, ...]) -> str:
    inside = "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{inside}</tr>"


def _without_mathjax(html: str) -> str:
    """Jupyter would set the text between two $ signs as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
