"""The values that a slider can take: round numbers, so that each is exactly reachable."""

from collections.abc import Sequence
from math import floor, log10

FINE = (1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.3, 3.6, 4, 4.5, 5, 5.5, 6, 6.5,
        7, 7.5, 8, 8.5, 9, 9.5)  # fmt: skip


def decades(low: float, high: float, stops: Sequence[float] = FINE) -> list[float]:
    """From `low` to `high`, with the same `stops` in every power of ten."""
    powers = range(floor(log10(low)), floor(log10(high)) + 1)
    values = (float(f"{stop}e{power}") for power in powers for stop in stops)
    return [value for value in values if low <= value <= high]


def evenly(low: float, high: float, step: float = 1) -> list[float]:
    """From `low` to `high`, `step` apart."""
    return [round(low + step * i, 10) for i in range(round((high - low) / step) + 1)]
