"""The course's sliders. A symbol has the same label and range in every lab."""

from typing import Any

from ...live import Control, Hidden, Slider, Switch, decades, evenly

COARSE = (1, 2, 5)
KEPT = [*evenly(0, 0.99, 0.01), 0.995, 0.999]  # how much of the past an average keeps

# Many notes swap β and γ, so those two labels say so.
STANDARD: dict[str, tuple[str, Any, list[float]]] = {
    "lr": ("η  learning rate", 0.1, decades(1e-4, 10)),
    "beta": ("β  momentum (γ in some notes)", 0.9, KEPT),
    "gamma": ("γ  decay (β in some notes)", 0.9, KEPT),
    "beta2": ("β₂  Adam’s second decay", 0.999, [*KEPT, 0.9995, 0.9999]),
    "eps": ("ε  guard against ÷ 0", 1e-8, decades(1e-12, 10, COARSE)),
    "weight_decay": ("λ  weight decay", 0.01, [0, *decades(1e-4, 1, COARSE)]),
    "correct_bias": ("Correct the bias", True, []),
    "steps": ("steps", 100, [*range(1, 100), *range(100, 300, 5), *range(300, 1001, 25)]),
    "steepness": ("κ  steep curvature ÷ flat", 10, decades(1, 100)),
    "rotation": ("turn of the bowl, degrees", 0, evenly(0, 90, 1.0)),
    "noise": ("noise in each gradient", 0, [0, *decades(0.1, 50)]),
}


def slider(name: str, value: Any = None, low: float = 0, high: float = 1e9) -> Control:
    """A standard slider, perhaps with another opening value or a narrower range."""
    label, usual, stops = STANDARD[name]
    value = usual if value is None else value
    if not stops:
        return Switch(label, value)
    return Slider(label, value, [stop for stop in stops if low <= stop <= high])


def control_for(field: str, value: Any, label: str) -> Control:
    """A control for a field that the course has never met, guessed from its name and value."""
    if isinstance(value, bool):
        return Switch(label, value)
    if not isinstance(value, int | float):
        return Hidden(value)
    if field in STANDARD and STANDARD[field][2]:
        return Slider(label, value, STANDARD[field][2])
    if 0.5 <= value < 1:  # most likely the decay of an average
        return Slider(label, value, KEPT)
    if isinstance(value, int) and value:
        return Slider(label, value, sorted({round(value * k) or value for k in decades(0.1, 10)}))
    if value == 0:
        return Slider(label, value, decades(1e-4, 1, COARSE))
    return Slider(label, value, [v if value > 0 else -v for v in decades(*_around(abs(value)))])


def _around(size: float) -> tuple[float, float]:
    return size / 100, size * 100
