"""The exercises on the forward and the backward pass, which share their small networks."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.activations import one_hot, relu, softmax
from ...core.arrays import Array
from ...core.backpropagation import Weights, backward, forward
from ...core.losses import cross_entropy_gradient
from ..exercise import (
    Attempt,
    Case,
    Exercise,
    Mistake,
    Parts,
    Symptom,
    behaves_like,
    off_by_factor,
    raises,
)


def _network(examples: int, *sizes: int) -> tuple[str, list[Weights], Array, Array]:
    rng = np.random.default_rng(1)
    layers = [(rng.normal(0, 0.8, pair), rng.normal(0.2, 0.4, pair[1])) for pair in pairwise(sizes)]
    label = f"For a {'-'.join(map(str, sizes))} network and a batch of {examples}"
    x, labels = rng.normal(0, 1, (examples, sizes[0])), rng.integers(sizes[-1], size=examples)
    return label, layers, x, labels


# The first has square layers, and as many examples as units. There a missing transpose gives
# wrong numbers in place of an error, and the numbers tell which transpose it is.
NETWORKS = [_network(3, 3, 3, 3), _network(5, 2, 4, 3), _network(4, 3, 5, 6, 2), _network(1, 4, 3)]
SHAPE_ERROR = raises("matmul|not aligned")


def _transposed(layers: list[Weights]) -> list[Weights]:
    return [(w.T, b) for w, b in layers]


def _activations(result: Any) -> Parts:
    return {f"activations[{depth}]": a for depth, a in enumerate(result)}


def _on_outputs(change: Callable[[Array], Array]) -> Symptom:
    """The pass is right, except that `change` is applied to its outputs."""
    return behaves_like(lambda *args: [*forward(*args)[:-1], change(forward(*args)[-1])])


def _before_relu(layers: list[Weights], inputs: list[Array]) -> list[Array]:
    return [forward([layer], a)[-1] for layer, a in zip(layers, inputs, strict=False)]


def _without_relu(layers: list[Weights], x: Array) -> list[Array]:
    return [x, *(_without_relu(layers[1:], *_before_relu(layers, [x])) if layers else [])]


FORWARD = Exercise(
    "forward",
    forward,
    "Start the list with x. Each layer reads the last entry: `a @ w + b`. Every layer but the "
    "last then goes through ReLU.",
    [Case(label, (layers, x)) for label, layers, x, _ in NETWORKS],
    {
        "relu-on-outputs": Mistake(
            "The last layer goes through ReLU too, so no output can be negative. Leave it raw.",
            _on_outputs(relu),
        ),
        "softmax-on-outputs": Mistake(
            "The last entry holds probabilities. Leave it raw: the loss applies softmax itself.",
            _on_outputs(softmax),
        ),
        "no-relu": Mistake(
            "No layer goes through ReLU, so the whole network is one linear map.",
            behaves_like(_without_relu),
        ),
        "kept-before-relu": Mistake(
            "The outputs are right, but the list holds each hidden layer before its ReLU. The "
            "backward pass needs what the next layer read.",
            behaves_like(lambda layers, x: [x, *_before_relu(layers, forward(layers, x))]),
        ),
        "no-bias": Mistake(
            "The biases are never added.",
            behaves_like(lambda layers, x: forward([(w, 0 * b) for w, b in layers], x)),
        ),
        "input-left-out": Mistake(
            "The list should start with x. The first layer's gradient needs it.",
            behaves_like(lambda *args: forward(*args)[1:]),
        ),
        "outputs-only": Mistake(
            "These are the outputs alone. Return a list of every layer's activations: the "
            "backward pass needs them.",
            behaves_like(lambda *args: forward(*args)[-1]),
        ),
        "wrong-product": Mistake(
            "The matrix product is the wrong way round. A row of a is an example, and W has shape "
            "(inputs, outputs). Write the shapes down.",
            behaves_like(lambda layers, x: forward(_transposed(layers), x)),
        ),
        "shapes-differ": Mistake(
            "Two shapes do not fit. Each layer reads the entry before it, (batch, inputs), and "
            "multiplies that by W, (inputs, outputs). ReLU keeps the shape: it is `np.maximum`, "
            "not `np.max`.",
            SHAPE_ERROR,
        ),
    },
    returns="a list of arrays: x, each hidden layer's activations, and the raw outputs",
    helpers=(relu,),
    read=_activations,
)
SHAPES = (
    "Write the shapes down: a is (batch, inputs), delta is (batch, outputs), and W and dW are "
    "(inputs, outputs)."
)


def _gradients(result: Any) -> Parts:
    parts = {}
    for depth, (dw, db) in reversed(list(enumerate(result))):  # in the order of the pass
        parts[f"dW of layers[{depth}]"] = dw
        parts[f"db of layers[{depth}]"] = db[0] if np.shape(db)[:-1] == (1,) else db  # keepdims
    return parts


def _wrong_from_delta(*rules: Callable[[Array, Array], Any]) -> Symptom:
    """The deltas are right, but each layer's (dW, db) is made by one of `rules(a, delta)`."""

    def symptom(attempt: Attempt) -> bool:
        layers, activations, labels = attempt.case.args
        n = len(labels)
        # In a batch of one, a layer's db is that example's delta.
        singly = [backward(layers, [a[[i]] for a in activations], labels[[i]]) for i in range(n)]
        deltas = [np.array([db for _, db in layer]) / n for layer in zip(*singly, strict=True)]
        variants = [lambda *_, rule=rule: list(map(rule, activations, deltas)) for rule in rules]
        return bool(behaves_like(*variants)(attempt))

    return symptom


