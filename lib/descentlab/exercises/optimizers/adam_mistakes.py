"""The mistakes of Adam, and of the two rules built on it."""

import numpy as np

from ...core.optimizers import Adam
from .shared_mistakes import weights_swapped
from .wrong_steps import step_mistake, step_times, with_memory, with_settings, with_t


def _bias(beta: float, t: int) -> float:
    """The factor by which an average that started at 0 is too small after `t` steps."""
    return 1 - beta**t if t else 1


ADAM = {
    "no-bias-correction": step_mistake(
        "There is no bias correction. m and v start at 0, so at first both are too small, and by "
        "different factors. This is what `t` is for.",
        with_settings(correct_bias=lambda r, t: False),
    ),
    "half-corrected": step_mistake(
        "Only one of m and v is corrected for its start at 0. Both need it, each with its own β.",
        step_times(lambda r, s, t: _bias(r.beta1, t)),
        step_times(lambda r, s, t: _bias(r.beta2, t) ** -0.5),
    ),
    "t-off-by-one": step_mistake(
        "t is off by one in the bias correction. It is already 1 at the first step.",
        with_t(lambda t: t + 1),
        with_t(lambda t: t - 1),
    ),
    "correction-without-t": step_mistake(
        "The correction is constant, and right at step 1 only. It should tend to 1 as t grows.",
        with_t(lambda t: 1),
    ),
    "times-for-power": step_mistake(
        "The correction uses β times t, which soon passes 1. It needs β to the power t: `**`.",
        step_times(
            lambda r, s, t: (
                _bias(r.beta1, t)
                / (1 - r.beta1 * t)
                * np.sqrt((1 - r.beta2 * t) / _bias(r.beta2, t))
            )
        ),
    ),
    "correction-stored": step_mistake(
        "The corrected m and v are stored, so the next step corrects them again. Keep the plain "
        "averages on `state`.",
        with_memory(
            m=lambda r, s, t: s.m / _bias(r.beta1, t - 1),
            v=lambda r, s, t: s.v / _bias(r.beta2, t - 1),
        ),
    ),
    "betas-swapped": step_mistake(
        "β₁ and β₂ have changed places. β₁ belongs to the direction m, β₂ to the squares v, in "
        "the averages and in their corrections.",
        with_settings(beta1=lambda r, t: r.beta2, beta2=lambda r, t: r.beta1),
        step_times(lambda r, s, t: (_bias(r.beta1, t) / _bias(r.beta2, t)) ** 1.5),
    ),
    "missing-one-minus-beta": step_mistake(
        "m or v is a sum, not an average: the new term lacks its 1 − β. The weights of the "
        "old and the new should add up to 1.",
        step_times(lambda r, s, t: 1 / (1 - r.beta1)),
        step_times(lambda r, s, t: np.sqrt(1 - r.beta2)),
        step_times(lambda r, s, t: np.sqrt(1 - r.beta2) / (1 - r.beta1)),
    ),
    "weights-swapped": weights_swapped("β", "beta1", "beta2"),
    "no-momentum": step_mistake(
        "The step follows g itself, as in RMSProp. Adam follows the average m.",
        with_settings(beta1=lambda r, t: 0),
    ),
    "eps-before-correction": step_mistake(
        "Your ε is added before v is corrected, as in Keras; the library adds it after. Both are "
        "in common use. They differ only where the gradient is tiny or ε is large, as drawn here.",
        with_settings(eps=lambda r, t: r.eps / np.sqrt(_bias(r.beta2, t))),
        with_settings(eps=lambda r, t: r.eps / _bias(r.beta2, t), eps_inside=lambda r, t: True),
        harmless=True,
    ),
}

ADAMW = {
    "no-decay": step_mistake(
        "This is plain Adam: nothing pulls θ towards 0.", with_settings(weight_decay=lambda r, t: 0)
    ),
    "decay-in-gradient": step_mistake(
        "The decay is added to g, so it passes through m and v and is rescaled. That is Adam with "
        "an L2 penalty. AdamW shrinks θ directly.",
        lambda r, theta, g, s, t: Adam.step(r, theta, g + r.weight_decay * theta, s, t),
    ),
    "decay-without-rate": step_mistake(
        "The decay is not scaled by η. Here, as in PyTorch, it is.",
        with_settings(weight_decay=lambda r, t: r.weight_decay / r.lr),
    ),
    "decay-wrong-sign": step_mistake(
        "The decay pushes θ away from 0. Look at its sign.",
        with_settings(weight_decay=lambda r, t: -r.weight_decay),
    ),
    "decay-after-step": step_mistake(
        "The decay shrinks the new θ, and so Adam's step with it. It should act on the old θ.",
        lambda r, *rest: Adam.step(r, *rest) * (1 - r.lr * r.weight_decay),
    ),
}

AMSGRAD = {
    "no-maximum": step_mistake(
        "This is plain Adam: the divisor still falls. Keep the largest v so far on `state`, and "
        "divide by that.",
        Adam.step,
    ),
    "maximum-of-two": step_mistake(
        "The maximum looks back only one step. It should cover every step so far.",
        with_memory(v_max=lambda r, s, t: s.v),
    ),
    "maximum-fed-back": step_mistake(
        "The maximum overwrites v. Keep two arrays: Adam's own average, and its running maximum.",
        with_memory(v=lambda r, s, t: s.v_max),
    ),
    "maximum-after-correction": step_mistake(
        "You keep the largest corrected v. This exercise asks for PyTorch's order: take the "
        "maximum of the plain v, then correct it.",
        with_memory(v_max=lambda r, s, t: s.v_max * _bias(r.beta2, t) / _bias(r.beta2, t - 1)),
    ),
}
