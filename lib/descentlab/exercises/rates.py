"""Two exercises on learning rates: converting one, and choosing one."""

from typing import Any

import numpy as np

from ..common.palette import MUTED, look
from ..core.optimizers import HeavyBall, Momentum
from ..surfaces.descent import descend
from ..surfaces.named import bowl
from .drawing import REFERENCE, YOURS, draw_paths
from .exercise import Attempt, Case, Exercise, Mistake, like
from .solutions import best_rate, heavy_ball_rate


def _draw_both_forms(figure: Any, attempt: Attempt) -> str:
    lr, beta = attempt.case.args
    ball = HeavyBall(beta=beta).unchecked(lr=float(attempt.parts["the result"]))
    right, yours = (descend(bowl(), rule, steps=30).path for rule in (Momentum(lr, beta), ball))
    _, color, marker = look(ball.name)
    draw_paths(figure, bowl(), right, yours, color=color, marker=marker, label="heavy ball, your η")
    figure.axes[-1].lines[0].set_label("averaged momentum")
    return "Heavy ball at your rate and averaged momentum on the bowl, and their losses."


HEAVY_BALL_RATE = Exercise(
    "heavy ball rate",
    heavy_ball_rate,
    "Write out the first step of each form, from zero memory. Which η makes them equal?",
    [
        Case(f"For lr = {lr} and beta = {beta}", (lr, beta))
        for lr, beta in ((0.2, 0.9), (0.05, 0.6), (0.3, 0.99), (0.07, 0.0))
    ],
    [
        Mistake(
            "same-rate",
            "At the same η, heavy ball's first step is longer. Averaged momentum shrinks each "
            "gradient before it keeps it. By how much?",
            like(lambda lr, beta: lr),
        ),
        Mistake(
            "inverted",
            "This converts the other way. Heavy ball takes each gradient whole, so its η must be "
            "the smaller one.",
            like(lambda lr, beta: lr / (1 - beta)),
        ),
        Mistake(
            "weights-swapped",
            "β is the weight of the past. Which weight does the new gradient get?",
            like(lambda lr, beta: lr * beta, lambda lr, beta: lr / beta),
        ),
    ],
    _draw_both_forms,
    returns="one number",
)

RATES = np.array([1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1])


def _search(number: int) -> Case:
    """Made-up accuracies of 7 rates and 3 seeds, noisy enough that each way to choose differs."""
    rng = np.random.default_rng(number)
    hump = 0.9 - 0.004 * (np.arange(7) - rng.uniform(1, 5)) ** 2
    validation, test = hump[:, None] + rng.normal(0, 0.02, (2, 7, 3))
    return Case(f"For made-up search {number}", (RATES, validation, test))


def _draw_choice(figure: Any, attempt: Attempt) -> str:
    rates, validation, test = attempt.case.args
    axes = figure.subplots()
    axes.plot(rates, validation, ".", color=MUTED)
    axes.plot(rates, validation.mean(axis=1), color=MUTED, label="validation: mean of the dots")
    axes.plot(rates, test.mean(axis=1), ":", color=MUTED, label="test: mean")
    axes.set(xscale="log", xlabel="η", ylabel="accuracy", xlim=(rates[0] / 2, rates[-1] * 2))
    axes.axvline(attempt.reference.result, **REFERENCE, zorder=0)
    axes.axvline(float(attempt.parts["the result"]), **YOURS)
    return "Accuracy against the learning rate, with your choice and the reference marked."


def _always(*variants: Any) -> Any:
    return like(*variants, always=True)  # among 7 rates, one agreement could be luck


BEST_RATE = Exercise(
    "best rate",
    best_rate,
    "A row is one rate and a column one seed. Make each row one number, then find the position "
    "of the largest. One of the three arguments is not needed.",
    [_search(number) for number in range(1, 17)],
    [
        Mistake(
            "chose-on-test",
            "The test accuracies had a say. Once they help to choose, they no longer measure the "
            "choice. Choose on validation alone.",
            _always(
                lambda r, v, t: best_rate(r, t, t),
                lambda r, v, t: best_rate(r, v + t, t),
                lambda r, v, t: r[t.max(axis=1).argmax()],
            ),
        ),
        Mistake(
            "luckiest-seed",
            "This is the rate of the single best run, which rewards luck. Let every seed count.",
            _always(lambda r, v, t: r[v.max(axis=1).argmax()]),
        ),
        Mistake(
            "one-seed",
            "Only one seed is looked at. Let every seed count.",
            _always(lambda r, v, t: r[v[:, 0].argmax()], lambda r, v, t: r[v[:, -1].argmax()]),
        ),
        Mistake(
            "lowest",
            "This is the worst rate. These are accuracies, not losses.",
            _always(lambda r, v, t: best_rate(r, -v, t)),
        ),
        Mistake(
            "wrong-axis",
            "The mean runs over the rates, which finds the best seed. Look at `axis`.",
            _always(lambda r, v, t: best_rate(r, v.T, t)),
        ),
        Mistake(
            "returns-position",
            "This is the position of the best rate. Return the rate itself.",
            _always(lambda r, v, t: best_rate(np.arange(len(r)), v, t)),
        ),
        Mistake(
            "returns-accuracy",
            "This is the best accuracy. Return the rate that reached it.",
            _always(lambda r, v, t: best_rate(v.mean(axis=1), v, t)),
        ),
    ],
    _draw_choice,
    returns="one of the rates",
)
