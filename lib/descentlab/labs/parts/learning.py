"""What the labs that train a network have in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...core.base_optimizer import Optimizer
from ...core.datasets import Dataset
from ...core.history import History
from ...core.networks import MLP
from ...core.training import Training
from ...data.catalogue import PUBLISHED, available
from ...data.networks import default_network
from ...live import Choice, Control, Hidden, Settings, Slider
from .curves import Curve
from .given import OpenLab

BATCH_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
EPOCHS = (*range(1, 20), *range(20, 50, 5), *range(50, 201, 10))
USUAL_RUN = 128, 10  # a batch size, and epochs
USUAL_RATES = {"GradientDescent": 0.1, "Momentum": 0.1, "HeavyBall": 0.01, "Nesterov": 0.01,
               "Adagrad": 0.01, "RMSProp": 0.001, "Adam": 0.001, "AdamW": 0.001}  # fmt: skip
MOMENT = 8e10  # weights × (examples + 50 × steps) that train in a few seconds


class LearningLab(OpenLab):
    """Any optimizer on any data, with any network: the student's own included."""

    accepts = (Dataset, MLP)
    hidden: tuple[str, ...] = (*OpenLab.hidden, "batch_size", "epochs")
    opening = "MNIST sample"

    def __init__(self, *own: Any, **settings: Any) -> None:
        if isinstance(settings.get("data"), str):  # "mnist" is the sample, as in dl.load
            sample = f"{settings['data']} sample".casefold()
            if settings["data"].islower() and sample in map(str.casefold, available()):
                settings["data"] = sample
        super().__init__(*own, **settings)

    def learning_controls(
        self, batch_size: int = USUAL_RUN[0], epochs: int = USUAL_RUN[1]
    ) -> dict[str, Control]:
        own = {data.name: partial(lambda data: data, data) for data in self.given(Dataset)}
        self.sets: dict[str, Callable[[], Dataset]] = {**available(), **own}
        self._held: dict[str, Dataset] = {}
        first = next(iter(own), self.opening)
        if own:
            batch_size, epochs = suitable_run(self.sets[first]())
        return {
            "data": Choice("data", first, list(self.sets)),
            **self.lineup.controls(lr=0.001, low=1e-5),
            "batch_size": Slider("batch size", batch_size, BATCH_SIZES),
            "epochs": Slider("epochs", epochs, EPOCHS),
            "seed": Hidden(0),
        }

    def data(self, s: Settings) -> Dataset:
        """Held here, as `dl.load` keeps only one full set and another lab may want another."""
        if s.data not in self._held:
            self._held = {}  # let go first: a full set can be most of a gigabyte
            self._held = {s.data: self.sets[s.data]()}
        return self._held[s.data]

    def network(self, s: Settings) -> MLP:
        return next(iter(self.given(MLP)), None) or default_network(self.data(s))

    def usual_rate(self, name: str) -> float:
        if name in self.lineup.own:
            return self.lineup.own_lr or 0.001
        return USUAL_RATES[name]

    def follow(self, s: Settings, changed: Iterable[str]) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        if "optimizer" in changed:
            changes["lr"] = self.usual_rate(s.optimizer)
        if "data" in changed:
            # A full set is not loaded yet: the run on show still holds the last one.
            full = s.data in (published.title for published in PUBLISHED.values())
            run = USUAL_RUN if full else suitable_run(self.data(s))
            changes["batch_size"], changes["epochs"] = run
        return changes

    def training(self, s: Settings, optimizer: Optimizer) -> Training:
        return Training(self.network(s), optimizer, self.data(s), s.batch_size, s.seed)

    def quick(self) -> bool:
        s = self.settings
        if self.error or self.resting():
            return False
        examples = len(self.data(s).train.y) * s.epochs
        cost = (self.network(s).weight_count + 5000) * examples * (1 + 50 / s.batch_size)
        return cost < MOMENT


def suitable_run(data: Dataset) -> tuple[int, int]:
    """A batch size and a number of epochs. A small set needs more steps than 10 epochs give."""
    return (32, 100) if len(data.train.y) < 2000 else USUAL_RUN


def floor_of(accuracy: float) -> str:
    """A statement that holds on every processor, although float32 sums differ between them."""
    passed = [mark for mark in (0.5, 0.7, 0.8, 0.94) if accuracy > mark]
    return f"validation accuracy {f'above {passed[-1]:.0%}' if passed else 'at most 50%'}"


def curve_table(curves: Iterable[Curve]) -> Mapping[str, Iterable[Any]]:
    table: dict[str, Iterable[Any]] = {}
    for number, curve in enumerate(curves, start=1):
        history, run = curve.history, f"{number}. {curve.label}"  # two runs may share a label
        table[f"{run} epoch"] = range(1, len(history.train_loss) + 1)
        for name in ("train_loss", "train_accuracy", "validation_loss", "validation_accuracy"):
            table[f"{run} {name}"] = getattr(history, name)
    return table


def replay(lab: LearningLab, curves: list[Curve], pictures: int = 30) -> Iterator[None]:
    """Show the curves as they stood at each moment of their runs, without training again."""
    whole = [(curve.points, curve.history) for curve in curves]
    try:
        for share in np.linspace(0, 1, pictures + 1)[1:]:
            for curve, (points, history) in zip(curves, whole, strict=True):
                curve.history = _so_far(history, share)
                curve.points = [point for point in points if point[0] <= curve.epoch]
            lab.refresh()
            yield
    finally:
        for curve, (points, history) in zip(curves, whole, strict=True):
            curve.points, curve.history = points, history
        lab.refresh()


def _so_far(history: History, share: float) -> History:
    lists = {name: value for name, value in vars(history).items() if isinstance(value, list)}
    cut: dict[str, Any] = {
        name: values[: max(int(share * len(values)), name.startswith("batch"))]
        for name, values in lists.items()
    }
    return replace(history, **cut, diverged=history.diverged if share == 1 else "")
