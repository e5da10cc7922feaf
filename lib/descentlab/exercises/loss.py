"""The cross-entropy exercise."""

from typing import Any

import numpy as np

from ..core.activations import log_softmax, one_hot, softmax, subtract_max
from ..core.arrays import Array
from ..core.losses import cross_entropy
from .drawing import REFERENCE, YOURS
from .exercise import Attempt, Case, Exercise, Mistake, like, not_finite, raises, scaled
from .shares import ROWS, extreme


def _right_class(values: Array, labels: Array) -> Array:
    return values[np.arange(len(labels)), labels]


def _draw_loss(figure: Any, attempt: Attempt) -> str:
    """Raise and lower the output of every example's right class, and follow the loss."""
    outputs, labels = attempt.case.args
    shifts = np.linspace(-1, 1, 21) * (1200 if extreme(attempt) else 5)
    cases = [Case("", (outputs + s * one_hot(labels, outputs.shape[1]), labels)) for s in shifts]
    tries = [Attempt(attempt.exercise, attempt.thing, case) for case in cases]
    axes = figure.subplots()
    axes.plot(shifts, [each.reference.result for each in tries], **REFERENCE)
    axes.plot(shifts, [each.parts.get("the result", np.nan) for each in tries], **YOURS)
    axes.set(xlabel="added to the output of the right class", ylabel="loss")
    return "The loss as the output of the right class rises: yours and the reference."


LABELS = np.array([2, 1, 1, 0])
CROSS_ENTROPY = Exercise(
    "cross entropy",
    cross_entropy,
    "`log_p[np.arange(len(labels)), labels]` picks each row's right class. For `log_p` itself, "
    "shift each row as in softmax, then use log(eᶻ / Σeᶻ) = z − log Σeᶻ.",
    [
        Case("For 4 examples of 3 classes", (ROWS, LABELS)),
        Case("For 3 examples of 4 classes", (ROWS.T, np.array([3, 0, 2]))),
        Case("For outputs (1000, 0) and label 1", (np.array([[1000.0, 0]]), np.array([1]))),
        Case("For one row near 0 and one near 1000", (ROWS[:2] + np.c_[[0, 1000]], LABELS[:2])),
    ],
    [
        Mistake(
            "wrong-sign",
            "The loss is negative. A probability is below 1, so what sign has its logarithm?",
            scaled(lambda z, y: -1),
        ),
        Mistake(
            "sum-for-mean",
            "This is the sum over the examples, so it grows with the batch. Take the mean.",
            scaled(lambda z, y: len(y)),
        ),
        Mistake(
            "mean-over-classes",
            "The mean runs over the classes too. Each example has one term: divide by the rows.",
            scaled(lambda z, y: 1 / z.shape[1]),
        ),
        Mistake(
            "not-averaged",
            "This is one loss for each example. The batch's loss is a single number.",
            like(lambda z, y: -_right_class(log_softmax(z), y)),
        ),
        Mistake(
            "wrong-base",
            "The logarithm has the wrong base. The course uses the natural one.",
            lambda a: any(a.gives(a.reference.result / np.log(base)) for base in (2, 10)),
        ),
        Mistake(
            "no-log",
            "This is the probability of the right class. The loss uses its logarithm.",
            like(lambda z, y: -_right_class(softmax(z), y).mean()),
        ),
        Mistake(
            "no-softmax",
            "The outputs are raw: some are negative. Turn them into probabilities first.",
            like(
                lambda z, y: -np.log(_right_class(z, y)).mean(),
                lambda z, y: -_right_class(z, y).mean(),
                always=True,  # an overflow, too, can give ∞ in one case
            ),
        ),
        Mistake(
            "wrong-axis",
            "The softmax runs down the columns, so it mixes the examples. Look at `axis`.",
            like(lambda z, y: -_right_class(log_softmax(z, axis=0), y).mean()),
        ),
        Mistake(
            "all-labels",
            "Every row is scored on every label, as `[:, labels]` does. Row i needs label i only.",
            like(lambda z, y: -log_softmax(z)[:, y].mean()),
        ),
        Mistake(
            "overflow",
            "Large outputs break it: e¹⁰⁰⁰ overflows, and e⁻¹⁰⁰⁰ rounds to 0, which has no "
            "logarithm. Shift each row, and work out log p without ever forming p.",
            lambda a: extreme(a) and (not_finite(a) or raises("math domain|positive input")(a)),
        ),
        Mistake(
            "clipped",
            "A floor under p caps the loss, and hides how wrong the network is. Work out log p "
            "without ever forming p.",
            lambda a: extreme(a) and a.parts and np.all(a.parts["the result"] < 750),
        ),
    ],
    _draw_loss,
    returns="one number",
    helpers=(log_softmax, subtract_max),
)
