"""Descent beside momentum, on the bowl."""

import numpy as np

from ...common.formatting import number
from ...common.palette import LOOKS, MUTED
from ...core.optimizers import GradientDescent, Momentum
from ...live import Control, Lab, Panel, Point, Settings, Table, Timeline
from ...surfaces.descent import descend
from ...surfaces.named import bowl
from ..parts.runs import LABEL_ROOM, MAP_AND_LOSSES, Runs, draw_runs, note_outcomes, runs_table
from ..parts.sliders import slider

BOWL = bowl()


class MomentumRace(Lab):
    """Descent and momentum with one η, from one start."""

    title = "Descent and momentum"
    layout = MAP_AND_LOSSES
    margin = LABEL_ROOM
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
        """The runs at the settings `s`, each with its look."""
        rules = (GradientDescent(s.lr), Momentum(s.lr, s.beta))
        return [(descend(BOWL, rule, s.start, self.length(s)), LOOKS[rule.name]) for rule in rules]

    def table(self) -> Table:
        return runs_table(self, self.runs(self.settings))

    def draw(self, s: Settings, contours: Panel, curves: Panel) -> None:
        runs = self.runs(s)
        draw_runs(self, contours, curves, BOWL, runs)
        note_outcomes(self, runs)
        y = runs[1][0].until(self.step).path[:, 1]
        crossings = np.count_nonzero(np.diff(np.sign(y[y != 0])))
        beyond = y[np.argmin(y * np.sign(y[0]))]
        overshoot = f", overshooting as far as y = {number(beyond)}" if crossings else ""
        times = "once" if crossings == 1 else f"{crossings} times"
        self.note(f"Momentum crosses the valley floor {times}{overshoot}.", color=MUTED)
