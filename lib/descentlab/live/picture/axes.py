"""A panel's box and ranges: the way between data and pixels, and where the ticks go."""

from collections.abc import Mapping
from math import ceil, floor, log10
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...common.formatting import number, tick_label
from ...core.arrays import Array

Range = tuple[float, float]


class Box(NamedTuple):
    """In pixels, with y pointing up."""

    left: float
    bottom: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height


class Fitted(NamedTuple):
    """A range that follows the data. A panel holds it still during a drag."""

    low: float
    high: float


def fit(values: ArrayLike, log: bool = False, least_decades: float = 1) -> Fitted:
    """A range with round ends that holds all finite `values`.

    On a `log` scale, it is made at least `least_decades` high by lowering its bottom.
    """
    found = np.ravel(np.asarray(values, float))
    found = found[np.isfinite(found) & ((found > 0) if log else True)].clip(-1e300, 1e300)
    low, high = (float(found.min()), float(found.max())) if len(found) else (1.0, 1.0)
    if log:
        top = round_up(1.05 * high)
        return Fitted(round_down(max(min(low / 1.05, top / 10**least_decades), 1e-300)), top)
    step = round_up((high - low) / 8 or abs(high) / 8 or 1)
    return Fitted(step * floor(low / step - 0.1 * (low != 0)), step * ceil(high / step + 0.1))


def round_up(value: float) -> float:
    """The first of …, 1, 2, 5, 10, 20, … that is not below the positive `value`."""
    return next(stop for stop in _round_numbers(value) if stop >= value * (1 - 1e-12))


def round_down(value: float) -> float:
    """The last of …, 1, 2, 5, 10, 20, … that is not above the positive `value`."""
    return max(stop for stop in _round_numbers(value) if stop <= value * (1 + 1e-12))


def _round_numbers(near: float) -> list[float]:
    return [float(f"{digits}e{floor(log10(near))}") for digits in (0.5, 1, 2, 5, 10, 20)]


class Axis(NamedTuple):
    """One direction of a panel. `start` is at the left or the bottom, and may exceed `end`."""

    start: float = 0
    end: float = 1
    log: bool = False
    label: str = ""
    ticks: Mapping[Any, str] | None = None  # None: choose round ones

    def fraction(self, values: Any) -> Any:
        """How far along the axis `values` are: 0 at its start and 1 at its end."""
        if not self.log:
            return (values - self.start) / (self.end - self.start)
        first = log10(self.start)
        return (np.log10(np.maximum(values, 1e-300)) - first) / (log10(self.end) - first)

    def value(self, fraction: Any) -> Any:
        """The inverse of `fraction`."""
        if self.log:
            return self.start * (self.end / self.start) ** fraction
        return self.start + fraction * (self.end - self.start)

    def shown_ticks(self, most: int) -> dict[float, str]:
        """The ticks that lie on the axis, with their labels. Chosen ones number about `most`."""
        ticks = self.ticks
        if ticks is None:
            values = self._round_ticks(most)
            only_powers = self.log and all(f"{value:e}".startswith("1.000") for value in values)
            ticks = {value: tick_label(value) if only_powers else _plain(value) for value in values}
            if len(set(ticks.values())) < len(ticks):  # far from 0, six digits are too few
                ticks = {value: f"{value:.12g}" for value in values[::2]}
        return {at: text for at, text in ticks.items() if -1e-9 <= self.fraction(at) <= 1 + 1e-9}

    def _round_ticks(self, most: int) -> list[float]:
        low, high = sorted((self.start, self.end))
        if self.log and high / low >= 5:
            powers = range(floor(log10(high) + 1e-9), floor(log10(low)) - 1, -1)
            decades = log10(high / low)
            digits = (1, 2, 5) if 3 * decades <= most + 1.5 else (1,)
            return [float(f"{d}e{p}") for p in powers[:: ceil(decades / most)] for d in digits]
        step = round_up((high - low) / most)
        return [step * n for n in range(floor(low / step), ceil(high / step) + 1)]


def _plain(value: float) -> str:
    return number(value, 6 if abs(value) < 1e5 or value % 1000 else 3)


class Frame(NamedTuple):
    """A panel's axes. `bare` hides them."""

    box: Box
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""
    grid: bool = True
    bare: bool = False
    transform: Any = None  # from data to pixels, where a Matplotlib Axes decides that

    def to_pixels(self, points: ArrayLike, space: str = "data") -> Array:
        """Rows of (x, y) in pixels. In the `space` "panel", both run from 0 to 1 across the box."""
        xy, box = np.array(points, float), self.box
        if space == "data" and self.transform:
            return self.transform.transform(xy.reshape(-1, 2)).reshape(xy.shape)
        if space == "data":
            xy[..., 0], xy[..., 1] = self.x.fraction(xy[..., 0]), self.y.fraction(xy[..., 1])
        return xy * (box.width, box.height) + (box.left, box.bottom)

    def to_data(self, x: float, y: float) -> tuple[float, float]:
        """The point at the pixel (x, y)."""
        box = self.box
        if self.transform:
            return tuple(self.transform.inverted().transform((x, y)).tolist())
        return self.x.value((x - box.left) / box.width), self.y.value((y - box.bottom) / box.height)
