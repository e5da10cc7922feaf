"""How a run stands at its last step, and what to do about it.

Distances are shares of the surface's view, and losses are compared only with each other. So the
verdict does not change when a loss is scaled or shifted, and it needs no known minimum.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Array
from .surfaces import Surface

ARRIVED = 2e-4  # this near a minimum counts as at it
CREEPING = 2e-5  # a step this short is barely a move
FAR = 100  # this many views away, a path is not coming back
CIRCLE = np.exp(2j * np.pi * np.arange(720) / 720)


class Verdict(NamedTuple):
    outcome: str
    reason: str


def judge(surface: Surface, path: Array, losses: Array, lost_at: Array | None) -> Verdict:
    if len(path) == 1 and lost_at is None:
        return Verdict("descending", "At the start: no step has been taken yet.")
    with np.errstate(all="ignore"):
        if reason := _diverged(surface, path, losses, lost_at):
            return Verdict("diverged", reason)
        stride = _lengths(path[-4:]).max() / surface.width
        if stride < ARRIVED and _in_hollow(surface, path[-1], ARRIVED):
            return Verdict("converged", _converged(surface, path[-1]))
        if stride < CREEPING and (reason := _stalled(surface, path[-1])):
            return Verdict("stalled", reason)
        if _cycling(surface, path, losses):
            return Verdict("cycling", "Cycling: it bounces and gets no lower. Lower η or decay it.")
    if losses[-1] > losses[-2]:
        return Verdict("descending", "Not settled: this step went uphill. Give it more steps.")
    return Verdict("descending", "Still descending. Give it more steps.")


def _diverged(surface: Surface, path: Array, losses: Array, lost_at: Array | None) -> str:
    span = max(surface.width, abs(path[0]).max())
    away = abs(path - path[0]).max(axis=1) / span
    if lost_at is not None and away[-1] < FAR and not abs(lost_at).max() > FAR * span:
        if np.isnan(lost_at).any():
            return f"Diverged at step {len(path)}: the step is NaN. Look for 0/0 or √ of a minus."
        return f"Diverged at step {len(path)}: it left the region where f is defined. Lower η."
    if away[-1] > FAR and losses[-1] < losses[0]:
        step = (away > FAR).argmax()
        return f"Diverged at step {step}: it ran far away downhill. Try another start."
    if lost_at is None and not _growing(losses, left_view=away[-1] > 1):
        return ""
    step = np.flatnonzero(losses <= losses[0])[-1] + 1  # from here on it is worse than the start
    return f"Diverged at step {step}: its steps overshoot by more and more. Lower η."


def _growing(losses: Array, left_view: bool) -> bool:
    """Whether the loss is above its start and its peaks rise, by no less as time goes on."""
    if len(losses) < 4 or losses[-2:].max() <= losses[0]:
        return False
    late = losses[len(losses) // 4 :]
    first, second, third = (part.max() for part in np.array_split(late, 3))
    steadily = left_view or bool((np.diff(late) > 0).all())
    return steadily and first < second < third and third - second > 0.5 * (second - first)


def _converged(surface: Surface, point: Array) -> str:
    # Any minimum as low as the floor is nearer to it than to the rim of a small circle.
    here, rim = surface.value(point), _around(surface, point, 0.01).max()
    if here - surface.floor > rim - here:
        return "Converged, but to a local minimum: there are lower ones. Try another start."
    return "Converged: it has come to rest at a minimum."


def _stalled(surface: Surface, point: Array) -> str:
    if any(_in_hollow(surface, point, radius) for radius in (0.003, 0.02, 0.1)):
        return ""  # slow only because it is nearly there
    higher = _around(surface, point, 0.02) > surface.value(point)
    if (higher != np.roll(higher, 1)).sum() == 4:  # up, down, up, down
        return "Stalled at a saddle: flat here, but lower to the side. Move the start or wait."
    return "Stalled: it barely moves, yet this is no minimum. Raise η or move the start."


def _cycling(surface: Surface, path: Array, losses: Array) -> bool:
    """Whether it crosses the same ground again and again while its loss stays as high."""
    window = min(max(len(path) // 4, 2), 250)
    recent = path[-2 * window - 1 :]
    if len(path) < 6 or _lengths(recent).sum() < 3.5 * np.hypot(*np.ptp(recent, axis=0)):
        return False
    before, now = losses[-2 * window : -window].max(), losses[-window:].max()
    bottom = np.fmin(losses[-window:].min(), surface.value(recent.mean(axis=0)))
    return bool(before - now <= 0.01 * (before - bottom))


def _in_hollow(surface: Surface, point: Array, radius: float) -> bool:
    """If no point of a circle is lower than its centre, a minimum lies inside the circle."""
    here, ring = surface.value(point), _around(surface, point, radius)
    rounding = 16 * np.spacing(abs(here))
    return bool(ring.min() >= here and ring.max() > here + rounding)


def _around(surface: Surface, point: Array, radius: float) -> Array:
    ring = complex(*point) + radius * surface.width * CIRCLE
    return surface.f(ring.real, ring.imag) + np.zeros(len(ring))


def _lengths(path: Array) -> Array:
    return np.hypot(*(path[1:] - path[:-1]).T)
