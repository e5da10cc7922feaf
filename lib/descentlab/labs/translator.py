"""For the current settings, the line to paste into each framework."""

import ast
from collections.abc import Iterable
from typing import Any

from ..common.palette import FRAMEWORKS, MUTED
from ..core.base_optimizer import Optimizer
from ..frameworks import Line, like, lines
from ..live import Control, Panel, Settings, Switch
from ..surfaces.descent import descend
from .parts.lineup import tag
from .parts.sliders import slider
from .parts.terrain import draw_losses
from .parts.walk import AnyWalk, Runs


class Translator(AnyWalk):
    title = "The line to paste"
    height = 280
    note_lines = 7
    hidden = ("surface", "steps")
    presets = {
        "Averaged momentum": {"optimizer": "Momentum", "lr": 0.1},
        "RMSProp, large ε": {"optimizer": "RMSProp", "eps": 5},
        "Adam, large ε": {"optimizer": "Adam", "eps": 1},
    }

    def controls(self) -> dict[str, Control]:
        optimizer = self.lineup.choose_one("Momentum")
        return {
            "optimizer": optimizer,
            **self.walk_controls(),
            "eps_inside": Switch("ε inside the root", self._usual_place(optimizer.value)),
            "steps": slider("steps", 50),
        }

    def follow(self, s: Settings, changed: Iterable[str]) -> dict[str, Any]:
        changes = super().follow(s, changed)
        if "optimizer" in changed:
            changes["eps_inside"] = self._usual_place(s.optimizer)
        return changes

    def _usual_place(self, name: str) -> bool:
        return getattr(self.lineup.rules[name], "eps_inside", False)

    def unused(self, s: Settings) -> Iterable[str]:
        has_place = "eps_inside" in self.lineup.rules[s.optimizer].settings
        return {*super().unused(s), *([] if has_place else ["eps_inside"])}

    def _ours(self, s: Settings) -> Optimizer:
        rule = self.lineup.build(s.optimizer, s)
        return rule.but(eps_inside=s.eps_inside) if "eps_inside" in rule.settings else rule

    def runs(self, s: Settings) -> Runs:
        """Ours, and the path of each line that does not give the same."""
        ours = self._ours(s)
        near = [
            (_read(line), FRAMEWORKS[line.framework])
            for line in lines(ours)
            if line.code and not line.exact
        ]
        rules = [(ours, self.lineup.looks[s.optimizer]), *near]
        return [(descend(self.land(s), rule, s.start, s.steps), look) for rule, look in rules]

    def draw(self, s: Settings, ground: Panel, curves: Panel) -> None:
        runs = self.runs(s)
        self.draw_map(s, ground, self.land(s), runs)
        draw_losses(curves, self.land(s), runs, s.steps)
        for line in lines(self._ours(s)):
            look = FRAMEWORKS[line.framework]
            self.note(tag(look), line.code, color=look.color)
            self.note("", line.note or "The same path.", color=MUTED)


def _read(line: Line) -> Optimizer:
    """The optimizer that a line describes, so that what is drawn is what would be pasted."""
    call: Any = ast.parse(line.code, mode="eval").body
    arguments = {word.arg: ast.literal_eval(word.value) for word in call.keywords}
    return like(line.framework, call.func.attr, **arguments)
