"""The recorded study: scrub through its learning rates."""

from typing import Any

import numpy as np

from ..common.palette import LOOKS, MUTED, Look
from ..live import Choice, Control, Lab, Panel, Settings, Slider, Switch
from ..live.panel import tick_label
from ..study import Search, Study, recorded
from .parts.curves import frame_accuracy, reach
from .parts.lineup import tag
from .parts.terrain import LABEL_ROOM, number


class RecordedStudy(Lab):
    """RecordedStudy(), or RecordedStudy(study.recorded("my-folder")) for a run of your own."""

    title = "The study (recorded)"
    layout = (1, 1, 1)
    height = 320
    margin = LABEL_ROOM
    note_lines = 6
    presets = {
        "One η for all": {"lr": 0.001, "best": False},
        "Each at its best": {"best": True},
        "CIFAR-10": {"data": "CIFAR-10", "best": True},
        "IMDB": {"data": "IMDB", "best": True},
    }

    def __init__(self, study: Study | None = None, **settings: Any) -> None:
        self.study = study or recorded()
        super().__init__(**settings)

    def controls(self) -> dict[str, Control]:
        sets = self.study.searches
        self.rates = sorted({r for each in sets.values() for s in each.values() for r in s.trials})
        return {
            "data": Choice("data", "MNIST" if "MNIST" in sets else next(iter(sets)), list(sets)),
            "lr": Slider("η  learning rate", 0.001, self.rates),
            "best": Switch("Each at its best η", False),
        }

    def unused(self, s: Settings) -> list[str]:
        return ["lr"] if s.best else []

    def draw(self, s: Settings, ranges: Panel, loss: Panel, accuracy: Panel) -> None:
        searches = self.study.searches[s.data]
        about, (losses, top) = next(iter(searches.values())).settings, reach(s.data)
        span = (self.rates[0] / 1.5, self.rates[-1] * 1.5)
        ticks = {rate: tick_label(rate) for rate in self.rates[::4]}
        frame_accuracy(ranges, span, top, "Final accuracy against η", "η", log="xy", xticks=ticks)
        loss.frame((0, about["epochs"]), losses, "Training loss", "epoch", log="y")
        frame_accuracy(accuracy, (0, about["epochs"]), top, "Validation accuracy")
        lr = self._nearest(s.lr)
        if not s.best:
            ranges.line((lr, lr), (1, 1e-3), MUTED, lw=1, ls=":")
        ranges.drag("η", (lr, 0.1), lambda x, _: {"best": False, "lr": self._nearest(x)})

        labels = []
        for name, search in searches.items():
            look, rate = LOOKS[name], search.best_rate if s.best else lr
            final = np.nan_to_num([trial.final_accuracy for trial in search.trials.values()])
            _draw_band(ranges, list(search.trials), 1 - final.T, look)
            if rate not in search.trials:
                self.note(tag(look), f"η = {number(rate)}", "Outside its search.", color=look.color)
                continue
            trial, epochs = search.trials[rate], np.arange(1, about["epochs"] + 1)
            error = 1 - np.nan_to_num(trial.final_accuracy).mean()
            ranges.dots(rate, error, look.color, 10, marker=look.marker, clip_on=False)
            _draw_band(loss, epochs, np.maximum(trial.train_loss, 1e-9), look)
            _draw_band(accuracy, epochs, 1 - trial.validation_accuracy, look)
            labels.append((about["epochs"], error, look.label, look.color))
            self.note(
                tag(look), f"η = {number(rate)}", _result(search, rate, s.best), color=look.color
            )
        accuracy.end_labels(labels)
        self.note(
            f"Recorded: {about['examples'][0]:,} training examples, network "
            f"{'-'.join(map(str, about['network']))}. Lines are means of "
            f"{len(about['seeds'])} seeds; bands run from the lowest to the highest.",
            color=MUTED,
        )

    def _nearest(self, lr: float) -> float:
        return min(self.rates, key=lambda rate: abs(np.log(rate / lr)))

    def table(self) -> dict[str, Any]:
        rows = [
            (name, rate, seed, accuracy)
            for name, search in self.study.searches[self.settings.data].items()
            for rate, trial in search.trials.items()
            for seed, accuracy in enumerate(trial.final_accuracy)
        ]
        columns = ("optimizer", "lr", "seed", "validation accuracy")
        return dict(zip(columns, zip(*rows, strict=True), strict=True))


def _result(search: Search, rate: float, with_test: bool) -> str:
    test = search.test_accuracy
    spread = f" Test {test.mean():.1%} ({100 * test.min():.1f} to {100 * test.max():.1f})."
    return f"{search.trials[rate]}{spread * with_test}"


def _draw_band(panel: Panel, x: Any, seeds: Any, look: Look) -> None:
    """One row a seed. A point is left out once any seed has diverged."""
    kept = np.isfinite(seeds).all(axis=0)
    if kept.any():
        x, seeds = np.asarray(x)[kept], seeds[:, kept]
        outline = np.r_[x, x[::-1]], np.r_[seeds.min(axis=0), seeds.max(axis=0)[::-1]]
        panel.shape(np.transpose(outline), fc=look.color, alpha=0.18)
        panel.line(x, seeds.mean(axis=0), look.color, lw=1.6, marker=look.marker, ms=4.5, mew=0)
