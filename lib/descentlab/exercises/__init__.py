"""Check a student's code by what it does, and name the mistake.

The exercises load at the first call, and Matplotlib at the first picture.
"""

from .hints import Hint
from .report import Report

__all__ = ["Hint", "Report", "check", "hint"]


def check(thing: object, name: str) -> Report:
    """Run your function or optimizer as the exercise `name`, such as "softmax" or "adam"."""
    from .catalogue import find
    from .diagnosis import diagnose

    return diagnose(thing, find(name))


def hint(name: str) -> Hint:
    """A hint for the exercise `name`, then the library's own source. Both are folded away."""
    from .catalogue import find

    exercise = find(name)
    return Hint(exercise.name, exercise.hint, (exercise.solution, *exercise.helpers))
