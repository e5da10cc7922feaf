"""A path on the surface itself, beside the same path on the contours."""

from ..live import SQUARE, Control, Panel, Settings, Timeline
from .parts.relief import draw_relief, lift, project, view_controls
from .parts.sliders import slider
from .parts.terrain import draw_path, visible
from .parts.walk import AnyWalk


class Relief(AnyWalk):
    title = "The path in three dimensions"
    layout = (1, SQUARE)
    height = 390
    margin = 0
    note_lines = 1
    hidden = (*AnyWalk.hidden, "turn", "tilt")
    presets = {"From the side": {"turn": 90, "tilt": 5}, "From above": {"turn": 0, "tilt": 90}}

    def controls(self) -> dict[str, Control]:
        return {
            "optimizer": self.lineup.choose_one("HeavyBall"),
            **self.walk_controls(),
            "steps": slider("steps"),
            **view_controls(),
            "step": Timeline(),
        }

    def draw(self, s: Settings, relief: Panel, ground: Panel) -> None:
        land, ((run, look),) = self.land(s), self.runs(s)
        run = run.until(self.step)
        view = draw_relief(relief, land, s)
        path = visible(land, run.path)
        points = project(land, view, path, lift(land, run.losses[: len(path)]))
        draw_path(relief, points, look)
        relief.points(points[-1], look.color, 11, marker=look.marker)
        self.draw_map(s, ground, land, [(run, look)])
        self.note_outcome(run, look)
