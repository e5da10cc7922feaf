"""A surface beside its contours, with a plane that cuts it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..common.palette import INK
from ..live import SQUARE, Control, Panel, Point, Settings, Slider, evenly
from .parts.relief import draw_relief, lift, project, rim, view_controls
from .parts.terrain import draw_ground, number, pair, rounded, tracer
from .parts.walk import AnyWalk

CUT = "#d9700a"


class Contours(AnyWalk):
    title = "A surface and its contours"
    layout = (1, SQUARE)
    height = 390
    hidden = ()
    presets = {
        "On the flat axis": {"point": (3, 0)},
        "On the steep axis": {"point": (0, 3)},
        "From above": {"turn": 0, "tilt": 90},
        "Four hollows": {"surface": "himmelblau", "point": (1, 1)},
    }

    def controls(self) -> dict[str, Control]:
        walk = self.walk_controls()
        return {
            "surface": walk["surface"],
            "cut": Slider("height of the cutting plane", 8, evenly(1, 99), "%"),
            **view_controls(),
            "point": Point(walk["start"].value if self.own else (-3.0, 2.5)),
        }

    def follow(self, s: Settings, changed: Iterable[str]) -> dict[str, Any]:
        return {"point": tuple(map(float, self.land(s).start))} if "surface" in changed else {}

    def unused(self, s: Settings) -> Iterable[str]:
        return ()

    def table(self) -> dict[str, Any]:
        grid = self.land(self.settings).grid(41)
        return {name: values.ravel() for name, values in zip("xyf", grid, strict=True)}

    def draw(self, s: Settings, relief: Panel, ground: Panel) -> None:
        land = self.land(s)
        view = draw_relief(relief, land, s)
        draw_ground(ground, land, "Its contours")
        trace, rings = tracer(land)
        level = np.interp(s.cut, np.linspace(0, 100, len(rings) + 1), [land.floor, *rings])
        height = lift(land, level)

        relief.path(project(land, view, rim(land), height), CUT, lw=1, ls="--", clip_on=False)
        (pool,), (codes,) = trace.filled(-np.inf, level)
        if pool is not None:
            relief.shape(project(land, view, pool, height), codes, fc=CUT, alpha=0.3)
        if (shore := trace.lines(level)[0][0]) is not None:
            relief.path(project(land, view, shore, height), CUT, lw=2.5)
            ground.path(shore, CUT, lw=2.5)
        self.note("The plane", f"cuts the surface where f = {number(level)}.", color=CUT)

        with np.errstate(all="ignore"):
            point, f, g = np.array(s.point), land.value(s.point), land.gradient(s.point)
            slope = np.hypot(*g)
            if (own := trace.lines(float(f))[0][0] if np.isfinite(f) else None) is not None:
                ground.path(own, INK, lw=1)
            steepest = np.nanmax(np.hypot(*land.gradient(np.stack(land.grid(9)[:2], -1)).T))
            ground.arrow(point, point + g / slope * np.sqrt(slope / steepest) * land.width / 7)
            relief.points(project(land, view, point, lift(land, f)), size=10)
        ground.points(point, size=10)
        ground.drag(
            "The point", s.point, lambda x, y: {"point": rounded(x, y)}, prompt="drag the point"
        )
        self.note(
            f"At {pair(point)}",
            f"f = {number(float(f))}. The gradient {pair(g)} points uphill; the slope that way is "
            f"{number(slope)}.",
        )
