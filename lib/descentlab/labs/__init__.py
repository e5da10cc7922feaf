"""The labs. Each joins some of the mathematics to sliders and a picture."""

from .race import Race
from .trainer import Trainer

__all__ = ["Race", "Trainer"]
