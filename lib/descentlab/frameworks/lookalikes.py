"""A framework's optimizer: one of the course's rules, wrapped in that framework's quirks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import is_number
from ..core.base_optimizer import Optimizer
from ..core.optimizers import Adagrad, Adam, AdamW, GradientDescent, HeavyBall, Nesterov, RMSProp
from ..core.wrappers import Wrapper
from . import quirks, signatures
from .signatures import COURSE_NAMES, DEFAULTS, IGNORED, IGNORED_IF_OFF, INNER_EPS, TITLES, keywords

ADAPTIVE_RULES = {rule.__name__.lower(): rule for rule in (Adagrad, RMSProp, Adam, AdamW)}


@dataclass(frozen=True, repr=False)
class Lookalike(Wrapper):
    """The optimizer that `framework` calls `their_name`. `like` makes one."""

    framework: str
    their_name: str

    @property
    def settings(self) -> dict[str, Any]:
        return self.inner.settings

    @property
    def parts(self) -> list[Optimizer]:
        """The quirks from the outermost in, and last the course's rule."""
        parts = [self.inner]
        while isinstance(parts[-1], Wrapper):
            parts.append(parts[-1].inner)
        return parts

    @property
    def name(self) -> str:
        forms: dict[type, str] = {HeavyBall: " momentum", Nesterov: " Nesterov"}
        return f"{TITLES[self.framework]} {self.their_name}{forms.get(type(self.parts[-1]), '')}"

    @property
    def arguments(self) -> dict[str, Any]:
        """The framework's arguments for the present settings: the rate, and what is not default."""
        settings, defaults = self.settings, DEFAULTS[self.framework][self.their_name]
        if any(isinstance(part, Nesterov | quirks.NesterovOnSteps) for part in self.parts):
            settings["nesterov"] = bool(np.any(settings.get("beta", settings.get("momentum"))))
        given = signatures.framework_arguments(self.framework, self.their_name, settings)
        rate, *others = given.items()
        return dict([rate, *((k, v) for k, v in others if not np.array_equal(v, defaults[k]))])

    @property
    def unsupported(self) -> dict[str, Any]:
        """Settings that `but` has changed, and for which the framework has no argument."""
        fixed = {"correct_bias": True}
        if not signatures.can_move_eps(self.framework, self.their_name):
            fixed["eps_inside"] = signatures.eps_is_inside(self.framework, self.their_name)
        return {k: v for k, v in self.settings.items() if k in fixed and v != fixed[k]}

    def __repr__(self) -> str:
        call = f'dl.like("{self.framework}", "{self.their_name}", {keywords(self.arguments)})'
        return f"{call}.but({keywords(self.unsupported)})" if self.unsupported else call


def like(framework: str, name: str, /, **arguments: Any) -> Lookalike:
    """The optimizer `name` of "torch", "keras" or "optax", which need not be installed.

    `arguments` have the framework's names and defaults. The result's settings have the course's.

    >>> like("keras", "RMSprop", rho=0.8).settings
    {'lr': 0.001, 'gamma': 0.8, 'eps': 1e-07, 'eps_inside': True}
    """
    key = str(framework).lower().replace("pytorch", "torch")
    if key not in TITLES:
        raise ValueError(f"No framework is called {framework!r}. Choose from {', '.join(TITLES)}.")
    name = signatures.framework_name(key, name)
    settings = _course_settings(key, name, arguments)
    kind: type[Optimizer] = ADAPTIVE_RULES.get(name.lower(), GradientDescent)
    if kind is GradientDescent and settings["momentum"]:
        kind = Nesterov if settings["nesterov"] else HeavyBall
        settings["beta"] = settings.pop("momentum")
    rule = kind(**{k: settings.pop(k) for k in kind().settings if k in settings})
    return Lookalike(_with_quirks(rule, key, settings), key, name)


def _course_settings(framework: str, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The framework's defaults and the given `arguments`, checked, under the course's names."""
    given, title = dict(DEFAULTS[framework][name]), f"{TITLES[framework]}'s {name}"
    for key, value in arguments.items():
        off = value is None or value is False
        if key in given:
            given[key] = 0 if value is None and key in ("momentum", "weight_decay") else value
        elif not (key in IGNORED.get(framework, ()) or (off and key in IGNORED_IF_OFF[framework])):
            raise ValueError(f"{key} is not modelled for {title}. These are: {', '.join(given)}.")
    if given.get("learning_rate", 0) is None:
        raise ValueError(f"{title} needs a learning_rate.")
    if "betas" in given:
        betas = given.pop("betas")
        if not isinstance(betas, tuple | list) or len(betas) != 2:
            raise ValueError(f"betas must be two numbers, such as (0.9, 0.999), not {betas!r}.")
        given["betas[0]"], given["betas[1]"] = betas
    settings = {COURSE_NAMES.get(key, key): value for key, value in given.items()}
    settings.setdefault("eps_inside", signatures.eps_is_inside(framework, name))
    if (inner := INNER_EPS.get((framework, name))) and settings["eps"] == 0:
        settings |= {"eps": settings[inner], inner: 0, "eps_inside": True}
    for key in given:
        _check(key, settings[COURSE_NAMES.get(key, key)])
    if settings.get("eps_root"):
        raise ValueError("eps_root is modelled only with eps=0: one ε, inside the root or outside.")
    nesterov = framework == "torch" and settings.get("nesterov")
    if nesterov and (settings["dampening"] or not settings["momentum"]):
        raise ValueError("In PyTorch, nesterov needs a momentum above 0 and no dampening.")
    return settings


def _check(argument: str, value: Any) -> None:
    """Refuse a `value` that the course's setting would refuse, under the framework's name."""
    if argument in ("nesterov", "eps_in_sqrt"):
        if value not in (True, False):
            raise ValueError(f"{argument} must be True or False, not {value!r}.")
    elif not (is_number(value) and value >= 0):
        raise ValueError(f"{argument} must be a finite number, at least 0, not {value!r}.")
    for rule in (Adam, RMSProp, quirks.MomentumOnSteps):
        allowed = rule.range_of(COURSE_NAMES.get(argument, argument))
        if allowed and not allowed.allows(value):
            raise ValueError(f"{argument} must be {allowed.words}, not {value!r}.")


def _with_quirks(rule: Optimizer, framework: str, extra: dict[str, Any]) -> Optimizer:
    """`rule`, wrapped for each `extra` setting that is not 0, and for what `framework` changes."""
    has_velocity = isinstance(rule, HeavyBall | Nesterov)
    if framework == "keras" and isinstance(rule, Adam):
        rule = quirks.EpsBeforeCorrection(rule)
    if initial := extra.get("initial"):
        rule = quirks.InitialAccumulator(rule, initial)
    if momentum := extra.get("momentum"):  # RMSprop's. SGD's is already in the rule
        kind = quirks.NesterovOnSteps if extra.get("nesterov") else quirks.MomentumOnSteps
        rule = kind(rule, momentum)
    if (has_velocity and framework != "keras") or (momentum and framework == "torch"):
        rule = quirks.RateAfterMomentum(rule)
    if lr_decay := extra.get("lr_decay"):
        rule = quirks.RateDecay(rule, lr_decay)
    if has_velocity and (dampening := extra.get("dampening")):
        rule = quirks.Dampened(rule, dampening)
    if decay := extra.get("weight_decay"):
        rule = (quirks.L2Penalty if framework == "torch" else quirks.DecoupledDecay)(rule, decay)
    return rule
