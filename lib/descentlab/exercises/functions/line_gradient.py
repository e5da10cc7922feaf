"""The exercise on the gradient of the mean squared error of a straight line."""

import numpy as np

from ...surfaces.line_fit import line_gradient, noisy_line
from ..exercise import Case, Exercise, Mistake

X, Y = np.array([1.0, 2, 4]), np.array([3.0, 4, 9])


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
    {
        "sum-for-mean": Mistake(
            "This is the sum over the points, so a larger batch takes a larger step. Take the "
            "mean.",
            lambda w, b, x, y: len(x) * np.array(line_gradient(w, b, x, y)),
        ),
        "missing-two": Mistake(
            "Both slopes are half their size. The derivative of error² has a factor 2.",
            lambda w, b, x, y: np.array(line_gradient(w, b, x, y)) / 2,
        ),
        "missing-brackets": Mistake(
            "These are the slopes for −b. Note that y − wx + b is not y − (wx + b).",
            lambda w, b, x, y: line_gradient(w, -b, x, y),
        ),
    },
    returns="the pair (dw, db)",
    parts=("dw", "db"),
)
