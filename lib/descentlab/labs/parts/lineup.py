"""The optimizers that a lab offers, and which slider feeds which of their settings."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from ...common.palette import LOOKS, Look, look
from ...core.base_optimizer import Optimizer
from ...core.optimizers import OPTIMIZERS
from ...core.stepping import Stepper
from ...live import Chips, Choice, Control, Settings
from .sliders import STANDARD, control_for, slider

FIVE = ("GradientDescent", "Momentum", "Adagrad", "RMSProp", "Adam")
SHARED_AS = {"beta1": "beta"}  # Adam's β₁ is a momentum like any other
SYMBOLS = {"lr": "η", "beta": "β", "beta1": "β₁", "beta2": "β₂", "gamma": "γ", "eps": "ε"}
GLYPHS = dict(zip("os^v<>DPX*ph", "●■▲▼◀▶◆✚✖★⬟⬢", strict=True))


def is_optimizer(thing: object) -> bool:
    return isinstance(thing, Optimizer) or (
        isinstance(thing, type) and issubclass(thing, Optimizer)
    )


def tag(style: Look) -> str:
    """An optimizer's name in text, with its marker."""
    return f"{GLYPHS[style.marker]} {style.label}"


class Lineup:
    """The course's optimizers, and the user's `own`: classes or instances.

    A setting follows the shared slider of its name. One of the user's that has another value
    than that slider gets a slider to itself, so that no value is silently replaced.
    """

    def __init__(self, own: Iterable[Any] = ()) -> None:
        self.rules: dict[str, Optimizer] = {rule.__name__: rule() for rule in OPTIMIZERS}
        self.looks = dict(LOOKS)
        self.feeds = {name: self._shared(rule) for name, rule in self.rules.items()}
        self.own: list[str] = []
        self.sliders: dict[str, str] = {}  # "lion_beta2" → its slider, shared or not
        self.own_lr: float | None = None
        self._extra: dict[str, Control] = {}
        self._adaptive: dict[str, bool] = {}
        for thing in own:
            self._add(thing() if isinstance(thing, type) else thing)

    def controls(self, lr: float, low: float = 1e-4, high: float = 10) -> dict[str, Control]:
        shared = {key: slider(key) for key in ("beta", "gamma", "beta2", "eps")}
        rare = {key: slider(key) for key in ("weight_decay", "correct_bias")}
        return {"lr": slider("lr", self.own_lr or lr, low, high), **shared, **self._extra, **rare}

    def choose_one(self, usual: str) -> Choice:
        options = {name: style.label for name, style in self.looks.items()}
        return Choice("optimizer", self.own[0] if self.own else usual, options)

    def choose_many(self, usual: Iterable[str]) -> Chips:
        options = {name: (tag(style), style.color) for name, style in self.looks.items()}
        chosen = {*self.own, *(["Adam"] if len(self.own) == 1 else [])} or set(usual)
        return Chips([name for name in options if name in chosen], options)

    def build(self, name: str, s: Settings, boost: float = 1) -> Optimizer:
        """The optimizer at the sliders' values. `boost` multiplies an adaptive rule's shared η."""
        values = {field: getattr(s, key) for field, key in self.feeds[name].items()}
        if boost != 1 and self.feeds[name].get("lr") == "lr" and self.is_adaptive(name):
            values["lr"] *= boost
        return self.rules[name].but(**values)

    def unused(self, names: Iterable[str]) -> set[str]:
        used = {key for name in names for key in self.feeds[name].values()}
        return set(self.controls_fed) - used

    @property
    def controls_fed(self) -> list[str]:
        return [key for feeds in self.feeds.values() for key in feeds.values()]

    def is_adaptive(self, name: str) -> bool:
        """Whether its first step hardly depends on the size of the gradient."""
        if name not in self._adaptive:
            self._adaptive[name] = False
            with suppress(Exception), np.errstate(all="ignore"):  # a run will explain the fault
                small, large = (
                    Stepper(self.rules[name], [0, 0]).advance(np.full(2, g))[0]
                    for g in (1.0, 100.0)
                )
                self._adaptive[name] = bool(abs(large) < 10 * abs(small))
        return self._adaptive[name]

    @staticmethod
    def _shared(rule: Optimizer) -> dict[str, str]:
        keys = {field: SHARED_AS.get(field, field) for field in rule.settings}
        return {field: key for field, key in keys.items() if key in STANDARD}

    def _add(self, rule: Optimizer) -> None:
        name = rule.name
        if name in self.own or (name in self.rules and type(rule) is not type(self.rules[name])):
            name = f"{name} {len(self.own) + 2 - (name in self.own)}"
        self.own_lr = self.own_lr or rule.settings.get("lr")
        usual = {key: STANDARD[key][1] for key in self.controls_fed if key in STANDARD}
        usual["lr"] = self.own_lr
        feeds = {}
        for field, value in rule.settings.items():
            key = SHARED_AS.get(field, field)
            if field == "eps_inside":
                continue  # part of what the rule is, not a thing to tune
            full_name = "".join(c if c.isalnum() else "_" for c in f"{name}_{field}").lower()
            if key not in usual or value != usual[key]:
                key = full_name
                label = f"{SYMBOLS.get(field, field)}  of {name}"
                self._extra[key] = control_for(SHARED_AS.get(field, field), value, label)
            feeds[field] = self.sliders[full_name] = key
        self.rules[name], self.feeds[name] = rule, feeds
        self.looks[name] = look(name, taken={style.color for style in self.looks.values()})
        self.own.append(name)
