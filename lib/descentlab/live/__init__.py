"""Sliders in, picture out. This package knows nothing of optimizers."""

from .controls import Chips, Choice, Control, Hidden, Point, Slider, Switch, Text, Timeline
from .lab import Lab, Settings
from .ladders import decades, evenly
from .panel import SQUARE, Panel
from .pen import Pen

__all__ = [
    "SQUARE",
    "Chips",
    "Choice",
    "Control",
    "Hidden",
    "Lab",
    "Panel",
    "Pen",
    "Point",
    "Settings",
    "Slider",
    "Switch",
    "Text",
    "Timeline",
    "decades",
    "evenly",
]
