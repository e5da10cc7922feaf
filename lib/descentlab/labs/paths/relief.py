"""A path on the surface itself, beside the same path on the contours."""

from typing import Any

from ...live import SQUARE, Changes, Control, Panel, Settings, Table, Timeline
from ..parts.open_lab import OpenLab
from ..parts.runs import Runs, draw_map, draw_path, note_outcomes, runs_table, so_far, visible
from ..parts.sliders import slider
from ..parts.surface_3d import draw_surface, project, scaled_height, view_controls
from ..parts.surface_setup import SurfaceSetup


class Relief(OpenLab[SurfaceSetup]):
    """It takes the same things as `Race`, and runs one optimizer at a time."""

    title = "The path in three dimensions"
    layout = (1, SQUARE)
    height = 390
    hidden = (*OpenLab.hidden, "turn", "tilt")
    presets = {"From the side": {"turn": 90, "tilt": 5}, "From above": {"turn": 0, "tilt": 90}}

    def make_setup(self, own: tuple[Any, ...], keywords: Changes) -> SurfaceSetup:
        return SurfaceSetup(own, keywords)

    def controls(self) -> dict[str, Control]:
        return {
            "optimizer": self.setup.lineup.choose_one("HeavyBall"),
            **self.setup.controls(),
            "steps": slider("steps"),
            **view_controls(),
            "step": Timeline(),
        }

    def runs(self, s: Settings) -> Runs:
        """The whole run at the settings `s`, with its look."""
        return self.setup.runs(s)

    def draw(self, s: Settings, relief: Panel, contours: Panel) -> None:
        surface, ((run, look),) = self.setup.surface(s), so_far(self, self.runs(s))
        view = draw_surface(relief, surface, s)
        path = visible(surface, run.path)
        points = project(surface, view, path, scaled_height(surface, run.losses[: len(path)]))
        draw_path(relief, points, look)
        relief.points(points[-1], look.color, 11, marker=look.marker)
        draw_map(self, contours, surface, [(run, look)])
        note_outcomes(self, self.runs(s))

    def table(self) -> Table:
        return runs_table(self, self.runs(self.settings))
