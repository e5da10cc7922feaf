"""From a formula's tree to NumPy functions for its value and its exact gradient.

SymPy differentiates one operation at a time, and the chain rule joins the results. Handed a whole
formula it would also simplify: that can take for ever, and it makes √x·√x defined below zero.
"""

import json
import math
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from ..surface import Surface
from .operations import operation, to_numpy
from .parser import Tree, parse

X, Y = sp.symbols("x y", real=True)
SMALL_POWERS = range(2, 9)

Lines = list[tuple[sp.Symbol, sp.Expr]]


class _Term(NamedTuple):
    value: sp.Expr
    dx: sp.Expr = sp.S.Zero
    dy: sp.Expr = sp.S.Zero


def read_formula(typed: str) -> Surface:
    """The `typed` formula's surface, still to be framed. It is NaN where undefined."""
    tree, axes = parse(typed)
    program = _Program(tree)
    inputs, numbers = (X, Y, *program.constants), tuple(program.constants.values())
    value = to_numpy(inputs, *_needed_lines(program.result.value, program.lines))
    everything = to_numpy(inputs, *_needed_lines(sp.Tuple(*program.result), program.lines))

    @np.errstate(all="ignore")
    def f(x: Any, y: Any) -> Any:
        return value(np.float64(x), np.float64(y), *numbers)  # Python's own floats raise on 1/0

    @np.errstate(all="ignore")
    def df(x: Any, y: Any) -> tuple[Any, Any]:
        z, dx, dy = everything(np.float64(x), np.float64(y), *numbers)
        total = z + dx + dy
        if not math.isnan(total if isinstance(total, float) else total.sum()):
            return dx, dy
        return _defined_slope(dx, z), _defined_slope(dy, z)

    name = " ".join(typed.split())
    source = f"dl.surface({json.dumps(name, ensure_ascii=False)})"
    return Surface(name, f, df, axes=axes, fixed_rates=False).made_by(source)


def _defined_slope(slope: Any, z: Any) -> Any:
    """No slope where there is no surface; and 0 for the 0·∞ at the tip of a cone, as for |x|."""
    tip = np.isnan(slope) & np.isfinite(z)
    return np.where(np.isnan(z), np.nan, np.where(tip, 0.0, slope))[()]


def _needed_lines(result: sp.Basic, lines: Lines) -> tuple[sp.Basic, Lines]:
    """The lines that `result` needs. Names are reused to save memory: each holds a whole array."""
    temporary = {symbol for symbol, _ in lines}
    names: dict[sp.Symbol, sp.Symbol] = {}
    spare: list[sp.Symbol] = []

    def renamed(expr: sp.Basic) -> sp.Basic:
        for symbol in sorted((expr.free_symbols & temporary) - names.keys(), key=str):
            names[symbol] = spare.pop() if spare else sp.Symbol(f"r{len(names)}", real=True)
        return expr.xreplace(names)

    result, needed = renamed(result), []
    for symbol, expr in reversed(lines):
        if symbol in names:
            spare.append(names[symbol])  # above this line, its name is free
            needed.append((names[symbol], renamed(expr)))
    return result, needed[::-1]


class _Program:
    """The formula as assignments of one operation each, and more of them for the slopes."""

    def __init__(self, tree: Tree) -> None:
        self.lines: Lines = []
        self.constants: dict[sp.Symbol, np.float64] = {}
        stack: list[_Term] = []
        for step, following in zip(tree, (*tree[1:], None), strict=True):
            if isinstance(step, float):
                stack.append(_Term(self._constant(step, is_exponent=following == "^")))
            elif step == "x":  # a new name each time, or SymPy would cancel x/x
                stack.append(_Term(self._assign(X), dx=sp.S.One))
            elif step == "y":
                stack.append(_Term(self._assign(Y), dy=sp.S.One))
            else:
                count = len(operation(step).inputs)
                stack[-count:] = [self._chain(step, stack[-count:])]
        (self.result,) = stack

    def _chain(self, name: str, terms: list[_Term]) -> _Term:
        inputs, value, slopes = operation(name)
        given = {symbol: term.value for symbol, term in zip(inputs, terms, strict=True)}
        dx = dy = sp.S.Zero
        for slope, term in zip(slopes, terms, strict=True):
            if term.dx != 0 or term.dy != 0:
                outer = self._slope(slope.xreplace(given))
                dx, dy = dx + outer * term.dx, dy + outer * term.dy
        result = self._assign(value.xreplace(given))
        return _Term(result, self._slope(dx), self._slope(dy))

    def _constant(self, number: float, is_exponent: bool) -> sp.Expr:
        if is_exponent and number in SMALL_POWERS:
            return sp.Integer(int(number))
        # As a symbol it keeps every digit, and SymPy does no arithmetic with it.
        symbol = sp.Symbol(f"c{len(self.constants)}", real=True)
        self.constants[symbol] = np.float64(number)
        return symbol

    def _slope(self, expr: sp.Expr) -> sp.Expr:
        return expr if expr.is_Atom else self._assign(expr)

    def _assign(self, expr: sp.Expr) -> sp.Symbol:
        symbol = sp.Symbol(f"t{len(self.lines)}", real=True)
        self.lines.append((symbol, expr))
        return symbol