def _wrong_first_delta(rule: Callable[[Array, Array], Array]) -> Symptom:
    """The pass starts from `rule(outputs, y)` in place of p − y. The last db shows that."""

    def symptom(attempt: Attempt) -> bool:
        layers, (*_, outputs), labels = attempt.case.args
        db = rule(outputs, one_hot(labels, outputs.shape[1])).mean(axis=0)
        return not attempt.first_mismatch({f"db of layers[{len(layers) - 1}]": db})

    return symptom


def _missing_transpose(attempt: Attempt) -> object:
    in_delta = behaves_like(lambda layers, *rest: backward(_transposed(layers), *rest))
    in_dw = _wrong_from_delta(lambda a, d: (a @ d, d.sum(0)), lambda a, d: (d.T @ a, d.sum(0)))
    return in_delta(attempt) or in_dw(attempt)


BACKWARD = Exercise(
    "backward",
    backward,
    "Start from delta = (p − y) / batch size. From the last layer to the first: dW has W's shape "
    "and comes from a and delta; db sums delta over the examples; then delta goes back through W "
    "and through the ReLUs that were on.",
    [Case(label, (layers, forward(layers, x), y)) for label, layers, x, y in NETWORKS],
    {
        "wrong-sign": Mistake(
            "Every gradient has the wrong sign, so training would climb. Is it p − y or y − p?",
            off_by_factor(lambda *_: -1),
        ),
        "sum-for-mean": Mistake(
            "Every gradient is too large by the batch size. The loss is a mean over the examples.",
            off_by_factor(lambda layers, activations, labels: len(labels)),
        ),
        "divided-twice": Mistake(
            "A gradient is divided by the batch size twice. Once delta is divided, db is a sum.",
            _wrong_from_delta(
                lambda a, d: (a.T @ d, d.mean(0)), lambda a, d: (a.T @ d / len(d), d.mean(0))
            ),
        ),
        "reversed-order": Mistake(
            "The gradients are right, but the last layer comes first. Match the order of `layers`.",
            behaves_like(lambda *args: backward(*args)[::-1]),
        ),
        "no-relu-mask": Mistake(
            "The last layer is right, but delta flows back through ReLUs that were off. Those "
            "have a = 0 exactly, and pass nothing back.",
            # Adding 1e-300 makes every unit count as on, and changes no product.
            behaves_like(lambda layers, acts, y: backward(layers, [a + 1e-300 for a in acts], y)),
        ),
        "missing-transpose": Mistake(
            f"A matrix product has a transpose missing or misplaced. {SHAPES}", _missing_transpose
        ),
        "bias-axis": Mistake(
            "dW is right, but db is not one number for each unit. Sum delta over the examples.",
            _wrong_from_delta(*(lambda a, d, k=k: (a.T @ d, d.sum(k)) for k in (1, None, ()))),
        ),
        "no-softmax": Mistake(
            "delta starts from the raw outputs. The p in p − y is their softmax.",
            _wrong_first_delta(lambda outputs, y: outputs - y),
        ),
        "no-target": Mistake(
            "delta starts from p alone, so the labels play no part. Take away the one-hot y.",
            _wrong_first_delta(lambda outputs, y: softmax(outputs)),
        ),
        "labels-for-one-hot": Mistake(
            "`labels` holds the number of each right class. The y in p − y is their one-hot form.",
            _wrong_first_delta(
                lambda outputs, y: softmax(outputs) - np.resize(y.argmax(1), y.shape[1])
            ),
        ),
        "shapes-differ": Mistake(
            f"Two shapes do not fit. Is a transpose missing? {SHAPES} y is one-hot, like p. "
            "The ReLU mask goes on with `*`, not `@`.",
            SHAPE_ERROR,
        ),
    },
    returns="a list with one pair (dW, db) for each layer",
    helpers=(cross_entropy_gradient,),
    read=_gradients,
)
