"""What an exercise is: a solution, cases to run, and the behaviour of each usual mistake."""

import copy
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

Parts = dict[str, Any]  # a result as named numbers and arrays, in the order they are worked out
Symptom = Callable[["Attempt"], object]  # true of an attempt that has the mistake


class Case(NamedTuple):
    """The arguments of one call, and a `label` that opens a sentence: "For x = (−1, 1, 3)"."""

    label: str
    args: tuple[Any, ...]


class Mistake(NamedTuple):
    """The `message` for an attempt that shows the `symptom`."""

    message: str
    symptom: Symptom
    harmless: bool = False  # a valid variant: it passes, and is told how it differs


class UnusableAnswer(Exception):
    """Raised with a mistake's name and message, for an answer that has no result to compare."""


def call_function(function: Any, *args: Any) -> Any:
    """The result of a student's `function` on copies of `args`, which it may change in place."""
    if not callable(function) or isinstance(function, type):
        message = "Give `check` your function itself, with no brackets after its name."
        raise UnusableAnswer("not-a-function", message)
    result = function(*copy.deepcopy(args))
    if result is None:
        raise UnusableAnswer("no-return", "Your function returns nothing. End it with `return`.")
    return result


@dataclass(frozen=True)
class Exercise:
    """Something for a student to write, and how to compare it with the library's `solution`."""

    name: str
    solution: Any
    hint: str
    cases: Sequence[Case]  # simplest first: the first one that fails is diagnosed
    mistakes: dict[str, Mistake]  # by name, in the order in which they are tried
    returns: str  # what the result should look like, for one that cannot be read
    helpers: tuple[Any, ...] = ()  # what the solution calls
    call: Callable[..., Any] = call_function  # runs an answer on a case's arguments
    read: Callable[[Any], Parts] = lambda result: {"the result": result}
    tolerance: float = 1e-9  # absolute; a relative error of 1e-5 is allowed too


class Attempt:
    """An `answer` to an `exercise`, run on one `case`."""

    def __init__(self, exercise: Exercise, answer: Any, case: Case) -> None:
        self.exercise, self.answer, self.case = exercise, answer, case
        self.result: Any = None
        self.parts: Parts = {}  # empty if it raised, or if the result cannot be read
        self.error: BaseException | None = None
        try:
            self.result = exercise.call(answer, *case.args)
        except (Exception, SystemExit) as error:
            self.error = error
        else:
            self.parts = self._read(self.result)

    def _read(self, result: Any) -> Parts:
        try:
            return {k: np.asarray(v, float) for k, v in self.exercise.read(result).items()}
        except (TypeError, ValueError, LookupError):
            return {}

    def rerun(self, *args: Any) -> "Attempt":
        """The same answer, run on other `args`."""
        return Attempt(self.exercise, self.answer, Case("", args))

    @cached_property
    def reference(self) -> "Attempt":
        """The solution, run on the same case."""
        return Attempt(self.exercise, self.exercise.solution, self.case)

    def gives(self, result: Any) -> bool:
        """Whether this attempt's result equals `result`, within the tolerance."""
        parts = self._read(result)
        return bool(parts) and parts.keys() == self.parts.keys() and not self.first_mismatch(parts)

    def first_mismatch(self, parts: Parts) -> str | None:
        """The name of the first of `parts` that is missing or different in this attempt."""
        for name, want in parts.items():
            got = self.parts.get(name)
            if got is None or got.shape != want.shape or not self.close(got, want).all():
                return name
        return None

    def close(self, got: Any, want: Any) -> Any:
        """For each entry, whether `got` is within the tolerance of `want`."""
        return np.isclose(got, want, rtol=1e-5, atol=self.exercise.tolerance, equal_nan=True)


def behaves_like(*variants: Callable[..., Any], always: bool = False) -> Symptom:
    """The result is that of one of these wrong `variants`: on the failed case, or `always`."""

    def same(attempt: Attempt, variant: Callable[..., Any]) -> bool:
        wrong = Attempt(attempt.exercise, variant, attempt.case)
        return wrong.error is None and attempt.gives(wrong.result)

    def symptom(attempt: Attempt) -> bool:
        attempts = [attempt.rerun(*c.args) for c in attempt.exercise.cases] if always else [attempt]
        return any(all(same(each, variant) for each in attempts) for variant in variants)

    return symptom


def off_by_factor(factor: Callable[..., float]) -> Symptom:
    """Every number is the right one times `factor(*the case's arguments)`."""

    def symptom(attempt: Attempt) -> bool:
        by, right = factor(*attempt.case.args), attempt.reference.parts
        return not attempt.first_mismatch({name: by * part for name, part in right.items()})

    return symptom


def raises(pattern: str) -> Symptom:
    """The answer raised an error whose `repr` matches the regular expression `pattern`."""
    return lambda attempt: attempt.error and re.search(pattern, repr(attempt.error))


def not_finite(attempt: Attempt) -> bool:
    """Whether the result of `attempt` holds a NaN or an infinity."""
    overflowed = isinstance(attempt.error, OverflowError)  # `math` raises where NumPy gives inf
    return overflowed or not all(np.isfinite(part).all() for part in attempt.parts.values())
