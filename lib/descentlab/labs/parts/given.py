"""Whatever a student brings to a lab: optimizers, surfaces, data sets and networks."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from ...core.datasets import Dataset
from ...core.networks import MLP
from ...live import Lab
from ...surfaces.surface import Surface
from .lineup import Lineup, is_optimizer


class OpenLab(Lab):
    """A lab that takes the student's own things as its first arguments, in any order."""

    accepts: tuple[type, ...] = ()  # besides optimizers
    hidden: tuple[str, ...] = ("weight_decay", "correct_bias")

    def __init__(self, *own: Any, **settings: Any) -> None:
        for key in ("optimizer", "surface", "data"):  # an object may come by keyword too
            if not isinstance(settings.get(key, ""), str):
                own = (*own, settings.pop(key))
        for thing in own:
            if not is_optimizer(thing) and not isinstance(thing, self.accepts):
                kinds = " or ".join(["Optimizer", *(kind.__name__ for kind in self.accepts)])
                raise ValueError(f"{thing!r} is no {kinds}. Is your class a dl.Optimizer subclass?")
        self.own = own
        self.lineup = Lineup(filter(is_optimizer, own))
        self.arguments = tuple(map(python_for, own))
        if self.margin:  # room for the longest name at the end of its curve
            self.margin = max([self.margin, *(min(9 * len(n), 200) for n in self.lineup.own)])
        sliders = self.lineup.sliders
        if show := settings.get("show"):
            settings["show"] = dict.fromkeys(sliders.get(name, name) for name in show)
        super().__init__(**{sliders.get(name, name): value for name, value in settings.items()})

    def given(self, kind: type) -> list[Any]:
        return [thing for thing in self.own if isinstance(thing, kind)]

    def chosen(self, s: Any) -> Iterable[str]:
        """The names of the optimizers in play."""
        return s.optimizers if hasattr(s, "optimizers") else [s.optimizer]

    def unused(self, s: Any) -> Iterable[str]:
        return self.lineup.unused(self.chosen(s))


def python_for(thing: Any) -> str:
    if isinstance(thing, Surface | Dataset):
        return thing.source or f"dl.surface({thing.name!r})"
    kind = thing if isinstance(thing, type) else type(thing)
    written = dataclasses.is_dataclass(thing) or isinstance(thing, MLP)
    text = repr(thing) if written and kind is not thing else kind.__name__
    ours = kind.__module__.startswith("descentlab.") and not text.startswith("dl.")
    return f"dl.{text}" if ours else text
