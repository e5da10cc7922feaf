"""What the study found, and how it is kept as JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NotRequired, Self, TypedDict

import numpy as np

from ..common.formatting import counted
from ..comparing.runs import Run
from ..core.arrays import Array, require_choice
from ..core.failures import LARGEST_LOSS
from .plan import COMMON_RATE

SHIPPED = Path(__file__).parent / "recorded.json"
CURVES = ("train_loss", "train_accuracy", "validation_loss", "validation_accuracy")


class Settings(TypedDict):
    """How a search was run."""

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
    short_batch: NotRequired[str]  # "weighted". Without it, a short last batch took a full step


@dataclass(frozen=True, eq=False)
class Trial:
    """The runs at one rate. Each curve has the shape (seeds, epochs).

    A run whose loss blew up was stopped, and has NaN from that epoch on. A run that collapsed to
    guessing has whole curves. `diverged` gives the reason for either.
    """

    train_loss: Array
    train_accuracy: Array
    validation_loss: Array
    validation_accuracy: Array
    diverged: tuple[str, ...]  # for each seed, what went wrong, or ""

    @property
    def final_accuracy(self) -> Array:
        """Each seed's validation accuracy after the last epoch. Its mean chooses the rate."""
        return self.validation_accuracy[:, -1]

    @property
    def stopped(self) -> Array:
        """For each seed, whether its loss blew up, which ends a run."""
        return np.isnan(self.final_accuracy)

    @classmethod
    def of(cls, runs: Sequence[Run], epochs: int) -> Self:
        """Gather `runs`, one for each seed, that were meant to last so many `epochs`."""
        curves = {name: np.full((len(runs), epochs), np.nan) for name in CURVES}
        for row, run in enumerate(runs):
            # A run that blows up at its very last step has no next step at which to be stopped.
            blew_up = run.stopped or (run.diverged and not run.validation_loss[-1] < LARGEST_LOSS)
            completed = len(run.epochs) - bool(blew_up)
            for name, curve in curves.items():
                curve[row, :completed] = getattr(run, name)[:completed]
        return cls(**curves, diverged=tuple(run.diverged for run in runs))

    def __repr__(self) -> str:
        stopped, seeds = self.stopped.sum(), len(self.diverged)
        collapsed = sum(map(bool, self.diverged)) - stopped
        accuracy = f"Validation accuracy {_mean_and_range(self.final_accuracy)}."
        result = f"{stopped} of {seeds} runs diverged." if stopped else accuracy
        return f"{result} {collapsed} of {seeds} collapsed to guessing." if collapsed else result


