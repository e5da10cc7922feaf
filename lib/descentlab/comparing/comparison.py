"""The result of `dl.compare`, and its files."""

import json
import math
from dataclasses import asdict, dataclass
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..core.arrays import require_choice
from . import report
from .runs import Run
from .trials import Entry, Setup, Trial

if TYPE_CHECKING:
    from ..live.picture.scene import Scene

RECORDED = Path(__file__).parent / "recorded"
FORMAT = "descentlab comparison 1"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `dl.compare` found. In Jupyter it draws itself, and `print` gives its figures.

    `comparison["Adam"]` is that optimizer's `Entry`.
    """

    setup: Setup
    entries: dict[str, Entry]  # by label
    notes: tuple[str, ...] = ()
    code: str = ""  # of a recorded comparison: the script that made it

    def __getitem__(self, label: str) -> Entry:
        require_choice("The label", label, self.entries)
        return self.entries[label]

    @property
    def ranking(self) -> list[str]:
        """The labels, with the best mean test result first. One with no result is left out."""
        return [entry.label for entry in report.ranked(self.setup, self._entries)]

    @property
    def gaps(self) -> list[report.Gap]:
        """For each pair of optimizers: which is ahead, by how much, and their spread."""
        return report.gaps(self.setup, self._entries)

    def beats(self, first: str, second: str) -> bool:
        """Whether `first` is ahead of `second` on the test part, by more than the spread."""
        pair = self[first].label, self[second].label
        return any(gap.clear and (gap.ahead, gap.behind) == pair for gap in self.gaps)

    def table(self) -> dict[str, list[Any]]:
        """A row for each run, by column. Only the chosen runs have a test result."""
        names = dict.fromkeys(name for entry in self._entries for name in entry.trials[0].settings)
        measure, rows = self.setup.measure, []
        for entry in self._entries:
            for trial in entry.trials:
                chosen = trial is entry.best
                for place, run in enumerate(trial.runs):
                    row = {"optimizer": entry.label}
                    row |= {name: trial.settings.get(name, "") for name in names}
                    figures = {
                        "seed": run.seed,
                        f"validation_{measure}": "" if run.failure else run.result(measure),
                        "chosen": chosen,
                        f"test_{measure}": float(entry.test[place]) if chosen else "",
                        "seconds": run.seconds[-1] if run.seconds else "",
                        "failure": run.failure,
                    }
                    rows.append(row | figures)
        return {name: [row[name] for row in rows] for name in rows[0]}

    def scene(self) -> "Scene":
        """The picture, as marks."""
        from .picture import comparison_scene

        about = f"{report.heading(self.setup)} {report.budget(self._entries)}"
        return comparison_scene(self.setup, self._entries, [about, *self.notes])

    def save(self, path: str | Path) -> None:
        """Write the new file `path`: JSON for `load`, the `table` as CSV, or a PNG, SVG or PDF."""
        from ..live.export import csv_file, deliver_scene, writer

        path = Path(path).expanduser()
        kind = path.suffix.lower().removeprefix(".")
        require_choice("The file's ending", kind, ["json", "csv", "png", "svg", "pdf"])
        write = writer(path)
        if kind == "json":
            write(self.to_json().encode())
        elif kind == "csv":
            write(csv_file(self.table()))
        else:
            deliver_scene(self.scene(), kind, write)

    def to_json(self) -> str:
        """The text of a saved comparison. It holds no weights and no data."""
        saved = _plain({"format": FORMAT, **asdict(self)})
        return json.dumps(saved, separators=(",", ":"), default=repr) + "\n"

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """The comparison that `save` wrote to the JSON file `path`."""
        content = Path(path).expanduser().read_bytes()
        try:
            saved = json.loads(content)
            require_choice("format", saved["format"], [FORMAT])
            setup = Setup(**saved["setup"] | {"seeds": tuple(saved["setup"]["seeds"])})
            entries = {label: _entry(each) for label, each in saved["entries"].items()}
            return cls(setup, entries, tuple(saved["notes"]), saved["code"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{path} is not a comparison that was saved as JSON.") from error

    @classmethod
    def recorded(cls, name: str) -> Self:
        """The comparison called `name` that comes with the course."""
        require_choice("name", name, sorted(path.stem for path in RECORDED.glob("*.json")))
        return cls.load(RECORDED / f"{name}.json")

    @property
    def _entries(self) -> list[Entry]:
        return list(self.entries.values())

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        from ..live.outputs import repr_png

        return repr_png(self.scene(), "The curves of this comparison.")

    def __str__(self) -> str:
        setup, entries = self.setup, self._entries
        rows = [(entry.label, *report.row(setup, entry)) for entry in entries]
        widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
        table = ["  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        words = [*report.verdicts(setup, entries), *report.warnings(entries)]
        return "\n".join(
            [report.heading(setup), *table, *words, report.budget(entries), *self.notes]
        )

    def __repr__(self) -> str:
        # No results: they depend on a processor's rounding, and notebooks' tests compare this text.
        labels = ", ".join(self.entries)
        return f"Comparison of {labels}.\n{report.heading(self.setup)} print() gives its figures."


def _plain(value: Any, rounded: bool = False) -> Any:
    """`value` as JSON can hold it. Curves are `rounded` to six digits, to keep a file small."""
    if isinstance(value, dict):
        return {k: _plain(v, k in ("loss", "seconds", "train_loss")) for k, v in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item, rounded) for item in value]
    if isinstance(value, float):
        return None if not math.isfinite(value) else float(f"{value:.6g}") if rounded else value
    return value


def _entry(saved: dict[str, Any]) -> Entry:
    trials = tuple(
        Trial(trial["settings"], tuple(map(_run, trial["runs"])), trial["measure"])
        for trial in saved["trials"]
    )
    return Entry(saved["label"], saved["optimizer"], trials, np.array(saved["test"], float))


def _run(saved: dict[str, Any]) -> Run:
    curves: dict[str, Any] = {
        name: tuple(math.nan if value is None else value for value in values)
        for name, values in saved.items()
        if isinstance(values, list)
    }
    return Run(**saved | curves)
