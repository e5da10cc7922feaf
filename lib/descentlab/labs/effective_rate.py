"""Adaptive rules on the bowl, with the rate that each axis gets."""

from collections.abc import Iterable

import numpy as np

from ..common.palette import LOOKS, MUTED
from ..live import SQUARE, Control, Panel, Point, Settings
from ..surfaces.descent import descend
from ..surfaces.tracing import given_gradients, trace
from .parts.rates import choose_rules, chosen_rules, effective_rates
from .parts.sliders import slider
from .parts.walk import BOWL, PathsLab, Runs


class EffectiveRate(PathsLab):
    title = "A rate for each axis"
    layout = (SQUARE, (1, 1))
    height = 360
    note_lines = 2
    presets = {"Run on": {"steps": 1000}, "η = 1": {"lr": 1}}

    def controls(self) -> dict[str, Control]:
        return {
            "optimizers": choose_rules("Adagrad"),
            "lr": slider("lr", 0.1, 0.001),
            "gamma": slider("gamma"),
            "steps": slider("steps", 50),
            "start": Point((-3.0, 3.0)),
        }

    def unused(self, s: Settings) -> Iterable[str]:
        return () if "RMSProp" in s.optimizers else ("gamma",)

    def runs(self, s: Settings) -> Runs:
        return [
            (descend(BOWL, rule, s.start, s.steps), LOOKS[rule.name]) for rule in chosen_rules(s)
        ]

    def draw(self, s: Settings, ground: Panel, curves: Panel, rates: Panel) -> None:
        runs = self.runs(s)
        self.draw_runs(s, ground, curves, BOWL, runs)
        rates.frame((0, s.steps), (1e-4, 100), "Effective rate, η/√memory", "step", log="y")
        for run, look in runs:
            slopes = BOWL.gradient(run.path)
            traced = trace(run.optimizer, s.start, given_gradients(slopes[:-1]))
            x, y = effective_rates(traced).T
            rates.line(np.arange(1, len(x) + 1), x, look.color, lw=1.5, ls="--")
            rates.line(np.arange(1, len(y) + 1), y, look.color)
        for limit, dashes in ((2 / 2, "--"), (2 / 20, "-")):  # 2/λ, where descent turns unstable
            rates.line((0, s.steps), (limit, limit), MUTED, lw=0.8, ls=dashes)
        rates.text(s.steps, 1.3, "  limit for x", MUTED, size=12)
        rates.text(s.steps, 0.08, "  limit for y", MUTED, size=12)
        rates.text(
            1, 1.1, "╌ x, flat    — y, steep", MUTED, ha="right", transform=rates.ax.transAxes
        )
