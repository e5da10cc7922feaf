"""ε inside the root and outside it, as the gradients get small."""

from ..common.palette import LOOKS, MUTED, look
from ..core.optimizers import RMSProp
from ..live import Control, Panel, Settings, Slider, decades
from ..surfaces.descent import Run, descend
from ..surfaces.named import bowl
from .parts.sliders import COARSE
from .parts.terrain import number
from .parts.walk import BOWL, PathsLab, Runs

PLACES = ((False, LOOKS["RMSProp"]._replace(label="Outside")), (True, look("Inside")))


class Epsilon(PathsLab):
    title = "Where does ε go?"
    note_lines = 3
    presets = {
        "A tiny loss": {"scale": 1e-6},
        "√ε outside": {"scale": 1e-6, "outside": 1e-4},
        "A large ε": {"outside": 10, "inside": 10},
    }

    def controls(self) -> dict[str, Control]:
        return {
            "scale": Slider(
                "the loss is multiplied by", 1, decades(1e-10, 1, (1, 1.5, 2, 3, 5, 7))
            ),
            "outside": Slider("ε  outside the root", 1e-8, decades(1e-12, 10, COARSE)),
            "inside": Slider("ε  inside the root", 1e-8, decades(1e-12, 10, COARSE)),
        }

    def length(self, s: Settings) -> int:
        return 50

    def runs(self, s: Settings) -> Runs:
        runs = []
        for inside, style in PLACES:
            rule = RMSProp(eps=s.inside if inside else s.outside, eps_inside=inside)
            path = descend(bowl(scale=s.scale), rule, steps=self.length(s)).path
            runs.append((Run(BOWL, rule, path, BOWL.value(path)), style))  # f before scaling
        return runs

    def draw(self, s: Settings, ground: Panel, curves: Panel) -> None:
        self.draw_race(s, ground, curves)
        ground.points(BOWL.start, size=7)
        first = f"{number(6 * s.scale)} and {number(60 * s.scale)}"
        self.note(
            f"The first gradients have sizes {first}. Outside, ε competes with them at "
            f"{number(s.outside)}; inside, at √ε = {number(s.inside**0.5, 2)}.",
            color=MUTED,
        )
