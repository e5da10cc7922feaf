"""Run an exercise's cases, and explain the first one that fails."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from ..common.errors import explain
from ..common.formatting import number, vector
from .exercise import Attempt, Exercise, Mistake, UnusableAnswer, raises
from .feedback import Feedback, Status
from .unwritten import is_unwritten

PYTHON_MISTAKES = {  # these can happen in any exercise
    "caret-for-power": Mistake(
        "In Python `^` is not a power. Write `**`.", raises(r"bitwise_xor|for \^")
    ),
    "scalar-function": Mistake(
        "A function for one number was given an array. Use NumPy's, such as `np.sqrt`, `np.exp` "
        "or `np.maximum`: they work element by element.",
        raises("converted to Python scalars|truth value of an array"),
    ),
}


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Wrong code often overflows. The feedback says so once, in place of many warnings."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield


@_without_warnings()
def diagnose(answer: Any, exercise: Exercise) -> Feedback:
    """The feedback on an `answer` to the `exercise`."""
    attempts = [Attempt(exercise, answer, case) for case in exercise.cases]
    message, shown = f"It matches the library in all {len(attempts)} cases.", attempts[0]
    for attempt in attempts:
        if not attempt.gives(attempt.reference.result):
            name = _recognise(attempt)
            mistake = exercise.mistakes.get(name or "")
            if not (mistake and mistake.harmless):
                return _failure(attempt, name, attempts)
            message, shown = mistake.message, attempt
    return Feedback(exercise.name, "passed", message, picture=partial(_picture, shown))


def _recognise(attempt: Attempt) -> str | None:
    known = PYTHON_MISTAKES | attempt.exercise.mistakes
    return next((name for name, mistake in known.items() if mistake.symptom(attempt)), None)


def _failure(attempt: Attempt, name: str | None, attempts: list[Attempt]) -> Feedback:
    feedback = partial(Feedback, attempt.exercise.name)
    if is_unwritten(attempt.answer, attempt.error):
        return feedback("unwritten", "Put your code in place of each `...`, then check again.")
    # An error in a later case is shown too, as it points to one of the student's lines.
    crash = next((each for each in attempts if each.error), None)
    if crash and isinstance(crash.error, UnusableAnswer):
        return feedback("wrong", crash.error.args[1], crash.error.args[0])
    if crash and not name:
        name = _recognise(crash)
    lines = [(PYTHON_MISTAKES | attempt.exercise.mistakes)[name].message] if name else []
    if not attempt.error:
        lines.append(_first_difference(attempt))
    if crash and crash.error:
        lines += [f"{crash.case.label}, it raised an error.", explain(crash.error, quote="`")]
    status: Status = "error" if attempt.error else "wrong"
    picture = partial(_picture, attempt) if attempt.parts else None
    return feedback(status, "\n".join(lines), name, picture)


def _first_difference(attempt: Attempt) -> str:
    right, opening = attempt.reference.parts, attempt.case.label
    name = attempt.first_mismatch(right)
    if name is None or attempt.parts.keys() - right.keys() or name not in attempt.parts:
        return f"It should return {attempt.exercise.returns}."
    got, want = attempt.parts[name], right[name]
    short_lists = got.ndim == want.ndim == 1 and max(got.size, want.size) <= 6
    if got.shape != want.shape and not short_lists:
        return f"{opening}, {name} has shape {got.shape}. It should have shape {want.shape}."
    if want.size > 6:
        index = tuple(np.argwhere(~attempt.close(got, want))[0].tolist())
        name, got, want = f"entry {list(index)} of {name}", got[index], want[index]
    digits = next((d for d in (4, 6) if _show(got, d) != _show(want, d)), 8)
    return f"{opening}, {name} is {_show(got, digits)}. It should be {_show(want, digits)}."


def _show(values: Any, digits: int) -> str:
    text = vector(values.ravel(), digits) if values.ndim else number(values, digits)
    return text.replace("nan", "NaN")


@_without_warnings()
def _picture(attempt: Attempt) -> str:
    from .pictures import image_tag  # it loads Matplotlib and the widgets, which is slow

    return image_tag(attempt)
