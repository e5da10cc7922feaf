"""Choose the square of the plane in which a surface is worth looking at."""

import math
from itertools import pairwise

import numpy as np

from ...core.arrays import Array
from ..surface import Surface, View
from .survey import CELLS, Survey, find_dips, survey

USUAL = 4.0  # half the side of a view, unless the surface suggests another
REACHES = (USUAL, 20, 100, 1e3, 1e5, 1e7)  # still falling in the last means falling for ever
FAR_VALLEY = 1e3  # level ground beyond this is only a slope dying away
MOST_DIPS = 100  # more ripples than this cannot be drawn


def find_view(surface: Surface) -> View:
    surveys = survey(surface, *(square((0, 0), reach) for reach in REACHES))
    if not surveys:
        raise ValueError(
            f"Found no point at which {surface.name} is a finite number. "
            "If it is defined only in a small region, give that as the view."
        )
    view = first = _first_view(surveys)
    for _ in range(4):
        seen = survey(surface, view)
        if not seen:  # defined on so little ground that this grid missed it
            return surveys[0].view
        closer = _closer(seen[0])
        if closer is None:
            return view
        view = closer
    return first  # a pole looks the same from any distance


def square(centre: Array | tuple[float, float], reach: float) -> View:
    """A square with round edges that reaches about this far from the centre."""
    unit = 10.0 ** math.floor(math.log10(reach / 1.5))
    half = math.ceil(reach / unit - 1e-9)
    x, y = (round(float(c) / unit) for c in centre)
    left, right, bottom, top = (
        float(f"{edge * unit:.12g}") for edge in (x - half, x + half, y - half, y + half)
    )
    return left, right, bottom, top


def around(points: Array, margin: float) -> View:
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return square(middle, margin * abs(points - middle).max())


def _first_view(surveys: list[Survey]) -> View:
    """Round the lowest minima; else round a level valley; else round the nearest hollows."""
    near, lowest = surveys[0], min(seen.floor for seen in surveys)
    for seen, wider in pairwise(surveys):
        if seen.floor > lowest + 1e-9 * seen.relief:
            continue
        if seen.minima:
            few = len(seen.minima) < len(wider.minima) <= 4  # the wider view holds the rest
            return _round_hollows(wider if few else seen)
        level = max(seen.floor, wider.floor) <= lowest + 1e-6 * near.relief
        if level and near.floor > lowest + 0.05 * near.relief and seen.view[1] <= FAR_VALLEY:
            return square((0, 0), 1.5 * seen.view[1])
        break
    for seen in surveys[:2]:
        if seen.hollows:
            return _round_hollows(seen)
        if seen.floor <= lowest + 0.05 * seen.relief:
            break
    return near.view


def _round_hollows(seen: Survey) -> View:
    if len(seen.minima) > 4:  # a repeating pattern has no centre
        return seen.view
    best = np.array(seen.minima or seen.hollows[:1])
    centre = (best.min(axis=0) + best.max(axis=0)) / 2
    spread = abs(np.array(seen.hollows) - centre).max()
    return square(centre, 1.5 * spread or max(USUAL, abs(centre).max() / 10))


def _closer(seen: Survey) -> View | None:
    """A smaller view, if this one is all ripples, or empty but for one patch."""
    width = seen.view[1] - seen.view[0]
    if find_dips(seen.heights).sum() > MOST_DIPS:
        middle = seen.points.mean(axis=(0, 1))
        return square(seen.minima[0] if len(seen.minima) == 1 else middle, width / 8)
    defined = np.isfinite(seen.heights)
    level = np.median(seen.defined)
    offset = np.where(defined, abs(seen.heights - level), 0)
    for patch, margin in ((defined, 1.3), (offset > 0.02 * offset.max(), 1.6)):
        inland = patch.any() and patch.sum() == patch[1:-1, 1:-1].sum()
        if inland:
            points = np.concatenate([seen.points[patch], np.reshape(seen.minima, (-1, 2))])
            view = around(np.concatenate([points - width / CELLS, points + width / CELLS]), margin)
            if view[1] - view[0] < width / 2:
                return view
    return None
