"""Check a student's code by what it does, and name the mistake.

The exercises load at the first call, and the picture layer at the first picture.
"""

from .feedback import Feedback
from .hints import Hint

__all__ = ["Feedback", "Hint", "check", "hint"]


def check(thing: object, name: str) -> Feedback:
    """Check `thing`, your function or optimizer, as the answer to the exercise `name`.

    >>> check(lambda lr, beta: lr / (1 - beta), "heavy ball rate").mistake
    'inverted'
    """
    from .catalogue import find
    from .diagnosis import diagnose

    return diagnose(thing, find(name))


def hint(name: str) -> Hint:
    """A hint for the exercise `name`, then the library's own source. Both are folded away."""
    from .catalogue import find

    exercise = find(name)
    return Hint(exercise.name, exercise.hint, (exercise.solution, *exercise.helpers))
