"""The rate that each parameter really gets."""

from typing import Any

import numpy as np

from ...common.palette import LOOKS
from ...core.arrays import Array
from ...core.base_optimizer import Optimizer
from ...core.optimizers import Adagrad, GradientDescent, RMSProp, root
from ...live import Chips
from ...surfaces.tracing import Trace
from .lineup import tag


def effective_rates(run: Trace) -> Array:
    """What multiplies the gradient at each step: η, over the root of the memory if there is one."""
    rule: Any = run.optimizer
    if not rule.memory:
        return np.full(run.gradients.shape, rule.lr)
    return rule.lr / root(run.memory(rule.memory[0]), rule.eps, rule.eps_inside)


def choose_rules(*usual: str) -> Chips:
    names = ("GradientDescent", "Adagrad", "RMSProp")
    return Chips(usual, {name: (tag(LOOKS[name]), LOOKS[name].color) for name in names})


def chosen_rules(s: Any) -> list[Optimizer]:
    rules = (GradientDescent(s.lr), Adagrad(s.lr), RMSProp(s.lr, s.gamma))
    return [rule for rule in rules if rule.name in s.optimizers]
