"""Descent beside momentum, on the bowl."""

import numpy as np

from ..common.palette import LOOKS, MUTED
from ..core.optimizers import GradientDescent, Momentum
from ..live import Control, Panel, Point, Settings, Timeline
from ..surfaces.descent import descend
from .parts.sliders import slider
from .parts.terrain import number
from .parts.walk import BOWL, PathsLab, Runs


class MomentumRace(PathsLab):
    title = "Descent and momentum"
    note_lines = 3
    presets = {
        "The classic figure": {"lr": 0.1, "beta": 0.9},
        "Descent wins": {"lr": 0.09, "beta": 0.9},
        "Only momentum survives": {"lr": 0.25, "beta": 0.5},
        "Too much memory": {"lr": 0.1, "beta": 0.99},
    }

    def controls(self) -> dict[str, Control]:
        return {
            "lr": slider("lr", 0.1, 0.001, 5),
            "beta": slider("beta"),
            "start": Point((-3.0, 3.0)),
            "step": Timeline(),
        }

    def length(self, s: Settings) -> int:
        return 50

    def runs(self, s: Settings) -> Runs:
        rules = (GradientDescent(s.lr), Momentum(s.lr, s.beta))
        return [(descend(BOWL, rule, s.start, self.length(s)), LOOKS[rule.name]) for rule in rules]

    def draw(self, s: Settings, ground: Panel, curves: Panel) -> None:
        self.draw_race(s, ground, curves)
        y = self.runs(s)[1][0].until(self.step).path[:, 1]
        crossings = np.count_nonzero(np.diff(np.sign(y[y != 0])))
        beyond = y[np.argmin(y * np.sign(y[0]))]
        overshoot = f", overshooting as far as y = {number(beyond)}" if crossings else ""
        times = "once" if crossings == 1 else f"{crossings} times"
        self.note(f"Momentum crosses the valley floor {times}{overshoot}.", color=MUTED)
