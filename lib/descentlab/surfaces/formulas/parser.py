"""Read a formula by the rules of school algebra. What could mean two things is refused.

The result is the formula's tree, listed with each operation after its operands: 2x + y is
(2.0, "x", "*", "y", "+"). Nothing that was typed leaves this file except floats and known names.
"""

import math
from typing import NoReturn

import numpy as np

from .operations import FUNCTIONS, calculator, operation
from .tokens import CONSTANTS, Token, tokenize

MOST_NESTING = 20

Tree = tuple[float | str, ...]

BRACKETS = {"(": ")", "[": "]", "{": "}"}
LETTERS = {"x", "y", *CONSTANTS}
OPERANDS = {"number", *LETTERS, *BRACKETS, *FUNCTIONS}  # the tokens that can begin one


def parse(typed: str) -> tuple[Tree, tuple[str, str]]:
    """The tree of the `typed` formula, and the names of the variables that it calls x and y."""
    text, tokens, names = tokenize(typed)
    parser = _Parser(text, tokens)
    if parser.next == "end":
        raise ValueError("The formula is empty. Try x^2 + 10y^2.")
    tree = parser.sum()
    parser.expect("end", 0)
    return tree, names


class _Parser:
    """One method for each level of precedence, loosest first. `first` is a token's position."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text, self.tokens = text, tokens
        self.at = self.depth = 0
        self.in_bars = False
        self.ambiguous_bar = False  # a closing | has been met that might have opened instead

    def sum(self) -> Tree:
        first, tree = self.at, self.product()
        while self.next in ("+", "-"):
            tree = self.apply(first, self.take().kind, tree, self.product())
        return tree

    def product(self) -> Tree:
        first, tree, sign = self.at, self.signed(), "*"
        while self.next in ("*", "/") or self.operand_follows():
            if self.operand_follows():
                self.check_implicit_product(first, after_division=sign == "/")
            else:
                sign = self.take().kind
            tree = self.apply(first, sign, tree, self.signed())
        return tree

    def signed(self) -> Tree:
        if self.depth > MOST_NESTING:
            raise ValueError(f"Brackets, powers and signs may be nested {MOST_NESTING} deep.")
        self.depth += 1
        first = self.at
        if self.next not in ("+", "-"):
            tree = self.power()
        elif self.take().kind == "-":
            tree = self.apply(first, "negate", self.signed())
        else:
            tree = self.signed()
        self.depth -= 1
        return tree

    def power(self) -> Tree:
        first, base = self.at, self.atom()
        if self.next != "^":
            return base
        self.take()
        exponent, last = self.signed(), self.tokens[self.at - 1]
        if last.kind == "number" and exponent in ((1,), (-1,)) and self.next == "/":
            self.refuse(first, "put a fraction in brackets, as in x^(1/2)", ahead=2)
        # x^2y is ordinary algebra, but e^2x and x^xy may be meant as one exponent.
        touching = self.next in LETTERS and self.tokens[self.at].start == last.end
        ordinary = last.kind == "number" and not _is_number(base)
        if touching and not ordinary and last.kind not in BRACKETS.values():
            self.refuse(first, "show where the power ends, as in e^(2x) or (e^2)x")
        return self.apply(first, "^", base, exponent)

    def atom(self) -> Tree:
        first = self.at
        if self.next not in OPERANDS and self.next != "|":
            self.refuse(max(first - 1, 0), "a number or a variable is missing")
        token = self.take()
        if token.kind in FUNCTIONS:
            return self.call(first, token.kind)
        if token.kind in BRACKETS:
            return self.enclosed(first, BRACKETS[token.kind])[0]
        if token.kind == "|":
            tree = self.apply(first, "abs", *self.enclosed(first, "|"))
            self.ambiguous_bar |= self.next in OPERANDS
            return tree
        return (token.kind,) if token.kind in ("x", "y") else self.number(first, token.value)

    def call(self, first: int, name: str) -> Tree:
        power: Tree = ()
        if self.next == "^":  # sin²x
            self.take()
            power = self.atom() if self.next in ("number", *BRACKETS) else ()
            if not _is_number(power) or float(power[0]) < 1:
                self.refuse(first, f"write {name}(x)^n for a power; inverses are asin, acos, atan")
        count = len(operation(name).inputs)
        if self.next in BRACKETS:
            arguments = self.enclosed(first, BRACKETS[self.take().kind], count)
        elif count == 1 and self.next in ("number", "|", *LETTERS):
            arguments = [self.atom()]
            if self.next in ("^", "/") or (self.operand_follows() and self.next not in FUNCTIONS):
                self.refuse(first, f"show with brackets what {name} applies to")
        else:
            self.refuse(first, f"write {name}({', '.join('xy'[:count])}), with brackets")
        tree = self.apply(first, name, *arguments)
        return self.apply(first, "^", tree, power) if power else tree

    def enclosed(self, first: int, closer: str, count: int = 1) -> list[Tree]:
        outside, self.in_bars = self.in_bars, closer == "|"
        trees = [self.sum()]
        while len(trees) < count:
            self.expect(",", first)
            trees.append(self.sum())
        self.expect(closer, first)
        self.in_bars = outside
        return trees

    def check_implicit_product(self, first: int, after_division: bool) -> None:
        before, *coming = (token.kind for token in self.tokens[self.at - 1 : self.at + 3])
        if self.next == "number":
            self.refuse(self.at - 1, "a * or ^ is missing before the number")
        if after_division:
            self.refuse(first, "show what is divided by, as in (1/2)x or 1/(2x)")
        indexed = self.next in BRACKETS and coming[1:] == ["number", BRACKETS[self.next]]
        if indexed and before in ("x", "y"):
            self.refuse(self.at - 1, "write an index without brackets, as in x_1", ahead=3)
        if self.next == "|" and self.ambiguous_bar and before != "|":
            self.refuse(0, "these bars pair up in two ways; write abs(…)")

    def apply(self, first: int, name: str, *operands: Tree) -> Tree:
        if not all(map(_is_number, operands)):
            return (*(step for tree in operands for step in tree), name)
        with np.errstate(all="ignore"):  # in floats, 9^9^9 overflows at once
            return self.number(first, calculator(name)(*(np.float64(n) for (n,) in operands)))

    def number(self, first: int, value: float) -> Tree:
        if not math.isfinite(value):
            self.refuse(first, "it is undefined or too large for a float", ahead=0)
        return (float(value),)

    @property
    def next(self) -> str:
        return self.tokens[self.at].kind

    def operand_follows(self) -> bool:
        return self.next in OPERANDS or (self.next == "|" and not self.in_bars)

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def expect(self, kind: str, first: int) -> None:
        if self.next == kind:
            self.take()
        elif self.next == ",":
            self.refuse(first, "one comma too many (decimals take a point)", ahead=2)
        elif kind == "end":
            self.refuse(first, f'"{self.next}" closes nothing')
        else:
            self.refuse(first, f'a "{kind}" is missing')

    def refuse(self, first: int, why: str, ahead: int = 1) -> NoReturn:
        """Quote from token `first` to `ahead` tokens past what has been read."""
        tokens = self.tokens[first : self.at + ahead]
        raise ValueError(f'Cannot read "{self.text[tokens[0].start : tokens[-1].end]}": {why}.')


def _is_number(tree: Tree) -> bool:
    return len(tree) == 1 and isinstance(tree[0], float)
