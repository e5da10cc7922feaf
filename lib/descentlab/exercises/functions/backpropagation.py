"""The exercises on the forward and the backward pass, which share their small networks."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.activations import relu
from ...core.arrays import Array
from ...core.backpropagation import Weights, backward, forward
from ...core.layers import Dense
from ...core.losses import cross_entropy_gradient
from ..exercise import Case, Exercise, Mistake, Parts
from ..judge import Attempt, raises


def _network(examples: int, *sizes: int) -> tuple[str, list[Weights], Array, Array]:
    rng = np.random.default_rng(1)
    layers = [(rng.normal(0, 0.8, pair), rng.normal(0.2, 0.4, pair[1])) for pair in pairwise(sizes)]
    label = f"For a {'-'.join(map(str, sizes))} network and a batch of {examples}"
    x, labels = rng.normal(0, 1, (examples, sizes[0])), rng.integers(sizes[-1], size=examples)
    return label, layers, x, labels


# The first has square layers, and as many examples as units. There a missing transpose gives
# wrong numbers in place of an error, and the numbers tell which transpose it is.
NETWORKS = [
    _network(4, 4, 4, 4, 4),
    _network(5, 2, 4, 3),
    _network(4, 3, 5, 6, 2),
    _network(1, 3, 3),
]
SHAPE_ERROR = raises("matmul|not aligned")


def _activations(result: Any) -> Parts:
    return {f"activations[{depth}]": a for depth, a in enumerate(result)}


def _kept_before_relu(layers: list[Weights], x: Array) -> list[Array]:
    return [x, *(a @ w + b for (w, b), a in zip(layers, forward(layers, x), strict=False))]


def _each_layer_forward(attempt: Attempt) -> Parts:
    """What each layer should give, from the student's own entry before it."""
    (layers, _), wanted = attempt.case.args, dict(attempt.reference.parts)
    names = list(wanted)
    for depth, (w, b) in enumerate(layers):
        own, right = attempt.parts[names[depth]], attempt.reference.parts[names[depth]]
        if own.shape != right.shape or not np.isfinite(own).all():
            return {name: wanted[name] for name in names[: depth + 1]}
        # If the entry is right without going on from the one before, it is not blamed.
        if attempt.differing({names[depth + 1]: wanted[names[depth + 1]]}):
            z = own @ w + b
            wanted[names[depth + 1]] = z if depth == len(layers) - 1 else relu(z)
    return wanted


