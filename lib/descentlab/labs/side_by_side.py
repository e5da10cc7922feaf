"""Momentum beside RMSProp and Adam, on a bowl that turns and with gradients that lie."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from ..common.palette import LOOKS, Look
from ..core.optimizers import Adam, Momentum, RMSProp
from ..live import Chips, Control, Hidden, Panel, Settings
from ..surfaces.descent import Run, descend
from ..surfaces.named import bowl, turned
from ..surfaces.surface import Surface
from .parts.lineup import tag
from .parts.sliders import slider
from .parts.terrain import number
from .parts.walk import PathsLab, Runs

RULES = (Momentum, RMSProp, Adam)


@lru_cache(4)
def turned_bowl(degrees: float) -> Surface:
    return replace(
        bowl(rotation=degrees), view=(-4.6, 4.6, -4.6, 4.6), start=turned((-3, 3), degrees)
    )


class SideBySide(PathsLab):
    title = "Turn the bowl, shake the gradient"
    note_lines = 3
    presets = {
        "Turned 45°": {"rotation": 45},
        "Turned, 100 steps": {"rotation": 45, "steps": 100},
        "Noisy": {"noise": 10, "steps": 300},
    }

    @property
    def decades(self) -> int:  # type: ignore[override]
        return 6 if self.settings.noise else 10  # noise keeps every run high

    def controls(self) -> dict[str, Control]:
        options = {r.__name__: (tag(LOOKS[r.__name__]), LOOKS[r.__name__].color) for r in RULES}
        return {
            "optimizers": Chips(("Momentum", "RMSProp"), options),
            "steps": slider("steps", 50, high=500),
            "rotation": slider("rotation"),
            "noise": slider("noise"),
            "lr": slider("lr", 0.1, 0.001, 2),
            "seed": Hidden(0),
        }

    def unused(self, s: Settings) -> Iterable[str]:
        return () if s.optimizers else ("lr", "noise")

    def runs(self, s: Settings) -> Runs:
        land, rules = (
            turned_bowl(s.rotation),
            (r(s.lr) for r in RULES if r.__name__ in s.optimizers),
        )
        return [
            (descend(land, rule, None, s.steps, noise=s.noise, seed=s.seed), LOOKS[rule.name])
            for rule in rules
        ]

    def draw(self, s: Settings, ground: Panel, curves: Panel) -> None:
        land = turned_bowl(s.rotation)
        self.draw_runs(s, ground, curves, land, self.runs(s))
        ground.points(land.start, size=7)

    def note_outcome(self, run: Run, look: Look) -> None:
        if not self.settings.noise or run.outcome == "diverged":
            super().note_outcome(run, look)
            return
        late = run.losses[len(run.losses) * 2 // 3 :].mean()
        words = f"Mean f over the last third: {number(late)}. With noise, no one step says much."
        self.note(tag(look), words, color=look.color)
