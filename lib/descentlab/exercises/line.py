"""The exercise on the gradient of a line's mean squared error."""

from typing import Any

import numpy as np

from ..core.arrays import Array
from ..surfaces.line_fit import line_gradient, line_loss, noisy_line
from .drawing import draw_paths
from .exercise import Attempt, Case, Exercise, Mistake, Parts, like, scaled

X, Y = np.array([1.0, 2, 4]), np.array([3.0, 4, 9])


def _slopes(result: Any) -> Parts:
    dw, db = result
    return {"dw": dw, "db": db}


def _draw(figure: Any, attempt: Attempt) -> str:
    x, y = noisy_line(20)
    surface = line_loss(x, y)

    def descent(function: Any) -> Array:
        path = [np.array(surface.start, float)]
        for _ in range(20):
            g = Attempt(attempt.exercise, function, Case("", (*path[-1], x, y))).parts
            path.append(path[-1] - 0.1 * np.array([g["dw"], g["db"]]))
        return np.array(path)

    draw_paths(figure, surface, descent(line_gradient), descent(attempt.thing))
    figure.axes[0].set(xlabel="w", ylabel="b")
    return "Twenty steps of descent with your gradient and with the reference, and their losses."


LINE_GRADIENT = Exercise(
    "line gradient",
    line_gradient,
    "Start with each point's error, y − (wx + b). Its square has slope −2 × error in b, and x "
    "times that in w. Average over the points.",
    [
        Case("For w = 0.5, b = −1, x = (1, 2, 4), y = (3, 4, 9)", (0.5, -1.0, X, Y)),
        Case("For w = 3, b = 2 and 20 points", (3.0, 2.0, *noisy_line(20))),
        Case("For w = −1, b = 0.5 and the one point (2, 4)", (-1.0, 0.5, X[1:2], Y[1:2])),
    ],
    [
        Mistake(
            "wrong-sign",
            "Both slopes have the wrong sign, so descent would climb. When w rises, which way "
            "does y − (wx + b) move?",
            scaled(lambda *_: -1),
        ),
        Mistake(
            "sum-for-mean",
            "This is the sum over the points, so a larger batch takes a larger step. Take the "
            "mean.",
            scaled(lambda w, b, x, y: len(x)),
        ),
        Mistake(
            "missing-two",
            "Both slopes are half as large as they should be. What is the derivative of a square?",
            scaled(lambda *_: 0.5),
        ),
        Mistake(
            "swapped",
            "The two slopes are right, in the wrong order. Return dw first.",
            like(lambda *args: line_gradient(*args)[::-1]),
        ),
        Mistake(
            "missing-x",
            "dw equals db. But a change in w moves each prediction by an amount that depends on "
            "the point: the chain rule needs one more factor.",
            like(lambda *args: [line_gradient(*args)[1]] * 2),
        ),
        Mistake(
            "missing-brackets",
            "b has the wrong sign in the error. y − wx + b is not y − (wx + b).",
            like(lambda w, b, x, y: line_gradient(w, -b, x, y)),
        ),
        Mistake(
            "no-bias",
            "The prediction leaves out b.",
            like(lambda w, b, x, y: line_gradient(w, 0, x, y)),
        ),
        Mistake(
            "not-averaged",
            "This is one slope for each point. The batch's slope is their mean.",
            lambda a: any(part.shape == a.case.args[2].shape for part in a.parts.values()),
        ),
    ],
    _draw,
    returns="the pair (dw, db)",
    read=_slopes,
)
