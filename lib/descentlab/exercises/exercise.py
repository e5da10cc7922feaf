"""What an exercise is: a solution, cases to run, and the behaviour of each usual mistake."""

import copy
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

Parts = dict[str, Any]  # a result as named numbers and arrays, in the order they are worked out
Symptom = Callable[["Attempt"], object]  # true of an attempt that has the mistake


class Case(NamedTuple):
    label: str  # opens a sentence: "For x = (−1, 1, 3)"
    args: tuple[Any, ...]


class Mistake(NamedTuple):
    name: str
    message: str
    symptom: Symptom
    harmless: bool = False  # a valid variant: it passes, and is told how it differs


class Unusable(Exception):
    """Raised with a mistake's name and message, for work that has no result to compare."""


def call_function(function: Any, *args: Any) -> Any:
    if not callable(function) or isinstance(function, type):
        raise Unusable(
            "not-a-function", "Give `check` your function itself, with no brackets after its name."
        )
    result = function(*copy.deepcopy(args))  # it may work in place
    if result is None:
        raise Unusable("no-return", "Your function returns nothing. End it with `return`.")
    return result


@dataclass(frozen=True)
class Exercise:
    name: str
    solution: Any
    hint: str
    cases: Sequence[Case]  # simplest first: the first one that fails is diagnosed
    mistakes: Sequence[Mistake]
    draw: Callable[[Any, "Attempt"], str]  # fills a figure, and returns its description
    returns: str  # what the result should look like, for one that cannot be read
    helpers: tuple[Any, ...] = ()  # what the solution calls
    call: Callable[..., Any] = call_function
    read: Callable[[Any], Parts] = lambda result: {"the result": result}
    tolerance: float = 1e-9  # absolute; five significant digits are enough besides


@contextmanager
def quietly() -> Iterator[None]:
    """Wrong code overflows. The report says so; a flood of warnings would not."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield


class Attempt:
    """Someone's code, run on one case."""

    def __init__(self, exercise: Exercise, thing: Any, case: Case) -> None:
        self.exercise, self.thing, self.case = exercise, thing, case
        self.result: Any = None
        self.parts: Parts = {}  # empty if it raised, or if the result cannot be read
        self.error: BaseException | None = None
        try:
            self.result = exercise.call(thing, *case.args)
        except (Exception, SystemExit) as error:
            self.error = error
        else:
            self.parts = self._read(self.result)

    def _read(self, result: Any) -> Parts:
        try:
            return {k: np.asarray(v, float) for k, v in self.exercise.read(result).items()}
        except (TypeError, ValueError, LookupError):
            return {}

    @cached_property
    def reference(self) -> "Attempt":
        return Attempt(self.exercise, self.exercise.solution, self.case)

    @cached_property
    def right(self) -> bool:
        return self.gives(self.reference.result)

    def gives(self, result: Any) -> bool:
        parts = self._read(result)
        return bool(parts) and parts.keys() == self.parts.keys() and not self.differing(parts)

    def differing(self, parts: Parts) -> str | None:
        """The name of the first of `parts` that this attempt lacks, or has otherwise."""
        for name, want in parts.items():
            got = self.parts.get(name)
            if got is None or got.shape != want.shape or not self.close(got, want).all():
                return name
        return None

    def close(self, got: Any, want: Any) -> Any:
        return np.isclose(got, want, rtol=1e-5, atol=self.exercise.tolerance, equal_nan=True)


def like(*variants: Callable[..., Any], always: bool = False) -> Symptom:
    """It does what one of these wrong versions does: on the failed case, or `always`."""

    def same(attempt: Attempt, variant: Callable[..., Any]) -> bool:
        wrong = Attempt(attempt.exercise, variant, attempt.case)
        return wrong.error is None and attempt.gives(wrong.result)

    def symptom(attempt: Attempt) -> bool:
        exercise, attempts = attempt.exercise, [attempt]
        if always:
            attempts = [Attempt(exercise, attempt.thing, case) for case in exercise.cases]
        return any(all(same(each, variant) for each in attempts) for variant in variants)

    return symptom


def scaled(factor: Callable[..., float]) -> Symptom:
    """Every number is the right one times `factor(*the case's arguments)`."""

    def symptom(attempt: Attempt) -> bool:
        by, right = factor(*attempt.case.args), attempt.reference.parts
        return not attempt.differing({name: by * part for name, part in right.items()})

    return symptom


def raises(pattern: str) -> Symptom:
    return lambda attempt: attempt.error and re.search(pattern, repr(attempt.error))


def not_finite(attempt: Attempt) -> bool:
    overflowed = isinstance(attempt.error, OverflowError)  # `math` raises where NumPy gives inf
    return overflowed or not all(np.isfinite(part).all() for part in attempt.parts.values())