FORWARD = Exercise(
    "forward",
    forward,
    "Start the list with x. Each layer reads the last entry: `a @ w + b`. Every layer but the "
    "last then goes through ReLU.",
    [Case(label, (layers, x)) for label, layers, x, _ in NETWORKS],
    {
        "kept-before-relu": Mistake(
            "The outputs are right, but the list holds each hidden layer before its ReLU. The "
            "backward pass needs what the next layer read.",
            _kept_before_relu,
        ),
        "relu-on-outputs": Mistake(
            "The last layer went through ReLU too. Leave the outputs raw: softmax needs the "
            "negative ones.",
            lambda layers, x: [x, *map(relu, forward(layers, x)[1:])],
        ),
        "outputs-only": Mistake(
            "These are the outputs alone. Return a list of every layer's activations: the "
            "backward pass needs them.",
            lambda *args: forward(*args)[-1],
        ),
        "shapes-differ": Mistake(
            "Two shapes do not fit in a product. Each layer reads the entry before it, (batch, "
            "inputs), and multiplies that by W, (inputs, outputs). ReLU keeps the shape.",
            when=SHAPE_ERROR,
        ),
    },
    returns="a list of arrays: x, each hidden layer's activations, and the raw outputs",
    helpers=(relu,),
    read=_activations,
    given_own=_each_layer_forward,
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


def _each_layer_backward(attempt: Attempt) -> Parts:
    """What each layer's dW and db should be, from the student's own delta at the layer after it."""
    layers, activations, labels = attempt.case.args
    delta = cross_entropy_gradient(activations[-1], labels)
    wanted: Parts = {}
    for depth in reversed(range(len(layers))):
        a = activations[depth]
        pair = {f"dW of layers[{depth}]": a.T @ delta, f"db of layers[{depth}]": delta.sum(axis=0)}
        wanted |= {
            k: v if attempt.differing({k: attempt.reference.parts[k]}) else attempt.parts[k]
            for k, v in pair.items()
        }
        if len(attempt.differing(pair)) == 2:
            # delta is not returned, but dW = aᵀδ and db = 1ᵀδ can be solved for it.
            if any(attempt.parts[name].shape != part.shape for name, part in pair.items()):
                break
            left = np.vstack([a.T, np.ones(len(a))])
            own = np.vstack([attempt.parts[name] for name in pair])
            delta = np.linalg.pinv(left) @ own
            if np.linalg.matrix_rank(left) < len(a) or not np.allclose(left @ delta, own, 1e-4):
                break
        delta = (delta @ layers[depth][0].T) * (a > 0)
    return wanted


def _backward(
    layers: list[Weights],
    activations: list[Array],
    labels: Array,
    pair: Callable[[Array, Array], Any] = lambda a, delta: (a.T @ delta, delta.sum(axis=0)),
    back: Callable[..., Array] = lambda delta, w, a: (delta @ w.T) * (a > 0),
) -> list[Weights]:
    """The backward pass with two of its lines as arguments, so that each can be made wrong."""
    delta = cross_entropy_gradient(activations[-1], labels)
    gradients = []
    for depth in reversed(range(len(layers))):
        gradients.append(pair(activations[depth], delta))
        delta = back(delta, layers[depth][0], activations[depth]) if depth else delta
    return gradients[::-1]


BACKWARD = Exercise(
    "backward",
    backward,
    "Start from delta = (p − y) / batch size. From the last layer to the first: dW has W's shape "
    "and comes from a and delta; db sums delta over the examples; then delta goes back through W "
    "and through the ReLUs that were on.",
    [Case(label, (layers, forward(layers, x), y)) for label, layers, x, y in NETWORKS],
    {
        "sum-for-mean": Mistake(
            "Every gradient is too large by the batch size. The loss is a mean over the examples.",
            partial(_backward, pair=lambda a, d: (a.T @ d * len(d), d.sum(0) * len(d))),
        ),
        "divided-twice": Mistake(
            "A gradient is divided by the batch size twice. Once delta is divided, db is a sum.",
            partial(_backward, pair=lambda a, d: (a.T @ d, d.mean(0))),
            partial(_backward, pair=lambda a, d: (a.T @ d / len(d), d.mean(0))),
        ),
        "reversed-order": Mistake(
            "The gradients are right, but the last layer comes first. Match the order of `layers`.",
            lambda *args: backward(*args)[::-1],
        ),
        "no-relu-mask": Mistake(
            "The last layer is right, but delta flows back through ReLUs that were off. Those "
            "have a = 0 exactly, and pass nothing back.",
            partial(_backward, back=lambda d, w, a: d @ w.T),
        ),
        "missing-transpose": Mistake(
            f"A matrix product has a transpose missing or misplaced. {SHAPES}",
            partial(_backward, back=lambda d, w, a: (d @ w) * (a > 0)),
            partial(_backward, pair=lambda a, d: (a @ d, d.sum(0))),
            partial(_backward, pair=lambda a, d: (d.T @ a, d.sum(0))),
        ),
        "shapes-differ": Mistake(f"Two shapes do not fit in a product. {SHAPES}", when=SHAPE_ERROR),
    },
    returns="a list with one pair (dW, db) for each layer",
    helpers=(cross_entropy_gradient,),
    read=_gradients,
    given_own=_each_layer_backward,
    forbidden=(Dense.backward,),
)
