"""Everything that a formula can do, and SymPy's derivative of each."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy.printing.numpy import NumPyPrinter

A, B = sp.symbols("a b", real=True)

OPERATORS = {"+": A + B, "-": A - B, "*": A * B, "/": A / B, "^": A**B, "negate": -A}
FUNCTIONS = {
    **{name: getattr(sp, name)(A) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(sp, name)(A) for name in ("asin", "acos", "atan", "exp", "log", "sqrt")},
    "sec": 1 / sp.cos(A),
    "csc": 1 / sp.sin(A),
    "cot": sp.cos(A) / sp.sin(A),
    "log2": sp.log(A, 2),
    "log10": sp.log(A, 10),
    "cbrt": sp.sign(A) * abs(A) ** sp.Rational(1, 3),  # real for negative numbers too
    "abs": abs(A),
    "sign": sp.sign(A),
    "relu": sp.Max(A, 0),
    "sigmoid": 1 / (1 + sp.exp(-A)),
    "max": sp.Max(A, B),
    "min": sp.Min(A, B),
    "pow": A**B,
    "hypot": sp.sqrt(A**2 + B**2),
    "atan2": sp.atan2(A, B),
}


class Operation(NamedTuple):
    """An operator or a function, in terms of the symbols a and b."""

    inputs: tuple[sp.Symbol, ...]
    value: sp.Expr
    slopes: tuple[sp.Expr, ...]  # one for each input


@cache
def operation(name: str) -> Operation:
    """The operator or function called `name`, with its slopes."""
    value = (OPERATORS | FUNCTIONS)[name]
    inputs = (A, B) if value.has(B) else (A,)
    return Operation(inputs, value, tuple(_slope(value, symbol) for symbol in inputs))


def _slope(value: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    slope = sp.powsimp(value.diff(symbol))  # b·aᵇ/a would be 0/0 at a = 0
    slope = slope.replace(sp.DiracDelta, lambda *_: sp.S.Zero)  # a jump has no slope to follow
    return slope.replace(sp.Heaviside, lambda u, *_: (1 + sp.sign(u)) / 2)


@cache
def calculator(name: str) -> Callable[..., Any]:
    """The operation called `name`, as a NumPy function."""
    inputs, value, _ = operation(name)
    return to_numpy(inputs, value)


def to_numpy(
    inputs: Sequence[sp.Symbol], result: Any, lines: Sequence[tuple[sp.Symbol, sp.Expr]] = ()
) -> Callable[..., Any]:
    """A function of `inputs` that makes the assignments in `lines`, then returns `result`."""
    return sp.lambdify(
        inputs, result, [{"numpy": np}], _Printer, cse=lambda _: (lines, result), docstring_limit=0
    )


class _Printer(NumPyPrinter):
    def _print_Max(self, expr: sp.Expr) -> str:
        return f"numpy.maximum({', '.join(map(self._print, expr.args))})"

    def _print_Min(self, expr: sp.Expr) -> str:
        return f"numpy.minimum({', '.join(map(self._print, expr.args))})"

    def _print_Pow(self, expr: sp.Expr, rational: bool = False) -> str:
        if expr.base.is_Symbol and expr.exp.is_Integer and expr.exp > 0:
            return f"({'*'.join([expr.base.name] * int(expr.exp))})"  # far quicker than pow
        return super()._print_Pow(expr, rational)
