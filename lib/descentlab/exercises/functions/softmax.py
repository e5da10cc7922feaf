"""The softmax exercise."""

import numpy as np

from ...core.activations import normalize, softmax, subtract_max
from ..exercise import Attempt, Case, Exercise, Mistake, behaves_like, not_finite, raises

ROWS = np.array([[-1.0, 1, 3], [2, 0.5, -1], [0, 1.5, 1], [0.3, -2, 0.8]])


def _no_keepdims(attempt: Attempt) -> bool:
    """On a square x, row maxima or row sums that lose their axis give wrong numbers, not errors."""
    (x,) = attempt.case.args
    if x.shape != (3, 3):
        return False
    powers = [np.exp(x - shift) for shift in (0, x.max(1, keepdims=True), x.max(1))]
    return any(map(attempt.gives, [softmax(x - x.max(1)), *(e / e.sum(1) for e in powers)]))


def _wrong_axis(attempt: Attempt) -> bool:
    (x,) = attempt.case.args
    inputs = (x, x - x.max(-1, keepdims=True), x - x.max(0))
    wrong = [softmax(z, axis=0) for z in inputs] + [softmax(x - x.max(0))]
    return x.ndim == 2 and any(map(attempt.gives, wrong))


def exp_overflows(attempt: Attempt) -> bool:
    """Whether the case of `attempt` has an output x whose eˣ is out of a float's range."""
    return bool(abs(attempt.case.args[0]).max() > 709)


SOFTMAX = Exercise(
    "softmax",
    softmax,
    "Three lines: subtract each row's largest value, take `np.exp`, divide by each row's sum. "
    "`axis=-1, keepdims=True` works for both a vector and a table.",
    [
        Case("For x = (−1, 1, 3)", (ROWS[0],)),
        Case("For 3 examples of 3 outputs", (ROWS[:3],)),
        Case("For 4 examples of 3 outputs", (ROWS,)),
        Case("For x = (1000, 1001, 1002)", (1000 + np.arange(3.0),)),
        Case("For the rows (0, 1, 2) and (1000, 1001, 1002)", (np.arange(3.0) + np.c_[[0, 1000]],)),
        Case("For x = (−1000, 0, 1000)", (np.array([-1000.0, 0, 1000]),)),
        Case("For x = (−1002, −1001, −1000)", (np.arange(3.0) - 1002,)),
    ],
    {
        "no-exponential": Mistake(
            "This is plain normalisation, which can give negative values. Softmax normalises eˣ.",
            behaves_like(normalize, lambda x: normalize(x - x.max())),
        ),
        "not-normalised": Mistake(
            "These are the powers of e, and they do not add up to 1. What should divide them?",
            behaves_like(np.exp, lambda x: np.exp(x - x.max())),
        ),
        "wrong-sign": Mistake(
            "The smallest output gets the largest probability. Look at the sign in the exponent.",
            behaves_like(lambda x: softmax(-x)),
        ),
        "wrong-axis": Mistake(
            "A sum or a maximum runs down the columns, so it mixes the examples. Each row is one "
            "example. Look at `axis`.",
            _wrong_axis,
        ),
        "no-axis": Mistake(
            "The whole table adds up to 1, but each row should. Your sum needs an `axis`.",
            behaves_like(
                lambda x: softmax(x.ravel()).reshape(x.shape),
                lambda x: softmax(x) * normalize(np.exp(subtract_max(x, -1, 1)).sum(-1))[:, None],
            ),
        ),
        "no-keepdims": Mistake(
            "One row's sum or maximum is applied to a column. A sum over an axis drops that "
            "axis, and what is left lines up the wrong way. Look at `keepdims`.",
            _no_keepdims,
        ),
        "rows-only": Mistake(
            "A single vector has no axis 1. Which number means the last axis, however many "
            "there are?",
            raises("AxisError"),
        ),
        "shared-shift": Mistake(
            "All the rows are shifted by one number, so the low row becomes 0/0. Each row needs "
            "its own maximum.",
            lambda a: exp_overflows(a) and not_finite(a) and a.case.args[0].ndim == 2,
        ),
        "overflow": Mistake(
            "eˣ overflows above x = 709, and ∞/∞ is NaN. Softmax does not change when one number "
            "is taken from every output. Which number keeps every exponent at 0 or below?",
            lambda a: exp_overflows(a) and not_finite(a),
        ),
    },
    returns="an array of the same shape as x",
    helpers=(subtract_max,),
)
