"""What the study found, and how it is kept as JSON."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypedDict

import numpy as np

from ..core.arrays import Array
from .plan import COMMON_RATE

SHIPPED = Path(__file__).parent / "recorded.json"
CURVES = ("train_loss", "train_accuracy", "validation_loss", "validation_accuracy")


class Settings(TypedDict):
    data: str  # the set's name
    source: str  # the Python that loads it
    examples: list[int]  # training, validation, test
    network: list[int]  # the arguments of MLP
    optimizer: str
    optimizer_settings: dict[str, Any]  # all but η
    rates: list[float]
    seeds: list[int]
    epochs: int
    batch_size: int


@dataclass(frozen=True, eq=False)
class Trial:
    """The runs at one rate. A curve has shape (seeds, epochs), with NaN once a run has diverged."""

    train_loss: Array
    train_accuracy: Array
    validation_loss: Array
    validation_accuracy: Array
    diverged: tuple[str, ...]  # for each seed, why its run stopped early, or ""

    @property
    def final_accuracy(self) -> Array:
        """Each seed's validation accuracy after the last epoch. Its mean chooses the rate."""
        return self.validation_accuracy[:, -1]

    def to_json(self) -> dict[str, Any]:
        curves = {name: [_short(row) for row in getattr(self, name)] for name in CURVES}
        return {**curves, "diverged": self.diverged}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        curves = {name: np.array(saved[name], float) for name in CURVES}
        return cls(**curves, diverged=tuple(saved["diverged"]))

    def __repr__(self) -> str:
        if lost := sum(map(bool, self.diverged)):
            return f"{lost} of {len(self.diverged)} runs diverged."
        return f"Validation accuracy {_spread(self.final_accuracy)}."


@dataclass(frozen=True, eq=False)
class Search:
    """One optimizer on one data set."""

    settings: Settings
    trials: dict[float, Trial]  # by learning rate, smallest first
    best_rate: float
    test_accuracy: Array  # one value a seed, at the best rate only

    @property
    def best(self) -> Trial:
        return self.trials[self.best_rate]

    def to_json(self) -> dict[str, Any]:
        return {
            "settings": self.settings,
            "trials": [trial.to_json() for trial in self.trials.values()],
            "best_rate": self.best_rate,
            "test_accuracy": _short(self.test_accuracy),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        settings, trials = saved["settings"], map(Trial.from_json, saved["trials"])
        by_rate = dict(zip(settings["rates"], trials, strict=True))
        return cls(settings, by_rate, saved["best_rate"], np.array(saved["test_accuracy"]))

    def __repr__(self) -> str:
        return (
            f"{self.settings['optimizer']} on {self.settings['data']}, η = {self.best_rate:g}, "
            f"{self.settings['epochs']} epochs: test accuracy {_spread(self.test_accuracy)}."
        )


@dataclass(frozen=True, eq=False)
class Study:
    searches: dict[str, dict[str, Search]]  # searches["MNIST"]["Adam"]
    classic: Search | None  # 200 epochs of plain SGD; None if a run of your own left it out
    versions: dict[str, str]

    def points_lost(self, optimizer: str) -> Array:
        """Validation accuracy below its own best, in points: a row a data set, a column a rate."""
        trials = [rivals[optimizer].trials.values() for rivals in self.searches.values()]
        means = np.nan_to_num([[100 * t.final_accuracy.mean() for t in row] for row in trials])
        return means.max(axis=1, keepdims=True) - means

    def save(self, path: Path) -> None:
        searches = [s.to_json() for rivals in self.searches.values() for s in rivals.values()]
        classic = self.classic and self.classic.to_json()
        write_json(path, {"versions": self.versions, "searches": searches, "classic": classic})

    @classmethod
    def of(cls, searches: list[Search], classic: Search | None, versions: dict[str, str]) -> Self:
        grouped: dict[str, dict[str, Search]] = {}
        for search in searches:
            grouped.setdefault(search.settings["data"], {})[search.settings["optimizer"]] = search
        return cls(grouped, classic, versions)

    def __repr__(self) -> str:
        tables = [_table(name, list(rivals.values())) for name, rivals in self.searches.items()]
        classic = [f"The classic run. {self.classic}"] if self.classic else []
        return "\n\n".join(["Accuracy: mean (lowest to highest) over seeds.", *tables, *classic])


def recorded(path: str | Path = SHIPPED) -> Study:
    """The study that comes with the course, or the one in a file or folder that you made."""
    path = Path(path).expanduser()
    file = path / "study.json" if path.is_dir() else path
    try:
        saved = json.loads(file.read_text("utf-8"))
        classic = saved["classic"] and Search.from_json(saved["classic"])
        return Study.of(
            [Search.from_json(s) for s in saved["searches"]], classic, saved["versions"]
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ValueError(
            f"{file} holds no finished study. `python -m descentlab.study FOLDER` makes one."
        ) from error


def write_json(path: Path, content: dict[str, Any]) -> None:
    """All or nothing, so that an interrupt leaves no half-written file."""
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(content, separators=(",", ":")) + "\n", "utf-8")
    partial.replace(path)


def _short(values: Array) -> list[float | None]:
    return [float(f"{value:.6g}") if np.isfinite(value) else None for value in values]


def _spread(values: Array) -> str:
    if len(values) == 1:
        return f"{values[0]:.1%}"
    return f"{values.mean():.1%} ({100 * values.min():.1f} to {100 * values.max():.1f})"


def _table(name: str, searches: list[Search]) -> str:
    row = "  {:<17}{:>21}{:>10}{:>12}   {}".format
    settings = searches[0].settings
    lines = [
        f"{name}: {settings['examples'][0]:,} training examples, network "
        f"{'-'.join(map(str, settings['network']))}, {settings['epochs']} epochs",
        row("", f"validation at {COMMON_RATE}", "best η", "validation", "test"),
    ]
    for search in searches:
        common = search.trials.get(COMMON_RATE)
        lines.append(
            row(
                search.settings["optimizer"],
                f"{common.final_accuracy.mean():.1%}" if common else "not run",
                f"{search.best_rate:g}",
                f"{search.best.final_accuracy.mean():.1%}",
                _spread(search.test_accuracy),
            )
        )
    return "\n".join(lines)
