"""Run the cases, and say the most useful thing about the first one that fails."""

from functools import partial
from typing import Any

import numpy as np

from .drawing import picture
from .exercise import Attempt, Exercise, Mistake, Unusable, quietly
from .report import Report, Status
from .student_code import SLIPS, describe, unwritten


@quietly()
def diagnose(thing: Any, exercise: Exercise) -> Report:
    attempts = [Attempt(exercise, thing, case) for case in exercise.cases]
    message, shown = f"It matches the library in all {len(attempts)} cases.", attempts[0]
    for attempt in attempts:
        if attempt.right:
            continue
        mistake = _recognise(attempt)
        if not (mistake and mistake.harmless):
            return _failure(attempt, mistake, attempts)
        message, shown = mistake.message, attempt
    return Report(exercise.name, "passed", message, picture=partial(picture, shown))


def _recognise(attempt: Attempt) -> Mistake | None:
    return next((m for m in (*SLIPS, *attempt.exercise.mistakes) if m.symptom(attempt)), None)


def _failure(attempt: Attempt, mistake: Mistake | None, attempts: list[Attempt]) -> Report:
    name = attempt.exercise.name
    if unwritten(attempt.thing, attempt.error):
        return Report(name, "unwritten", "Put your code in place of each `...`, then check again.")
    # An error in a later case is worth showing too: it comes with a line to look at.
    crash = next((each for each in attempts if each.error), None)
    if crash and isinstance(crash.error, Unusable):
        return Report(name, "wrong", crash.error.args[1], crash.error.args[0])
    if crash and not mistake:
        mistake = _recognise(crash)
    lines = [mistake.message] if mistake else []
    if not attempt.error:
        lines.append(_first_difference(attempt))
    if crash and crash.error:
        lines.append(f"{crash.case.label}, it raised {describe(crash.error)}")
    status: Status = "error" if attempt.error else "wrong"
    drawing = partial(picture, attempt) if attempt.parts else None
    return Report(name, status, "\n".join(lines), mistake.name if mistake else None, drawing)


def _first_difference(attempt: Attempt) -> str:
    right, opening = attempt.reference.parts, attempt.case.label
    name = attempt.differing(right)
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
    text = ", ".join(f"{value + 0.0:.{digits}g}" for value in np.ravel(values))
    text = text.replace("-", "−").replace("e−", "e-").replace("nan", "NaN")
    return f"({text})" if np.ndim(values) else text
