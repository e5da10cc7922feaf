"""The line to paste into each framework to get one of our optimizers."""

from typing import Any, NamedTuple

from ..core.base_optimizer import Optimizer
from ..core.optimizers import OPTIMIZERS, Adagrad, Adam, AdamW, Momentum, Nesterov, RMSProp
from . import quirks
from .lookalikes import RULES, Lookalike
from .signatures import TITLES, keywords, spelt, their_arguments

CALLS = {
    "torch": "torch.optim.{}(model.parameters(), {})",
    "keras": "keras.optimizers.{}({})",
    "optax": "optax.{}({})",
}


class Line(NamedTuple):
    framework: str  # "torch", "keras" or "optax"
    code: str  # empty for a rule that no framework is known to have
    exact: bool  # the same path at a constant η, up to rounding; otherwise only the nearest
    note: str


def lines(optimizer: Optimizer) -> list[Line]:
    """One line each for PyTorch, Keras and Optax."""
    if not isinstance(optimizer, Optimizer):
        raise ValueError(f"Expected an optimizer such as dl.Adam(), not {optimizer!r}.")
    if isinstance(optimizer, Lookalike):
        return [_from_lookalike(framework, optimizer) for framework in TITLES]
    if type(optimizer) not in OPTIMIZERS:  # a subclass may have changed anything
        note = f"{optimizer.name} is your own rule: no line is known for it."
        return [Line(framework, "", False, note) for framework in TITLES]
    return [_Translation(f, type(optimizer), optimizer.settings).line() for f in TITLES]


class _Translation:
    def __init__(self, framework: str, rule: type[Optimizer], settings: dict[str, Any]) -> None:
        self.framework, self.title = framework, TITLES[framework]
        self.rule, self.settings = rule, dict(settings)
        self.notes: list[str] = []
        self.gaps: list[str] = []  # what the framework cannot do

    def line(self) -> Line:
        self.convert_momentum()
        if issubclass(self.rule, Adam):
            self.convert_correction()
        if self.rule is Adagrad:
            self.convert_head_start()
        if "eps" in self.settings:
            self.convert_eps()
        name = self.rule.__name__ if self.rule in RULES.values() else "SGD"
        name = spelt(self.framework, name)
        arguments = their_arguments(self.framework, name, self.settings)
        gaps = ["No exact equivalent.", *self.gaps] if self.gaps else []
        code = CALLS[self.framework].format(name, keywords(arguments))
        return Line(self.framework, code, not gaps, " ".join(gaps + self.notes))

    def convert_momentum(self) -> None:
        if self.rule is Momentum:
            self.settings["lr"] = _tidy(self.settings["lr"] * (1 - self.settings["beta"]))
            self.notes.append("Its momentum is the heavy ball, so the rate is η(1 − β).")
        if self.rule is Nesterov and self.settings["beta"]:  # PyTorch refuses it at β = 0
            self.settings["nesterov"] = True

    def convert_correction(self) -> None:
        settings = self.settings
        if settings["correct_bias"] or not (settings["beta1"] or settings["beta2"]):
            if self.framework == "keras" and settings["beta2"]:
                self.gaps.append("Keras's ε acts as ε/√(1 − β₂ᵗ), which shows on tiny gradients.")
        elif not settings["beta1"] and not settings.get("weight_decay"):
            self.rule, settings["gamma"] = RMSProp, settings["beta2"]
            self.notes.append("Adam with β₁ = 0 and no bias correction is RMSProp.")
        else:
            self.gaps.append(f"{self.title} always corrects the bias, so early steps differ.")

    def convert_head_start(self) -> None:
        if self.framework != "torch":
            self.settings.setdefault("initial", 0.0)
            if not self.settings["initial"]:
                self.notes.append("Left alone, its sum would start at 0.1.")

    def convert_eps(self) -> None:
        settings, eps, inside = self.settings, self.settings["eps"], self.settings["eps_inside"]
        theirs_inside = self.framework != "torch" and self.rule in (Adagrad, RMSProp)
        if inside == theirs_inside or (self.framework, self.rule) == ("optax", RMSProp):
            return
        if (self.framework, self.rule) == ("torch", Adagrad):
            settings |= {"eps": 0.0, "initial": _tidy(eps + settings.get("initial", 0))}
            self.notes.append("Starting the sum at ε puts ε inside the root.")
        elif self.framework == "optax" and self.rule in (Adam, AdamW):
            settings |= {"eps": 0.0, "eps_root": eps}
            self.notes.append("eps_root is the ε inside the root.")
        else:
            settings["eps"] = _tidy(eps**0.5 if inside else eps**2)
            place, nearest = ("outside", "√ε") if inside else ("inside", "ε²")
            self.gaps.append(f"{self.title} puts ε {place} the root, where {nearest} is nearest.")


def _from_lookalike(framework: str, optimizer: Lookalike) -> Line:
    if framework == optimizer.framework and not optimizer.beyond:
        code = CALLS[framework].format(optimizer.their_name, keywords(optimizer.arguments))
        return Line(framework, code, True, "")
    translation = _Translation(framework, optimizer.rule, optimizer.settings)
    lost = {
        quirks.DecayInGradient: "weight_decay",
        quirks.DecayApart: "weight_decay",
        quirks.Dampened: "dampening",
        quirks.FallingRate: "lr_decay",
    }
    for quirk, setting in lost.items():
        if quirk in optimizer.quirks and translation.settings.pop(setting):
            translation.gaps.append(f"This line leaves out {optimizer.name}'s {setting}.")
    if optimizer.rule is RMSProp and translation.settings.get("initial") and framework != "optax":
        translation.gaps.append(f"In {TITLES[framework]} the average always starts at 0.")
    if quirks.ThenNesterov in optimizer.quirks:
        translation.gaps.append(f"In {TITLES[framework]} RMSprop has no Nesterov momentum.")
    if quirks.EpsBeforeCorrection in optimizer.quirks and framework != "keras":
        translation.gaps.append("Only Keras's ε acts as ε/√(1 − β₂ᵗ).")
    return translation.line()


def _tidy(number: float) -> float:
    """0.01, not 0.009999999999999998."""
    return float(f"{number:.13g}")
