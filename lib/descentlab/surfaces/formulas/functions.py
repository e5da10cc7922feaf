"""Make a student's Python function work on arrays, however it was written, and find its slopes."""

import ast
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.arrays import Array

Function = Callable[..., Any]

STEP = 6e-6  # the cube root of a float's precision: best for central differences
# Points of many sizes, with nothing special about them, at which to try a function out.
PROBES = np.random.default_rng(0).normal(size=(2, 4, 9)) * np.array([[0.3], [1], [4], [50]])


def read_function(function: Function, gradient: Function | None) -> tuple[Function, Function]:
    """f(x, y) and its slopes df(x, y), for numbers and arrays. NaN where `function` fails."""
    f = _for_arrays(function, ())

    @np.errstate(all="ignore")
    def numerical(x: Any, y: Any) -> tuple[Any, Any]:
        h, k = STEP * (1 + abs(x)), STEP * (1 + abs(y))
        return (f(x + h, y) - f(x - h, y)) / (2 * h), (f(x, y + k) - f(x, y - k)) / (2 * k)

    if gradient is None:
        return f, numerical
    if not callable(gradient):
        raise ValueError(f"gradient must be a function that gives two slopes, not {gradient!r}.")
    slopes = _for_arrays(gradient, (2,))
    _check_slopes(slopes, numerical)
    return f, lambda x, y: tuple(slopes(x, y))


def spelling(function: Function) -> str:
    """How to write the function in Python: its name, or the whole of a lambda."""
    name = getattr(function, "__name__", "")
    if name == "<lambda>":
        try:
            nodes = ast.walk(ast.parse(inspect.getsource(function).strip()))
            (only,) = (node for node in nodes if isinstance(node, ast.Lambda))
            return ast.unparse(only)
        except (OSError, SyntaxError, ValueError):  # no source, or several lambdas on its line
            pass
    return name if name.isidentifier() else "f"


def _for_arrays(function: Function, shape: tuple[int, ...]) -> Function:
    name, wanted = spelling(function), "two slopes" if shape else "one number"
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


def _takes_point(function: Function) -> bool:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # some built-in functions do not say
        return False
    named = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return len(named) == 1 or (
        sum(p.default is p.empty for p in named) == 1 and named[1].name != "y"
    )


@np.errstate(all="ignore")
def _check_slopes(slopes: Function, numerical: Function) -> None:
    points: Array = PROBES.reshape(2, -1)
    given, measured = slopes(*points), np.array(numerical(*points))
    size = np.hypot(*measured)
    telling = np.isfinite(size) & (size > 0)
    wrong = telling & ~(np.hypot(*(given - measured)) <= 0.01 * size)
    if wrong.sum() > telling.sum() / 2:  # a few may sit on a kink, or be lost in rounding
        at, says, truth = (
            "({:.4g}, {:.4g})".format(*pair[:, wrong.argmax()])
            for pair in (points, given, measured)
        )
        raise ValueError(f"gradient gives {says} at {at}, but the slopes there are {truth}.")
