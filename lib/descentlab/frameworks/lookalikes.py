"""A framework's optimizer, put together from one of our rules and that framework's quirks."""

import math
from dataclasses import fields, make_dataclass
from functools import cache
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from ..core.base_optimizer import Optimizer
from ..core.optimizers import Adagrad, Adam, AdamW, GradientDescent, HeavyBall, Nesterov, RMSProp
from . import quirks
from .signatures import DEFAULTS, HARMLESS, OURS, SWITCHES, TITLES, keywords, spelt, their_arguments

Rule = type[Optimizer]

RULES: dict[str, Rule] = {rule.__name__.lower(): rule for rule in (Adagrad, RMSProp, Adam, AdamW)}


class Lookalike(Optimizer):
    """What `like` returns. Its settings have the course's names: lr, beta, gamma, eps."""

    framework: ClassVar[str]
    their_name: ClassVar[str]
    rule: ClassVar[Rule]
    quirks: ClassVar[tuple[Rule, ...]]

    @property
    def name(self) -> str:
        form = {HeavyBall: " momentum", Nesterov: " Nesterov"}.get(self.rule, "")
        return f"{TITLES[self.framework]} {self.their_name}{form}"

    @property
    def arguments(self) -> dict[str, Any]:
        """The framework's arguments for the present settings: the rate, and what is not default."""
        settings, defaults = self.settings, DEFAULTS[self.framework][self.their_name]
        if self.rule is Nesterov or quirks.ThenNesterov in self.quirks:
            settings["nesterov"] = bool(np.any(settings.get("beta", settings.get("momentum"))))
        if settings.get("eps_inside") and (inside := _inner_eps(self.framework, self.their_name)):
            settings |= {"eps": 0, inside: settings["eps"] + settings.get(inside, 0)}
        rate, *others = their_arguments(self.framework, self.their_name, settings).items()
        return dict([rate, *((k, v) for k, v in others if not _same(v, defaults[k]))])

    @property
    def beyond(self) -> dict[str, Any]:
        """Settings that `but` has changed, and for which the framework has no argument."""
        usual = {"eps_inside": _eps_inside(self.framework, self.rule), "correct_bias": True}
        if self.their_name == "rmsprop" or _inner_eps(self.framework, self.their_name):
            del usual["eps_inside"]
        return {k: v for k, v in self.settings.items() if k in usual and v is not usual[k]}

    def __repr__(self) -> str:
        call = f'dl.like("{self.framework}", "{self.their_name}", {keywords(self.arguments)})'
        return f"{call}.but({keywords(self.beyond)})" if self.beyond else call

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in self.settings.items():
            _check(name, name, value)


def like(framework: str, name: str, /, **arguments: Any) -> Optimizer:
    """The optimizer that "torch", "keras" or "optax" makes from this name and these arguments."""
    key = str(framework).lower().replace("pytorch", "torch")
    if key not in TITLES:
        raise ValueError(f"No framework is called {framework!r}. Choose from {', '.join(TITLES)}.")
    name = spelt(key, name)
    settings = _our_settings(key, name, arguments)
    rule: Any = RULES.get(name.lower(), GradientDescent)
    if rule is GradientDescent and settings["momentum"]:
        rule = Nesterov if settings["nesterov"] else HeavyBall
        settings["beta"] = settings["momentum"]
    settings.setdefault("eps_inside", _eps_inside(key, rule))
    kind = _assemble(key, name, rule, _quirks(key, rule, settings))
    return kind(**{f.name: settings[f.name] for f in fields(kind) if f.name in settings})


