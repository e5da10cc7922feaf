"""Judge how a path stands at its last step. This looks only at the path, so it is quick.

Distances are fractions of the surface's view, and losses are compared only with each other. So the
verdict does not change when a loss is scaled or shifted. Points are complex numbers x + iy, so that
`abs` gives a length.
"""

import numpy as np

from ..core.arrays import Array
from .findings import Finding, Verdict
from .surface import Surface

AT_MINIMUM = 2e-4  # this near a minimum counts as at it
STALLED_STEP = 2e-5  # a step this short is barely a move
SLOW_STEP = 5e-3  # at this pace, crossing the view takes 200 steps
FAR = 100  # this many views away, a path is not coming back
CIRCLE = np.exp(2j * np.pi * np.arange(720) / 720)
ARC = np.exp(2j * np.pi * np.linspace(-1, 1, 201) / 720)  # fills in two of the circle's gaps


@np.errstate(all="ignore")
def judge(
    surface: Surface, path: Array, losses: Array, lost_at: Array | None, decay: float = 0
) -> Verdict:
    """The first finding that fits a `path` with these `losses` on `surface`.

    lost_at: the point after the path's last, if it overflowed or is undefined
    decay: ηλ, the fraction of θ that weight decay took off in the last step
    """
    if len(path) == 1 and lost_at is None:
        return Verdict(Finding.NO_STEP)
    points = path[:, 0] + 1j * path[:, 1]
    lengths = abs(points[1:] - points[:-1]) / surface.width  # of the steps
    return _diverged(surface, points, losses, lengths, lost_at) or Verdict(
        _converged(surface, points, losses[-1])
        or _stalled(surface, points[-1], losses[-1], lengths, decay)
        or _bouncing(surface, points, losses, lengths)
        or _descending(surface, points[-1], losses, lengths)
    )


def _diverged(
    surface: Surface, points: Array, losses: Array, lengths: Array, lost_at: Array | None
) -> Verdict | None:
    far = FAR * max(surface.width, abs(points[0]))
    gone = abs(points[-1] - points[0]) > far
    if lost_at is not None and not gone and not abs(lost_at).max() > far:
        if np.isnan(lost_at).any():
            return Verdict(Finding.NAN_STEP, len(points))
        overflowed = np.isposinf(surface.value(lost_at))
        return Verdict(Finding.OVERFLOW if overflowed else Finding.LEFT_DOMAIN, len(points))
    if not (gone or lost_at is not None or _growing(losses, lengths)):
        return None

    step = int(np.r_[abs(points - points[0]) > far, True].argmax())  # the first that is far away
    turn = int(np.flatnonzero(np.r_[True, losses[1:] <= losses[:-1]])[-1])  # f has risen since
    if len(points) - turn > 2 and turn < step:
        uphill = turn == 0 and ((points[1] - points[0]) / _gradient(surface, points[0])).real > 0
        return Verdict(Finding.WALKS_UPHILL if uphill else Finding.OVERSHOOTING, turn + 1)
    downhill = gone and losses[-1] < losses[0]
    return Verdict(Finding.RAN_DOWNHILL if downhill else Finding.THROWN_FAR, step)


