"""What every optimizer shares: checked settings, memory kept outside it, and taking a step."""

import copy
import dataclasses
import math
from numbers import Real
from types import SimpleNamespace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, floats, require_positive
from .schedules import Schedule

POSITIVE = ("lr", "eps")
FRACTIONS = ("beta", "beta1", "beta2", "gamma")


class State(SimpleNamespace):
    """What an optimizer remembers between steps."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f'state has no {name}. List it in your class: memory = ("{name}",)')


class Optimizer:
    """Subclass this as a frozen dataclass: the fields are the settings, `step` is the rule."""

    lr: float
    memory: ClassVar[tuple[str, ...]] = ()  # arrays kept on `state`, each starting at zero

    def step(self, theta: Array, g: Array, state: State, t: int) -> Array:
        """The new θ, given the gradient g at θ. The first step has t = 1."""
        raise ValueError(f"{self.name} needs a method step(self, theta, g, state, t).")

    def start(self, theta: Array) -> State:
        """The memory before the first step."""
        names = (self.memory,) if isinstance(self.memory, str) else self.memory  # ("v") is "v"
        return State(**{name: np.zeros_like(theta) for name in names})

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def settings(self) -> dict[str, Any]:
        if "__dataclass_fields__" not in vars(type(self)) and type(self).__annotations__:
            raise ValueError(f"Put @dataclass(frozen=True) on the line above class {self.name}.")
        fields: Any = dataclasses.fields(self) if dataclasses.is_dataclass(self) else ()
        return {field.name: getattr(self, field.name) for field in fields if field.init}

    def but(self, **changes: Any) -> Self:
        """A copy with some settings changed."""
        return type(self)(**{**self.settings, **changes})

    def unchecked(self, **changes: Any) -> Self:
        """Like `but`, for values that only the library passes: a grid of settings, or η = 0."""
        twin = copy.copy(self)
        vars(twin).update(changes)
        return twin

    def __post_init__(self) -> None:
        for name, value in self.settings.items():
            if isinstance(value, np.generic):  # an np.float64 would make float32 weights float64
                vars(self)[name] = value.item()
            check_setting(name, getattr(self, name))


def check_setting(name: str, value: Any) -> None:
    if name in POSITIVE:
        require_positive(name, value)
    elif name in FRACTIONS and not (isinstance(value, Real) and 0 <= float(value) < 1):
        raise ValueError(f"{name} must be at least 0 and below 1, not {value!r}.")
    elif name == "weight_decay" and not (isinstance(value, Real) and float(value) >= 0):
        raise ValueError(f"{name} must be at least 0, not {value!r}.")
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}.")


class Stepper:
    """One run of an optimizer: where it is, what it remembers, and how many steps it has taken."""

    def __init__(
        self, optimizer: Optimizer, theta: ArrayLike, schedule: Schedule | None = None
    ) -> None:
        if not isinstance(optimizer, Optimizer):
            raise ValueError(f"Expected an optimizer such as dl.Adam(), not {optimizer!r}.")
        self.optimizer, self.schedule = optimizer, schedule
        self.theta = floats(theta).copy()
        self.state = optimizer.start(self.theta)
        self.t = 0

    def advance(self, g: Array) -> Array:
        """Take one step down the gradient g, and return the new θ."""
        self.t += 1
        rule = self.optimizer
        if self.schedule:
            rule = rule.unchecked(lr=rule.lr * float(self.schedule(self.t)))
        theta = rule.step(self.theta, g, self.state, self.t)
        if getattr(theta, "shape", None) != self.theta.shape:
            raise ValueError(_not_a_theta(rule.name, theta, self.theta))
        self.theta = theta.astype(self.theta.dtype, copy=False)
        return self.theta


def _not_a_theta(name: str, found: object, theta: Array) -> str:
    if found is None:
        return f"{name}.step returned nothing. End it with `return theta - ...`."
    what = f"shape {found.shape}" if isinstance(found, np.ndarray) else f"a {type(found).__name__}"
    return f"{name}.step returned {what}. It must return the new θ: shape {theta.shape}, like g."
