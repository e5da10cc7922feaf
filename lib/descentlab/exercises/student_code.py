"""Is the exercise still a stub? And if it raised, on which of the student's lines?"""

import ast
import dis
import inspect
import re
import textwrap
from typing import Any

from ..common.errors import student_frame
from ..core.base_optimizer import Optimizer
from .exercise import Mistake, raises

DOES_NOTHING = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}

# Slips of the language, which can happen in any exercise.
SLIPS = (
    Mistake(
        "caret-for-power",
        "In Python `^` is not a power. Write `**`.",
        raises(r"bitwise_xor|for \^"),
    ),
    Mistake(
        "scalar-function",
        "A function for one number was given an array. Use NumPy's, such as `np.sqrt`, `np.exp` "
        "or `np.maximum`: they work element by element.",
        raises("converted to Python scalars|truth value of an array"),
    ),
)


def unwritten(thing: Any, error: BaseException | None) -> bool:
    """Whether work that has failed is empty, or still has a `...` to fill in."""
    function = getattr(thing, "step", thing)
    function = getattr(function, "__func__", function)
    if thing is ... or function is Optimizer.step or isinstance(error, NotImplementedError):
        return True
    if not inspect.isfunction(function):
        return False
    empty = {op.opname for op in dis.get_instructions(function)} <= DOES_NOTHING
    constants = function.__code__.co_consts
    return (empty and all(_filler(c) for c in constants)) or _has_gap(function)


def _filler(constant: object) -> bool:
    return constant is None or constant is ... or isinstance(constant, str)


def _has_gap(function: Any) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    except (OSError, SyntaxError):
        return ... in function.__code__.co_consts
    # In x[..., 0] the dots are NumPy's, not a gap.
    indices = {n for s in nodes if isinstance(s, ast.Subscript) for n in ast.walk(s.slice)}
    return any(isinstance(n, ast.Constant) and n.value is ... and n not in indices for n in nodes)


def describe(error: BaseException) -> str:
    """The error and the student's line, without the paths and addresses that vary by run."""
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", f"{type(error).__name__}: {error}").strip(": \n")
    if frame := student_frame(error):
        return f"{text}\nIn `{frame.name}`, line {frame.lineno}: `{frame.line}`"
    return text
