"""Several optimizers train the same network, from the same weights, on the same batches."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import zip_longest
from typing import Any

import numpy as np

from ..common.palette import MUTED
from ..live import Control, Panel, Settings, Slider, Switch, decades
from ..study import recorded
from .parts.curves import Curve, draw_key, draw_run, frame_curves, name_curves
from .parts.learning import LearningLab, curve_table, floor_of, replay
from .parts.lineup import FIVE, tag
from .parts.terrain import LABEL_ROOM, number


@cache
def best_rates() -> dict[tuple[str, str], float]:
    sets = recorded().searches.items()
    return {(data, name): found.best_rate for data, each in sets for name, found in each.items()}


class Comparison(LearningLab):
    title = "Same network, same batches"
    layout = (1, 1)
    height = 320
    margin = LABEL_ROOM
    note_lines = 6
    animated = True
    hidden = (*LearningLab.hidden, "beta", "gamma", "beta2", "eps")
    presets = {
        "One η for all": {"tuned": False, "lr": 0.001},
        "Each at its best": {"tuned": True},
        "Ten times too bold": {"tuned": True, "factor": 10},
        "Reviews": {"data": "IMDB sample"},
    }

    def controls(self) -> dict[str, Control]:
        return {
            "optimizers": self.lineup.choose_many(FIVE),
            **self.learning_controls(),
            "tuned": Switch("Each at its own η", bool(self.own)),
            "factor": Slider("multiply every η by", 1, decades(0.01, 100, (1, 1.5, 2, 3, 5, 7))),
        }

    def unused(self, s: Settings) -> Iterable[str]:
        own_rate = not s.tuned or any(name in self.lineup.own for name in s.optimizers)
        return {*super().unused(s), *([] if own_rate else ["lr"]), *([] if s.tuned else ["factor"])}

    def work(self, s: Settings) -> Iterator[None]:
        self.curves = []
        for name in s.optimizers:
            optimizer, look = self.lineup.build(name, s), self.lineup.looks[name]
            if s.tuned and "lr" in optimizer.settings:
                rate = optimizer.lr
                if name not in self.lineup.own:
                    rate = best_rates().get((s.data, name)) or self.usual_rate(name)
                optimizer = optimizer.but(lr=rate * s.factor)
            self.curves.append(Curve(self.training(s, optimizer), look, s.epochs))
        for _ in zip_longest(*(curve.grow(s.epochs) for curve in self.curves)):
            yield

    def draw(self, s: Settings, loss: Panel, accuracy: Panel) -> None:
        frame_curves(loss, accuracy, s.epochs, s.data)
        for curve in self.curves:
            draw_run(loss, accuracy, curve, faint=True)
            self.note(tag(curve.look), _rate(curve), curve.status(), color=curve.look.color)
        draw_key(loss)
        name_curves(accuracy, self.curves, s.epochs)
        self.note(f"One seed.{self._whose_rates(s)}", color=MUTED)

    def _whose_rates(self, s: Settings) -> str:
        ours = [name for name in s.optimizers if name not in self.lineup.own]
        if not (s.tuned and ours):
            return ""
        studied = all((s.data, name) in best_rates() for name in ours)
        source = "its best η in the recorded study" if studied else "a usual η, not a tuned one"
        yours = " The η slider is for yours." * (len(ours) < len(s.optimizers))
        times = f", times {number(s.factor)}" * (s.factor != 1)
        return f" Each course optimizer has {source}{times}.{yours}"

    def summary(self) -> list[str]:
        # Only the best is stated: a single seed at a bold η varies from processor to processor.
        ends = [c.history.validation_accuracy[-1] for c in self.curves if c.history.train_loss]
        rates = ", ".join(f"{curve.label} {_rate(curve)}" for curve in self.curves)
        return [f"{self.settings.data}: {rates}.", f"Best {floor_of(np.max(ends, initial=0))}."]

    def table(self) -> Any:
        return curve_table(self.curves)

    def frames(self) -> Iterator[None]:
        return replay(self, self.curves)


def _rate(curve: Curve) -> str:
    optimizer = curve.training.stepper.optimizer
    return f"η = {number(optimizer.lr)}" if hasattr(optimizer, "lr") else ""
