"""Make a student's Python function work on arrays, however it was written, and find its slopes."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ...common.formatting import vector
from ..surface import Surface
from .source import describe, source_of

Function = Callable[..., Any]

STEP = 6e-6  # the cube root of a float's precision: best for central differences
# Points of many sizes, with nothing special about them, at which to try a function out.
PROBES = np.random.default_rng(0).normal(size=(2, 4, 9)) * np.array([[0.3], [1], [4], [50]])


def read_function(function: Function, gradient: Function | None) -> Surface:
    """The surface of `function` and its `gradient`, if any, still to be framed."""
    f = _for_arrays(function, ())

    @np.errstate(all="ignore")
    def numerical(x: Any, y: Any) -> tuple[Any, Any]:
        h, k = STEP * (1 + abs(x)), STEP * (1 + abs(y))
        return (f(x + h, y) - f(x - h, y)) / (2 * h), (f(x, y + k) - f(x, y - k)) / (2 * k)

    names = [p.name for p in _positional(function)[:2]]
    axes = (names[0], names[1]) if len(names) == 2 and not _takes_point(function) else ("x", "y")
    df = numerical if gradient is None else _checked_gradient(gradient, numerical)
    parts = [source_of(given) for given in (function, gradient) if given is not None]
    source = f"dl.surface({', gradient='.join(parts)})" if all(parts) else ""
    return Surface(describe(function), f, df, axes=axes, fixed_rates=False).made_by(source)


def _for_arrays(function: Function, shape: tuple[int, ...]) -> Function:
    name, wanted = describe(function), "two slopes" if shape else "one number"
    call = (lambda x, y: function(np.array([x, y]))) if _takes_point(function) else function

    def at_point(x: float, y: float) -> Any:
        try:
            result = call(np.float64(x), np.float64(y))
        except Exception as error:
            if _means_undefined(error):
                return np.full(shape, np.nan)
            raise ValueError(f"{name} raised {error!r} at ({x:.3g}, {y:.3g}).") from error
        numbers = np.asarray(result)
        if numbers.shape != shape or numbers.dtype.kind not in "biuf":
            raise ValueError(f"{name} must return {wanted}, but it returned {result!r}.")
        return numbers

    @np.errstate(all="ignore")
    def one_by_one(x: Any, y: Any) -> Any:
        points = np.broadcast(x, y)
        results = np.array([at_point(*point) for point in points], float)
        return results.T.reshape(shape + points.shape)[()]

    @np.errstate(all="ignore")
    def all_at_once(x: Any, y: Any) -> Any:
        if isinstance(x, float) and isinstance(y, float):
            return at_point(x, y) + 0.0
        x, y = np.array(np.broadcast_arrays(x, y), float)  # copies: it may well say x -= 1
        result, zeros = call(x, y), np.zeros_like(x)
        return np.array([slope + zeros for slope in result]) if shape else result + zeros

    # np.sum(point**2) takes arrays without complaint and gets them wrong: so compare answers.
    expected = one_by_one(*PROBES)
    try:
        agrees = np.allclose(all_at_once(*PROBES), expected, rtol=1e-9, atol=0, equal_nan=True)
    except Exception:
        agrees = False
    return all_at_once if agrees and np.isfinite(expected).any() else one_by_one


def _means_undefined(error: Exception) -> bool:
    """Whether this is how `math` says what NumPy says with NaN. Other errors are mistakes."""
    outside_domain = str(error).startswith(("math domain error", "expected a "))
    return isinstance(error, ArithmeticError) or (isinstance(error, ValueError) and outside_domain)


def _positional(function: Function) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # some built-in functions do not say
        return []
    return [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


def _takes_point(function: Function) -> bool:
    named = _positional(function)
    return len(named) == 1 or (
        sum(p.default is p.empty for p in named) == 1 and named[1].name != "y"
    )


@np.errstate(all="ignore")
def _checked_gradient(gradient: Function, numerical: Function) -> Function:
    if not callable(gradient):
        raise ValueError(f"gradient must be a function that gives two slopes, not {gradient!r}.")
    slopes, points = _for_arrays(gradient, (2,)), PROBES.reshape(2, -1)
    given, measured = slopes(*points), np.array(numerical(*points))
    size = np.hypot(*measured)
    usable = np.isfinite(size) & (size > 0)
    wrong = usable & ~(np.hypot(*(given - measured)) <= 0.01 * size)
    if wrong.sum() > usable.sum() / 2:  # a few may sit on a kink, or be lost in rounding
        at, says, truth = (vector(pair[:, wrong.argmax()], 4) for pair in (points, given, measured))
        raise ValueError(f"gradient gives {says} at {at}, but the slopes there are {truth}.")
    return lambda x, y: tuple(slopes(x, y))
