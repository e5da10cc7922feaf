"""Write a student's function back as Python, where that can be done faithfully."""

import ast
import builtins
import inspect
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any


def describe(function: Callable[..., Any]) -> str:
    """A title for `function`: its name, the body of a lambda, or "f"."""
    node, name = _lambda_node(function), getattr(function, "__name__", "")
    return ast.unparse(node.body) if node else name if name.isidentifier() else "f"


def source_of(function: Any) -> str:
    """Python that gives `function` again where it was written, or "" if there is none."""
    plain = inspect.unwrap(function)
    if not isinstance(plain, FunctionType):
        return ""
    if plain.__globals__.get(plain.__name__) is function:
        return plain.__name__
    node = _lambda_node(function)
    if node is None or plain.__closure__:
        return ""
    if any(isinstance(part, ast.Name) for part in ast.walk(node.args)):
        return ""  # a default such as k=k was fixed when the lambda was made
    # Modules and named functions will mean the same later. A variable may not.
    known = vars(builtins) | plain.__globals__
    names = {part.id for part in ast.walk(node.body) if isinstance(part, ast.Name)}
    for name in names - set(plain.__code__.co_varnames):
        value = known.get(name, builtins)  # a name that is not there belongs to a comprehension
        if not (isinstance(value, ModuleType) or getattr(value, "__name__", "") == name):
            return ""
    return ast.unparse(node)


def _lambda_node(function: Any) -> ast.Lambda | None:
    """The syntax of the lambda `function`, found by the positions of its instructions."""
    if not (isinstance(function, FunctionType) and function.__name__ == "<lambda>"):
        return None
    try:
        tree = ast.parse("".join(inspect.findsource(function)[0]))
    except (OSError, SyntaxError):
        return None
    code = function.__code__
    spans = {span for span in code.co_positions() if span[3]}
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            body = node.body
            if (body.lineno, body.end_lineno, body.col_offset, body.end_col_offset) in spans:
                return node
    return None
