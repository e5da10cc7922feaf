"""Why gradient descent zigzags: each axis multiplies its error by 1 − ηλ."""

from functools import lru_cache

import numpy as np

from ..common.palette import INK, LOOKS, MUTED
from ..core.optimizers import GradientDescent
from ..live import SQUARE, Control, Panel, Point, Settings, Slider, evenly
from ..surfaces.descent import descend
from ..surfaces.named import bowl
from .parts.sliders import slider
from .parts.terrain import number
from .parts.walk import PathsLab, Runs

STEPS = 50
steep_bowl = lru_cache(4)(bowl)


class Stability(PathsLab):
    title = "How large may η be?"
    layout = (SQUARE, 1, 1)
    height = 320
    margin = 56
    note_lines = 3
    advises = False  # in a ravine even the best η bounces, and the factors say why
    presets = {
        "Creeping": {"lr": 0.01},
        "Best": {"lr": 0.0909},
        "On the limit": {"lr": 0.1},
        "Past it": {"lr": 0.11},
        "Round bowl": {"steepness": 1, "lr": 0.5},
        "Ravine": {"steepness": 100, "lr": 0.0099},
    }

    def controls(self) -> dict[str, Control]:
        rates = [*evenly(0.001, 0.12, 0.001), *evenly(0.13, 0.3, 0.01), *evenly(0.35, 1.1, 0.05)]
        return {
            "lr": Slider(slider("lr").label, 0.03, rates),
            "steepness": slider("steepness"),
            "start": Point((-3.0, 3.0)),
        }

    def length(self, s: Settings) -> int:
        return STEPS

    def runs(self, s: Settings) -> Runs:
        run = descend(steep_bowl(s.steepness), GradientDescent(s.lr), s.start, STEPS)
        return [(run, LOOKS["GradientDescent"])]

    def draw(self, s: Settings, ground: Panel, factors: Panel, curves: Panel) -> None:
        self.draw_race(s, ground, curves)
        factors.frame((0, 2.5), (-1.5, 1.2), "Factor a step, 1 − ηλ", "ηλ")
        factors.shape([(0, -1), (2.5, -1), (2.5, 1), (0, 1)], fc="#009468", alpha=0.08)
        factors.line((0, 2.5), (1, -1.5), MUTED, lw=1)
        factors.text(0.08, -0.88, "shrinks", "#007050", size=12)
        factors.text(0.08, -1.15, "grows", MUTED, size=12)
        for axis, kind, curvature, marker in (
            ("x", "flat", 2, "o"),
            ("y", "steep", 2 * s.steepness, "s"),
        ):
            factor = round(1 - s.lr * curvature, 12)
            at = min(1 - factor, 2.5), max(factor, -1.5)
            factors.points(at, INK, 9, marker=marker, clip_on=False)
            factors.label(at[0] + 0.14, at[1] + (0.13 if axis == "x" else -0.02), axis)
            sum_ = f"1 − {number(s.lr)}·{number(curvature)} = {number(factor)}"
            self.note(f"{axis}, {kind}", f"Each step multiplies it by {sum_}: {_fate(factor)}.")


def _fate(factor: float) -> str:
    size = ("shrinks", "keeps its size", "grows")[int(np.sign(abs(factor) - 1)) + 1]
    return f"it changes sign and {size}" if factor < 0 else f"it {size}"
