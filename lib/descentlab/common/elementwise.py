"""Find out whether a rule works element by element, so that arrays can be joined or cut for it.

The rule takes all its steps on placeholders, which hold no numbers. They allow element-wise
arithmetic, and note any other use: a sum, an index, a shape, an `if`. A rule that gets through
cannot have seen a value, so it does the same arithmetic in every cell of a map, and mixes none.
"""

import copy
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any, NoReturn

import numpy as np

from ..core.base_optimizer import Optimizer
from ..core.stepping import Objective, Stepper

NUMBERS = (float, int, np.number, np.bool_)
FUNCTIONS = {np.clip, np.copy, np.full_like, np.nan_to_num, np.ones_like, np.round, np.zeros_like}
BINARY = ("add", "sub", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")


def is_elementwise(optimizer: Optimizer, varied: Iterable[str], steps: int) -> bool:
    """Whether `optimizer` can take so many `steps` with arrays for its `varied` settings."""
    first, second = _Probe(), _Probe()
    try:
        for probe in (first, second):
            rule = copy.deepcopy(optimizer).unchecked(**dict.fromkeys(varied, probe.number))
            probe.run(rule, steps)
    except Exception:
        return False
    # A rule that draws random numbers does not do the same twice. Its cells need a draw each.
    return not (first.refused or second.refused) and first.checksum == second.checksum


class _Probe:
    """One run on placeholders. There are three, for the three things that a rule can hold."""

    def __init__(self) -> None:
        self.array: Any = _Placeholder(self)  # an array shaped like θ
        self.number: Any = _Placeholder(self)  # one number in a single run, such as a setting
        self.truth: Any = _Placeholder(self)  # a comparison of such numbers
        self.refused = False  # kept, as the rule might catch the exception
        self.checksum = 0  # of all the plain numbers that met a placeholder, in order

    def run(self, rule: Optimizer, steps: int) -> None:
        stepper = Stepper(Optimizer(), [0.0])  # it can only be made with real numbers
        stepper.use(rule)
        stepper.theta, stepper.state = self.array, rule.start(self.array)
        objective = Objective(self._of_theta(self.number), self._of_theta(self.array))
        for _ in stepper.run(repeat(objective, steps)):
            if stepper.weights is not self.array:
                self.refuse()

    def _of_theta(self, result: Any) -> Callable[[Any], Any]:
        return lambda theta: result if theta is self.array else self.refuse()

    def combine(self, *operands: Any) -> Any:
        """The result of an element-wise operation: an array if any operand is one."""
        result = self.number
        for operand in operands:
            if operand is self.array:
                result = operand
            elif operand is self.number or operand is self.truth or operand is None:
                continue
            elif isinstance(operand, NUMBERS):
                self.checksum = hash((self.checksum, operand))
            else:  # a real array would line up with the cells
                self.refuse()
        return result

    def refuse(self) -> NoReturn:
        self.refused = True
        raise TypeError("This is not an element-wise operation.")


class _Placeholder:
    """Has the element-wise part of an array's interface. Its operators are attached below."""

    dtype = np.dtype(float)
    shape = object()  # equal to itself, which the loop checks, and of no other use

    def __init__(self, probe: _Probe) -> None:
        self._probe = probe

    def _arithmetic(self, other: Any = None) -> Any:
        if self is self._probe.truth:  # True + True is 2 in a single run, but 1 in an array
            self._refuse()
        return self._probe.combine(self, other)

    def _comparison(self, other: Any) -> Any:
        result = self._probe.combine(self, other)
        return result if result is self._probe.array else self._probe.truth

    def __mul__(self, other: Any) -> Any:
        if self is self._probe.truth and (other is self or type(other) is bool):
            return self._comparison(other)
        return self._probe.combine(self, other)

    __rmul__ = __mul__

    def _array_only(self, *operands: Any) -> Any:
        """`a *= 2` makes a new number in a single run, but would change a map's array in place."""
        return self._probe.combine(self, *operands) if self is self._probe.array else self._refuse()

    copy = clip = _array_only

    def astype(self, *_: Any, **__: Any) -> Any:
        return self._array_only()

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        self._probe.refuse()

    __getattr__ = _refuse
    __class__ = property(_refuse)  # `isinstance` asks for this

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        (out,) = options.pop("out", (self._probe.array,))
        if method != "__call__" or ufunc.signature or options or out is not self._probe.array:
            self._refuse()
        return self._probe.combine(*inputs)

    def __array_function__(self, function: Any, _: Any, inputs: Any, options: Any) -> Any:
        allowed = function in FUNCTIONS or (function is np.where and len(inputs) == 3)
        options.pop("dtype", None)
        if not allowed or "shape" in options:
            self._refuse()
        return self._probe.combine(*inputs, *options.values())


for _method, _names in {
    _Placeholder._arithmetic: ["neg", "pos", "abs", *BINARY, *("r" + name for name in BINARY)],
    _Placeholder._comparison: ["lt", "le", "gt", "ge", "eq", "ne"],
    _Placeholder._array_only: ["invert", "imul", *("i" + name for name in BINARY)],
    _Placeholder._refuse: ["array", "bool", "float", "int", "hash", "len", "iter", "getitem"],
}.items():
    for _name in _names:
        setattr(_Placeholder, f"__{_name}__", _method)
