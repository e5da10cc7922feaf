"""The mistakes that several update rules share."""

import numpy as np

from ..core.optimizers import GradientDescent
from ..surfaces.tracing import trace
from .bends import (
    Bend,
    acting_as,
    added_twice,
    changed,
    forgetting,
    gathering,
    longer,
    moves_like,
    one_step_late,
    size,
)
from .exercise import Attempt, Case, Mistake, not_finite, raises
from .trials import their_names


def bent(name: str, message: str, *bends: Bend, harmless: bool = False) -> Mistake:
    return Mistake(name, message, moves_like(*bends), harmless)


def _ignores_a_setting(attempt: Attempt) -> bool:
    settings, bowl = attempt.case.args
    if len(attempt.parts) < 10:  # a path that is lost at once had no time to use its settings
        return False
    # The tiny ε of most cases should make no difference.
    others = [settings | {name: value / 2} for name, value in settings.items() if value > 1e-6]
    tries = (Attempt(attempt.exercise, attempt.thing, Case("", (s, bowl))) for s in others)
    return any(np.array_equal(t.result.path, attempt.result.path) for t in tries if t.parts)


def _never_stores(attempt: Attempt) -> bool:
    if not attempt.parts:
        return False
    rule, bowl = attempt.result.optimizer, attempt.result.surface
    first, *_, last = trace(rule, bowl.start, [bowl.objective] * 3).states
    return any(not np.any(vars(last).get(name)) for name in vars(first))


ANY_RULE = (
    bent(
        "wrong-sign",
        "Your steps go uphill. The gradient points the way that the loss rises fastest.",
        longer(lambda *_: -1),
    ),
    bent(
        "no-learning-rate",
        "The step is not scaled by η. Where does `self.lr` go?",
        changed(lr=lambda r, t: 1),
    ),
    bent(
        "returns-the-step",
        "`step` returns the change in θ. It should return the new θ.",
        lambda rule, theta, *rest: rule.step(theta, *rest) - theta,
        lambda rule, theta, *rest: theta - rule.step(theta, *rest),
    ),
    Mistake("no-return", "`step` has no `return`.", raises("returned nothing")),
    Mistake(
        "unknown-name",
        "Inside `step`, a setting is `self.lr` and the like, the memory is on `state`, and the "
        "parameters are `theta`.",
        raises(r"(Name|UnboundLocal)Error.*'(lr|eta|beta\d?|gamma|eps|[msuvw])'"),
    ),
)
# Each of these fits many a wrong rule, so they are tried last.
VAGUE = (
    Mistake(
        "memory-never-stored",
        "An array that `memory` names is still zero after three steps. Store its new value on "
        "`state`, under exactly that name.",
        _never_stores,
    ),
    bent(
        "no-move",
        "θ never moves. `step` should return the new θ, not the one that it was given.",
        longer(lambda *_: 0),
    ),
    Mistake(
        "ignored-setting",
        "One of the settings has no effect on the path. Look for a number typed in where "
        "`self.something` belongs, or for a term that is left out.",
        _ignores_a_setting,
    ),
)

ANY_MEMORY = (
    bent(
        "memory-not-kept",
        "The memory is zero again at every step. A local variable is gone when `step` returns: "
        "store the new value on `state`.",
        *(forgetting(which) for which in (slice(None), slice(1), slice(1, 2))),
    ),
    bent(
        "memory-not-used",
        "This is plain descent: the memory plays no part in the step. Look at your last line.",
        acting_as(lambda rule: GradientDescent(rule.lr)),
    ),
    Mistake(
        "memory-not-declared",
        "`state` holds only the arrays that are named in `memory`. Compare the spellings.",
        raises("state has no"),
    ),
    Mistake(
        "memory-on-self",
        "The settings are on `self`, and the memory is on `state`. Look at which one you asked.",
        raises("object has no attribute '[msuv](_max)?'|FrozenInstanceError"),
    ),
    bent(
        "memory-added-twice",
        "The old memory is counted twice, so it grows without end. With `+=` it is already there.",
        added_twice,
    ),
)

STALE = bent(
    "stale-memory",
    "Each step uses the memory of the step before, so the first one goes nowhere. Update the "
    "memory, then move.",
    one_step_late,
)


def weights_swapped(symbol: str, *names: str) -> Mistake:
    flips = {name: lambda r, t, name=name: 1 - getattr(r, name) for name in names}
    return bent(
        "weights-swapped",
        f"{symbol} and 1 − {symbol} have changed places. {symbol} is the share of the past that "
        "is kept.",
        changed(**flips),
        *(changed(**{name: flip}) for name, flip in flips.items()),
    )


ANY_ROOT = (
    bent(
        "missing-root",
        "The step is divided by the squares themselves, so a steeper slope gives a shorter step. "
        "What brings them back to the size of g?",
        longer(lambda *args: 1 / size(*args)),
    ),
    bent(
        "missing-square",
        "The memory gathers g where it should gather g². A negative g then has no root, and |g| "
        "has the wrong size.",
        gathering(lambda g: g),
        gathering(abs),
        gathering(lambda g: 2 * g),
    ),
    bent(
        "not-element-wise",
        "The squares of all the parameters are added into one number, so they share one rate. "
        "Each needs its own.",
        gathering(lambda g: g @ g),
        gathering(lambda g: g @ g / len(g)),
    ),
    Mistake(
        "unguarded-division",
        "Where the gradient is 0 the step is 0/0. ε must be in the denominator: look at your "
        "brackets.",
        lambda attempt: not_finite(attempt) and attempt.case.args[1].start[1] == 0,
    ),
    bent(
        "eps-other-place",
        "Your ε is on the other side of the root from the library's. Both √s + ε and √(s + ε) are "
        "in common use. They part only where the gradient is tiny or ε is large, as drawn here.",
        changed(eps_inside=lambda r, t: not r.eps_inside),
        harmless=True,
    ),
    bent(
        "eps-as-floor",
        "Your ε is a floor under the root, where the library adds it. That guards the division "
        "too. The two part only where the gradient is tiny or ε is large, as drawn here.",
        lambda rule, *rest: longer(lambda *a: np.minimum(1, size(*a) / rule.eps))(
            rule.unchecked(eps=0), *rest
        ),
        harmless=True,
    ),
    Mistake(
        "eps-fixed",
        "Your ε is a fixed number. Make it a field called `eps` and it can have a slider. Here "
        "the reference has a large ε.",
        lambda a: (
            a.parts
            and a.case.args[0]["eps"] > 1e-6
            and "eps" not in their_names(a.thing, a.case.args[0])
        ),
        harmless=True,
    ),
)
