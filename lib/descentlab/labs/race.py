"""The race: any optimizers on any surface."""

from collections.abc import Iterable
from typing import Any

from ..live import Control, Panel, Settings, Slider, Timeline, decades
from .parts.lineup import FIVE
from .parts.sliders import slider
from .parts.walk import AnyWalk


class Race(AnyWalk):
    """Race(), or with things of your own: Race(Lion, dl.Adam(lr=0.3), surface="x^2 + y^4")."""

    title = "The race"
    opening = "turned bowl"
    presets = {
        "Too timid": {"lr": 0.005},
        "Too bold": {"lr": 0.11},
        "Curved valley": {"surface": "rosenbrock", "steps": 500},
        "Plateau": {"surface": "plateau"},
        "Local minima": {"surface": "bumpy"},
    }

    def controls(self) -> dict[str, Control]:
        walk = self.walk_controls()
        land = self.surfaces[walk["surface"].value]
        boost = Slider("adaptive rules’ η × this", 1, decades(0.1, 1000, (1, 1.5, 2, 3, 5, 7)))
        if not self.lineup.own:
            boost.value = boost.nearest(land.adaptive_lr / land.lr)
        return {
            "optimizers": self.lineup.choose_many(FIVE),
            **walk,
            "steps": slider("steps"),
            "boost": boost,
            "step": Timeline(),
        }

    @property
    def note_lines(self) -> int:  # type: ignore[override]
        return max(len(self.settings.optimizers), 2)

    def follow(self, s: Settings, changed: Iterable[str]) -> dict[str, Any]:
        changes = super().follow(s, changed)
        if "lr" in changes:  # one η cannot suit both kinds of rule on a steep surface
            changes["boost"] = self.nearest("boost", self.land(s).adaptive_lr / changes["lr"])
        return changes

    def unused(self, s: Settings) -> Iterable[str]:
        shared = [name for name in s.optimizers if self.lineup.feeds[name].get("lr") == "lr"]
        boosted = any(map(self.lineup.is_adaptive, shared))
        return {*super().unused(s), *([] if boosted else ["boost"])}

    def draw(self, s: Settings, ground: Panel, curves: Panel) -> None:
        runs = [(run.until(self.step), look) for run, look in self.runs(s)]
        self.draw_runs(s, ground, curves, self.land(s), runs)
        if not runs:
            self.note("Choose an optimizer above.")