def _growing(losses: Array, lengths: Array) -> bool:
    """Whether the loss is at a record and has long been rising, ever faster, in longer steps."""
    if len(losses) < 4 or losses[-1] <= losses[0] or losses[-1] < losses.max():
        return False
    count = max(3, len(losses) // 4)
    rises, lengths = np.diff(losses[-count - 1 :]), lengths[-count:]
    rounding = 1e-9 * (losses[-1] - losses[0])
    return bool(rises.min() > rounding and rises[-1] > rises[-2] and (np.diff(lengths) > 0).all())


def _converged(surface: Surface, points: Array, loss: float) -> Finding | None:
    # Momentum swings through a minimum many times before it stays, so look some way back.
    point, recent = points[-1], points[-min(3 + len(points) // 10, 30) :]
    if abs(recent - point).max() > AT_MINIMUM * surface.width:
        return None
    if not _near_minimum(surface, point, loss):
        return None
    # The path stops a little above its minimum. Another is lower only if by more than this.
    level = loss - (_circle(surface, point, 0.01).max() - loss)
    if surface.floor < level and surface.value(surface.lowest_points[0]) < level:
        return Finding.LOCAL_MINIMUM if surface.minima else Finding.LOWER_GROUND
    return Finding.MINIMUM


def _stalled(
    surface: Surface, point: complex, loss: float, lengths: Array, decay: float
) -> Finding | None:
    length = lengths[-3:].max()
    if length > STALLED_STEP or _near_minimum(surface, point, loss):
        return None
    # Decay alone would move it much further, and downhill is away from 0: so the two cancel.
    outwards = (_gradient(surface, point) * point.conjugate()).real < 0
    if outwards and length * surface.width < 0.2 * decay * abs(point):
        beside = _near_minimum(surface, point, loss, radius=0.05)
        return Finding.HELD_BESIDE_MINIMUM if beside else Finding.HELD_ON_SLOPE
    # At a saddle two opposite points are both lower. On a slope, one of each pair is higher.
    one_side, other_side = _circle(surface, point, 0.005).reshape(2, -1)
    if np.maximum(one_side, other_side).min() < loss < np.minimum(one_side, other_side).max():
        return Finding.SADDLE
    if max(one_side.max(), other_side.max()) < loss - _rounding(loss):
        return Finding.MAXIMUM
    level = np.ptp(_circle(surface, point, AT_MINIMUM)) <= 2 * _rounding(loss)
    if not level and _rate_times_curvature(surface, point, loss, length) > 0.01:
        return None  # the steps suit the curvature: it is nearly there, or in a narrow valley
    if lengths.max() > 0.1 and not _in_view(surface, point):
        return Finding.STRANDED
    return Finding.LEVEL_GROUND if level else Finding.BARELY_MOVING


def _bouncing(surface: Surface, points: Array, losses: Array, lengths: Array) -> Finding | None:
    """For a path that crosses the same ground again and again."""
    # A strict to-and-fro shows within 16 steps. A looser one needs the later half of the run or,
    # where that is long enough, its last quarter.
    half, quarter = (4 * min(max(len(points) // share, 1), 125) for share in (8, 16))
    for count, strict in ((16, True), (half, False), (quarter if quarter > 50 else half, False)):
        crossings = 11 if strict else 3.5
        recent = points[-count - 1 :]
        middle = recent.sum() / len(recent)
        diameter = 2 * abs(recent - middle).max() / surface.width
        if len(lengths) <= count or lengths[-count:].sum() <= crossings * diameter:
            continue
        # The highest loss in each quarter of that time, measured from the bottom of the bounce.
        bottom = np.fmin(losses[-count:].min(), surface.f(middle.real, middle.imag))
        peaks = (losses[-count:].reshape(4, -1).max(axis=1) - bottom).tolist()
        ratio = max(peaks[2:]) / (max(peaks[:2]) or np.nan)
        if not ratio > (0.5 if count > 50 or strict else 0.99):
            continue  # the bounces are dying away, or it is too early to tell
        if ratio >= 0.99 or peaks != sorted(peaks, reverse=True):
            return Finding.BOUNCING
        if losses[-1] < losses[0]:
            return Finding.MOSTLY_BOUNCING
    if len(lengths) > 6 and losses[-4:].min() > losses.min():  # RMSProp starts its cycle in bursts
        steps = np.diff(points[-7:])
        if ((steps[1:] / steps[:-1]).real < 0).all():  # each goes back on the last
            return Finding.STARTED_BOUNCING
    return None


def _descending(surface: Surface, point: complex, losses: Array, lengths: Array) -> Finding:
    if _near_minimum(surface, point, losses[-1]):
        return Finding.PASSING_MINIMUM
    if losses[-1] < surface.floor and not _in_view(surface, point):
        return Finding.BELOW_VIEW
    if losses[-1] > losses[0]:
        return Finding.ABOVE_START
    if losses[-1] > losses[-2]:
        return Finding.UPHILL_STEP
    longest = lengths[-20:].max()
    speeding_up = len(lengths) <= 3 or lengths[-1] > 1.02 * lengths[-2]  # as momentum does at first
    slow = longest < SLOW_STEP and not speeding_up
    if slow and _rate_times_curvature(surface, point, losses[-1], longest) < 0.05:
        return Finding.SHORT_STEPS
    return Finding.ON_THE_WAY


def _rate_times_curvature(surface: Surface, point: complex, loss: float, length: float) -> float:
    """For the plain descent whose step here has this `length`. It is unstable above 2."""
    radius = 0.005
    one_side, other_side = _circle(surface, point, radius).reshape(2, -1)
    curvature = (one_side + other_side - 2 * loss).max() / radius**2
    return length * curvature / (abs(_gradient(surface, point)) * surface.width)


def _near_minimum(
    surface: Surface, point: complex, loss: float, radius: float = AT_MINIMUM
) -> bool:
    """If no point of a circle is lower than its centre, a minimum lies inside the circle."""
    rises = _circle(surface, point, radius) - loss
    highest = rises.max()
    tolerance = 1e-9 * abs(highest)  # along a level valley floor, rounding makes some points lower
    if not rises.min() >= -tolerance:
        return False
    if highest <= _rounding(loss):  # level ground is a minimum only at the lowest level
        return bool(abs(loss - surface.floor) <= _rounding(loss))
    # The way down a narrow valley can pass between two of the circle's points.
    closer = _circle(surface, point, radius, CIRCLE[rises.argmin()] * ARC)
    return bool(closer.min() - loss >= -1e3 * tolerance - _rounding(loss))


def _circle(surface: Surface, centre: complex, radius: float, directions: Array = CIRCLE) -> Array:
    """The losses on a circle."""
    points = centre + radius * surface.width * directions
    return surface.f(points.real, points.imag) + np.zeros(len(points))


def _rounding(loss: float) -> float:
    return 16 * np.spacing(abs(loss))


def _gradient(surface: Surface, point: complex) -> complex:
    return np.complex128(complex(*surface.df(point.real, point.imag)))


def _in_view(surface: Surface, point: complex) -> bool:
    left, right, bottom, top = surface.view
    return left < point.real < right and bottom < point.imag < top
