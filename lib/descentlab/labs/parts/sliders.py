"""The course's sliders. A symbol has the same label and range in every lab."""

from typing import Any, NamedTuple

from ...live import Control, Hidden, Slider, Switch, decades, evenly

COARSE, MEDIUM = (1, 2, 5), (1, 1.5, 2, 3, 5, 7)  # stops in each power of ten
FRACTIONS = [*evenly(0, 0.99, 0.01), 0.995, 0.999]
SMALLEST_RATE = 1e-12  # any η down to this can be typed, or set in Python


class Standard(NamedTuple):
    """A standard slider's label, opening value and stops."""

    label: str
    value: Any
    stops: list[float]


# Many notes swap β and γ, so those two labels say so.
STANDARD = {
    "lr": Standard("η  learning rate", 0.1, decades(1e-5, 10)),
    "beta": Standard("β  momentum (γ in some notes)", 0.9, FRACTIONS),
    "gamma": Standard("γ  decay (β in some notes)", 0.9, FRACTIONS),
    "beta2": Standard("β₂  Adam’s second decay", 0.999, [*FRACTIONS, 0.9995, 0.9999]),
    "eps": Standard("ε  guard against ÷ 0", 1e-8, decades(1e-12, 10, COARSE)),
    "weight_decay": Standard("λ  weight decay", 0.01, [0, *decades(1e-4, 1, COARSE)]),
    "correct_bias": Standard("Correct the bias", True, []),
    "steps": Standard("steps", 100, [*range(1, 100), *range(100, 300, 5), *range(300, 1001, 25)]),
    "steepness": Standard("κ  steep curvature ÷ flat", 10, decades(1, 100)),
    "rotation": Standard("turn of the bowl, degrees", 0, evenly(0, 90, 1.0)),
    "noise": Standard("noise in each gradient", 0, [0, *decades(0.1, 50)]),
    "scale": Standard("the loss is multiplied by", 1, decades(1e-10, 1, MEDIUM)),
}


def slider(name: str, value: Any = None, low: float = 0, high: float = 1e9) -> Any:
    """The standard slider `name`, perhaps opening on another `value`, or from `low` to `high`."""
    label, usual, stops = STANDARD[name]
    value = usual if value is None else value
    if not stops:
        return Switch(label, value)
    stops = [stop for stop in stops if low <= stop <= high]
    return Slider(label, value, stops, limits=[SMALLEST_RATE] * (name == "lr"))


def control_for(field: str, value: Any, label: str) -> Control:
    """A control with this `label` for any optimizer's `field`, to suit its name and `value`."""
    if isinstance(value, bool):
        return Switch(label, value)
    if not isinstance(value, int | float):
        return Hidden(value)
    if field in STANDARD and STANDARD[field].stops:
        return Slider(label, value, STANDARD[field].stops)
    if 0.5 <= value < 1:  # most likely the decay of an average
        return Slider(label, value, FRACTIONS)
    if value == 0:
        return Slider(label, value, decades(1e-4, 1, COARSE))
    if isinstance(value, int):
        return Slider(label, value, {round(value * k) or value for k in decades(0.1, 10)})
    sizes = decades(abs(value) / 100, abs(value) * 100)
    return Slider(label, value, [size if value > 0 else -size for size in sizes])
