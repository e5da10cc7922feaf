"""The part that a lab holds to run any optimizer on any surface."""

from collections.abc import Collection, Iterable, Set
from dataclasses import replace
from functools import cache
from typing import Any

from ...core.optimizers import HeavyBall, Nesterov
from ...live import Changes, Choice, Control, Point, Settings
from ...surfaces.descent import Run, descend
from ...surfaces.named import NAMED_SURFACES, bowl
from ...surfaces.named import surface as make_surface
from ...surfaces.surface import Surface
from .open_lab import Setup, with_names
from .runs import Runs
from .sliders import slider

RATES = slider("lr", low=1e-4)


@cache
def course_surfaces() -> dict[str, Surface]:
    """The surfaces in every lab's menu."""
    turned = replace(bowl(rotation=25), name="turned bowl", start=(-3.7, 1.1))
    return {"turned bowl": turned} | {name: make_surface(name) for name in NAMED_SURFACES}


def start_of(surface: Surface) -> tuple[float, float]:
    """The `surface`'s own start, in plain floats."""
    return float(surface.start[0]), float(surface.start[1])


def round_rate(lr: float) -> float:
    """The slider's stop nearest to `lr` or, beyond the slider's ends, `lr` to two digits."""
    return RATES.nearest(lr) if RATES.stops[0] <= lr <= RATES.stops[-1] else float(f"{lr:.2g}")


class SurfaceSetup(Setup):
    """`surface=` may also be a formula or a function. With none given, it opens on `usual`."""

    surface_settings = {"surface"}  # the settings that choose the surface
    typed = False  # whether the user types it

    def __init__(
        self,
        own: Iterable[Any],
        keywords: Changes,
        usual: str = "bowl",
        accepts: Collection[str] = ("optimizer", "surface"),
    ) -> None:
        own, where = list(own), keywords.get("surface")
        in_menu = [*course_surfaces(), *with_names(filter(_is_surface, own), course_surfaces())]
        if where is not None and str(where).casefold() not in map(str.casefold, in_menu):
            keywords = keywords | {"surface": make_surface(where)}
        super().__init__(own, keywords, accepts)
        named = with_names(self.given("surface"), course_surfaces())
        self.name_things(named)
        self.surfaces = course_surfaces() | named
        self.opening = next(iter(named), usual)
        self._latest: dict[str, tuple[Any, Run]] = {}

    def controls(self) -> dict[str, Control]:
        """The menu of surfaces, the optimizers' sliders, and the start."""
        surface = self.surfaces[self.opening]
        sliders: dict[str, Any] = self.lineup.controls(lr=surface.lr)
        if self.given("surface") or self.typed:
            sliders["lr"].limits = (1e-300, 1e300)  # a loss can have any scale, and η must suit it
        return {
            "surface": Choice("surface", self.opening, list(self.surfaces)),
            **sliders,
            "start": Point(start_of(surface)),
        }

    def surface(self, s: Settings) -> Surface:
        """The surface that the settings `s` choose."""
        return self.surfaces[s.surface]

    def suggest(self, s: Settings, changed: Collection[str], given: Set[str]) -> Changes:
        changes = super().suggest(s, changed, given)
        if self.surface_settings.isdisjoint(changed):
            return changes
        changes["start"] = start_of(self.surface(s))
        if not self.runs_own_rate(s):
            changes["lr"] = round_rate(self._good_rate(s))
        return changes

    def runs_own_rate(self, s: Settings) -> bool:
        """Whether the η slider belongs to one of the user's rules that is running."""
        own = set(self.lineup.own).intersection(self.chosen(s))
        return any(self.lineup.sliders[name].get("lr") == "lr" for name in own)

    def runs(self, s: Settings) -> Runs:
        """A run for each chosen optimizer, with its look."""
        return [(self._run(name, s), self.lineup.looks[name]) for name in self.chosen(s)]

    def _run(self, name: str, s: Settings) -> Run:
        # A slider seldom concerns every optimizer, so each one's latest run is kept.
        optimizer = self.lineup.build(name, s, getattr(s, "boost", 1))
        key = (self.surface(s), optimizer.settings, s.start, s.steps)
        if name not in self._latest or self._latest[name][0] != key:
            self._latest[name] = key, descend(self.surface(s), optimizer, s.start, s.steps)
        return self._latest[name][1]

    def _good_rate(self, s: Settings) -> float:
        surface = self.surface(s)
        if hasattr(s, "optimizers"):
            return surface.lr
        if isinstance(self.lineup.rules[s.optimizer], HeavyBall | Nesterov):
            return surface.lr * (1 - s.beta)  # their steps add up to 1/(1 − β) times ηg
        return surface.adaptive_lr if self.lineup.is_adaptive(s.optimizer) else surface.lr


def _is_surface(thing: object) -> bool:
    return isinstance(thing, Surface)
