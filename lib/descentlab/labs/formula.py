"""Type a surface, and race on it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..live import Control, Settings, Slider, Text, decades
from ..surfaces.named import surface
from ..surfaces.surface import Surface
from .race import Race


@lru_cache(8)
def typed_surface(formula: str, view: str) -> Surface:
    if not view.strip():
        return surface(formula)
    try:
        edges = [
            float(edge) for edge in re.split(r"[\s,;]+", view.replace("−", "-").strip(" ()[]"))
        ]
    except ValueError:
        raise ValueError(
            "A view is four numbers: left, right, bottom, top. Or leave it empty."
        ) from None
    return surface(formula, edges)


@lru_cache(8)
def zoomed(land: Surface, zoom: float) -> Surface:
    """Closer in on the lowest point, or further out."""
    left, right, bottom, top = land.view
    x, y = land.minima[0] if land.minima else ((left + right) / 2, (bottom + top) / 2)
    view = [
        centre + (edge - centre) / zoom
        for centre, edge in zip((x, x, y, y), land.view, strict=True)
    ]
    return replace(land, view=tuple(view))  # type: ignore[arg-type]


class Formula(Race):
    title = "Your surface"
    height = 330
    hidden = (*Race.hidden, "beta", "gamma", "beta2", "eps")
    presets = {
        "A ring": {"formula": "(x^2 + y^2 - 4)^2 + x"},
        "A kink": {"formula": "abs(x) + 3abs(y)"},
        "An edge": {"formula": "log(x) + y^2"},
    }

    def controls(self) -> dict[str, Control]:
        controls = super().controls()
        del controls["surface"]
        formula = Text("f(x, y) =", "x^2 + 4y^2 + 3sin(x)y")
        for name, value in self._suited(typed_surface(formula.value, ""), controls).items():
            controls[name].value = value
        return {
            "formula": formula,
            "view": Text("view (left, right, bottom, top)", ""),
            "optimizers": controls["optimizers"],
            "zoom": Slider("zoom", 1, decades(0.1, 20), "×"),
            **controls,
        }

    def land(self, s: Settings) -> Surface:
        return zoomed(typed_surface(s.formula, s.view), s.zoom)

    def follow(self, s: Settings, changed: Iterable[str]) -> dict[str, Any]:
        if {"formula", "view"} & set(changed):
            with suppress(ValueError):  # drawing will say what is wrong with the text
                return self._suited(typed_surface(s.formula, s.view), self.control) | {"zoom": 1}
        return {}

    def _suited(self, land: Surface, controls: dict[str, Any]) -> dict[str, Any]:
        lr = controls["lr"].nearest(land.lr)
        boost = controls["boost"].nearest(land.adaptive_lr / lr)
        return {"start": tuple(map(float, land.start)), "lr": lr, "boost": boost}
