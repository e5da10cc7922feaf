"""The exercises in which the student writes an optimizer."""

from typing import Any

import numpy as np

from ...core import optimizers as rules
from ..exercise import Exercise, Mistake
from ..solutions import AMSGrad
from .adam_mistakes import ADAM, ADAMW, AMSGRAD
from .cases import cases_for, run_optimizer, whole_path
from .shared_mistakes import (
    ANY_RULE,
    STALE_MEMORY,
    TRIED_LAST,
    WITH_MEMORY,
    WITH_ROOT,
    weights_swapped,
)
from .wrong_steps import as_optimizer, step_mistake, step_times, with_settings


def _exercise(name: str, solution: Any, hint: str, mistakes: dict[str, Mistake]) -> Exercise:
    """The exercise of writing the class of `solution`, whose settings the first case uses."""
    kind, has_eps = type(solution), hasattr(solution, "eps")
    settings = {k: v for k, v in solution.settings.items() if type(v) is float and k != "eps"}
    parents = (rules.Adam,) if kind in (rules.AdamW, AMSGrad) else ()
    shared = ANY_RULE | (WITH_MEMORY if solution.memory else {}) | (WITH_ROOT if has_eps else {})
    return Exercise(
        name,
        kind,
        hint,
        cases_for(settings, has_eps, turned_first=bool(parents)),
        shared | mistakes | TRIED_LAST,
        returns="the new θ",
        helpers=parents + (rules.root,) * has_eps,
        call=run_optimizer,
        read=lambda run: {f"θ after step {t}": theta for t, theta in enumerate(whole_path(run))},
        tolerance=1e-6,
    )


VELOCITY = {  # the mistakes of both heavy ball and Nesterov
    "averaged-form": step_mistake(
        "This is the averaged form, whose steps are shorter by 1 − β. Here each gradient is added "
        "in full.",
        step_times(lambda r, s, t: 1 - r.beta),
    ),
    "rate-twice": step_mistake(
        "η is applied twice. Once it is inside u, the step needs no more of it.",
        with_settings(lr=lambda r, t: r.lr**2),
    ),
}

RULES = (
    _exercise(
        "descent",
        rules.GradientDescent(lr=0.08),
        "One line: from `theta`, go against `g`, by an amount that `self.lr` sets.",
        {},
    ),
    _exercise(
        "momentum",
        rules.Momentum(lr=0.06, beta=0.9),  # at 0.1, a missing 1 − β would look like a missing η
        "Two lines. Average the old `state.v` and `g`, using weights that add up to 1, and store "
        "the result. Then step along it as descent steps along `g`.",
        {
            "missing-one-minus-beta": step_mistake(
                "The gradient enters v without its (1 − β), so v is a sum, not an average. That is "
                "heavy ball: at β = 0.9 its steps are 10 times as long.",
                step_times(lambda r, s, t: 1 / (1 - r.beta)),
            ),
            "weights-swapped": weights_swapped("β", "beta"),
            "stale-memory": STALE_MEMORY,
        },
    ),
    _exercise(
        "heavy ball",
        rules.HeavyBall(lr=0.01, beta=0.9),
        "`state.u` is the last step. Multiply it by β, add the step that descent would take, and "
        "store that. It is also the new step.",
        VELOCITY | {"stale-memory": STALE_MEMORY},
    ),
    _exercise(
        "nesterov",
        rules.Nesterov(lr=0.01, beta=0.9),
        "Update `state.u` as heavy ball does. Then step by what u would become if the same "
        "gradient came once more.",
        {
            "no-look-ahead": step_mistake(
                "This is heavy ball. Nesterov's step applies the update of u once more.",
                as_optimizer(lambda r: rules.HeavyBall(r.lr, r.beta)),
            ),
            **VELOCITY,
        },
    ),
    _exercise(
        "adagrad",
        rules.Adagrad(lr=0.6),
        "Add each squared gradient to `state.v`, and never take anything out. Divide descent's "
        "step by the root of that sum, with ε to keep it above 0.",
        {},
    ),
    _exercise(
        "rmsprop",
        rules.RMSProp(lr=0.1, gamma=0.9),
        "`state.s` is momentum's kind of average, but of g². Divide descent's step by its root, "
        "with ε to keep that above 0.",
        {
            "missing-one-minus-gamma": step_mistake(
                "g² enters s without its (1 − γ), so s is too large and the steps are too short. "
                "The weights of the old and the new should add up to 1.",
                step_times(lambda r, s, t: np.sqrt(1 - r.gamma)),
            ),
            "weights-swapped": weights_swapped("γ", "gamma"),
            "never-forgets": step_mistake(
                "s only ever grows, as in Adagrad. The old s should shrink by γ at each step.",
                as_optimizer(lambda r: rules.Adagrad(r.lr, r.eps)),
                as_optimizer(lambda r: rules.Adagrad(r.lr / np.sqrt(1 - r.gamma), r.eps)),
            ),
        },
    ),
    _exercise(
        "adam",
        rules.Adam(lr=0.2, beta1=0.9, beta2=0.999),
        "m is momentum's average and v is RMSProp's. Store both as they are. Then divide a copy "
        "of each by 1 − βᵗ, with its own β, and step with the copies.",
        ADAM,
    ),
    _exercise(
        "adamw",
        rules.AdamW(lr=0.2, beta1=0.9, beta2=0.999, weight_decay=0.3),
        "Take Adam's step, and also subtract ηλθ from θ, where λ is `self.weight_decay`. The "
        "decay never changes g, m or v.",
        ADAMW | ADAM,
    ),
    _exercise(
        "amsgrad",
        AMSGrad(lr=0.3, beta1=0.7, beta2=0.9),
        "Give Adam a third array: the `np.maximum` of itself and the new v. Correct that in place "
        "of v, and divide by its root.",
        AMSGRAD | ADAM,
    ),
)
