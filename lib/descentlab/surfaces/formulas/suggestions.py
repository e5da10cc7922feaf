"""Suggest where to start on a surface, and at what learning rate."""

import math
from typing import Any

import numpy as np

from ...core.arrays import Array
from ..surface import Point, Surface
from .survey import Survey, height, within

STEP_LENGTH = 0.015  # as a fraction of the view


def find_start(seen: Survey) -> Point:
    """A fairly high point on a slope of `seen`, from which descent stays in view. Top left wins."""
    surface, (left, right, bottom, top) = seen.surface, seen.view
    x, y = np.meshgrid(np.linspace(left, right, 9)[1:-1], np.linspace(top, bottom, 9)[1:-1])
    points = np.array([float(f"{n:.12g}") for n in np.stack([x, y], axis=-1).flat]).reshape(-1, 2)
    # Its neighbours must do as well: a start on the crest of a ridge is no use.
    near = 1e-3 * surface.width * np.array([[0, 0], [1, 0.4], [-1, -0.4]])
    points = points[np.isfinite(height(surface, points[:, None] + near)).all(axis=1)]
    if not len(points):
        points = seen.points[np.isfinite(seen.heights)][:49]
    slope = np.hypot(*surface.gradient(points).T)
    ends = _steepest_paths(surface, points[:, None] + near)[-1]
    drawbacks = (  # the last matters most
        np.hypot(*(points - (left, top)).T),
        height(surface, points) < np.quantile(seen.defined, 0.4),
        ~(within(ends, seen.view) & np.isfinite(height(surface, ends))).all(axis=1),
        ~(np.isfinite(slope) & (slope * surface.width > 0.3 * seen.typical_height)),
    )
    best = points[np.lexsort(drawbacks)[0]]
    return float(best[0]), float(best[1])


def find_rate(surface: Surface) -> float:
    """A rate at which plain descent is stable all the way down `surface`: below 2/curvature."""
    path = _steepest_paths(surface, np.array(surface.start, float))
    kept = within(path, surface.view) & np.isfinite(height(surface, path))
    stays = kept[-1]
    path = np.concatenate([path[:1], path[kept]])
    nudges = STEP_LENGTH * surface.width * np.eye(2)  # wide, so that a kink counts as curvature
    change = surface.gradient(path[:, None] + nudges) - surface.gradient(path[:, None] - nudges)
    hessians = change[np.isfinite(change).all(axis=(1, 2))] / (2 * nudges[0, 0])
    flat, steep = np.sort(abs(np.linalg.eigvalsh(hessians)), axis=1).T
    curvature = _near_highest(np.maximum((steep + flat) / 2, steep / 1.8))
    # With no bottom to reach, take small steps, so that the path is seen before it leaves.
    longest = surface.width * (1 if stays else 0.04)
    slopes = np.hypot(*surface.gradient(path).T)
    rate = 1 / max(curvature, _near_highest(slopes if stays else slopes[:1]) / longest)
    if not 1e-300 < rate < 1e300:  # f is constant, or jumps
        return Surface.lr
    if stays:
        rate = _halved_until_stable(surface, rate)
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return float(f"{math.floor(rate / unit + 1e-6) * unit:.2g}")


def _near_highest(values: Array) -> Any:
    """The value at the start or nearly the highest on the way, where f may have a jump."""
    return (
        max(values[0], np.quantile(values, 0.9, method="lower")) if len(values) else np.float64(0)
    )


def _halved_until_stable(surface: Surface, rate: float) -> float:
    """The rate, halved until descent stays below its start. A long step may land on a wall."""
    rates = rate / 2.0 ** np.arange(8)
    points = np.tile(np.array(surface.start, float), (len(rates), 1))
    ceiling, good = surface.value(surface.start), np.ones(len(rates), bool)
    for _ in range(60):
        points = points - rates[:, None] * surface.gradient(points)
        good &= height(surface, points) <= ceiling
        points[~good] = surface.start
    return float(rates[good.argmax()])


def _steepest_paths(surface: Surface, points: Array) -> Array:
    """The path of steepest descent from each point, in steps of equal length."""
    path = [points]
    for _ in range(100):
        g = surface.gradient(path[-1])
        downhill = np.nan_to_num(-g / np.hypot(g[..., :1], g[..., 1:]), posinf=0, neginf=0)
        path.append(path[-1] + STEP_LENGTH * surface.width * downhill)
    return np.array(path)
