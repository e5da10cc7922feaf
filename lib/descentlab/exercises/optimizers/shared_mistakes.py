"""The mistakes that several update rules share."""

from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.base_optimizer import State
from ...core.optimizers import GradientDescent
from ...surfaces.tracing import trace
from ..exercise import Attempt, Mistake, not_finite, raises
from . import wrong_steps
from .cases import student_names
from .wrong_steps import as_optimizer, step_mistake, step_times, with_settings


def _root(rule: Any, state: State, t: int) -> Array:
    """The root, without ε, that an adaptive rule has just divided by."""
    return np.sqrt(getattr(state, rule.memory[-1]) / (1 - getattr(rule, "beta2", 0) ** t))


def _ignores_a_setting(attempt: Attempt) -> bool:
    settings, bowl = attempt.case.args
    if len(attempt.parts) < 10:  # a path that overflows at once shows nothing of its settings
        return False
    # Halve each setting in turn, except for a tiny ε, which should make no difference.
    others = [settings | {name: value / 2} for name, value in settings.items() if value > 1e-6]
    tries = (attempt.rerun(s, bowl) for s in others)
    return any(np.array_equal(t.result.path, attempt.result.path) for t in tries if t.parts)


def _never_stores(attempt: Attempt) -> bool:
    if not attempt.parts:
        return False
    rule, bowl = attempt.result.optimizer, attempt.result.surface
    first, *_, last = trace(rule, bowl.start, [bowl.objective] * 3).states
    return any(not np.any(vars(last).get(name)) for name in vars(first))


def _has_no_eps(attempt: Attempt) -> object:
    settings, _ = attempt.case.args
    large = attempt.parts and settings["eps"] > 1e-6
    return large and "eps" not in student_names(attempt.answer, settings)


ANY_RULE = {
    "wrong-sign": step_mistake(
        "Your steps go uphill. The gradient points the way that the loss rises fastest.",
        step_times(lambda *_: -1),
    ),
    "no-learning-rate": step_mistake(
        "The step is not scaled by η. Where does `self.lr` go?", with_settings(lr=lambda r, t: 1)
    ),
    "returns-the-step": step_mistake(
        "`step` returns the change in θ. It should return the new θ.",
        lambda rule, theta, *rest: rule.step(theta, *rest) - theta,
        lambda rule, theta, *rest: theta - rule.step(theta, *rest),
    ),
    "no-return": Mistake("`step` has no `return`.", raises("returned nothing")),
    "unknown-name": Mistake(
        "Inside `step`, a setting is `self.lr` and the like, the memory is on `state`, and the "
        "parameters are `theta`.",
        raises(r"(Name|UnboundLocal)Error.*'(lr|eta|beta\d?|gamma|eps|[msuvw])'"),
    ),
}
# Many different wrong rules have these symptoms, so the more specific ones come first.
TRIED_LAST = {
    "memory-never-stored": Mistake(
        "An array that `memory` names is still zero after three steps. Store its new value on "
        "`state`, under exactly that name.",
        _never_stores,
    ),
    "no-move": step_mistake(
        "θ never moves. `step` should return the new θ, not the one that it was given.",
        step_times(lambda *_: 0),
    ),
    "ignored-setting": Mistake(
        "One of the settings has no effect on the path. Look for a number typed in where "
        "`self.something` belongs, or for a term that is left out.",
        _ignores_a_setting,
    ),
}

WITH_MEMORY = {
    "memory-not-kept": step_mistake(
        "The memory is zero again at every step. A local variable is gone when `step` returns: "
        "store the new value on `state`.",
        *(wrong_steps.memory_zeroed(which) for which in (slice(None), slice(1), slice(1, 2))),
    ),
    "memory-not-used": step_mistake(
        "This is plain descent: the memory plays no part in the step. Look at your last line.",
        as_optimizer(lambda rule: GradientDescent(rule.lr)),
    ),
    "memory-not-declared": Mistake(
        "`state` holds only the arrays that are named in `memory`. Compare the spellings.",
        raises("state has no"),
    ),
    "memory-on-self": Mistake(
        "The settings are on `self`, and the memory is on `state`. You used the wrong one.",
        raises("object has no attribute '[msuv](_max)?'|FrozenInstanceError"),
    ),
    "memory-added-twice": step_mistake(
        "The old memory is counted twice, so it grows without end. With `+=` it is already there.",
        wrong_steps.added_twice,
    ),
}

STALE_MEMORY = step_mistake(
    "Each step uses the memory of the step before, so the first one goes nowhere. Update the "
    "memory, then move.",
    wrong_steps.one_step_late,
)


def weights_swapped(symbol: str, *names: str) -> Mistake:
    """The mistake of using 1 − β for β, called `symbol`, in any of the settings `names`."""
    flips = {name: lambda r, t, name=name: 1 - getattr(r, name) for name in names}
    return step_mistake(
        f"{symbol} and 1 − {symbol} have changed places. {symbol} is the old average's weight.",
        with_settings(**flips),
        *(with_settings(**{name: flip}) for name, flip in flips.items()),
    )


WITH_ROOT = {
    "missing-root": step_mistake(
        "The step is divided by the squares themselves, so a steeper slope gives a shorter step. "
        "What brings them back to the size of g?",
        step_times(lambda *args: 1 / _root(*args)),
    ),
    "missing-square": step_mistake(
        "The memory adds up g where it should add up g². A negative g then has no root, and |g| "
        "has the wrong size.",
        wrong_steps.in_place_of_square(lambda g: g),
        wrong_steps.in_place_of_square(abs),
        wrong_steps.in_place_of_square(lambda g: 2 * g),
    ),
    "not-element-wise": step_mistake(
        "The squares of all the parameters are added into one number, so they share one rate. "
        "Each needs its own.",
        wrong_steps.in_place_of_square(lambda g: g @ g),
        wrong_steps.in_place_of_square(lambda g: g @ g / len(g)),
    ),
    "unguarded-division": Mistake(
        "Where the gradient is 0 the step is 0/0. ε must be in the denominator: look at your "
        "brackets.",
        lambda attempt: not_finite(attempt) and attempt.case.args[1].start[1] == 0,
    ),
    "eps-other-place": step_mistake(
        "Your ε is on the other side of the root from the library's. Both √s + ε and √(s + ε) are "
        "in common use. They differ only where the gradient is tiny or ε is large, as drawn here.",
        with_settings(eps_inside=lambda r, t: not r.eps_inside),
        harmless=True,
    ),
    "eps-as-floor": step_mistake(
        "Your ε is a floor under the root, where the library adds it. That guards the division "
        "too. The two differ only where the gradient is tiny or ε is large, as drawn here.",
        lambda rule, *rest: step_times(lambda *a: np.minimum(1, _root(*a) / rule.eps))(
            rule.unchecked(eps=0), *rest
        ),
        harmless=True,
    ),
    "eps-fixed": Mistake(
        "Your ε is a fixed number. Make it a field called `eps` and it can have a slider. Here "
        "the reference has a large ε.",
        _has_no_eps,
        harmless=True,
    ),
}
