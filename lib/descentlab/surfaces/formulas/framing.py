"""Give a surface its view, start, floor and rates, and the Python that makes it again."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Array
from ..surface import LARGEST_COORDINATE, Surface, View, starting_point
from .suggestions import find_rate, find_start
from .survey import cell_centres, height, survey, within
from .views import around, find_view, square

VIEW_AND_START = re.compile(r"(, view=\([^()]*\))?(, start=\([^()]*\))?\)$")
LOWEST_RATE, GOOD_RATE = 1e-4, 3e-3  # the labs' sliders for η end at the first


@np.errstate(all="ignore")  # the search visits points where f overflows or is undefined
def frame(
    surface: Surface, view: ArrayLike | None, start: ArrayLike | None, *, new: bool
) -> Surface:
    """`surface` with this `view` and `start`. For None it keeps its own, unless it is `new`."""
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
        framed = _measured(surface, edges, point)
    else:
        framed = _starting_at(surface, point)
    if point is None and not surface.fixed_rates and framed.lr < LOWEST_RATE:
        closer = _less_steep(framed)
        if view is None:
            framed = closer
        elif within(np.array(closer.start), edges):
            framed = _starting_at(framed, np.array(closer.start))

    given = {"view": view is not None or not new, "start": start is not None or not new}
    arguments = "".join(f", {key}={_text(getattr(framed, key))}" for key in given if given[key])
    return framed.made_by(VIEW_AND_START.sub(f"{arguments})", surface.source, count=1))


def _measured(surface: Surface, view: View, start: Array | None) -> Surface:
    """`surface` with its floor, minima and rates in `view`."""
    surface = replace(surface, view=view)
    surveys = survey(surface, view)
    if not surveys:
        raise ValueError(f"{surface.name} is not defined anywhere in the view {view}.")
    (seen,) = surveys
    start = np.array(find_start(seen)) if start is None else start
    floor = min(seen.floor, float(height(surface, start)) if within(start, view) else np.inf)
    surface = replace(surface, floor=floor, minima=seen.minima)
    if not surface.fixed_rates:
        even = seen.typical_height >= 0.2 * (seen.defined.max() - floor)
        surface = replace(surface, even_contours=bool(even), adaptive_lr=surface.width / 80)
    return _starting_at(surface, start)


def _starting_at(surface: Surface, start: Array) -> Surface:
    surface = replace(surface, start=(float(start[0]), float(start[1])))
    return surface if surface.fixed_rates else replace(surface, lr=find_rate(surface))


def _less_steep(surface: Surface) -> Surface:
    """A closer view, where the rate can be larger. In ±4, e^(x² + y²) needs η = 3e-10."""
    tried = [surface]
    while len(tried) <= 8 and tried[-1].lr < GOOD_RATE:
        view = _half_view(tried[-1])
        if not np.isfinite(height(surface, cell_centres(view))).any():
            break
        tried.append(_measured(surface, view, None))
    best = max(closer.lr for closer in tried)
    enough = max(best / 3, LOWEST_RATE) if best >= LOWEST_RATE else best / 3
    return next(closer for closer in tried if closer.lr >= enough)


def _half_view(surface: Surface) -> View:
    """A square half as wide: around all the minima if they fit, else around a central low point."""
    middle, reach = np.reshape(surface.view, (2, 2)).mean(axis=1), surface.width / 4
    points = np.array(surface.minima)
    if not surface.minima:  # a valley or a slope
        cells = cell_centres(surface.view)
        heights = height(surface, cells)
        points = cells[heights <= np.quantile(heights[heights < np.inf], 0.05, method="higher")]
    elif len(points) > 1 and abs(points - middle).max() < 0.8 * reach:
        return square(middle, reach)
    return square(points[np.hypot(*(points - middle).T).argmin()], reach)


def _checked_view(view: ArrayLike) -> View:
    left, right, bottom, top = _numbers("view", view, "left, right, bottom, top").tolist()
    for low, high in ((left, right), (bottom, top)):
        if not high - low > max(1e-9 * abs(low), 1 / LARGEST_COORDINATE):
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
    if numbers.shape != (parts.count(",") + 1,) or not (abs(numbers) < LARGEST_COORDINATE).all():
        raise ValueError(f"{name} must be the finite numbers ({parts}), not {value!r}.")
    return numbers


def _text(numbers: tuple[float, ...]) -> str:
    return f"({', '.join(repr(float(n)).removesuffix('.0') for n in numbers)})"