def _our_settings(framework: str, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    given, title = dict(DEFAULTS[framework][name]), f"{TITLES[framework]}'s {name}"
    for key, value in arguments.items():
        if key in given:
            given[key] = 0 if value is None and key in ("momentum", "weight_decay") else value
        elif key not in HARMLESS.get(framework, ()) and not (
            key in SWITCHES[framework] and (value is None or value is False)
        ):
            raise ValueError(f"{key} is not modelled for {title}. These are: {', '.join(given)}.")
    if given.get("learning_rate", 0) is None:
        raise ValueError(f"{title} needs a learning_rate.")
    if "betas" in given:
        betas = given.pop("betas")
        if not isinstance(betas, tuple | list) or len(betas) != 2:
            raise ValueError(f"betas must be two numbers, such as (0.9, 0.999), not {betas!r}.")
        given["betas[0]"], given["betas[1]"] = betas
    ours = OURS | {"betas[0]": "beta1", "betas[1]": "beta2"}
    settings = {ours.get(key, key): value for key, value in given.items()}

    if (inside := _inner_eps(framework, name)) and settings["eps"] == 0:
        settings |= {"eps": settings[inside], inside: 0, "eps_inside": True}
    for key in given:
        _check(key, ours.get(key, key), settings[ours.get(key, key)])
    if settings.get("eps_root"):
        raise ValueError("eps_root is modelled only with eps=0: one ε, inside the root or outside.")
    plain = framework == "torch" and not settings.get("momentum")
    if settings.get("nesterov") and (plain or settings.get("dampening")):
        raise ValueError("In PyTorch, nesterov needs a momentum above 0 and no dampening.")
    return settings


def _check(theirs: str, ours: str, value: Any) -> None:
    """Check a value as we would our own setting, and complain under the name that was used."""
    if ours in ("nesterov", "eps_inside", "correct_bias"):
        if value not in (True, False):
            raise ValueError(f"{theirs} must be True or False, not {value!r}.")
    elif not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise ValueError(f"{theirs} must be a finite number, not negative, not {value!r}.")
    for rule in (AdamW, RMSProp, HeavyBall):
        allowed = rule.range_of("beta" if ours == "momentum" else ours)
        if allowed and not allowed.allows(value):
            raise ValueError(f"{theirs} must be {allowed.words}, not {value!r}.")


def _same(value: Any, default: Any) -> bool:
    return repr(value) in (repr(default), f"{default}.0")  # by text: it may be a grid of settings


def _eps_inside(framework: str, rule: Rule) -> bool:
    return framework != "torch" and rule in (Adagrad, RMSProp)


def _inner_eps(framework: str, name: str) -> str:
    """The setting that, together with eps=0, is an ε inside the root."""
    if (framework, name) == ("torch", "Adagrad"):
        return "initial"
    return "eps_root" if "eps_root" in DEFAULTS[framework][name] else ""


def _quirks(framework: str, rule: Rule, settings: dict[str, Any]) -> tuple[type, ...]:
    """Outermost first. One that is switched off is left out, so it adds no idle setting."""
    torch, keras = framework == "torch", framework == "keras"
    decays = settings.get("weight_decay") and rule is not AdamW
    rolls, pushes = rule in (HeavyBall, Nesterov), rule is RMSProp and settings["momentum"]
    needed = {
        quirks.DecayInGradient: decays and torch,
        quirks.DecayApart: decays and keras,
        quirks.Dampened: rolls and settings.get("dampening"),
        quirks.FallingRate: settings.get("lr_decay"),
        quirks.RateLast: (rolls and not keras) or (pushes and torch),
        quirks.ThenNesterov: pushes and settings.get("nesterov"),
        quirks.ThenMomentum: pushes and not settings.get("nesterov"),
        quirks.HeadStart: settings.get("initial"),
        quirks.EpsBeforeCorrection: keras and issubclass(rule, Adam),
    }
    return tuple(quirk for quirk, wanted in needed.items() if wanted)


@cache
def _assemble(framework: str, name: str, rule: type, wrappers: tuple[type, ...]) -> Any:
    facts = {"framework": framework, "their_name": name, "rule": rule, "quirks": wrappers}
    facts["__doc__"] = "\n".join(str(part.__doc__) for part in (rule, *wrappers))
    facts["__module__"], facts["__repr__"] = __name__, Lookalike.__repr__
    bases = (Lookalike, *wrappers, rule)
    title = TITLES[framework] + rule.__name__
    return make_dataclass(title, [], bases=bases, namespace=facts, frozen=True, repr=False)
