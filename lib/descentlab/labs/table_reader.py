"""Bring a CSV file, choose its label, and see what was understood."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common.palette import MUTED
from ..data.table import open_table
from ..data.table.report import TableDataset
from ..live import Choice, Control, Lab, Panel, Settings
from ..live.upload import File, Upload
from .parts.bars import CLASS_COLORS, CLASS_MARKERS
from .parts.terrain import round_up

if TYPE_CHECKING:
    from ..data.table.table import Table

MOST_BARS, MOST_DOTS = 12, 150


class Column(Choice):
    """Its options come with the file, so the table checks the name."""

    def check(self, name: str, value: Any) -> Any:
        return value


class TableReader(Lab):
    title = "Your data"
    layout = (1, 1)
    height = 250
    margin = 90
    note_lines = 9
    presets = {"Guess the label": {"label": ""}}

    def controls(self) -> dict[str, Control]:
        self._opened: tuple[tuple[File, Any, Any], Table] | None = None
        self._data: TableDataset | None = None
        return {
            "file": Upload("Upload a CSV file"),
            "label": Column("label", "", {"": "–"}),
            "header": Choice("header", "auto", {"auto": "work it out", True: "yes", False: "no"}),
            "decimal": Choice(
                "decimal mark", "auto", {"auto": "work it out", ".": "point", ",": "comma"}
            ),
        }

    @property
    def data(self) -> TableDataset:
        """The set as it was read, for `labs.Trainer`, `labs.Comparison` or `dl.train`."""
        if self._data is None:
            raise ValueError(self.error or "Upload a file, or type its path, first.")
        return self._data

    def caveat(self) -> str:
        return "" if self.settings.file.content is None else "needs that file beside the notebook"

    def follow(self, s: Settings, changed: Iterable[str]) -> dict[str, Any]:
        return {"label": ""} if {"file", "header"} & set(changed) else {}

    def work(self, s: Settings) -> None:
        self._data = None
        if not s.file.name:
            return
        if not self._opened or self._opened[0] != (s.file, s.header, s.decimal):
            source = s.file.name if s.file.content is None else s.file.content
            told = {k: getattr(s, k) for k in ("header", "decimal") if getattr(s, k) != "auto"}
            table = open_table(source, name=s.file.name, **told)
            self._opened = (s.file, s.header, s.decimal), table
        table, label = self._opened[1], self.control["label"]
        assert isinstance(label, Column)
        label.options = {
            "": f"a guess: {table.likely_label or 'none'}",
            **{c: c for c in table.columns},
        }
        label.outdated = True
        self._data = table.dataset(table.likely_label if s.label == "" else s.label)

    def draw(self, s: Settings, bars: Panel, scatter: Panel) -> None:
        if self._data is None:
            for panel in (bars, scatter):
                panel.frame((0, 1), (0, 1), bare=True)
            self.note("Upload a CSV file, or type its path and press Enter.")
            return
        data, report = self._data, self._data.report
        counts = list(report.classes.values())[:MOST_BARS]
        names = {i: name[: 48 // len(counts)] for i, name in enumerate(data.classes[:MOST_BARS])}
        bars.frame(
            (-0.6, len(counts) - 0.4),
            (0, round_up(max(counts))),
            "Rows in each class",
            xticks=names,
        )
        for place, count in enumerate(counts):
            bars.bars(place, count, fc=CLASS_COLORS[place % len(CLASS_COLORS)])
        _draw_best_features(scatter, data)

        unlabelled = f" {report.unlabelled:,} rows have no label and are left out." * bool(
            report.unlabelled
        )
        self.note(f"{report.rows:,} rows, {len(data.classes)} classes.{unlabelled}")
        for column in report.columns:
            self.note(column.name[:40], column.fate, column.reason)
        for line in report.notes:
            self.note(line, color=MUTED)

    def table(self) -> dict[str, Any]:
        columns = self._data.report.columns if self._data else ()
        return {
            key: [getattr(column, key) for column in columns] for key in ("name", "fate", "reason")
        }


def _draw_best_features(panel: Panel, data: TableDataset) -> None:
    """The two features whose means differ the most between classes, as the network sees them."""
    x, y = data.train.x[:5000], data.train.y[:5000]
    spread = np.var([x[y == label].mean(axis=0) for label in np.unique(y)], axis=0)
    a, b = np.resize(np.argsort(-spread), 2)
    names = [data.features[i][:24] for i in (a, b)]
    panel.frame((-3.5, 3.5), (-3.5, 3.5), "Two telling features, scaled", *names, grid=False)
    labels = []
    for label, (color, marker) in zip(
        np.unique(y), zip(CLASS_COLORS, CLASS_MARKERS, strict=True), strict=False
    ):
        points = x[y == label][:MOST_DOTS]
        points = points + np.random.default_rng(label).normal(0, 0.04, points.shape)  # or ties hide
        panel.dots(points[:, a], points[:, b], color, 6, marker=marker, mew=0.4)
        labels.append((3.5, float(points[:, b].mean()), data.classes[label][:12], color))
    panel.end_labels(labels)
