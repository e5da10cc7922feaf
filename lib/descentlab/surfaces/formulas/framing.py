"""Give a surface its view, start, floor and rates, and the Python that makes it again."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Array
from ..descent import HUGE, starting_point
from ..surface import Surface, View
from .functions import read_function, spelling
from .suggestions import find_rate, find_start
from .survey import height, survey, within
from .views import around, find_view

PLACE = re.compile(r"(, view=\([^()]*\))?(, start=\([^()]*\))?\)$")


def from_formula(typed: str) -> Surface:
    from .calculus import read_formula  # SymPy takes a while to load

    f, df = read_formula(typed)
    name = " ".join(typed.split())
    return Surface(name, f, df, source=f"dl.surface({json.dumps(name, ensure_ascii=False)})")


def from_function(function: Callable[..., Any], gradient: Callable[..., Any] | None) -> Surface:
    f, df = read_function(function, gradient)
    code = spelling(function)
    given = f", gradient={spelling(gradient)}" if gradient else ""
    return Surface(code.split(": ", 1)[-1], f, df, source=f"dl.surface({code}{given})")


@np.errstate(all="ignore")  # the search strays where a surface overflows or is undefined
def frame(
    surface: Surface, view: ArrayLike | None, start: ArrayLike | None, *, new: bool, tuned: bool
) -> Surface:
    """A `new` surface has no view or start of its own yet. A `tuned` one keeps its rates."""
    asked = {"view": view is not None or not new, "start": start is not None or not new}
    point = None if start is None else starting_point(surface, _numbers("start", start, "x, y"))
    if view is not None:
        edges = _checked_view(view)
    else:
        edges = find_view(surface) if new else surface.view
        if point is not None and not within(point, edges):
            edges = around(np.array([edges[::2], edges[1::2], point]), 1.2)
    if point is None and not new and within(np.array(surface.start), edges):
        point = np.array(surface.start, float)

    if new or edges != surface.view or point is None:
        surface = replace(surface, view=edges)
        surveys = survey(surface, edges)
        if not surveys:
            raise ValueError(f"{surface.name} is not defined anywhere in the view {edges}.")
        (seen,) = surveys
        point = np.array(find_start(seen)) if point is None else point
        floor = min(seen.floor, float(height(surface, point)) if within(point, edges) else np.inf)
        surface = replace(surface, floor=floor, minima=seen.minima)
        if not tuned:
            even = seen.relief >= 0.2 * (seen.defined.max() - floor)
            surface = replace(surface, even_contours=bool(even), adaptive_lr=surface.width / 80)
    surface = replace(surface, start=(float(point[0]), float(point[1])))

    place = "".join(f", {key}={_text(getattr(surface, key))}" for key in asked if asked[key])
    source = PLACE.sub(f"{place})", surface.source, count=1)
    return replace(surface, source=source, lr=surface.lr if tuned else find_rate(surface))


def _checked_view(view: ArrayLike) -> View:
    left, right, bottom, top = _numbers("view", view, "left, right, bottom, top").tolist()
    for low, high in ((left, right), (bottom, top)):
        if not high - low > max(1e-9 * abs(low), 1 / HUGE):
            raise ValueError(
                f"view must have left below right and bottom below top, with room between "
                f"them, not {(left, right, bottom, top)}."
            )
    return left, right, bottom, top


def _numbers(name: str, value: ArrayLike, parts: str) -> Array:
    try:
        numbers = np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        numbers = np.array([])
    if numbers.shape != (parts.count(",") + 1,) or not (abs(numbers) < HUGE).all():
        raise ValueError(f"{name} must be the finite numbers ({parts}), not {value!r}.")
    return numbers


def _text(numbers: tuple[float, ...]) -> str:
    return f"({', '.join(repr(float(n)).removesuffix('.0') for n in numbers)})"
