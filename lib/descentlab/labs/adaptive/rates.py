"""The rate that each parameter really gets."""

from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.base_optimizer import Optimizer
from ...core.optimizers import Adagrad, GradientDescent, RMSProp, root
from ...surfaces.tracing import Trace

RULES = ("GradientDescent", "Adagrad", "RMSProp")


def effective_rates(run: Trace) -> Array:
    """What multiplies the gradient at each step of `run`: η, over the root of any memory."""
    rule: Any = run.optimizer
    if not rule.memory:
        return np.full(run.gradients.shape, rule.lr)
    return rule.lr / root(run.memory(rule.memory[0]), rule.eps, rule.eps_inside)


def chosen_rules(s: Any) -> list[Optimizer]:
    """Those of RULES that the settings `s` choose."""
    rules = (GradientDescent(s.lr), Adagrad(s.lr), RMSProp(s.lr, s.gamma))
    return [rule for rule in rules if rule.name in s.optimizers]
