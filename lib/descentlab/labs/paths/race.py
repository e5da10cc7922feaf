"""The race: any optimizers on any surface."""

from collections.abc import Collection, Iterable, Set
from typing import Any

from ...live import Changes, Control, Panel, Settings, Slider, Table, Timeline, decades
from ..parts.lineup import MAIN_FIVE
from ..parts.open_lab import OpenLab
from ..parts.runs import LABEL_ROOM, MAP_AND_LOSSES, Runs, draw_runs, note_outcomes, runs_table
from ..parts.sliders import MEDIUM, slider
from ..parts.surface_setup import SurfaceSetup

BOOSTS = decades(0.1, 1000, MEDIUM)


class Race(OpenLab[SurfaceSetup]):
    """It takes optimizers and surfaces, besides the keywords of `Lab`.

    >>> import descentlab as dl
    >>> lab = Race(dl.Adam(lr=0.3), surface="x^2 + y^4", steps=20)
    >>> len(lab.table()["Adam f"])
    21
    """

    title = "The race"
    layout = MAP_AND_LOSSES
    height = 430
    margin = LABEL_ROOM
    controls_beside = many_optimizers = True
    presets = {
        "Too timid": {"lr": 0.005},
        "Too bold": {"lr": 0.11},
        "Curved valley": {"surface": "rosenbrock", "steps": 500},
        "Plateau": {"surface": "plateau"},
        "Local minima": {"surface": "bumpy"},
    }

    def make_setup(self, own: tuple[Any, ...], keywords: Changes) -> SurfaceSetup:
        return SurfaceSetup(own, keywords, "turned bowl")

    def controls(self) -> dict[str, Control]:
        setup, opening = self.setup, self.setup.surfaces[self.setup.opening]
        boost = 1 if setup.lineup.own_lr else _nearest_boost(opening.adaptive_lr / opening.lr)
        return {
            "optimizers": setup.lineup.choose_many(MAIN_FIVE),
            **setup.controls(),
            "steps": slider("steps"),
            "boost": Slider("adaptive rules’ η × this", boost, BOOSTS),
            "step": Timeline(),
        }

    @property
    def note_lines(self) -> int:  # type: ignore[override]
        return max(len(self.settings.optimizers), 2)

    def suggest(self, s: Settings, changed: Collection[str], given: Set[str]) -> Changes:
        changes = super().suggest(s, changed, given)
        if "lr" in given:
            if "lr" in changed:
                changes["boost"] = 1  # an η that was given is the η of every rule
        elif "lr" in changes:  # one η cannot suit both kinds of rule on a steep surface
            changes["boost"] = _nearest_boost(self.setup.surface(s).adaptive_lr / changes["lr"])
        return changes

    def unused(self, s: Settings) -> Iterable[str]:
        boosted = any(map(self.setup.lineup.takes_boost, s.optimizers))
        return {*super().unused(s), *([] if boosted else ["boost"])}

    def runs(self, s: Settings) -> Runs:
        """Each chosen optimizer's whole run at the settings `s`, with its look."""
        return self.setup.runs(s)

    def draw(self, s: Settings, contours: Panel, losses: Panel) -> None:
        runs = self.runs(s)
        draw_runs(self, contours, losses, self.setup.surface(s), runs)
        note_outcomes(self, runs)
        if not runs:
            self.note("Choose an optimizer.")

    def table(self) -> Table:
        return runs_table(self, self.runs(self.settings))


def _nearest_boost(ratio: float) -> float:
    return min(BOOSTS, key=lambda stop: abs(stop - ratio))
