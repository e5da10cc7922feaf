"""Every exercise, by name."""

import re

from .backward_pass import BACKWARD
from .epoch import BATCHES
from .exercise import Exercise
from .forward_pass import FORWARD
from .line import LINE_GRADIENT
from .loss import CROSS_ENTROPY
from .rates import BEST_RATE, HEAVY_BALL_RATE
from .rules import RULES
from .shares import SOFTMAX

FUNCTIONS = (SOFTMAX, HEAVY_BALL_RATE, BATCHES, LINE_GRADIENT, CROSS_ENTROPY, FORWARD, BACKWARD)
EXERCISES = {exercise.name: exercise for exercise in (*RULES, *FUNCTIONS, BEST_RATE)}


def find(name: str) -> Exercise:
    for exercise in EXERCISES.values():
        if _plain(name) in (_plain(exercise.name), _plain(exercise.solution.__name__)):
            return exercise
    raise ValueError(f"No exercise is called {name!r}. Choose from {', '.join(EXERCISES)}.")


def _plain(name: object) -> str:
    return re.sub(r"[\s_-]", "", str(name)).lower()
