"""The exercises in which the student writes an optimizer."""

import numpy as np

from ..core.optimizers import (
    Adagrad,
    Adam,
    AdamW,
    GradientDescent,
    HeavyBall,
    Momentum,
    Nesterov,
    RMSProp,
    root,
)
from .adam_mistakes import ADAM, ADAMW, AMSGRAD
from .bends import acting_as, changed, longer
from .exercise import Exercise, Mistake
from .rule_mistakes import ANY_MEMORY, ANY_ROOT, ANY_RULE, STALE, VAGUE, bent, weights_swapped
from .solutions import AMSGrad
from .trials import cases, draw_run, points, try_out


def _rule(name: str, kind: type, hint: str, *mistakes: Mistake, **settings: float) -> Exercise:
    has_eps, has_memory = hasattr(kind, "eps"), bool(kind().memory)
    parents = (Adam,) if kind in (AdamW, AMSGrad) else ()
    shared = ANY_RULE + ANY_MEMORY * has_memory + ANY_ROOT * has_eps
    return Exercise(
        name,
        kind,
        hint,
        cases(settings, has_eps, turned_first=bool(parents)),
        (*shared, *mistakes, *VAGUE),
        draw_run,
        returns="the new θ",
        helpers=parents + (root,) * has_eps,
        call=try_out,
        read=points,
        tolerance=1e-6,
    )


AVERAGED = bent(
    "averaged-form",
    "This is the averaged form, whose steps are shorter by 1 − β. Here each gradient counts whole.",
    longer(lambda r, s, t: 1 - r.beta),
)
RATE_TWICE = bent(
    "rate-twice",
    "η is applied twice. Once it is inside u, the step needs no more of it.",
    changed(lr=lambda r, t: r.lr**2),
)

RULES = (
    _rule(
        "descent",
        GradientDescent,
        "One line: from `theta`, go against `g`, by an amount that `self.lr` sets.",
        lr=0.08,
    ),
    _rule(
        "momentum",
        Momentum,
        "Two lines. Blend the old `state.v` with `g`, using weights that add up to 1, and store "
        "the blend. Then step along it as descent steps along `g`.",
        bent(
            "missing-one-minus-beta",
            "The gradient enters v without its (1 − β), so v is a sum, not an average. That is "
            "heavy ball: at β = 0.9 its steps are 10 times as long.",
            longer(lambda r, s, t: 1 / (1 - r.beta)),
        ),
        weights_swapped("β", "beta"),
        STALE,
        lr=0.06,  # at 0.1, a missing (1 − β) would look just like a missing η
        beta=0.9,
    ),
    _rule(
        "heavy ball",
        HeavyBall,
        "`state.u` is the last step. Keep a share β of it, add the step that descent would take, "
        "and store that. It is also the new step.",
        AVERAGED,
        RATE_TWICE,
        STALE,
        lr=0.01,
        beta=0.9,
    ),
    _rule(
        "nesterov",
        Nesterov,
        "Update `state.u` as heavy ball does. Then step by what u would become if the same "
        "gradient came once more.",
        bent(
            "no-look-ahead",
            "This is heavy ball. Nesterov's step applies the update of u once more.",
            acting_as(lambda r: HeavyBall(r.lr, r.beta)),
        ),
        AVERAGED,
        RATE_TWICE,
        lr=0.01,
        beta=0.9,
    ),
    _rule(
        "adagrad",
        Adagrad,
        "Add each squared gradient to `state.v`, and never take anything out. Divide descent's "
        "step by the root of that sum, guarded by ε.",
        lr=0.6,
    ),
    _rule(
        "rmsprop",
        RMSProp,
        "`state.s` is momentum's kind of average, but of g². Divide descent's step by its root, "
        "guarded by ε.",
        bent(
            "missing-one-minus-gamma",
            "g² enters s without its (1 − γ), so s is too large and the steps are too short. The "
            "weights of the old and the new should add up to 1.",
            longer(lambda r, s, t: np.sqrt(1 - r.gamma)),
        ),
        weights_swapped("γ", "gamma"),
        bent(
            "never-forgets",
            "s only ever grows, as in Adagrad. The old s should shrink by γ at each step.",
            acting_as(lambda r: Adagrad(r.lr, r.eps)),
            acting_as(lambda r: Adagrad(r.lr / np.sqrt(1 - r.gamma), r.eps)),
        ),
        lr=0.1,
        gamma=0.9,
    ),
    _rule(
        "adam",
        Adam,
        "m is momentum's average and v is RMSProp's. Store both as they are. Then divide a copy "
        "of each by 1 − βᵗ, with its own β, and step with the copies.",
        *ADAM,
        lr=0.2,
        beta1=0.9,
        beta2=0.999,
    ),
    _rule(
        "adamw",
        AdamW,
        "Take Adam's step, and also take ηλθ from θ, where λ is `self.weight_decay`. The decay "
        "never touches g, m or v.",
        *ADAMW,
        *ADAM,
        lr=0.2,
        beta1=0.9,
        beta2=0.999,
        weight_decay=0.3,
    ),
    _rule(
        "amsgrad",
        AMSGrad,
        "Give Adam a third array: the `np.maximum` of itself and the new v. Correct that in place "
        "of v, and divide by its root.",
        *AMSGRAD,
        *ADAM,
        lr=0.3,
        beta1=0.7,
        beta2=0.9,
    ),
)
