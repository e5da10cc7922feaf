"""What the labs that walk on a surface have in common."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from ...common.palette import Look
from ...core.optimizers import HeavyBall, Nesterov
from ...live import SQUARE, Choice, Control, Lab, Panel, Point, Settings, Slider
from ...live.scene import Layout
from ...surfaces.descent import Run, descend
from ...surfaces.named import LANDSCAPES, bowl, surface
from ...surfaces.surface import Surface
from .given import OpenLab
from .lineup import tag
from .terrain import LABEL_ROOM, draw_ground, draw_losses, draw_paths, draw_start, number

Runs = list[tuple[Run, Look]]
BOWL = bowl()


@cache
def course_surfaces() -> dict[str, Surface]:
    turned = replace(bowl(rotation=25), name="turned bowl", start=(-3.7, 1.1))
    return {"turned bowl": turned} | {name: surface(name) for name in LANDSCAPES}


class PathsLab(Lab):
    """Paths on contours, beside their loss curves. Give `runs`, and the controls that it reads."""

    layout: Layout = (SQUARE, 1)
    margin = LABEL_ROOM
    note_lines = 2
    decades = 10  # the height of the loss axis
    advises = True  # whether an outcome comes with what to try next

    def runs(self, s: Settings) -> Runs:
        raise NotImplementedError

    def draw_race(self, s: Settings, ground: Panel, curves: Panel) -> None:
        runs = self.runs(s)
        if self.timeline:
            runs = [(run.until(self.step), look) for run, look in runs]
        self.draw_runs(s, ground, curves, runs[0][0].surface, runs)

    draw: Callable[..., None] = draw_race

    def draw_runs(
        self, s: Settings, ground: Panel, curves: Panel, land: Surface, runs: Runs
    ) -> None:
        self.draw_map(s, ground, land, runs)
        draw_losses(curves, land, runs, self.length(s), self.decades)
        for run, look in runs:
            self.note_outcome(run, look)

    def draw_map(self, s: Settings, ground: Panel, land: Surface, runs: Runs) -> None:
        draw_ground(ground, land)
        draw_paths(ground, land, [(run.path, look) for run, look in runs])
        if "start" in self.control:
            draw_start(ground, land, s.start)

    def note_outcome(self, run: Run, look: Look) -> None:
        loss = "≈ 0" if 0 < abs(run.losses[-1]) < 1e-25 else f"= {number(run.losses[-1])}"
        rate = f"η = {number(run.optimizer.lr, 4)}" if hasattr(run.optimizer, "lr") else ""
        # Give no advice that this lab or this rule has no slider for.
        has_rate = rate and any(name.endswith("lr") for name in self.shown)
        lacks = ["more steps"] * ("steps" not in self.shown) + ["η"] * (not has_rate)
        verdict, *advice = run.reason.split(". ")
        advice = [words for words in advice if self.advises and not any(k in words for k in lacks)]
        reason = ". ".join([verdict, *advice]).rstrip(".") + "."
        self.note(tag(look), rate, f"f {loss}", reason, color=look.color)

    def table(self) -> Mapping[str, Iterable[Any]]:
        table: dict[str, Iterable[Any]] = {"step": range(self.length(self.settings) + 1)}
        for run, look in self.runs(self.settings):
            for name, column in zip("xyf", (*run.path.T, run.losses), strict=True):
                table[f"{look.label} {name}"] = column
        return table


class AnyWalk(OpenLab, PathsLab):
    """Any optimizer on any surface, the student's own included."""

    accepts = (Surface,)
    opening = "bowl"

    def __init__(self, *own: Any, **settings: Any) -> None:
        where = settings.get("surface")
        known = isinstance(where, str) and where.lower() in course_surfaces()
        if where is not None and not known and not any(where == _key(thing) for thing in own):
            settings["surface"] = surface(where)  # a formula or a function
        self._latest: dict[str, tuple[Any, Run]] = {}
        super().__init__(*own, **settings)

    def walk_controls(self) -> dict[str, Control]:
        own = {_key(land): land for land in self.given(Surface)}
        self.surfaces = course_surfaces() | own
        first = next(iter(own), self.opening)
        return {
            "surface": Choice("surface", first, list(self.surfaces)),
            **self.lineup.controls(lr=self.surfaces[first].lr),
            "start": Point(tuple(map(float, self.surfaces[first].start))),
        }

    def land(self, s: Settings) -> Surface:
        return self.surfaces[s.surface]

    def good_rate(self, s: Settings) -> float:
        land, names = self.land(s), list(self.chosen(s))
        if len(names) != 1 or hasattr(s, "boost"):
            return land.lr
        if isinstance(rule := self.lineup.build(names[0], s), HeavyBall | Nesterov):
            return land.lr * (1 - rule.beta)  # its pushes add up
        return land.adaptive_lr if self.lineup.is_adaptive(names[0]) else land.lr

    def follow(self, s: Settings, changed: Iterable[str]) -> dict[str, Any]:
        if "surface" not in changed:
            return {}
        start = tuple(map(float, self.land(s).start))
        return {"start": start, "lr": self.nearest("lr", self.good_rate(s))}

    def nearest(self, name: str, value: float) -> float:
        control = self.control[name]
        return control.nearest(value) if isinstance(control, Slider) else value

    def runs(self, s: Settings) -> Runs:
        return [(self.run(name, s), self.lineup.looks[name]) for name in self.chosen(s)]

    def run(self, name: str, s: Settings) -> Run:
        """A slider seldom concerns every optimizer, so each one's latest run is kept."""
        optimizer = self.lineup.build(name, s, getattr(s, "boost", 1))
        key = (self.land(s), optimizer.settings, s.start, s.steps)
        if name not in self._latest or self._latest[name][0] != key:
            self._latest[name] = key, descend(self.land(s), optimizer, s.start, s.steps)
        return self._latest[name][1]


def _key(thing: object) -> str:
    name = thing.name if isinstance(thing, Surface) else ""
    return f"my {name}" if name in course_surfaces() else name
