"""Choose the square of the plane in which a surface is worth looking at."""

import math
from itertools import pairwise

import numpy as np

from ...core.arrays import Array
from ..surface import Surface, View
from .survey import CELLS, Survey, grid_minima, survey

USUAL_REACH = 4.0  # half the side of a view, unless the surface suggests another
REACHES = (USUAL_REACH, 20, 100, 1e3, 1e5, 1e7)  # f still falling in the last is unbounded
FAR_VALLEY = 1e3  # level ground beyond this is only a slope that flattens out
MOST_RIPPLES = 100  # more local minima than this cannot be drawn


def find_view(surface: Surface) -> View:
    """A square that shows the lowest minima of `surface`, or else its main feature."""
    surveys = survey(surface, *(square((0, 0), reach) for reach in REACHES))
    if not surveys:
        raise ValueError(
            f"Found no point at which {surface.name} is a finite number. "
            "If it is defined only in a small region, give that as the view."
        )
    view = first = _first_view(surveys)
    for _ in range(4):
        seen = survey(surface, view)
        if not seen:  # defined on so small a region that this grid missed it
            return surveys[0].view
        closer = _closer(seen[0])
        if closer is None:
            return view
        view = closer
    return first  # a pole looks the same from any distance


def square(centre: Array | tuple[float, float], reach: float) -> View:
    """A square with round edges that reaches about `reach` from the `centre`."""
    unit = 10.0 ** math.floor(math.log10(reach / 1.5))
    half = math.ceil(reach / unit - 1e-9)
    x, y = (round(float(c) / unit) for c in centre)
    left, right, bottom, top = (
        float(f"{edge * unit:.12g}") for edge in (x - half, x + half, y - half, y + half)
    )
    return left, right, bottom, top


def around(points: Array, margin: float) -> View:
    """A square that is `margin` times as wide as it must be to hold `points`."""
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return square(middle, margin * abs(points - middle).max())


def _first_view(surveys: list[Survey]) -> View:
    """Around the lowest minima; else around a level valley; else around the nearest minima."""
    near, lowest = surveys[0], min(seen.floor for seen in surveys)
    for seen, wider in pairwise(surveys):
        if seen.floor > lowest + 1e-9 * seen.typical_height:
            continue
        if seen.minima:
            few = len(seen.minima) < len(wider.minima) <= 4  # the wider view holds the rest
            return _around_minima(wider if few else seen)
        level = max(seen.floor, wider.floor) <= lowest + 1e-6 * near.typical_height
        level &= abs(lowest) < 1e300  # or else it is level only because f overflows
        lower = near.floor > lowest + 0.05 * near.typical_height
        if level and lower and seen.view[1] <= FAR_VALLEY:
            return square((0, 0), 1.5 * seen.view[1])
        break
    for seen in surveys[:2]:
        if seen.local_minima:
            return _around_minima(seen)
        if seen.floor <= lowest + 0.05 * seen.typical_height:
            break
    return near.view


def _around_minima(seen: Survey) -> View:
    if len(seen.minima) > 4:  # a repeating pattern has no centre
        return seen.view
    best = np.array(seen.minima or seen.local_minima[:1])
    centre = (best.min(axis=0) + best.max(axis=0)) / 2
    spread = abs(np.array(seen.local_minima) - centre).max()
    return square(centre, 1.5 * spread or max(USUAL_REACH, abs(centre).max() / 10))


def _closer(seen: Survey) -> View | None:
    """A smaller view, if this one is all ripples, or empty but for one patch."""
    width = seen.view[1] - seen.view[0]
    if grid_minima(seen.heights).sum() > MOST_RIPPLES:
        middle = seen.points.mean(axis=(0, 1))
        return square(seen.minima[0] if len(seen.minima) == 1 else middle, width / 8)
    defined = np.isfinite(seen.heights)
    level = np.median(seen.defined)
    offset = np.where(defined, abs(seen.heights - level), 0)
    for patch, margin in ((defined, 1.3), (offset > 0.02 * offset.max(), 1.6)):
        clear_of_edges = patch.any() and patch.sum() == patch[1:-1, 1:-1].sum()
        if clear_of_edges:
            points = np.concatenate([seen.points[patch], np.reshape(seen.minima, (-1, 2))])
            view = around(np.concatenate([points - width / CELLS, points + width / CELLS]), margin)
            if view[1] - view[0] < width / 2:
                return view
    return None
