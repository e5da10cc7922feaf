"""The softmax exercise."""

import numpy as np

from ..core.activations import normalize, softmax, subtract_max
from ..core.arrays import Array
from .drawing import draw_entries
from .exercise import Attempt, Case, Exercise, Mistake, like, not_finite, raises

ROWS = np.array([[-1.0, 1, 3], [2, 0.5, -1], [0, 1.5, 1], [0.3, -2, 0.8]])


def _across(x: Array) -> list[Array]:
    """Softmax of a square x when its row maxima, its row sums or both have lost their axis."""
    tops = (0, x.max(1, keepdims=True), x.max(1))
    return [softmax(x - x.max(1)), *(np.exp(x - top) / np.exp(x - top).sum(1) for top in tops)]


def _lost_axis(attempt: Attempt) -> bool:
    (x,) = attempt.case.args
    return x.shape == (3, 3) and any(map(attempt.gives, _across(x)))


def _wrong_axis(attempt: Attempt) -> bool:
    (x,) = attempt.case.args
    inputs = (x, x - x.max(-1, keepdims=True), x - x.max(0))
    wrong = [softmax(z, axis=0) for z in inputs] + [softmax(x - x.max(0))]
    return x.ndim == 2 and any(map(attempt.gives, wrong))


def extreme(attempt: Attempt) -> bool:
    """Whether the case has outputs whose eˣ a float cannot hold."""
    return bool(abs(attempt.case.args[0]).max() > 709)


def _overflows(attempt: Attempt) -> bool:
    return extreme(attempt) and not_finite(attempt)


SOFTMAX = Exercise(
    "softmax",
    softmax,
    "Three lines: subtract each row's largest value, take `np.exp`, divide by each row's sum. "
    "`axis=-1, keepdims=True` serves a vector and a table alike.",
    [
        Case("For x = (−1, 1, 3)", (ROWS[0],)),
        Case("For 3 examples of 3 outputs", (ROWS[:3],)),
        Case("For 4 examples of 3 outputs", (ROWS,)),
        Case("For x = (1000, 1001, 1002)", (1000 + np.arange(3.0),)),
        Case("For the rows (0, 1, 2) and (1000, 1001, 1002)", (np.arange(3.0) + np.c_[[0, 1000]],)),
        Case("For x = (−1000, 0, 1000)", (np.array([-1000.0, 0, 1000]),)),
        Case("For x = (−1002, −1001, −1000)", (np.arange(3.0) - 1002,)),
    ],
    [
        Mistake(
            "no-exponential",
            "This is plain normalisation, which gives negative shares. Softmax shares out eˣ.",
            like(normalize, lambda x: normalize(x - x.max())),
        ),
        Mistake(
            "not-normalised",
            "These are the powers of e, and they do not add up to 1. What should divide them?",
            like(np.exp, lambda x: np.exp(x - x.max())),
        ),
        Mistake(
            "wrong-sign",
            "The smallest output gets the largest share. Look at the sign in the exponent.",
            like(lambda x: softmax(-x)),
        ),
        Mistake(
            "wrong-axis",
            "A sum or a maximum runs down the columns, so it mixes the examples. Each row is one "
            "example. Look at `axis`.",
            _wrong_axis,
        ),
        Mistake(
            "no-axis",
            "The whole table adds up to 1, but each row should. Your sum needs an `axis`.",
            like(
                lambda x: softmax(x.ravel()).reshape(x.shape),
                lambda x: softmax(x) * normalize(np.exp(subtract_max(x, -1, 1)).sum(-1))[:, None],
            ),
        ),
        Mistake(
            "no-keepdims",
            "One row's sum or maximum is applied to a column. A sum over an axis drops that "
            "axis, and what is left lines up the wrong way. Look at `keepdims`.",
            _lost_axis,
        ),
        Mistake(
            "rows-only",
            "A single vector has no axis 1. Which number means the last axis, however many "
            "there are?",
            raises("AxisError"),
        ),
        Mistake(
            "shared-shift",
            "All the rows are shifted by one number, so the low row becomes 0/0. Each row needs "
            "its own maximum.",
            lambda attempt: _overflows(attempt) and attempt.case.args[0].ndim == 2,
        ),
        Mistake(
            "overflow",
            "eˣ overflows above x = 709, and ∞/∞ is NaN. Softmax does not change when one number "
            "is taken from every output. Which number keeps every exponent at 0 or below?",
            _overflows,
        ),
    ],
    draw_entries,
    returns="an array of the same shape as x",
    helpers=(subtract_max,),
)
