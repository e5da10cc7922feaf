"""The mistakes of Adam, and of the two rules built on it."""

from typing import Any

import numpy as np

from ..core.optimizers import Adam
from .bends import at_time, changed, longer, overwriting, storing_corrected
from .rule_mistakes import bent, weights_swapped


def _m_share(rule: Any, t: int) -> float:
    return 1 - rule.beta1**t


def _v_share(rule: Any, t: int) -> float:
    return 1 - rule.beta2**t


ADAM = (
    bent(
        "no-bias-correction",
        "There is no bias correction. m and v start at 0, so at first both are too small, and by "
        "different factors. This is what `t` is for.",
        changed(correct_bias=lambda r, t: False),
    ),
    bent(
        "half-corrected",
        "Only one of m and v is corrected for its start at 0. Both need it, each with its own β.",
        longer(lambda r, s, t: _m_share(r, t)),
        longer(lambda r, s, t: _v_share(r, t) ** -0.5),
    ),
    bent(
        "t-off-by-one",
        "t is off by one in the bias correction. It is already 1 at the first step.",
        at_time(lambda t: t + 1),
        at_time(lambda t: t - 1),
    ),
    bent(
        "correction-without-t",
        "The correction never fades: it is right at step 1 only. It should tend to 1 as t grows.",
        at_time(lambda t: 1),
    ),
    bent(
        "times-for-power",
        "The correction uses β times t, which soon passes 1. It needs β to the power t: `**`.",
        longer(
            lambda r, s, t: (
                _m_share(r, t) / (1 - r.beta1 * t) * np.sqrt((1 - r.beta2 * t) / _v_share(r, t))
            )
        ),
    ),
    bent(
        "correction-stored",
        "The corrected m and v are stored, so the next step corrects them again. Keep the plain "
        "averages on `state`.",
        storing_corrected,
    ),
    bent(
        "betas-swapped",
        "β₁ and β₂ have changed places. β₁ belongs to the direction m, β₂ to the squares v, in "
        "the averages and in their corrections.",
        changed(beta1=lambda r, t: r.beta2, beta2=lambda r, t: r.beta1),
        longer(lambda r, s, t: (_m_share(r, t) / _v_share(r, t)) ** 1.5),
    ),
    bent(
        "missing-one-minus-beta",
        "m or v is a sum, not an average: the new term has lost its weight. The weights of the "
        "old and the new should add up to 1.",
        longer(lambda r, s, t: 1 / (1 - r.beta1)),
        longer(lambda r, s, t: np.sqrt(1 - r.beta2)),
        longer(lambda r, s, t: np.sqrt(1 - r.beta2) / (1 - r.beta1)),
    ),
    weights_swapped("β", "beta1", "beta2"),
    bent(
        "no-momentum",
        "The step follows g itself, as in RMSProp. Adam follows the average m.",
        changed(beta1=lambda r, t: 0),
    ),
    bent(
        "eps-before-correction",
        "Your ε is added before v is corrected, as in Keras; the library adds it after. Both are "
        "in common use. They part only where the gradient is tiny or ε is large, as drawn here.",
        changed(eps=lambda r, t: r.eps / np.sqrt(_v_share(r, t))),
        changed(eps=lambda r, t: r.eps / _v_share(r, t), eps_inside=lambda r, t: True),
        harmless=True,
    ),
)

ADAMW = (
    bent(
        "no-decay",
        "This is plain Adam: nothing pulls θ towards 0.",
        changed(weight_decay=lambda r, t: 0),
    ),
    bent(
        "decay-in-gradient",
        "The decay is added to g, so it passes through m and v and is rescaled. That is Adam with "
        "an L2 penalty. AdamW shrinks θ directly.",
        lambda r, theta, g, s, t: Adam.step(r, theta, g + r.weight_decay * theta, s, t),
    ),
    bent(
        "decay-without-rate",
        "The decay is not scaled by η. Here, as in PyTorch, it is.",
        changed(weight_decay=lambda r, t: r.weight_decay / r.lr),
    ),
    bent(
        "decay-wrong-sign",
        "The decay pushes θ away from 0. Look at its sign.",
        changed(weight_decay=lambda r, t: -r.weight_decay),
    ),
    bent(
        "decay-after-step",
        "The decay shrinks the new θ, and so Adam's step with it. It should act on the old θ.",
        lambda r, *rest: Adam.step(r, *rest) * (1 - r.lr * r.weight_decay),
    ),
)

AMSGRAD = (
    bent(
        "no-maximum",
        "This is plain Adam: the divisor still falls. Keep the largest v so far on `state`, and "
        "divide by that.",
        Adam.step,
    ),
    bent(
        "maximum-of-two",
        "The maximum looks back only one step. It should cover every step so far.",
        overwriting(lambda r, s, t: s.v),
    ),
    bent(
        "maximum-fed-back",
        "The maximum overwrites v. Keep two arrays: Adam's own average, and its record high.",
        overwriting(lambda r, s, t: s.v_max, "v"),
    ),
    bent(
        "maximum-after-correction",
        "You keep the largest corrected v. This exercise asks for PyTorch's order: take the "
        "maximum of the plain v, then correct it.",
        overwriting(lambda r, s, t: s.v_max * _v_share(r, t) / _v_share(r, max(t - 1, 1))),
    ),
)
