"""The cross-entropy exercise."""

import numpy as np

from ...core.activations import log_softmax, softmax, subtract_max
from ...core.arrays import Array
from ...core.losses import cross_entropy
from ..exercise import Case, Exercise, Mistake, behaves_like, not_finite, off_by_factor, raises
from .softmax import ROWS, exp_overflows

LABELS = np.array([2, 1, 1, 0])


def _right_class(values: Array, labels: Array) -> Array:
    return values[np.arange(len(labels)), labels]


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
    {
        "wrong-sign": Mistake(
            "The loss is negative. A probability is below 1, so what sign has its logarithm?",
            off_by_factor(lambda z, y: -1),
        ),
        "sum-for-mean": Mistake(
            "This is the sum over the examples, so it grows with the batch. Take the mean.",
            off_by_factor(lambda z, y: len(y)),
        ),
        "mean-over-classes": Mistake(
            "The mean runs over the classes too. Each example has one term: divide by the rows.",
            off_by_factor(lambda z, y: 1 / z.shape[1]),
        ),
        "not-averaged": Mistake(
            "This is one loss for each example. The batch's loss is a single number.",
            behaves_like(lambda z, y: -_right_class(log_softmax(z), y)),
        ),
        "wrong-base": Mistake(
            "The logarithm has the wrong base. The course uses the natural one.",
            lambda a: any(a.gives(a.reference.result / np.log(base)) for base in (2, 10)),
        ),
        "no-log": Mistake(
            "This is the probability of the right class. The loss uses its logarithm.",
            behaves_like(lambda z, y: -_right_class(softmax(z), y).mean()),
        ),
        "no-softmax": Mistake(
            "The outputs are raw: some are negative. Turn them into probabilities first.",
            behaves_like(
                lambda z, y: -np.log(_right_class(z, y)).mean(),
                lambda z, y: -_right_class(z, y).mean(),
                always=True,  # on one case alone, an overflow can give the same ∞
            ),
        ),
        "wrong-axis": Mistake(
            "The softmax runs down the columns, so it mixes the examples. Look at `axis`.",
            behaves_like(lambda z, y: -_right_class(log_softmax(z, axis=0), y).mean()),
        ),
        "all-labels": Mistake(
            "Every row is scored on every label, as `[:, labels]` does. Row i needs label i only.",
            behaves_like(lambda z, y: -log_softmax(z)[:, y].mean()),
        ),
        "overflow": Mistake(
            "Large outputs break it: e¹⁰⁰⁰ overflows, and e⁻¹⁰⁰⁰ rounds to 0, which has no "
            "logarithm. Shift each row, and work out log p without ever forming p.",
            lambda a: (
                exp_overflows(a) and (not_finite(a) or raises("math domain|positive input")(a))
            ),
        ),
        "clipped": Mistake(
            "A lower limit on p caps the loss, and hides how wrong the network is. Work out log p "
            "without ever forming p.",
            lambda a: exp_overflows(a) and a.parts and np.all(a.parts["the result"] < 750),
        ),
    },
    returns="one number",
    helpers=(log_softmax, subtract_max),
)
