"""The exercise on the backward pass."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.activations import one_hot, softmax
from ..core.arrays import Array
from ..core.backpropagation import backward, forward
from ..core.losses import cross_entropy_gradient
from .drawing import draw_entries
from .exercise import Attempt, Case, Exercise, Mistake, Parts, Symptom, like, scaled
from .networks import NETWORKS, SHAPE_ERROR, transposed

SHAPES = (
    "Write the shapes down: a is (batch, inputs), delta is (batch, outputs), and W and dW are "
    "(inputs, outputs)."
)


def _gradients(result: Any) -> Parts:
    parts = {}
    for depth, (dw, db) in reversed(list(enumerate(result))):  # the order they are worked out in
        parts[f"dW of layers[{depth}]"] = dw
        parts[f"db of layers[{depth}]"] = db[0] if np.shape(db)[:-1] == (1,) else db  # keepdims
    return parts


def _from_deltas(*rules: Callable[[Array, Array], Any]) -> Symptom:
    """The deltas are right, but each layer's (dW, db) is made by one of `rules(a, delta)`."""

    def symptom(attempt: Attempt) -> bool:
        layers, activations, labels = attempt.case.args
        # For one example alone, a layer's db is its delta.
        alone = [
            backward(layers, [a[[i]] for a in activations], labels[[i]]) for i in range(len(labels))
        ]
        deltas = [
            np.array([db for _, db in each]) / len(labels) for each in zip(*alone, strict=True)
        ]
        variants = [lambda *_, rule=rule: list(map(rule, activations, deltas)) for rule in rules]
        return bool(like(*variants)(attempt))

    return symptom


def _last_delta(rule: Callable[[Array, Array], Array]) -> Symptom:
    """The pass starts from `rule(outputs, y)` in place of p − y. The last db shows that."""

    def symptom(attempt: Attempt) -> bool:
        layers, (*_, outputs), labels = attempt.case.args
        db = rule(outputs, one_hot(labels, outputs.shape[1])).mean(axis=0)
        return not attempt.differing({f"db of layers[{len(layers) - 1}]": db})

    return symptom


def _missing_transpose(attempt: Attempt) -> object:
    in_delta = like(lambda layers, *rest: backward(transposed(layers), *rest))
    in_dw = _from_deltas(lambda a, d: (a @ d, d.sum(0)), lambda a, d: (d.T @ a, d.sum(0)))
    return in_delta(attempt) or in_dw(attempt)


BACKWARD = Exercise(
    "backward",
    backward,
    "Start from delta = (p − y) / batch size. From the last layer to the first: dW has W's shape "
    "and comes from a and delta; db sums delta over the examples; then delta goes back through W "
    "and through the ReLUs that were on.",
    [Case(label, (layers, forward(layers, x), y)) for label, layers, x, y in NETWORKS],
    [
        Mistake(
            "wrong-sign",
            "Every gradient has the wrong sign, so training would climb. Is it p − y or y − p?",
            scaled(lambda *_: -1),
        ),
        Mistake(
            "sum-for-mean",
            "Every gradient is too large by the batch size. The loss is a mean over the examples.",
            scaled(lambda layers, activations, labels: len(labels)),
        ),
        Mistake(
            "divided-twice",
            "A gradient is divided by the batch size twice. Once delta is divided, db is a sum.",
            _from_deltas(
                lambda a, d: (a.T @ d, d.mean(0)), lambda a, d: (a.T @ d / len(d), d.mean(0))
            ),
        ),
        Mistake(
            "reversed-order",
            "The gradients are right, but the last layer comes first. Match the order of `layers`.",
            like(lambda *args: backward(*args)[::-1]),
        ),
        Mistake(
            "no-relu-mask",
            "The last layer is right, but delta flows back through ReLUs that were off. Those "
            "have a = 0 exactly, and pass nothing back.",
            # Lifted just above 0, every unit counts as on, and no product changes.
            like(lambda layers, acts, y: backward(layers, [a + 1e-300 for a in acts], y)),
        ),
        Mistake(
            "missing-transpose",
            f"A matrix product has a transpose missing or misplaced. {SHAPES}",
            _missing_transpose,
        ),
        Mistake(
            "bias-axis",
            "dW is right, but db is not one number for each unit. Sum delta over the examples.",
            _from_deltas(*(lambda a, d, k=k: (a.T @ d, d.sum(k)) for k in (1, None, ()))),
        ),
        Mistake(
            "no-softmax",
            "delta starts from the raw outputs. The p in p − y is their softmax.",
            _last_delta(lambda outputs, y: outputs - y),
        ),
        Mistake(
            "no-target",
            "delta starts from p alone, so the labels play no part. Take away the one-hot y.",
            _last_delta(lambda outputs, y: softmax(outputs)),
        ),
        Mistake(
            "labels-for-one-hot",
            "`labels` holds the number of each right class. The y in p − y is their one-hot form.",
            _last_delta(lambda outputs, y: softmax(outputs) - np.resize(y.argmax(1), y.shape[1])),
        ),
        Mistake(
            "shapes-differ",
            f"Two shapes do not fit. Is a transpose missing? {SHAPES} y is one-hot, like p. "
            "The ReLU mask goes on with `*`, not `@`.",
            SHAPE_ERROR,
        ),
    ],
    draw_entries,
    returns="a list with one pair (dW, db) for each layer",
    helpers=(cross_entropy_gradient,),
    read=_gradients,
)
