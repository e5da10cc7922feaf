"""How a run stands at its last step, and what to do about it.

Distances are shares of the surface's view, and losses are compared only with each other. So the
verdict does not change when a loss is scaled or shifted, and it needs no known minimum.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from .surface import Surface

ARRIVED = 2e-4  # this near a minimum counts as at it
CREEPING = 2e-5  # a step this short is barely a move
SLOW = 5e-3  # at this pace, crossing the view takes 200 steps
FAR = 100  # this many views away, a path is not coming back
CIRCLE = np.exp(2j * np.pi * np.arange(720) / 720)


class Verdict(NamedTuple):
    outcome: str
    reason: str


def judge(surface: Surface, path: Array, losses: Array, lost_at: Array | None) -> Verdict:
    """The first sentence that fits. Its first word is the outcome."""
    if len(path) == 1 and lost_at is None:
        return Verdict("descending", "Descending from here: no step has been taken yet.")
    with np.errstate(all="ignore"):
        points = path[:, 0] + 1j * path[:, 1]  # as complex numbers, abs gives each length
        strides = abs(points[1:] - points[:-1]) / surface.width
        reason = (
            _diverged(surface, points, losses, strides, lost_at)
            or _converged(surface, points, losses[-1])
            or _stalled(surface, points[-1], losses[-1], strides)
            or _bouncing(surface, points, losses, strides)
            or _descending(surface, points[-1], losses, strides)
        )
    return Verdict(reason.split()[0].rstrip(":,?").lower(), reason)


def _diverged(
    surface: Surface, points: Array, losses: Array, strides: Array, lost_at: Array | None
) -> str:
    far = FAR * max(surface.width, abs(points[0]))
    gone = abs(points[-1] - points[0]) > far
    if lost_at is not None and not gone and not abs(lost_at).max() > far:
        if np.isnan(lost_at).any():
            return f"Diverged at step {len(points)}: the step is NaN. Look for 0/0 or √ of a minus."
        step = len(points)
        return f"Diverged at step {step}: it left the region where f is defined. Lower η or fix f."
    if not (gone or lost_at is not None or _growing(losses, strides)):
        return ""

    turn = np.flatnonzero(np.r_[True, losses[1:] <= losses[:-1]])[-1]  # the loss has risen since
    if len(points) - turn > 2:
        if turn == 0 and ((points[1] - points[0]) / _slope(surface, points[0])).real > 0:
            return "Diverged at step 1: it walks uphill. Look at the sign in the update."
        return f"Diverged at step {turn + 1}: from there each step overshoots more. Lower η."
    step = int(np.r_[abs(points - points[0]) > far, True].argmax())
    if gone and losses[-1] < losses[0]:
        return f"Diverged at step {step}: it ran far away downhill. Try another start."
    return f"Diverged at step {step}: it was thrown far out of view. Lower η."


def _growing(losses: Array, strides: Array) -> bool:
    """Whether the loss is at a record and has long been rising, ever faster, in longer steps."""
    if len(losses) < 4 or losses[-1] <= losses[0] or losses[-1] < losses.max():
        return False
    count = max(3, len(losses) // 4)
    rises, strides = np.diff(losses[-count - 1 :]), strides[-count:]
    rounding = 1e-9 * (losses[-1] - losses[0])
    return bool(rises.min() > rounding and rises[-1] > rises[-2] and (np.diff(strides) > 0).all())


def _converged(surface: Surface, points: Array, loss: float) -> str:
    # Momentum swings through a minimum many times before it stays, so look some way back.
    point, recent = points[-1], points[-min(3 + len(points) // 10, 30) :]
    if abs(recent - point).max() > ARRIVED * surface.width or not _in_hollow(surface, point, loss):
        return ""
    # Any minimum as low as the floor is nearer to it than to the rim of a small circle.
    if loss - surface.floor > _around(surface, point, 0.01).max() - loss:
        return "Converged, but to a local minimum: there are lower ones. Try another start."
    return "Converged: it has reached a minimum."


def _stalled(surface: Surface, point: complex, loss: float, strides: Array) -> str:
    if strides[-3:].max() > CREEPING:
        return ""
    # At a saddle two opposite points are both lower. On a slope, one of each pair is higher.
    one_side, other_side = _around(surface, point, 0.005).reshape(2, -1)
    if np.maximum(one_side, other_side).min() < loss < np.minimum(one_side, other_side).max():
        return "Stalled at a saddle: flat here, but lower to the side. Move the start or wait."
    if _boldness(surface, point, loss, strides[-3:]) > 0.01:
        return ""  # the steps suit the ground: it is nearly there, or in a narrow valley
    if strides.max() > 0.1 and not _in_view(surface, point):
        return "Stalled: a long step threw it out of view, where it barely moves. Lower η."
    return "Stalled: it barely moves, yet this is no minimum. Raise η or move the start."


def _bouncing(surface: Surface, points: Array, losses: Array, strides: Array) -> str:
    """For a path that crosses the same ground again and again."""
    # A strict to-and-fro shows within 16 steps. A looser one needs the later half of the run.
    for strict in (True, False):
        count, crossings = (16, 11) if strict else (4 * min(max(len(points) // 8, 1), 125), 3.5)
        recent = points[-count - 1 :]
        middle = recent.sum() / len(recent)
        across = 2 * abs(recent - middle).max() / surface.width
        if len(strides) <= count or strides[-count:].sum() <= crossings * across:
            continue
        # The highest loss in each quarter of that time, measured from the bottom of the bounce.
        bottom = np.fmin(losses[-count:].min(), surface.f(middle.real, middle.imag))
        peaks = (losses[-count:].reshape(4, -1).max(axis=1) - bottom).tolist()
        share = max(peaks[2:]) / (max(peaks[:2]) or np.nan)
        if not share > (0.5 if count > 50 or strict else 0.99):
            continue  # the bounces are dying away, or it is too early to tell
        if share >= 0.99 or peaks != sorted(peaks, reverse=True):
            return "Cycling: it bounces about and gets no lower. Lower η or decay it."
        if losses[-1] < losses[0]:
            return "Descending slowly: most of each step is a bounce. Lower η."
    if len(strides) > 6 and losses[-4:].min() > losses.min():  # RMSProp starts its cycle in bursts
        steps = np.diff(points[-7:])
        if ((steps[1:] / steps[:-1]).real < 0).all():  # each goes back on the last
            return "Cycling: it has been lower, and now bounces about. Lower η or decay it."
    return ""


def _descending(surface: Surface, point: complex, losses: Array, strides: Array) -> str:
    if losses[-1] < surface.floor and not _in_view(surface, point):
        return "Descending out of view, below anything in it: f may have no minimum."
    if _in_hollow(surface, point, losses[-1]):
        return "Descending? It is on a minimum, but still moving."
    if losses[-1] > losses[0]:
        return "Descending? Not so far: it is higher than its start. Wait, or lower η."
    if losses[-1] > losses[-2]:
        return "Descending on the whole, though this step went uphill. Give it more steps."
    slow = len(strides) > 3 and strides[-20:].max() < SLOW
    gathering_speed = slow and strides[-1] > 1.02 * strides[-2]  # as momentum does at first
    if slow and not gathering_speed and _boldness(surface, point, losses[-1], strides[-20:]) < 0.05:
        return "Descending slowly: its steps are far shorter than they could be. Raise η."
    return "Descending: not at a minimum yet. Give it more steps."


def _boldness(surface: Surface, point: complex, loss: float, strides: Array) -> float:
    """ηλ for the plain descent whose step is the longest of `strides`. It is unstable at 2."""
    radius = 0.005
    one_side, other_side = _around(surface, point, radius).reshape(2, -1)
    curvature = (one_side + other_side - 2 * loss).max() / radius**2
    return strides.max() * curvature / (abs(_slope(surface, point)) * surface.width)


def _slope(surface: Surface, point: complex) -> complex:
    return np.complex128(complex(*surface.df(point.real, point.imag)))


def _in_view(surface: Surface, point: complex) -> bool:
    left, right, bottom, top = surface.view
    return left < point.real < right and bottom < point.imag < top


def _in_hollow(surface: Surface, point: complex, loss: float) -> bool:
    """If no point of a circle is lower than its centre, a minimum lies inside the circle."""
    rises = _around(surface, point, ARRIVED) - loss
    # Both margins are for rounding: along a level valley floor, and on a level plain.
    return bool(rises.min() >= -1e-9 * rises.max() and rises.max() > 16 * np.spacing(abs(loss)))


def _around(surface: Surface, point: complex, radius: float) -> Array:
    ring = point + radius * surface.width * CIRCLE
    return surface.f(ring.real, ring.imag) + np.zeros(len(ring))