@dataclass(frozen=True, eq=False)
class Search:
    """One optimizer on one data set, as `run_search` returns it."""

    settings: Settings
    trials: dict[float, Trial]  # by learning rate, smallest first
    best_rate: float
    test_accuracy: Array  # one value a seed, at the best rate only

    @property
    def best(self) -> Trial:
        """The runs at the best rate."""
        return self.trials[self.best_rate]

    def to_json(self) -> dict[str, Any]:
        """The search as lists and dicts, with results rounded to six digits and None for NaN."""
        trials = [
            {name: list(map(_rounded, getattr(t, name))) for name in CURVES}
            | {"diverged": t.diverged}
            for t in self.trials.values()
        ]
        return vars(self) | {"trials": trials, "test_accuracy": _rounded(self.test_accuracy)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        """The search that `to_json` turned into `saved`."""
        trials = {
            rate: Trial(**{k: np.array(t[k], float) for k in CURVES}, diverged=tuple(t["diverged"]))
            for rate, t in zip(saved["settings"]["rates"], saved["trials"], strict=True)
        }
        return cls(saved["settings"], trials, saved["best_rate"], np.array(saved["test_accuracy"]))

    def __repr__(self) -> str:
        s = self.settings
        epochs = counted(s["epochs"], "epoch")
        run = f"{s['optimizer']} on {s['data']}, η = {self.best_rate:g}, {epochs}"
        return f"{run}: test accuracy {_mean_and_range(self.test_accuracy)}."


@dataclass(frozen=True, eq=False)
class Study:
    """Several searches. Printed, it is a table for each data set."""

    searches: dict[str, dict[str, Search]]  # searches["MNIST"]["Adam"]
    classic: Search | None  # 200 epochs of plain SGD; None if a run of your own left it out
    versions: dict[str, str]  # of the packages that ran it

    @classmethod
    def of(cls, searches: list[Search], classic: Search | None, versions: dict[str, str]) -> Self:
        """Group `searches` by data set and optimizer. `classic` and `versions` are the fields."""
        grouped: dict[str, dict[str, Search]] = {}
        for search in searches:
            data, optimizer = search.settings["data"], search.settings["optimizer"]
            if grouped.setdefault(data, {}).setdefault(optimizer, search) is not search:
                raise ValueError(f"Two searches are of {optimizer} on {data}. A study holds one.")
        return cls(grouped, classic, versions)

    def points_lost(self, optimizer: str) -> Array:
        """Validation accuracy below the named `optimizer`'s own best, in percentage points.

        There is a row for each data set that it was run on, and a column for each rate. A run that
        collapsed counts with its accuracy. A run that was stopped has none, and gives inf.
        """
        require_choice("optimizer", optimizer, {k: 0 for s in self.searches.values() for k in s})
        searches = [each[optimizer] for each in self.searches.values() if optimizer in each]
        if len({tuple(search.trials) for search in searches}) > 1:
            raise ValueError(f"{optimizer} was not run at the same rates on every data set.")
        means = np.array([[t.final_accuracy.mean() for t in s.trials.values()] for s in searches])
        best = np.array([[search.best.final_accuracy.mean()] for search in searches])
        return np.where(np.isnan(means), np.inf, 100 * (best - means))

    def to_json(self) -> dict[str, Any]:
        """The study as lists and dicts."""
        searches = [s.to_json() for each in self.searches.values() for s in each.values()]
        classic = self.classic and self.classic.to_json()
        return {"versions": self.versions, "searches": searches, "classic": classic}

    def save(self, path: str | Path) -> None:
        """Write the study to the file `path`, replacing any that is there. `recorded` reads it."""
        write_json(Path(path).expanduser(), self.to_json())

    def __repr__(self) -> str:
        tables = [_table(name, each) for name, each in self.searches.items()]
        classic = [f"The classic run. {self.classic}"] if self.classic else []
        return "\n\n".join(["Accuracy: mean (lowest to highest) over seeds.", *tables, *classic])


def recorded(path: str | Path = SHIPPED) -> Study:
    """The study that comes with the course, or the one at `path`: a file or folder that you made.

    >>> recorded().searches["MNIST"]["Adam"].best.validation_accuracy.shape
    (3, 10)
    """
    path = Path(path).expanduser()
    file = path / "study.json" if path.is_dir() else path
    try:
        saved = json.loads(file.read_text("utf-8"))
        searches = list(map(Search.from_json, saved["searches"]))
        classic = saved["classic"] and Search.from_json(saved["classic"])
        return Study.of(searches, classic, saved["versions"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ValueError(
            f"{file} holds no finished study. `python -m descentlab.study FOLDER` makes one."
        ) from error


def json_text(content: dict[str, Any]) -> str:
    """`content` as compact JSON. An optimizer's setting that JSON cannot hold is kept as text."""
    return json.dumps(content, separators=(",", ":"), default=repr) + "\n"


def write_json(path: Path, content: dict[str, Any]) -> None:
    """Write `content` to `path` by way of a second file, so that an interrupt cannot damage it."""
    partial = path.with_suffix(".partial")
    partial.write_text(json_text(content), "utf-8")
    partial.replace(path)


def _rounded(values: Array) -> list[float | None]:
    return [float(f"{value:.6g}") if np.isfinite(value) else None for value in values]


def _mean_and_range(values: Array) -> str:
    spread = f" ({100 * values.min():.1f} to {100 * values.max():.1f})"
    return f"{values.mean():.1%}{spread if len(values) > 1 else ''}"


def _mean_accuracy(trial: Trial | None) -> str:
    if trial and any(trial.diverged):
        return "diverged" if trial.stopped.any() else "collapsed"
    return f"{trial.final_accuracy.mean():.1%}" if trial else "not run"


def _table(data: str, searches: dict[str, Search]) -> str:
    width = max(17, *map(len, searches))
    row = "  {}{:>21}{:>10}{:>12}   {}".format
    settings = next(iter(searches.values())).settings
    lines = [
        f"{data}: {settings['examples'][0]:,} training examples, network "
        f"{'-'.join(map(str, settings['network']))}, {counted(settings['epochs'], 'epoch')}",
        row(" " * width, f"validation at {COMMON_RATE}", "best η", "validation", "test"),
    ]
    for name, search in searches.items():
        common, best = _mean_accuracy(search.trials.get(COMMON_RATE)), _mean_accuracy(search.best)
        test = _mean_and_range(search.test_accuracy)
        lines.append(row(name.ljust(width), common, f"{search.best_rate:g}", best, test))
    return "\n".join(lines)
